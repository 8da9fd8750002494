//! All the rows that a forecaster has learned, in one order whatever order they came in.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;
use stream_core::{Message, Time, message};
use stream_io::{LongTable, Spelling, is_code};

use super::options::Repeats;

/// The rows of one series, by time.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Rows {
    pub keys: Vec<String>,
    /// Places among the history's times.
    pub times: Vec<u32>,
    pub labels: Vec<f64>,
    /// Row after row.
    pub columns: Vec<f32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct History {
    pub spelling: Option<Spelling>,
    /// In the order of their names.
    pub columns: Vec<String>,
    /// Ascending.
    #[serde(with = "bulk")]
    pub times: Vec<Time>,
    /// By their keys.
    #[serde(with = "bulk")]
    pub series: Vec<Rows>,
}

/// Whole numbers rise, and come before other keys.
pub(super) fn key_order(one: &[String], other: &[String]) -> Ordering {
    let order = |key: &'_ String| {
        if key.bytes().all(|it| it.is_ascii_digit()) { key.len() } else { usize::MAX }
    };
    one.iter().map(|key| (order(key), key)).cmp(other.iter().map(|key| (order(key), key)))
}

fn time_order(time: &Time) -> (i64, Option<i32>) {
    (time.unix_micros(), time.offset_seconds())
}

/// One label for some rows, in an order that does not depend on theirs unless the last counts.
pub(super) fn combined(labels: impl Iterator<Item = f64>, repeats: Repeats) -> f64 {
    let mut known: Vec<_> = labels.filter(|label| !label.is_nan()).collect();
    let Some(&last) = known.last() else { return f64::NAN };
    known.sort_by(f64::total_cmp);
    match repeats {
        Repeats::Sum => known.iter().sum(),
        Repeats::Mean => known.iter().sum::<f64>() / known.len() as f64,
        Repeats::Last => last,
    }
}

/// The same for a column: the mean of quantities, or the middle of codes.
pub(super) fn combined_column(values: impl Iterator<Item = f32>, repeats: Repeats) -> f32 {
    let mut known: Vec<_> = values.filter(|value| !value.is_nan()).collect();
    if repeats != Repeats::Last && known.iter().copied().any(is_code) {
        known.sort_by(f32::total_cmp);
        return known[known.len() / 2];
    }
    combined(
        known.into_iter().map(f64::from),
        if repeats == Repeats::Sum { Repeats::Mean } else { repeats },
    ) as f32
}

impl Rows {
    /// How messages call it.
    pub fn name(&self) -> String {
        if self.keys.is_empty() {
            "the series".to_owned()
        } else {
            format!("the series `{}`", self.keys.join(", ").escape_debug())
        }
    }

    pub fn column(&self, row: usize, column: usize) -> f32 {
        self.columns[row * (self.columns.len() / self.times.len()) + column]
    }
}

impl History {
    /// The rows of one table. Those of one series and time are refused, or combined as `repeats` says.
    pub fn of(mut table: LongTable, repeats: Option<Repeats>) -> Result<Self, Message> {
        table.columns.sort_by(|a, b| a.0.cmp(&b.0));
        let mut times = table.times.clone();
        times.sort_by_key(time_order);
        times.dedup();
        let places = places_among(&table.times, &times);
        let mut counts = vec![0; table.series.len()];
        table.rows.iter().for_each(|&[series, _]| counts[series as usize] += 1);
        let mut members: Vec<Vec<[u32; 2]>> = counts.into_iter().map(Vec::with_capacity).collect();
        for ([series, time], row) in std::mem::take(&mut table.rows).into_iter().zip(0..) {
            members[series as usize].push([places[time as usize], row]);
        }
        let columns = table.columns.iter().map(|it| it.0.clone()).collect();
        let mut own = Self { spelling: table.spelling, columns, times, series: Vec::new() };
        for (keys, mut members) in table.series.into_iter().zip(members) {
            members.sort_unstable();
            let (times, labels) =
                (Vec::with_capacity(members.len()), Vec::with_capacity(members.len()));
            let mut rows = Rows {
                keys,
                times,
                labels,
                columns: Vec::with_capacity(members.len() * own.columns.len()),
            };
            let instant = |[time, _]: &[u32; 2]| own.times[*time as usize].unix_micros();
            for same in members.chunk_by(|a, b| instant(a) == instant(b)) {
                let places = same.iter().map(|it| it[1] as usize);
                let value =
                    |values: &[f32], row: usize| values.get(row).copied().unwrap_or(f32::NAN);
                if let &[[_, row]] = same {
                    rows.labels.push(table.labels[row as usize]);
                    rows.columns.extend(table.columns.iter().map(|it| value(&it.1, row as usize)));
                } else {
                    let repeats =
                        repeats.ok_or_else(|| own.repeated(&rows, same.len(), same[0][0]))?;
                    rows.labels
                        .push(combined(places.clone().map(|row| table.labels[row]), repeats));
                    rows.columns.extend(table.columns.iter().map(|it| {
                        combined_column(places.clone().map(|row| value(&it.1, row)), repeats)
                    }));
                }
                rows.times.push(same[0][0]);
            }
            own.series.push(rows);
        }
        own.series.sort_by(|a, b| key_order(&a.keys, &b.keys));
        Ok(own)
    }

