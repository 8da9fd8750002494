//! The tables and the figure of the report.

use report::{Cell, Chart, Figure, Series, Table};

use super::peers::Standing;
use super::trial::{DELAYS, PARTS, Trial};

/// A bin of fewer rows shows chance more than it shows the model.
const MIN_BIN_ROWS: u64 = 50;

pub fn standings(trials: &[Trial], standings: &[Standing]) -> Table {
    let header = ["stream", "rows", "auto", "best peer", "which", "no-change", "majority"];
    let mut table = Table::new(header.into_iter().chain(["auto's log loss"]));
    for (trial, Standing { stream, ours, best, peer }) in trials.iter().zip(standings) {
        let run = &trial.whole;
        table.push([
            stream.into(),
            run.rows.to_string().into(),
            error(*ours).strong_if(ours <= best),
            error(*best).strong_if(best <= ours),
            peer.into(),
            error(trial.percent(run.no_change.errors)),
            error(trial.percent(run.majority.errors)),
            format!("{:.4}", run.log_loss.unwrap_or(f64::NAN)).into(),
        ]);
    }
    table
}

pub fn delays(trials: &[Trial]) -> Table {
    let columns = DELAYS.map(|delay| [format!("auto, {delay} late"), "no-change".to_owned()]);
    let mut table = Table::new(["stream".to_owned()].into_iter().chain(columns.concat()));
    for trial in trials {
        let cells = trial.late.iter().flat_map(|run| {
            let [ours, other] = [&run.model, &run.no_change].map(|s| trial.percent(s.errors));
            [error(ours).strong_if(ours <= other), error(other).strong_if(other <= ours)]
        });
        table.push([Cell::from(&trial.stream)].into_iter().chain(cells));
    }
    table
}

pub fn ablation<'a>(trials: impl IntoIterator<Item = &'a Trial>) -> Table {
    let mut table =
        Table::new(["stream", "auto", "auto-fast"].into_iter().chain(PARTS.map(|part| part.0)));
    let (mut sums, mut count) = ([0.0; PARTS.len()], 0.0);
    let change = |points: f64| Cell::from(format!("{points:+.2}")).strong_if(points >= 0.1);
    for trial in trials {
        let [whole, fast] = [&trial.whole, &trial.fast].map(|run| trial.percent(run.model.errors));
        let mut row = vec![Cell::from(&trial.stream), error(whole), error(fast)];
        for (run, sum) in trial.without.iter().zip(&mut sums) {
            let rise = trial.percent(run.model.errors) - fast;
            *sum += rise;
            row.push(change(rise));
        }
        table.push(row);
        count += 1.0;
    }
    let heads = ["mean".into(), Cell::default(), Cell::default()];
    table.push(heads.into_iter().chain(sums.map(|s| change(s / count))));
    table
}

pub fn calibration(trials: &[Trial]) -> Figure {
    let panel = |trial: &Trial| {
        let bins = trial.whole.calibration.iter().filter(|bin| bin.rows >= MIN_BIN_ROWS);
        let points = bins.map(|bin| (bin.predicted, bin.observed));
        Chart::calibration(&trial.stream).marked_line(Series::new("auto", points))
    };
    let title = format!("Calibration: each tenth of the range with {MIN_BIN_ROWS} rows or more");
    Figure::grid(&title, 4, trials.iter().map(panel))
}

fn error(percent: f64) -> Cell {
    format!("{percent:.2}").into()
}
