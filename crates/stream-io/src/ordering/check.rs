//! Whether an input is in time order as it stands.

use stream_core::{Arrival, Batch, Time};

use super::id_order;
use crate::error::Result;
use crate::formats::{Opened, Stop};
use crate::{Labels, ReadOptions, Schema};

/// The number of its events, if they are in order. It is opened again for this, and only their
/// times and ids are read. A fault is left to be reported in its turn.
pub(crate) fn count_if_in_order(
    open: impl FnOnce(&ReadOptions, &mut Schema) -> Result<Opened>,
    options: &ReadOptions,
    schema: &Schema,
) -> Option<u64> {
    let (mut own, arrival) = (schema.stamps_only(), schema.arrival());
    let kept = [own.named_clock(), own.id_column(), own.label_column()];
    let options = ReadOptions {
        only: kept.into_iter().flatten().map(str::to_owned).collect(),
        labels: if arrival == Arrival::ById { Labels::Optional } else { Labels::None },
        ..options.of_the_format()
    };
    let mut rows = open(&options, &mut own).ok()?.rows;
    let (mut batch, mut count) = (Batch::default(), 0);
    let (mut latest, mut latest_id) = (i64::MIN, Vec::new());
    loop {
        batch.clear();
        let stop = rows.parse(&mut own, &mut batch);
        for event in batch.events() {
            let (time, id) = (event.time.map_or(latest, Time::unix_micros), event.id.as_bytes());
            let goes_by_id = time == latest && arrival == Arrival::AtLabelTime;
            if time < latest || (goes_by_id && id_order(id) < id_order(&latest_id)) {
                return None;
            }
            latest = time;
            id.clone_into(&mut latest_id);
        }
        count += batch.len() as u64;
        match stop {
            Ok(Stop::Paused) if !batch.is_empty() || rows.wait().is_ok() => {}
            Err(error) if error.is_bad_row() => {}
            _ => return Some(count),
        }
    }
}