    pub fn text_of(&self, time: Time) -> String {
        self.spelling.unwrap_or(Spelling::Moment).of(time)
    }

    /// The error of a series that has `count` rows in the period of one of the times.
    pub fn repeated(&self, rows: &Rows, count: usize, time: u32) -> Message {
        message!(
            "{} has {} rows for the period of {}; if a column tells them apart, name it in {--series}, or \
             else combine them with {--repeats sum}, {--repeats mean} or {--repeats last}. {--frequency} \
             gathers events into days or other periods",
            rows.name(),
            count,
            self.text_of(self.times[time as usize])
        )
    }

    /// With the rows of `later`, which replace those of the same series and time unless they lack
    /// a label. Also counts the labels that have changed.
    pub fn with(&self, later: Self) -> (Self, usize) {
        if self.series.is_empty() {
            return (later, 0);
        }
        let (mut times, mut columns) = (
            [&self.times[..], &later.times].concat(),
            [&self.columns[..], &later.columns].concat(),
        );
        times.sort_by_key(time_order);
        times.dedup();
        columns.sort();
        columns.dedup();
        let sources = [self, &later].map(|it| {
            let own = columns.iter().map(|name| it.columns.iter().position(|own| own == name));
            (places_among(&it.times, &times), own.collect::<Vec<_>>())
        });
        let mut parts: Vec<_> = [self, &later]
            .into_iter()
            .enumerate()
            .flat_map(|(source, it)| it.series.iter().map(move |rows| (source, rows)))
            .collect();
        parts.sort_by(|a, b| key_order(&a.1.keys, &b.1.keys));
        let mut revised = 0;
        let mut merge = |parts: &[(usize, &Rows)]| {
            let mut all: Vec<_> = parts
                .iter()
                .enumerate()
                .flat_map(|(part, (source, rows))| {
                    let places = &sources[*source].0;
                    rows.times
                        .iter()
                        .enumerate()
                        .map(move |(row, &time)| (places[time as usize], part, row))
                })
                .collect();
            let instant = |it: &(u32, usize, usize)| times[it.0 as usize].unix_micros();
            all.sort_by_key(instant);
            let (own_times, labels) =
                (Vec::with_capacity(all.len()), Vec::with_capacity(all.len()));
            let mut merged = Rows {
                keys: parts[0].1.keys.clone(),
                times: own_times,
                labels,
                columns: Vec::new(),
            };
            for same in all.chunk_by(|a, b| instant(a) == instant(b)) {
                let labels = same
                    .iter()
                    .rev()
                    .map(|&(_, part, row)| parts[part].1.labels[row])
                    .filter(|it| !it.is_nan());
                let label = labels.clone().next().unwrap_or(f64::NAN);
                revised += usize::from(labels.skip(1).any(|earlier| earlier != label));
                merged.times.push(same[same.len() - 1].0);
                merged.labels.push(label);
                merged.columns.extend((0..columns.len()).map(|column| {
                    let value = |&(_, part, row): &(u32, usize, usize)| {
                        Some(parts[part].1.column(row, sources[parts[part].0].1[column]?))
                    };
                    same.iter().rev().find_map(value).unwrap_or(f32::NAN)
                }));
            }
            merged
        };
        let series = parts.chunk_by(|a, b| a.1.keys == b.1.keys).map(&mut merge).collect();
        let spelling = self.spelling.into_iter().chain(later.spelling).reduce(Spelling::with);
        (Self { spelling, columns, times, series }, revised)
    }

    /// Whether most of a column's values are categories.
    pub fn is_categorical(&self, column: usize) -> bool {
        let values = self
            .series
            .iter()
            .flat_map(|it| it.columns.iter().skip(column).step_by(self.columns.len()));
        values
            .filter(|it| !it.is_nan())
            .map(|&it| if is_code(it) { 1 } else { -1_i64 })
            .sum::<i64>()
            > 0
    }

    pub fn rows(&self) -> usize {
        self.series.iter().map(|it| it.times.len()).sum()
    }

    /// Whether it can have been saved, with so many keys.
    pub fn is_sound(&self, keys: usize) -> bool {
        let is_sound = |rows: &Rows| {
            (rows.keys.len(), rows.labels.len(), rows.columns.len())
                == (keys, rows.times.len(), rows.times.len() * self.columns.len())
                && rows.times.is_sorted()
                && rows.times.last().is_some_and(|&last| (last as usize) < self.times.len())
                && !rows.labels.iter().any(|it| it.is_infinite())
        };
        (self.spelling.is_some() || self.series.is_empty())
            && self.times.is_sorted_by_key(time_order)
            && self.series.iter().all(is_sound)
    }
}

fn places_among(times: &[Time], sorted: &[Time]) -> Vec<u32> {
    times
        .iter()
        .map(|time| sorted.partition_point(|it| time_order(it) < time_order(time)) as u32)
        .collect()
}
