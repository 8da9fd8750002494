//! The report, from the standings and `page.md`.

use anyhow::Result;
use report::{Cell, Table};

use super::arrivals::Way;
use super::replay::Standing;
use crate::tables::{four_digits, is_held_out, measure_name, recorded_in};

const PEERS: &str = "reports/ways/peers.csv";
/// A run breaks the floor past this multiple of the constant's loss.
const FLOOR: f64 = 1.02;

pub fn markdown(standings: &[Standing]) -> Result<String> {
    let (held_out, tuned): (Vec<_>, Vec<_>) = standings.iter().partition(|s| is_held_out(&s.table));
    let ratios =
        || standings.iter().flat_map(|s| &s.losses).map(|[ours, constant]| ours / constant);
    let (scheduled, gaps) = scheduled(standings)?;
    Ok(format!(
        include_str!("page.md"),
        floor = FLOOR,
        safe = ratios().filter(|&ratio| ratio <= FLOOR).count(),
        runs = ratios().count(),
        worst = ratios().fold(0.0, f64::max),
        wins = gaps.iter().filter(|&&gap| gap < 0.0).count(),
        tables = gaps.len(),
        widest = gaps.iter().copied().fold(f64::NEG_INFINITY, f64::max),
        held_out = floors(&held_out).markdown(),
        tuned = floors(&tuned).markdown(),
        scheduled = scheduled.markdown(),
    ))
}

pub fn floors(standings: &[&Standing]) -> Table {
    let mut table = Table::new(["table", "loss"].into_iter().chain(Way::ALL.map(Way::name)));
    for standing in standings {
        let cell = |&[ours, constant]: &[f64; 2]| {
            let text = format!("{} ({:.3})", four_digits(ours), ours / constant);
            Cell::from(text).strong_if(ours > FLOOR * constant)
        };
        let names = [&standing.table, measure_name(standing.task)].map(Cell::from);
        table.push(names.into_iter().chain(standing.losses.iter().map(cell)));
    }
    table
}

/// The table, and by how many percent `auto` is above the best peer on each of its lines.
fn scheduled(standings: &[Standing]) -> Result<(Table, Vec<f64>)> {
    let mut table = Table::new(["table", "auto", "best peer", "which", "auto's gap"]);
    let mut gaps = Vec::new();
    for standing in standings {
        let [ours, constant] = standing.losses[Way::Scheduled as usize];
        let trees = recorded_in(PEERS, &standing.table)?.swap_remove(0);
        let (best, name) =
            if constant < trees.loss { (constant, "constant") } else { (trees.loss, &*trees.name) };
        let gap = 100.0 * (ours / best - 1.0);
        let mark = if is_held_out(&standing.table) { " (held out)" } else { "" };
        table.push([
            Cell::from(format!("{}{mark}", standing.table)),
            Cell::from(four_digits(ours)).strong_if(gap < 0.0),
            Cell::from(four_digits(best)).strong_if(gap >= 0.0),
            Cell::from(name),
            Cell::from(format!("{gap:+.1}%")),
        ]);
        gaps.push(gap);
    }
    Ok((table, gaps))
}
