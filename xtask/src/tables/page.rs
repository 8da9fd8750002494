//! The report, from the standings and `page.md`.

use indicatif::HumanCount;
use report::{Cell, Table};

use super::loss::measure_name;
use super::peers::{Peer, Source};
use super::standing::{FAR_PERCENT, FAR_POINTS, LEARNERS, Standing};

pub fn markdown(standings: &[Standing]) -> String {
    let (held_out, tuned): (Vec<_>, Vec<_>) = standings.iter().partition(|s| s.is_held_out());
    let peers = || standings.iter().flat_map(|standing| &standing.peers);
    format!(
        include_str!("page.md"),
        verdict = verdict(standings),
        tuned = comparison(&tuned).markdown(),
        held_out = comparison(&held_out).markdown(),
        defeats = defeats(standings),
        rerun = peers().filter(|peer| peer.source == Source::Rerun).count(),
        figures = peers().count(),
        peers = all_peers(standings).markdown(),
    )
}

pub fn verdict(standings: &[Standing]) -> String {
    let count = |test: fn(&Standing) -> bool| standings.iter().filter(|s| test(s)).count();
    format!(
        "`auto` has a lower loss than the best peer on {} of {} tables, and on {} of the {} that \
         were kept out of its tuning. It is more than {FAR_PERCENT}% behind (and {FAR_POINTS} \
         points, for an error rate) on {}.",
        count(Standing::is_won),
        standings.len(),
        count(|standing| standing.is_held_out() && standing.is_won()),
        count(Standing::is_held_out),
        count(Standing::is_far_behind),
    )
}

fn comparison(standings: &[&Standing]) -> Table {
    let columns =
        [&["table", "rows", "loss"], &LEARNERS[..], &["best peer", "which", "auto's gap"]];
    let mut table = Table::new(columns.concat());
    for standing in standings {
        let best = &standing.peers[0];
        let losses: Vec<_> = standing.ours.iter().copied().chain([best.loss]).collect();
        let cell = |&loss: &f64| {
            Cell::from(four_digits(loss)).strong_if(losses.iter().all(|&other| loss <= other))
        };
        let mut row = vec![
            Cell::from(&standing.table),
            HumanCount(standing.rows).to_string().into(),
            measure_name(standing.task).into(),
        ];
        row.extend(losses.iter().map(cell));
        row.extend(
            [marked(best), format!("{:+.1}%", standing.percent_above_best())].map(Cell::from),
        );
        table.push(row);
    }
    table
}

fn defeats(standings: &[Standing]) -> String {
    let line = |standing: &Standing| {
        let ours = standing.ours[0];
        format!(
            "- `{}`, {}: {}, against {}.{}\n",
            standing.table,
            measure_name(standing.task),
            four_digits(ours),
            listed(standing.peers.iter().filter(|peer| peer.loss <= ours)),
            if standing.is_far_behind() { " **Far behind.**" } else { "" },
        )
    };
    let lines: String = standings.iter().filter(|s| !s.is_won()).map(line).collect();
    if lines.is_empty() { "On none of these tables.\n".to_owned() } else { lines }
}

fn all_peers(standings: &[Standing]) -> Table {
    let mut table = Table::new(["table", "peers, best first"]);
    for standing in standings {
        table.push([standing.table.clone(), listed(standing.peers.iter())]);
    }
    table
}

fn listed<'a>(peers: impl Iterator<Item = &'a Peer>) -> String {
    let entry = |peer: &Peer| format!("{} ({})", marked(peer), four_digits(peer.loss));
    peers.map(entry).collect::<Vec<_>>().join(", ")
}

fn marked(peer: &Peer) -> String {
    format!("{}{}", peer.name, if peer.source == Source::Earlier { " †" } else { "" })
}

pub fn four_digits(value: f64) -> String {
    format!("{value:.*}", (3.0 - value.log10().floor()).clamp(0.0, 4.0) as usize)
}

#[cfg(test)]
mod tests {
    use driftline::Task;

    use super::*;

    fn standing(table: &str, task: Task, auto: f64, peers: &str) -> Standing {
        let text = format!("table,peer,loss,source\n{peers}");
        let peers = csv::Reader::from_reader(text.as_bytes()).deserialize().flatten().collect();
        Standing { table: table.to_owned(), task, rows: 1000, ours: vec![auto, auto], peers }
    }

    #[test]
    fn the_page_says_where_we_lose_and_by_how_much() {
        let standings = [
            standing("rain", Task::Binary, 0.3, ",A,0.31,rerun"),
            standing("tie", Task::Binary, 0.5, ",A,0.5,rerun"),
            standing("close", Task::Multiclass, 1.0, ",A,0.8,rerun"),
            standing("houses", Task::Regression, 1.0, ",A,0.8,earlier\n,B,0.9,rerun\n,C,2,rerun"),
        ];
        let verdict = verdict(&standings);
        assert!(verdict.contains("1 of 4 tables, and on 1 of the 2") && verdict.ends_with("on 1."));
        assert_eq!(
            defeats(&standings),
            "- `tie`, log loss: 0.5000, against A (0.5000).\n\
             - `close`, error %: 1.000, against A (0.8000).\n\
             - `houses`, RMSE: 1.000, against A † (0.8000), B (0.9000). **Far behind.**\n"
        );
    }
}
