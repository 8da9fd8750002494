//! [`KNN`] for multiclass classification and regression.

use stream_core::{
    Class, Domain, Example, Gauge, Learner, LearnerEntry, MAX_CLASSES, Multiclass, Outcome, Param,
    Persist, Regression, Row, Signal, StateError, StateReader, StateWriter,
};

use super::knn::{FORGET, KNN, Knn, SEED};
use super::store::{K, SCALE, SIZE, Search, Store};
use crate::base::Mean;

/// The multiclass learners of this crate.
///
/// `knn` is as [`KNN`]: with `s` a class's share of the vote and `c` classes, `p = (k*s + 1/c)/(k + 1)`.
pub static MULTICLASS_LEARNERS: &[LearnerEntry<Multiclass>] = &[LearnerEntry {
    name: KNN.name,
    summary: KNN.summary,
    params: KNN.params,
    build: |settings| Ok(Box::new(MulticlassKnn { knn: Knn::new(settings), classes: 0 })),
}];

/// The regressors of this crate.
///
/// `knn` is as [`KNN`], and gives the weighted mean of the nearest rows' labels. Labels agree by
/// being close, and there is no other class to be `farthest` from.
pub static REGRESSORS: &[LearnerEntry<Regression>] = &[LearnerEntry {
    name: KNN.name,
    summary: "the mean label of the nearest neighbours in a bounded store",
    params: &[K, SIZE.with_default("500"), FORGET_NUMBER, SCALE, SEED],
    build: |settings| Ok(Box::new(Knn::<f64>::new(settings))),
}];

const FORGET_NUMBER: Param = Param::new(
    FORGET.key,
    FORGET.default,
    Domain::Choice(&["oldest", "outlier", "redundant", "random"]),
    FORGET.help,
);

struct MulticlassKnn {
    knn: Knn<Class>,
    /// All that have been learned, even if none of their rows is still stored.
    classes: usize,
}

impl MulticlassKnn {
    fn count_votes(&self, search: &Search) -> Vec<f64> {
        let votes = || self.knn.store.votes(&search.nearest);
        let (voters, total) = (search.nearest.len() as f64, votes().map(|v| v.1).sum::<f64>());
        let mut probabilities = vec![1.0 / self.classes as f64; self.classes];
        for (class, weight) in votes() {
            probabilities[class as usize] += voters * weight / total;
        }
        probabilities.iter_mut().for_each(|probability| *probability /= voters + 1.0);
        probabilities
    }
}

impl Learner<Multiclass> for MulticlassKnn {
    fn predict(&self, row: Row<'_>) -> Vec<f64> {
        let mut search = Search::default();
        self.knn.store.search(row, self.knn.k, &mut search);
        self.count_votes(&search)
    }

    fn learn(&mut self, example: Example<'_, Class>) -> Outcome<Vec<f64>> {
        self.knn.store.search(example.row(), self.knn.k, &mut self.knn.search);
        Outcome::new(self.count_votes(&self.knn.search), self.learn_late(example, &[], 0.0))
    }

    fn learn_late(&mut self, example: Example<'_, Class>, _: &[f64], _: f64) -> Signal {
        self.classes = self.classes.max(example.label() as usize + 1);
        self.knn.keep(example.row(), example.label(), example.weight());
        Signal::Stable
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.knn.store.gauges()
    }
}

impl Persist for MulticlassKnn {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.classes);
        self.knn.save(out);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.classes = input.read()?;
        self.knn.restore(input)?;
        let are_known =
            self.knn.store.slots().iter().all(|row| (row.label as usize) < self.classes);
        StateError::unless(are_known && self.classes <= MAX_CLASSES, "a stored class is unknown")
    }
}

fn mean_label(store: &Store<f64>, search: &Search) -> f64 {
    if search.nearest.is_empty() { 0.0 } else { Mean::of(store.votes(&search.nearest)) }
}

impl Learner<Regression> for Knn<f64> {
    fn predict(&self, row: Row<'_>) -> f64 {
        let mut search = Search::default();
        self.store.search(row, self.k, &mut search);
        mean_label(&self.store, &search)
    }

    fn learn(&mut self, example: Example<'_, f64>) -> Outcome {
        self.store.search(example.row(), self.k, &mut self.search);
        Outcome::new(mean_label(&self.store, &self.search), self.learn_late(example, &[], 0.0))
    }

    fn learn_late(&mut self, example: Example<'_, f64>, _: &[f64], _: f64) -> Signal {
        self.keep(example.row(), example.label(), example.weight());
        Signal::Stable
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.store.gauges()
    }
}
