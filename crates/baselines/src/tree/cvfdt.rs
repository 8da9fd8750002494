use std::collections::VecDeque;

use stream_core::{
    Domain, Example, Gauge, Learner, LearnerEntry, Outcome, Param, Persist, Row, RowBuf, Signal,
    StateError, StateReader, StateWriter,
};

use super::changing::{Node, Place};
use super::growth::{self, DEPTH, GRACE, Growth, TIE};
use crate::bayes::{Classes, Statistics};

const DELTA: Param = growth::DELTA.with_default("0.0001");
const WINDOW: Param =
    Param::new("window", "2000", Domain::Count(1, 100_000_000), "latest rows that it keeps to");
const EVERY: Param = Param::new(
    "every",
    "500",
    Domain::Count(1, 100_000_000),
    "rows between reviews of the tree against the window",
);

/// `cvfdt`, the concept-adapting very fast decision tree: a
/// [Hoeffding tree](crate::HOEFFDING_TREE) that keeps to a sliding window and replaces stale subtrees.
///
/// # Rule
///
/// It grows as the Hoeffding tree does, and is reviewed at intervals:
///
/// 1. Every node's counts become those of the window. A subtree that no row reaches becomes a leaf.
/// 2. Where another split leads a node's own in gain by `tie/2`, and by more than `ε` unless
///    `ε < tie`, an alternate subtree starts to grow from that split.
/// 3. An alternate that has beaten the node on at least `grace` new rows replaces it, which is
///    reported as a drift. One that fails three times is dropped.
///
/// The paper subtracts each row as it leaves the window. Recounting at the reviews instead keeps a
/// number's range and variance exact, and spares the inner nodes their statistics.
///
/// # Parameters
///
/// `window` (2,000) rows are reviewed `every` (500) rows. `grace` (200), `delta` (0.0001), `tie`
/// (0.05) and `depth` (30) are the tree's. Memory is in proportion to the window.
///
/// # Example
///
/// ```
/// # use stream_core::{Example, RowBuf};
/// let mut tree = baselines::catalog().learner("cvfdt")?.build();
/// for t in 0..13_000 {
///     let x = f64::from(t * 37 % 100);
///     tree.learn(Example::new(RowBuf::from_dense(&[x]).as_row(), (x > 50.0) == (t < 10_000)));
/// }
/// assert!(tree.predict(RowBuf::from_dense(&[10.0]).as_row()) > 0.9);
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Hulten et al. 2001.
pub const CVFDT: LearnerEntry = LearnerEntry {
    name: "cvfdt",
    summary: "a decision tree that keeps to a window and replaces stale subtrees",
    params: &[WINDOW, EVERY, GRACE, DELTA, TIE, DEPTH],
    build: |settings| {
        Ok(Box::new(Cvfdt {
            growth: Growth::new(settings),
            capacity: settings.count(&WINDOW),
            every: settings.count(&EVERY),
            root: Node::leaf(Classes::default()),
            window: VecDeque::new(),
            rows_since_review: 0,
            scratch: Statistics::default(),
        }))
    },
};

struct Cvfdt {
    growth: Growth,
    capacity: usize,
    every: usize,
    root: Node,
    /// Rows with their labels and weights, oldest first.
    window: VecDeque<(RowBuf, bool, f64)>,
    rows_since_review: usize,
    scratch: Statistics,
}

impl Cvfdt {
    fn remember(&mut self, example: Example<'_>) {
        let is_full = self.window.len() >= self.capacity;
        let (mut row, ..) = is_full.then(|| self.window.pop_front()).flatten().unwrap_or_default();
        row.copy_from(example.row());
        self.window.push_back((row, example.label(), example.weight()));
    }

    fn review(&mut self) -> bool {
        let mut examples = Vec::with_capacity(self.window.len());
        let stored = self.window.iter();
        examples
            .extend(stored.filter_map(|(x, y, weight)| Example::weighted(x.as_row(), *y, *weight)));
        self.root.review(&mut examples, &self.growth, Place::default(), &mut self.scratch)
    }
}

impl Learner for Cvfdt {
    fn predict(&self, row: Row<'_>) -> f64 {
        self.root.predict(row)
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        let probability = self.root.learn(example, &self.growth, Place::default());
        self.remember(example);
        self.rows_since_review = (self.rows_since_review + 1) % self.every;
        let replaced = self.rows_since_review == 0 && self.review();
        Outcome::new(probability, if replaced { Signal::Drift } else { Signal::Stable })
    }

    fn gauges(&self) -> Vec<Gauge> {
        vec![Gauge::new("nodes", self.root.count() as f64)]
    }
}

impl Persist for Cvfdt {
    fn save(&self, out: &mut StateWriter) {
        out.write(&(&self.window, self.rows_since_review));
        self.root.save(out);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        (self.window, self.rows_since_review) = input.read()?;
        let fits = self.window.len() <= self.capacity && self.rows_since_review < self.every;
        StateError::unless(fits, "the window is too long")?;
        self.window.iter().try_for_each(|(row, ..)| input.check_row(row.as_row()))?;
        self.root = Node::restore(input, &self.growth, Place::default())?;
        Ok(())
    }
}
