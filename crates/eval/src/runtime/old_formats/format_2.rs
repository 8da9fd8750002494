//! The sections of model format 2, frozen. They were written by position, and migrate by name.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, Serializer};
use stream_core::state::bulk;
use stream_core::{Delay, RowBuf, Time};

#[derive(Serialize, Deserialize)]
#[serde(bound(serialize = "L: Copy + Into<f64>"))]
pub(crate) struct Loop<L> {
    rows: u64,
    clock: Option<Time>,
    row_clock: i64,
    timing: Timing<L>,
    drifts: DriftLog,
}

#[derive(Serialize, Deserialize)]
#[serde(bound(serialize = "L: Copy + Into<f64>"))]
struct Timing<L> {
    delay: Delay,
    wait: Option<Delay>,
    #[serde(serialize_with = "as_number")]
    default_label: Option<L>,
    max_waiting: u64,
}

fn as_number<S: Serializer>(
    label: &Option<impl Copy + Into<f64>>,
    out: S,
) -> Result<S::Ok, S::Error> {
    label.map(Into::into).serialize(out)
}

#[derive(Serialize, Deserialize)]
struct DriftLog {
    count: u64,
    rows: Vec<u64>,
    times: Vec<Time>,
}

type Served<A> = ([u8; 16], A, Vec<f64>);

#[derive(Serialize, Deserialize)]
#[serde(bound(serialize = "A: Serialize"))]
pub(crate) struct Unnamed<A> {
    #[serde(serialize_with = "bulk::serialize")]
    latest: Option<Served<A>>,
    #[serde(serialize_with = "bulk::serialize")]
    earlier: BTreeMap<u64, Served<A>>,
    #[serde(serialize_with = "bulk::serialize")]
    rows: [RowBuf; 2],
    unanswered: usize,
    late_share: f32,
    stray_share: f32,
}

type LifeTable = (Vec<[f64; 3]>, Vec<f32>);

#[derive(Serialize, Deserialize)]
pub(crate) struct Censoring {
    #[serde(serialize_with = "bulk::serialize")]
    strata: Vec<(f32, f32)>,
    #[serde(serialize_with = "bulk::serialize")]
    tables: [LifeTable; 8],
    #[serde(serialize_with = "bulk::serialize")]
    ranks: Vec<f32>,
    next_fit: u64,
    cursor: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct BinaryLabels {
    learned: u64,
    last: bool,
    counts: [u64; 2],
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Decider {
    policy: Policy,
    alerts: AlertRate,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Policy {
    Threshold(f64),
    Costs { false_positive: f64, false_negative: f64 },
    AlertRate(f64),
}

#[derive(Serialize, Deserialize)]
struct AlertRate {
    highest: Vec<(f64, u64)>,
    rows: u64,
    window: u64,
    excess: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct MulticlassLabels {
    counts: Vec<u64>,
    last: Option<u32>,
    commonest: Option<u32>,
    learned: u64,
}
