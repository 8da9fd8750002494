//! The peers' losses, as xtask/peers/table_peers.py records them.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::workspace::root;

const RECORDS: &str = "reports/tables/peers.csv";

#[derive(Clone, Deserialize)]
pub struct Peer {
    table: String,
    #[serde(rename = "peer")]
    pub name: String,
    pub loss: f64,
    pub source: Source,
}

/// Where a figure comes from.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// The project's script.
    Rerun,
    /// An earlier run by the same method, with another script.
    Earlier,
}

/// The peers that were run on a table, best first.
pub fn recorded(table: &str) -> Result<Vec<Peer>> {
    recorded_in(RECORDS, table)
}

/// The same, from any file of records.
pub fn recorded_in(records: &str, table: &str) -> Result<Vec<Peer>> {
    let read = || csv::Reader::from_path(root().join(records))?.deserialize().collect();
    let all: csv::Result<Vec<Peer>> = read();
    let mut peers = all.with_context(|| format!("cannot read {records}"))?;
    peers.retain(|peer| peer.table == table);
    ensure!(
        !peers.is_empty(),
        "{records} has no peer for `{table}`; add one with xtask/peers/table_peers.py --record"
    );
    peers.sort_by(|a, b| a.loss.total_cmp(&b.loss));
    Ok(peers)
}
