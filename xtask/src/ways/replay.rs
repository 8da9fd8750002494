//! What `auto` and a constant lose on one table, in each way.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use driftline::frontend::BatchActivity;
use driftline::{Batch, Event, Task, Time};
use stream_core::Arrival;

use super::arrivals::{Clock, Way};
use crate::tables::{TableFile, mean_loss, number_of};

/// The slices that only teach.
const UNSCORED: usize = 10;

/// The losses on one table.
pub struct Standing {
    pub(super) table: String,
    pub(super) task: Task,
    /// Of `auto` and of the constant, in the order of [`Way::ALL`].
    pub(super) losses: Vec<[f64; 2]>,
}

impl Standing {
    pub(super) fn measure(table: &TableFile) -> Result<Self> {
        let losses = Way::ALL.into_iter().map(|way| losses(table, way)).collect::<Result<_>>();
        let losses = losses.with_context(|| format!("cannot replay {}", table.name))?;
        Ok(Self { table: table.name.clone(), task: table.task, losses })
    }
}

fn losses(table: &TableFile, way: Way) -> Result<[f64; 2]> {
    let mut engine = table.engine("auto")?;
    let batches = table.batches(&mut engine)?;
    let events: Vec<Event<'_>> = batches.iter().flat_map(Batch::events).collect();
    let parts = events.iter().map(|event| {
        let times = (event.time?.unix_micros(), event.label_time?.unix_micros());
        Some((event.record.label?, times))
    });
    let (labels, (rows, recorded)): (Vec<f64>, (Vec<_>, Vec<_>)) =
        parts.collect::<Option<_>>().context("a row lacks its label or a time")?;
    let clock = Clock { rows, labels: recorded };
    let (edges, label_times) = (clock.edges(), clock.label_times(way));
    ensure!(edges.len() > UNSCORED + 1, "it has too few distinct times");

    let mut answers = Vec::new();
    for (number, slice) in edges.windows(2).enumerate() {
        let mut batch = Batch::default();
        for row in slice[0]..slice[1] {
            batch.push(events[row].record);
            batch.time_last_row(events[row].time, Time::from_unix_micros(label_times[row]));
        }
        batch.set_arrival(Arrival::AtLabelTime);
        let is_scored = number >= UNSCORED;
        if is_scored && way == Way::Scheduled {
            let model = engine.model().prequential();
            let mut activity = BatchActivity::default();
            let events = model.with_batch_activity(&batch, &mut activity);
            answers.extend(model.predict_each_in_batch(&events).iter().map(number_of));
        }
        engine.run(&batch, |reply| {
            if is_scored && way != Way::Scheduled {
                answers.extend(reply.answer().map(number_of));
            }
        })?;
    }

    let first = edges[UNSCORED];
    let is_refreshed = |row: usize| way != Way::Scheduled || edges.contains(&row);
    let constants = constants(table.task, &labels, &clock.rows, &label_times, is_refreshed);
    Ok([&answers, &constants[first..]].map(|said| mean_loss(table.task, said, &labels[first..])))
}

/// For each row, the mean or the commonest of the labels that have arrived.
fn constants(
    task: Task,
    labels: &[f64],
    times: &[i64],
    label_times: &[i64],
    is_refreshed: impl Fn(usize) -> bool,
) -> Vec<f64> {
    let first_use = |row: usize| times.partition_point(|&t| t < label_times[row]).max(row + 1);
    let mut arrivals: Vec<_> = (0..labels.len()).map(|row| (first_use(row), row)).collect();
    arrivals.sort_unstable();
    let mut arrivals = arrivals.into_iter().peekable();
    let (mut counts, mut most) = (BTreeMap::new(), 0);
    let (mut sum, mut count, mut constant) = (0.0, 0.0, 0.0);
    let next = |now: usize| {
        while let Some((_, row)) = arrivals.next_if(|&(due, _)| due <= now && is_refreshed(now)) {
            if task == Task::Multiclass {
                let seen = counts.entry(labels[row] as u32).or_insert(0);
                *seen += 1;
                if *seen > most {
                    (most, constant) = (*seen, labels[row]);
                }
            } else {
                (sum, count) = (sum + labels[row], count + 1.0);
                constant = sum / count;
            }
        }
        constant
    };
    (0..labels.len()).map(next).collect()
}
