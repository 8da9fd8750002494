//! Locally weighted forgetting.

use stream_core::{
    Domain, Example, Gauge, Learner, LearnerEntry, Outcome, Param, Persist, Row, StateError,
    StateReader, StateWriter,
};

use super::store::{K, SCALE, SIZE, Search, Store};

const REACH: Param = Param::new(
    "reach",
    "0.02",
    Domain::Above(0.0, 1.0),
    "share of the stored rows that a new row weakens",
);
const TAU: Param = Param::new(
    "tau",
    "0.8",
    Domain::Closed(0.0, 1.0),
    "what is left of a row's strength when a new row lands on it",
);
const THETA: Param =
    Param::new("theta", "0.33", Domain::Open(0.0, 1.0), "strength below which a row goes");

/// `lwf`: nearest neighbours in which a row is forgotten only when newer rows land near it, so
/// that regions which the stream has left are kept.
///
/// # Equations
///
/// A stored row starts with a strength of 1. A new row multiplies the strength of each of its `m`
/// nearest by `tau + (1 - tau) * d²/d_m²`, where `d_m` is the distance to the last of them, and a
/// row under `theta` goes. `m` is `reach` times the number of stored rows, rounded up, which lets
/// that number settle: with a fixed `m` it either grows without end or dwindles to `m`.
///
/// Distances and votes are those of [`KNN`](crate::KNN), each vote times the row's strength. A row
/// that weighs less than its neighbour takes proportionally less from it.
///
/// # Parameters
///
/// `k` neighbours vote; `reach`, `tau` and `theta` are as above. At `size` rows the weakest goes.
///
/// # Example
///
/// ```
/// use stream_core::{Catalog, Example, RowBuf};
///
/// let catalog = Catalog::default().with_learners(forgetting::LEARNERS);
/// let mut model = catalog.learner("lwf:k=1,size=50")?.build();
/// let left_behind = RowBuf::from_dense(&[-5.0]);
/// model.learn(Example::new(left_behind.as_row(), true));
/// for step in 0..1000 {
///     model.learn(Example::new(RowBuf::from_dense(&[f64::from(step % 7)]).as_row(), false));
/// }
/// assert!(model.predict(left_behind.as_row()) > 0.5);
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Salganicoff 1993, as described in the survey, section 4.4.
pub const LWF: LearnerEntry = LearnerEntry {
    name: "lwf",
    summary: "nearest neighbours that forget a row when newer rows land near it",
    params: &[K, SIZE, REACH, TAU, THETA, SCALE],
    build: |settings| {
        let [reach, tau, theta] = [REACH, TAU, THETA].map(|param| settings.number(&param));
        let (k, store, search) = (settings.count(&K), Store::new(settings), Search::default());
        Ok(Box::new(Lwf { k, reach, tau, theta, store, search }))
    },
};

struct Lwf {
    k: usize,
    reach: f64,
    tau: f64,
    theta: f64,
    store: Store,
    search: Search,
}

impl Learner for Lwf {
    fn predict(&self, row: Row<'_>) -> f64 {
        self.store.poll(row, self.k, self.k, &mut Search::default())
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        let Self { store, search, .. } = self;
        let reached = (self.reach * store.len() as f64).ceil() as usize;
        let probability = store.poll(example.row(), self.k, reached.max(self.k), search);
        let reached = &search.nearest[..reached.min(search.nearest.len())];
        let radius = reached.last().map_or(0.0, |last| f64::from(last.distance));
        for neighbour in reached {
            let remoteness =
                if radius > 0.0 { f64::from(neighbour.distance) / radius } else { 0.0 };
            let force = (example.weight() / store.slots()[neighbour.slot].weight).min(1.0);
            let factor = 1.0 - force * (1.0 - self.tau) * (1.0 - remoteness);
            store.weaken(neighbour.slot, factor, self.theta);
        }
        if store.is_full() {
            store.remove(store.least_by(|slot| store.slots()[slot].strength));
        }
        store.insert(example.row(), example.label(), example.weight());
        store.rescale_if_due();
        Outcome::stable(probability)
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.store.gauges()
    }
}

impl Persist for Lwf {
    fn save(&self, out: &mut StateWriter) {
        self.store.save(out);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.store.restore(input)
    }
}

#[cfg(test)]
mod tests {
    use stream_core::{Catalog, RowBuf};

    use super::*;

    #[test]
    fn strengths_follow_the_formula_and_a_weak_row_goes() {
        let catalog = Catalog::default().with_learners(crate::LEARNERS);
        let store = Store::new(catalog.learner("lwf:scale=none").unwrap().settings());
        let mut lwf =
            Lwf { k: 1, reach: 1.0, tau: 0.5, theta: 0.4, store, search: Search::default() };
        let mut strengths_after = |x| {
            lwf.learn(Example::new(RowBuf::from_dense(&[x]).as_row(), true));
            lwf.store.slots().iter().map(|stored| stored.strength).collect::<Vec<_>>()
        };
        strengths_after(1.0);
        assert_eq!(strengths_after(4.0), [1.0, 1.0]);
        // From 2, the row at 1 is half as far as the row at 4: 0.5 + 0.5/4.
        assert_eq!(strengths_after(2.0), [0.625, 1.0, 1.0]);
        // The row at 1 falls to 0.3125, and the new row takes its slot.
        assert_eq!(strengths_after(1.0), [1.0, 1.0, 1.0 - 0.5 * (1.0 - 1.0 / 9.0)]);
    }
}
