//! The errors that `xtask/peers/auto_peers.py` has recorded.

use anyhow::{Context, Result, ensure};
use report::{Cell, Table};
use serde::Deserialize;

use super::trial::Trial;
use crate::workspace;

const RECORDS: &str = "reports/auto/peers.csv";

#[derive(Deserialize)]
struct Record {
    stream: String,
    peer: String,
    rows: u64,
    errors: u64,
}

pub struct Peers(Vec<Record>);

/// `auto` against the best peer on one stream. Errors are in percent.
pub struct Standing {
    /// The stream's name.
    pub stream: String,
    /// The error of `auto`.
    pub ours: f64,
    /// The least error of any peer.
    pub best: f64,
    /// The peer that has it.
    pub peer: String,
}

impl Peers {
    pub fn recorded() -> Result<Self> {
        let reader = csv::Reader::from_path(workspace::root().join(RECORDS));
        let records = reader.and_then(|reader| reader.into_deserialize().collect());
        Ok(Self(records.with_context(|| format!("cannot read {RECORDS}"))?))
    }

    fn on<'a>(&'a self, trial: &'a Trial) -> impl Iterator<Item = &'a Record> {
        self.0.iter().filter(|record| record.stream == trial.stream)
    }

    pub fn standings(&self, trials: &[Trial]) -> Result<Vec<Standing>> {
        let standing = |trial: &Trial| {
            let stream = trial.stream.clone();
            let remedy = "run xtask/peers/auto_peers.py on it";
            let best = self.on(trial).min_by_key(|record| record.errors);
            let best = best.with_context(|| format!("{RECORDS} lacks `{stream}`; {remedy}"))?;
            let is_same = self.on(trial).all(|record| record.rows == trial.whole.rows);
            ensure!(is_same, "{RECORDS} has another number of rows for `{stream}`; {remedy}");
            let [ours, least] = [trial.whole.model.errors, best.errors].map(|n| trial.percent(n));
            Ok(Standing { stream, ours, best: least, peer: best.peer.clone() })
        };
        trials.iter().map(standing).collect()
    }

    /// Every peer on every stream.
    pub fn table(&self, trials: &[Trial]) -> Table {
        let mut names: Vec<&str> = self.0.iter().map(|record| &*record.peer).collect();
        names.sort_unstable();
        names.dedup();
        let mut table = Table::new(["stream"].iter().chain(&names));
        for trial in trials {
            let cell = |name: &&str| {
                let record = self.on(trial).find(|record| record.peer == *name);
                record.map_or_else(Cell::default, |r| {
                    format!("{:.2}", trial.percent(r.errors)).into()
                })
            };
            table.push([Cell::from(&trial.stream)].into_iter().chain(names.iter().map(cell)));
        }
        table
    }
}

/// How often `auto` wins, and where it does worst.
pub fn verdict(standings: &[Standing]) -> String {
    let wins = standings.iter().filter(|standing| standing.ours < standing.best).count();
    let gap = |standing: &&Standing| standing.ours - standing.best;
    let worst = standings.iter().max_by(|a, b| gap(a).total_cmp(&gap(b)));
    let loss = worst.filter(|worst| gap(worst) > 0.0).map_or_else(String::new, |worst| {
        format!(" Its widest loss is {:.2} points, on {}.", gap(&worst), worst.stream)
    });
    format!("`auto` errs less than the best peer on {wins} of {} streams.{loss}", standings.len())
}
