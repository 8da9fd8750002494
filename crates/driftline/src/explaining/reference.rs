//! A few made-up rows that stand for a whole sample.
//!
//! Each column's values are sorted into as many strata as there are reference rows, and each row
//! takes the middle of one, as in a Latin hypercube. What the middles miss of the rest of their
//! strata is measured once, which makes a model that adds up its columns exact over the whole sample.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use stream_core::{Row, RowBuf};
use stream_io::Origin;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Scorer;
use super::scorer::{Part, Parts, scores};

/// The reference rows, by the most parts that a usual row may have. Each costs two answers a part.
const COUNTS: [(usize, usize); 5] = [(8, 8), (12, 6), (16, 4), (64, 3), (256, 2)];
/// With more parts than this the rows are sparse, and a rare part is compared with its absence.
const MOST_DENSE_PARTS: usize = 256;
/// Each step of a walk costs answers for a whole row, so with more parts than this, time would grow
/// with their square. Nor is any part then measured apart from its middle.
pub(super) const MOST_STEPS: usize = 1024;
/// A column of numbers is measured at so many means.
const QUANTILES: usize = 16;

pub(crate) struct Reference {
    pub(super) rows: Vec<Parts>,
    /// The model's scores for each.
    pub(super) scores: Vec<Vec<f64>>,
    /// For each part, how much higher the scores are with its values here than with the sample's.
    pub(super) biases: BTreeMap<Part, Vec<f64>>,
}

/// The numbers below `count`, in an order that depends on `seed`.
pub(super) fn shuffled(count: usize, seed: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_cached_key(|&at| xxh3_64_with_seed(&(at as u64).to_le_bytes(), seed as u64));
    order
}

impl Reference {
    pub fn new(scorer: Scorer<'_>, sample: &[RowBuf]) -> Self {
        let mut sample: Vec<Parts> = sample.iter().map(|row| scorer.split(row.as_row())).collect();
        if sample.is_empty() {
            sample.push(Parts::new());
        }
        let usual_parts = sample.iter().map(Parts::len).sum::<usize>() / sample.len();
        let count = COUNTS.iter().find(|(most, _)| usual_parts <= *most).map_or(1, |own| own.1);
        let count = count.min(sample.len());
        let stratum = sample.len() / count;
        sample.truncate(count * stratum);

        let columns = sorted_columns(&sample);
        let strata = |at: usize| {
            let values = &columns[at].1;
            shuffled(count, at).into_iter().map(move |own| &values[own * stratum..][..stratum])
        };
        let mut rows = vec![Parts::new(); count];
        for (at, (origin, _)) in columns.iter().enumerate() {
            for (row, values) in rows.iter_mut().zip(strata(at)) {
                row.insert(*origin, values[stratum / 2].into());
            }
        }

        let mut buffer = RowBuf::default();
        let mut score = |row: &Parts, swap: Option<(Part, Row<'_>)>| -> Vec<f64> {
            let parts = row.iter().map(|(origin, own)| match swap {
                Some((swapped, value)) if swapped == *origin => value,
                _ => own.as_row(),
            });
            scores(&scorer.answer_to(parts, &mut buffer))
        };
        let scores: Vec<_> = rows.iter().map(|row| score(row, None)).collect();
        let mut biases = BTreeMap::new();
        for (at, &(origin, _)) in columns.iter().enumerate() {
            let mut bias = vec![0.0; scores[0].len()];
            let measured = rows.iter().zip(&scores).zip(strata(at));
            for ((row, own), values) in measured.filter(|_| columns.len() <= MOST_STEPS) {
                for (probe, weight) in
                    probes(scorer.quantity(origin), values, QUANTILES.div_ceil(count))
                {
                    let found = score(row, Some((origin, probe.as_row())));
                    for ((sum, own), found) in bias.iter_mut().zip(own).zip(found) {
                        *sum += (own - found) * weight as f64 / sample.len() as f64;
                    }
                }
            }
            biases.insert(origin, bias);
        }
        Self { rows, scores, biases }
    }
}

/// Each part that is compared with the sample, with its sorted values in every row.
fn sorted_columns(sample: &[Parts]) -> Vec<(Part, Vec<Row<'_>>)> {
    let mut columns: BTreeMap<Part, Vec<Row<'_>>> = BTreeMap::new();
    for (origin, value) in sample.iter().flatten() {
        if !matches!(origin, Part::Own(Origin::Word(..))) {
            columns.entry(*origin).or_default().push(value.as_row());
        }
    }
    if columns.len() > MOST_DENSE_PARTS {
        columns.retain(|_, values| 2 * values.len() >= sample.len());
    }
    for (origin, values) in &mut columns {
        values.resize(sample.len(), Row::default());
        values.sort_by(|a, b| match origin {
            Part::Own(Origin::Number(_)) => number_in(*a).total_cmp(&number_in(*b)),
            Part::Activity(it) => it.level_in(a.activity()).cmp(&it.level_in(b.activity())),
            _ => by_indices(*a, *b),
        });
    }
    columns.into_iter().collect()
}

/// NaN if it is missing.
pub(super) fn number_in(part: Row<'_>) -> f64 {
    let absent = if part.missing().is_empty() { 0.0 } else { f64::NAN };
    part.features().first().map_or(absent, |feature| feature.value())
}

fn by_indices(a: Row<'_>, b: Row<'_>) -> Ordering {
    let [a, b] = [a, b].map(|part| part.features().iter().map(|feature| feature.index()));
    a.cmp(b)
}

/// The values at which a stratum is measured, each with how many it stands for.
fn probes(quantity: Option<u32>, values: &[Row<'_>], quantiles: usize) -> Vec<(RowBuf, usize)> {
    let distinct = values.chunk_by(|a, b| a == b);
    let Some(index) = quantity else {
        return distinct.map(|run| (run[0].into(), run.len())).collect();
    };
    let runs: Vec<_> = match distinct.clone().count() <= quantiles {
        true => distinct.collect(),
        false => (values.chunks(values.len().div_ceil(quantiles)))
            .flat_map(|run| run.chunk_by(|a, b| a.missing() == b.missing()))
            .collect(),
    };
    let mean_of = |run: &[Row<'_>]| {
        let mut mean = RowBuf::default();
        let share = |part: &Row<'_>| number_in(*part) / run.len() as f64;
        let is_tied = run.first() == run.last();
        mean.push_number(
            index,
            if is_tied { number_in(run[0]) } else { run.iter().map(share).sum() },
        );
        (mean, run.len())
    };
    runs.into_iter().map(mean_of).collect()
}
