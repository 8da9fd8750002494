//! Which rows to keep, and how many.

use anyhow::Result;
use report::{Axis, Bars, Chart, Figure, Series, Table};

use super::answer::{Answer, verdict};
use super::study::{
    Probes, Study, cells, definition, is_clearly_lower, load, mean, position_of_least,
};

/// Each learner's mean error on a stream.
fn mean_errors(study: &Study, stream: &str) -> Vec<f64> {
    study.learners().iter().map(|learner| mean(&study.errors(stream, learner))).collect()
}

/// Mean errors, with a row for each stream and a column for each of `values`.
fn error_table(study: &Study, corner: &str, values: &[String]) -> Table {
    let mut table = Table::new([corner].into_iter().chain(values.iter().map(String::as_str)));
    study
        .streams()
        .iter()
        .for_each(|stream| table.push(cells(stream, mean_errors(study, stream), 1)));
    table
}

pub fn strategies() -> Result<Answer> {
    let study = Study::run(load("survey-knn")?)?;
    let (streams, learners, names) =
        (study.streams(), study.learners(), study.values_of("forget")?);
    let is_beaten = |learner: &&str| {
        streams.iter().any(|stream| {
            let own = study.errors(stream, learner);
            learners.iter().any(|other| is_clearly_lower(&study.errors(stream, other), &own))
        })
    };
    let winners = streams.iter().map(|stream| {
        format!("`{}` under {stream}", names[position_of_least(&mean_errors(&study, stream))])
    });
    let evidence =
        format!("The least error is that of {}.", winners.collect::<Vec<_>>().join(", "));
    let panel = |stream: &&str| Bars::new(stream, names.iter().zip(mean_errors(&study, stream)));
    Ok(Answer {
        name: "knn",
        question: "4.2 Is no forgetting strategy best across noise, abrupt and gradual drift?",
        method:
            "`experiments/survey-knn.toml`. A yes needs every strategy to be clearly beaten on \
                 some stream."
                .to_owned(),
        verdict: verdict(learners.iter().all(is_beaten), &evidence),
        table: error_table(&study, "error %", &names),
        figure: Figure::grid(
            "Error % of knn, by the row that it forgets",
            2,
            streams.iter().map(panel),
        ),
    })
}

pub fn window_size() -> Result<Answer> {
    let study = Study::run(load("survey-window")?)?;
    let (streams, names) = (study.streams(), study.values_of("size")?);
    let sizes = names.iter().map(|name| name.parse()).collect::<Result<Vec<f64>, _>>()?;
    let best: Vec<_> = streams.iter().map(|s| position_of_least(&mean_errors(&study, s))).collect();
    let holds = best.is_sorted_by(|calmer, wilder| calmer > wilder) && !best.contains(&0);
    let choices =
        streams.iter().zip(&best).map(|(stream, &at)| format!("{} ({stream})", names[at]));
    let empty = Chart::new(
        "Naive Bayes in a fixed window",
        Axis::new("window size").log(),
        Axis::new("error %").including(0.0),
    );
    let chart = streams.iter().fold(empty, |chart, stream| {
        chart.marked_line(Series::new(
            stream,
            sizes.iter().copied().zip(mean_errors(&study, stream)),
        ))
    });
    Ok(Answer {
        name: "window",
        question: "4.4 Is there a trade-off between small and large windows?",
        method: "`experiments/survey-window.toml`. A yes needs the best size to shrink as changes \
                 come faster, without ever being the smallest."
            .to_owned(),
        verdict: verdict(
            holds,
            &format!("The best sizes are {}.", choices.collect::<Vec<_>>().join(", ")),
        ),
        table: error_table(&study, "error % at size", &names),
        figure: chart.into(),
    })
}

pub fn regions_left() -> Result<Answer> {
    const TOLERATED_RISE: f64 = 2.0;
    let experiment = load("survey-lwf")?;
    let probes = Probes::take(&experiment, 250)?;
    let (leaving, end) = (probes.changes[0].position, definition(&experiment, 0)?.rows());
    let mut table = Table::new(["error % in the first region", "on leaving it", "at the end"]);
    for name in probes.names() {
        table.push(cells(name, [leaving, end].map(|row| mean(&probes.at(name, row))), 1));
    }
    let rise = |name| mean(&probes.at(name, end)) - mean(&probes.at(name, leaving));
    let holds = rise("lwf") < TOLERATED_RISE
        && is_clearly_lower(&probes.at("lwf", end), &probes.at("knn", end));
    Ok(Answer {
        name: "lwf",
        question: "4.4 Does locally weighted forgetting keep the regions that the stream has left?",
        method: format!(
            "`experiments/survey-lwf.toml`. A yes needs its error there to rise by less than \
             {TOLERATED_RISE} points, and to end clearly below that of forgetting the oldest row."
        ),
        verdict: verdict(
            holds,
            &format!(
                "The error moves by {:+.1} points for `lwf` and {:+.1} for `knn`.",
                rise("lwf"),
                rise("knn")
            ),
        ),
        table,
        figure: probes.chart("Error in the region that the stream leaves").into(),
    })
}
