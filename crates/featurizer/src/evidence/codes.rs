//! Which columns of whole numbers are codes.
//!
//! A quantity's values are like those next to them, in their labels and in how often they come.
//! A code's are not.

use stream_core::Code;

use super::association::{self, Members};
use super::targets::Targets;
use crate::column::{Cells, Column};
use crate::draw;

/// The standard errors that count as evidence of a code, and of an order among its values.
const SURE: [f32; 2] = [3.0, 4.0];
/// This share of what a code's values predict does not follow their order.
const LEAST_ROUGH: f32 = 0.3;
/// Trees tell a few values apart unaided, so that part must also be this share of the variance,
/// divided by the number of values.
const LEAST_SHARE: f32 = 0.1;
/// A value stands out if it has this many times the rows of both neighbours, and so many more.
const SPIKE: usize = 3;
/// Values that stand out, among so many and with this share of the rows, speak for a code.
const LEAST_VALUES: usize = 8;
const LEAST_IN_SPIKES: f32 = 0.3;
const MOST_CODES: usize = 32;

/// Adds to the `codes`. One that has been found stays, and so does its number beside it.
pub(super) fn find<const D: usize>(columns: &[Cells], labels: &Targets<D>, codes: &mut Vec<Code>) {
    let (rows, mut new) = (labels.values.len(), Vec::new());
    let is_original = originals(columns, rows);
    for cells in columns.iter().filter(|it| it.is_whole() && it.distinct() > 1) {
        let Column::Number(feature) = cells.column else { continue };
        let filled = cells.filled(rows);
        let values: Vec<_> = filled.known().chunk_by(|a, b| a.0 == b.0).collect();
        let shape = association::of_values(values.iter().copied(), labels);
        let code = Code { feature, is_quantity: shape.smooth.z() > SURE[1] };
        let least =
            (LEAST_SHARE * rows as f32 / values.len() as f32).max(LEAST_ROUGH * shape.own.sum);
        let is_rough = shape.rough.z() > SURE[0] && shape.rough.sum > least;
        match codes.iter_mut().find(|known| known.feature == feature) {
            Some(known) => known.is_quantity |= code.is_quantity,
            None if is_rough || !code.is_quantity && has_spikes(&values, &is_original) => {
                new.push((shape.rough.sum, code))
            }
            None => {}
        }
    }
    new.sort_by(|a, b| b.0.total_cmp(&a.0));
    codes
        .extend(new.into_iter().map(|(_, code)| code).take(MOST_CODES.saturating_sub(codes.len())));
}

/// Whether a few scattered values are far commoner than those beside them.
/// That shows long before rare or late labels can. People round quantities, so at most half may be round.
fn has_spikes(values: &[Members<'_>], is_original: &[bool]) -> bool {
    let count = |members: &Members<'_>| {
        (members[0].0, members.iter().filter(|cell| is_original[cell.1 as usize]).count())
    };
    let counts: Vec<(f64, usize)> = values.iter().map(count).filter(|it| it.0 != 0.0).collect();
    let beside = |at: usize| counts.get(at).map_or(0, |it| it.1);
    let stands_out = |&at: &usize| counts[at].1 > SPIKE * (beside(at - 1).max(beside(at + 1)) + 1);
    let spikes: Vec<_> = (1..counts.len()).filter(stands_out).map(|at| counts[at]).collect();
    let rows = |counts: &[(f64, usize)]| counts.iter().map(|it| it.1).sum::<usize>() as f32;
    let round = spikes.iter().filter(|it| it.0 % 5.0 == 0.0).count();
    counts.len() >= LEAST_VALUES
        && round <= spikes.len().div_ceil(2)
        && rows(&spikes) >= LEAST_IN_SPIKES * rows(&counts)
}

/// Whether each row is the first of its like, time aside. A bulk order would make a spike of any value.
fn originals(columns: &[Cells], rows: usize) -> Vec<bool> {
    let mut sums = vec![0_u64; rows];
    for (cells, seed) in columns.iter().zip(0..) {
        for (members, rank) in cells.by_value().zip(0..) {
            members.iter().for_each(|cell| sums[cell.1 as usize] += u64::from(draw(seed, rank)));
        }
    }
    let mut seen = foldhash::HashSet::default();
    sums.into_iter().map(|sum| seen.insert(sum)).collect()
}
