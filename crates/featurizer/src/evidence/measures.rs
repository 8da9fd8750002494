//! Which measures of activity tell something that a row's own columns do not.

use stream_core::{Activity, Measure};

use super::association::{self, Covariance, Members};
use super::sample::Labelled;
use super::targets::Targets;
use crate::column::Cells;

/// A measure needs so many standard errors, and this share of the squared errors that were served.
const SURE: f32 = 4.0;
const LEAST_SHARE: f32 = 0.01;
const MOST_MEASURES: usize = 12;
/// Levels that differ by less than this are much the same.
const LEVELS_PER_BIN: u8 = 8;
/// The columns whose own effects are set aside first, in so many bins and passes.
const MOST_COLUMNS: usize = 24;
const BINS: usize = 32;
const PASSES: usize = 2;

struct Candidate {
    measure: Measure,
    bins: Vec<Vec<(f64, u32)>>,
}

impl Candidate {
    /// Every measure of an entity.
    fn of_entity(entity: u8, rows: &[Labelled]) -> [Self; Activity::MEASURES] {
        let bins = vec![Vec::new(); usize::from(u8::MAX / LEVELS_PER_BIN) + 1];
        let mut all = std::array::from_fn(|at| Self {
            measure: Measure::new(entity, at as u8),
            bins: bins.clone(),
        });
        for (row, at) in rows.iter().zip(0..) {
            let Some(own) = row.activity.iter().find(|it| it.entity == entity) else { continue };
            for (candidate, level) in all.iter_mut().zip(own.levels).filter(|it| it.1 > 0) {
                candidate.bins[usize::from(level / LEVELS_PER_BIN)].push((0.0, at));
            }
        }
        all
    }

    fn groups(&self) -> impl Iterator<Item = Members<'_>> {
        self.bins.iter().map(Vec::as_slice)
    }

    /// Nothing unless it is enough.
    fn evidence<const D: usize>(&self, residuals: &Targets<D>) -> Option<Covariance> {
        let found = association::of_groups(self.groups(), residuals);
        (found.z() > SURE && found.sum > LEAST_SHARE * residuals.values.len() as f32)
            .then_some(found)
    }
}

/// Adds to the `measures`. They are judged by what the served predictions missed, as those knew
/// each entity's past labels. A young model misses much else, for which a measure may stand in,
/// so the effects of the `columns` are set aside, and then those of the measures that are taken.
pub(super) fn find<const D: usize>(
    rows: &[Labelled],
    columns: &[&Cells],
    mut residuals: Targets<D>,
    measures: &mut Vec<Measure>,
) {
    let entities = rows
        .iter()
        .flat_map(|row| &row.activity)
        .map(|it| it.entity.saturating_add(1))
        .max()
        .unwrap_or(0);
    let all = (0..entities)
        .flat_map(|entity| Candidate::of_entity(entity, rows))
        .filter(|it| it.evidence(&residuals).is_some());
    let (known, mut candidates): (Vec<_>, Vec<_>) =
        all.partition(|it| measures.contains(&it.measure));
    if candidates.is_empty() {
        return;
    }
    let columns: Vec<_> =
        columns.iter().take(MOST_COLUMNS).map(|it| it.filled(rows.len())).collect();
    for _ in 0..PASSES {
        columns
            .iter()
            .for_each(|it| association::remove(it.bins(rows.len() / BINS), &mut residuals));
        known.iter().for_each(|it| association::remove(it.groups(), &mut residuals));
    }
    while measures.len() < MOST_MEASURES {
        let scored = candidates
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((at, it.evidence(&residuals)?.sum)));
        let Some((at, _)) = scored.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        let best = candidates.swap_remove(at);
        association::remove(best.groups(), &mut residuals);
        measures.push(best.measure);
    }
}
