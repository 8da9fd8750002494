use stream_core::{Example, Gauge, Learner, LearnerEntry, Outcome, Row, Settings};

use super::growing::GrowingTree;
use super::growth::{DELTA, DEPTH, GRACE, MEMORY, TIE};
use super::leaf::Leaf;

/// `hoeffding-tree`: a decision tree that splits a leaf once enough rows agree on the best test.
///
/// It never takes a split back, so it follows a drift slowly.
///
/// # Equations
///
/// A leaf keeps the statistics of [naive Bayes](crate::NAIVE_BAYES), and predicts with them unless
/// its majority class has been right more often. A number offers 10 evenly spaced thresholds, and
/// a categorical column a branch for each category; two branches must each get over 1% of the
/// weight. With `n` the leaf's weight and `ε = sqrt(ln(1/delta)/(2n))`, the leaf splits when the
/// best feature's information gain leads the next by more than `ε`, or when `ε < tie`.
///
/// A missing number takes the heavier branch. New and missing categories share a branch.
///
/// # Parameters
///
/// A split is tried every `grace` (200) rows of a leaf, with `delta` (1e-7) and `tie` (0.05). The
/// tree stops growing at `depth` (30) tests, or at about `memory` (32) megabytes.
///
/// # Example
///
/// ```
/// # use stream_core::{Example, RowBuf};
/// let mut tree = baselines::catalog().learner("hoeffding-tree")?.build();
/// for t in 0..5000 {
///     let x = f64::from(t * 37 % 100);
///     tree.learn(Example::new(RowBuf::from_dense(&[x]).as_row(), x % 50.0 < 25.0));
/// }
/// let answer = |x| tree.predict(RowBuf::from_dense(&[x]).as_row()) > 0.5;
/// assert_eq!([10.0, 35.0, 60.0, 85.0].map(answer), [true, false, true, false]);
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Domingos and Hulten 2000.
pub const HOEFFDING_TREE: LearnerEntry = LearnerEntry {
    name: "hoeffding-tree",
    summary: "a decision tree that splits once enough rows agree",
    params: &[GRACE, DELTA, TIE, DEPTH, MEMORY],
    build: |settings| Ok(fresh_tree(settings)),
};

pub(crate) fn fresh_tree(settings: &Settings) -> Box<dyn Learner> {
    Box::new(GrowingTree::<Leaf>::new(settings))
}

impl Learner for GrowingTree<Leaf> {
    fn predict(&self, row: Row<'_>) -> f64 {
        self.descend(row).0.predict(row)
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        Outcome::stable(self.teach(example.row(), |leaf, may_grow| leaf.learn(example, may_grow)))
    }

    fn gauges(&self) -> Vec<Gauge> {
        vec![self.size_gauge()]
    }
}
