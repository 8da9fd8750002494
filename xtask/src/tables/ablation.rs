//! What each of the costly parts of `auto` earns on the real tables.

use anyhow::Result;
use driftline::Task;
use eval::Prequential;
use rayon::prelude::*;
use report::{Cell, Table};
use stream_core::{Binary, Multiclass, Regression};
use tracker::{Part, Parts, auto};

use super::{Standing, TableFile, loss};

/// Each part, and the tasks that have it. reports/auto has the binary online experts.
const PARTS: [(&str, Part, &[Task]); 4] = [
    ("history", Part::TargetStatistics, &Task::ALL),
    ("boosted trees", Part::BoostedTrees, &Task::ALL),
    ("trees on history", Part::RecentTrees, &[Task::Binary, Task::Regression]),
    ("neighbours", Part::Neighbours, &[Task::Multiclass]),
];

const INTRODUCTION: &str = "\
# What each part of `auto` earns

Written by `cargo xtask evaluate-tables --tables DIR --ablation`; do not edit. Each cell is the change \
in [the table's loss](README.md) when the part is left out, so a positive one means that the part \
helps. A cell is empty if the task has no such part.
";

/// The page, for `standings` that are those of `tables`.
pub fn markdown(tables: &[TableFile], standings: &[Standing]) -> Result<String> {
    let row = |(table, standing): (&TableFile, &Standing)| {
        let cell = |&(_, part, tasks): &(&str, Part, &[Task])| {
            if !tasks.contains(&table.task) {
                return Ok(Cell::default());
            }
            let loss = loss::served_by_loop(table, without(part, table.task))?;
            anyhow::Ok(format!("{:+.1}%", 100.0 * (loss / standing.ours[0] - 1.0)).into())
        };
        [Ok(Cell::from(&table.name))].into_iter().chain(PARTS.iter().map(cell)).collect()
    };
    let rows: Result<Vec<Vec<Cell>>> =
        tables.par_iter().zip(standings).with_max_len(1).map(row).collect();
    let mut table = Table::new(["without"].into_iter().chain(PARTS.map(|(name, ..)| name)));
    rows?.into_iter().for_each(|row| table.push(row));
    Ok(format!("{INTRODUCTION}\n{}", table.markdown()))
}

fn without(part: Part, task: Task) -> Prequential {
    let parts = Parts::ALL.without(part);
    match task {
        Task::Binary => auto::<Binary>(parts).into(),
        Task::Multiclass => auto::<Multiclass>(parts).into(),
        Task::Regression => auto::<Regression>(parts).into(),
    }
}
