//! Nearest neighbours in a bounded store.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stream_core::{
    Domain, Example, Gauge, Learner, LearnerEntry, Outcome, Param, Persist, Row, Settings,
    StateError, StateReader, StateWriter,
};

use super::circles::Circles;
use super::store::{K, SCALE, SIZE, Search, Store};
use super::vote::Vote;
use crate::base::Mean;

pub(super) const FORGET: Param = Param::new(
    "forget",
    "oldest",
    Domain::Choice(&["oldest", "outlier", "redundant", "random", "farthest"]),
    "which row makes room when the store is full",
);
pub(super) const SEED: Param =
    Param::new("seed", "1", Domain::Count(0, u32::MAX as u64), "seed of `forget=random`");

/// `knn`: the nearest rows of a bounded store vote, and each new row displaces a stored one.
///
/// # Equations
///
/// With `s` the share of the `k` nearest rows' weight that is positive, `p = (k*s + 1/2)/(k + 1)`.
/// Distance is Euclidean. A number is divided by the range of its stored values less 1% at each
/// end, a missing number is their median, and two different categories are 1 apart.
///
/// # Parameters
///
/// `k`, the store's `size`, `scale=none` for numbers as they come, and which row to `forget`:
///
/// | `forget` | the row that goes; the oldest, if several qualify |
/// |---|---|
/// | `oldest` | the oldest |
/// | `outlier` | the one whose `k` neighbours agree with it least |
/// | `redundant` | the one whose `k` neighbours agree with it most |
/// | `random` | any, drawn from `seed` |
/// | `farthest` | the one farthest from every row of the other class |
///
/// # Example
///
/// ```
/// use stream_core::{Catalog, Example, RowBuf};
///
/// let catalog = Catalog::default().with_learners(forgetting::LEARNERS);
/// let mut model = catalog.learner("knn:k=3,size=3")?.build();
/// let row = RowBuf::from_dense(&[1.0]);
/// for label in [false, false, true, true, true] {
///     model.learn(Example::new(row.as_row(), label));
/// }
/// assert_eq!(model.predict(row.as_row()), 3.5 / 4.0);
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// The survey, section 4.2.
pub const KNN: LearnerEntry = LearnerEntry {
    name: "knn",
    summary: "nearest neighbours in a bounded store, with five ways to forget",
    params: &[K, SIZE.with_default("500"), FORGET, SCALE, SEED],
    build: |settings| Ok(Box::new(Knn::<bool>::new(settings))),
};

#[derive(Clone, Copy)]
enum Forget {
    Oldest,
    Outlier,
    Redundant,
    Random { seed: u64 },
    Farthest,
}

pub(super) struct Knn<L> {
    pub k: usize,
    forget: Forget,
    pub store: Store<L>,
    /// Kept only for the strategies that look at stored rows' neighbours.
    circles: Option<Circles>,
    pub search: Search,
}

impl<L: Vote> Knn<L> {
    pub fn new(settings: &Settings) -> Self {
        let k = settings.count(&K);
        let (forget, circles) = match settings.choice(&FORGET) {
            "outlier" => (Forget::Outlier, Some(Circles::of_nearest(k))),
            "redundant" => (Forget::Redundant, Some(Circles::of_nearest(k))),
            "farthest" => (Forget::Farthest, Some(Circles::of_nearest_opponent())),
            "random" => (Forget::Random { seed: settings.count(&SEED) as u64 }, None),
            _ => (Forget::Oldest, None),
        };
        Self { k, forget, store: Store::new(settings), circles, search: Search::default() }
    }

    fn victim(&self) -> usize {
        let (store, rows) = (&self.store, self.store.slots());
        let circle = |slot| self.circles.as_ref().map_or(&[][..], |circles| circles.around(slot));
        let agreement = |slot: usize| {
            let neighbours = circle(slot).iter().map(|neighbour| &rows[neighbour.slot]);
            Mean::of(neighbours.map(|row| (row.label.agreement(rows[slot].label), row.weight)))
        };
        match self.forget {
            Forget::Oldest => (store.seen() % rows.len() as u64) as usize,
            Forget::Outlier => store.least_by(agreement),
            Forget::Redundant => store.least_by(|slot| -agreement(slot)),
            Forget::Farthest => store.least_by(|slot| {
                -circle(slot).first().map_or(f64::INFINITY, |opponent| opponent.distance.into())
            }),
            Forget::Random { seed } => {
                // A stream of its own for each row leaves no generator to save.
                let mut rng = ChaCha8Rng::seed_from_u64(seed);
                rng.set_stream(store.seen());
                rng.random_range(0..rows.len())
            }
        }
    }

    /// Stores a row, in place of another if need be.
    pub fn keep(&mut self, row: Row<'_>, label: L, weight: f64) {
        if self.store.is_full() {
            self.store.remove(self.victim());
        }
        let slot = self.store.insert(row, label, weight);
        match (self.store.rescale_if_due(), &mut self.circles) {
            (true, Some(circles)) => circles.redraw_all(&self.store),
            (false, Some(circles)) => circles.update(&self.store, slot),
            (_, None) => {}
        }
    }
}

impl Learner for Knn<bool> {
    fn predict(&self, row: Row<'_>) -> f64 {
        self.store.poll(row, self.k, self.k, &mut Search::default())
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        let probability = self.store.poll(example.row(), self.k, self.k, &mut self.search);
        self.keep(example.row(), example.label(), example.weight());
        Outcome::stable(probability)
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.store.gauges()
    }
}

impl<L: Vote> Persist for Knn<L> {
    fn save(&self, out: &mut StateWriter) {
        self.store.save(out);
        self.circles.iter().for_each(|circles| circles.save(out));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.store.restore(input)?;
        let rows = self.store.slots().len();
        StateError::unless(rows == self.store.len(), "the store has a gap")?;
        self.circles.iter_mut().try_for_each(|circles| circles.restore(input, rows))
    }
}

#[cfg(test)]
mod tests {
    use stream_core::{Catalog, RowBuf};

    use super::*;

    #[test]
    fn each_strategy_picks_its_own_victim() {
        let catalog = Catalog::default().with_learners(crate::LEARNERS);
        // Negatives on the left with one stray positive among them, positives on the right.
        let rows = [(3.0, 0), (3.4, 1), (4.0, 0), (2.7, 0), (9.0, 1), (10.0, 1), (14.0, 1)];
        for (forget, expected) in
            [("oldest", 3.0), ("outlier", 3.4), ("redundant", 9.0), ("farthest", 14.0)]
        {
            let recipe = catalog.learner(&format!("knn:k=2,size=7,forget={forget}")).unwrap();
            let mut knn = Knn::<bool>::new(recipe.settings());
            for (x, label) in rows {
                knn.learn(Example::new(RowBuf::from_dense(&[x]).as_row(), label == 1));
            }
            assert_eq!(rows[knn.victim()].0, expected, "{forget}");
        }
    }
}
