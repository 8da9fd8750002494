use serde::{Deserialize, Serialize};
use stream_core::{
    Example, Gauge, Learner, LearnerEntry, Outcome, Persist, Row, Settings, StateError,
    StateReader, StateWriter,
};

use super::growth::{DELTA, DEPTH, GRACE, Growth, MEMORY, NODE_SLOTS, TIE, max_slots};
use super::leaf::Leaf;
use super::split::{Split, Test};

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
    let nodes = vec![Node::Leaf(Box::default())];
    let (growth, max_slots) = (Growth::new(settings), max_slots(settings));
    Box::new(HoeffdingTree { growth, max_slots, nodes, slots: NODE_SLOTS })
}

#[derive(Serialize, Deserialize)]
enum Node {
    Leaf(Box<Leaf>),
    /// Its children are side by side, and after it.
    Fork {
        test: Test,
        first_child: usize,
    },
}

struct HoeffdingTree {
    growth: Growth,
    max_slots: usize,
    /// The root is first.
    nodes: Vec<Node>,
    slots: usize,
}

impl HoeffdingTree {
    /// The leaf that a row reaches, with its position and depth.
    #[inline]
    fn descend(&self, row: Row<'_>) -> (&Leaf, usize, usize) {
        let (mut position, mut depth) = (0, 0);
        loop {
            match &self.nodes[position] {
                Node::Leaf(leaf) => return (leaf, position, depth),
                Node::Fork { test, first_child } => position = first_child + test.branch(row),
            }
            depth += 1;
        }
    }

    fn fork(&mut self, position: usize, split: Split) {
        self.nodes[position] = Node::Fork { test: split.test, first_child: self.nodes.len() };
        let children = split.branches.into_iter().map(Leaf::inheriting);
        self.nodes.extend(children.map(|leaf| Node::Leaf(Box::new(leaf))));
    }
}

impl Learner for HoeffdingTree {
    fn predict(&self, row: Row<'_>) -> f64 {
        self.descend(row).0.predict(row)
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        let (_, position, depth) = self.descend(example.row());
        let Node::Leaf(leaf) = &mut self.nodes[position] else {
            unreachable!("a descent ends at a leaf")
        };
        let (may_grow, before) = (self.slots < self.max_slots, leaf.statistics.size());
        let probability = leaf.learn(example, may_grow);
        self.slots += leaf.statistics.size() - before;
        if may_grow
            && depth < self.growth.max_depth
            && let Some(split) = leaf.attempt_split(&self.growth)
        {
            self.slots = self.slots - leaf.statistics.size() + NODE_SLOTS * split.branches.len();
            self.fork(position, split);
        }
        Outcome::stable(probability)
    }

    fn gauges(&self) -> Vec<Gauge> {
        vec![Gauge::new("nodes", self.nodes.len() as f64)]
    }
}

impl Persist for HoeffdingTree {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.nodes);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        let nodes: Vec<Node> = input.read()?;
        let sound = nodes.iter().enumerate().all(|(position, node)| match node {
            Node::Leaf(leaf) => leaf.is_sound(),
            Node::Fork { test, first_child } => {
                *first_child > position
                    && first_child.saturating_add(test.branches()) <= nodes.len()
            }
        });
        StateError::unless(sound && !nodes.is_empty(), "the tree is malformed")?;
        let slots = nodes.iter().map(|node| match node {
            Node::Leaf(leaf) => NODE_SLOTS + leaf.statistics.size(),
            Node::Fork { .. } => NODE_SLOTS,
        });
        self.slots = slots.sum();
        self.nodes = nodes;
        Ok(())
    }
}
