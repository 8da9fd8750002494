//! The multiclass Hoeffding tree.

use serde::{Deserialize, Serialize};
use stream_core::math::log2;
use stream_core::{
    Class, Example, Gauge, Learner, LearnerEntry, MAX_CLASSES, Multiclass, Outcome, Persist, Row,
    Settings, StateError, StateReader, StateWriter, likeliest,
};

use super::scores::{are_sound, normalised, shares, slot};
use super::statistics::Statistics;
use crate::HOEFFDING_TREE;
use crate::bayes::Normal;
use crate::tree::growth::{Growth, NODE_SLOTS, max_slots};
use crate::tree::split::{MIN_SHARE, THRESHOLDS, Test, weight_up_to};

/// As [`HOEFFDING_TREE`]. With `k` classes a gain ranges over `log2(k)` bits, and so does its bound.
pub(crate) const ENTRY: LearnerEntry<Multiclass> = LearnerEntry {
    name: HOEFFDING_TREE.name,
    summary: HOEFFDING_TREE.summary,
    params: HOEFFDING_TREE.params,
    build: |settings| Ok(fresh_tree(settings)),
};

pub(crate) fn fresh_tree(settings: &Settings) -> Box<dyn Learner<Multiclass>> {
    let (growth, max_slots) = (Growth::new(settings), max_slots(settings));
    let nodes = vec![Node::Leaf(Box::default())];
    Box::new(Tree { growth, max_slots, nodes, slots: NODE_SLOTS, classes: 0 })
}

#[derive(Default, Serialize, Deserialize)]
struct Leaf {
    statistics: Statistics,
    /// The weight of each class, with what it inherited at its parent's split.
    classes: Vec<f64>,
    /// How much more often its commonest class has been right than naive Bayes.
    majority_lead: f64,
    weight_since_attempt: f64,
}

#[derive(Serialize, Deserialize)]
enum Node {
    Leaf(Box<Leaf>),
    Fork(Test, usize),
}

struct Tree {
    growth: Growth,
    max_slots: usize,
    nodes: Vec<Node>,
    slots: usize,
    classes: usize,
}

struct Split {
    test: Test,
    gain: f64,
    branches: Vec<Vec<f64>>,
}

/// The entropy in bits, times the total weight.
fn information(weights: &[f64]) -> f64 {
    let total: f64 = weights.iter().sum();
    weights
        .iter()
        .filter(|&&weight| weight > 0.0)
        .map(|weight| -weight * log2(weight / total))
        .sum()
}

impl Split {
    /// Nothing unless two branches get a fair share of the rows.
    fn new(test: Test, branches: Vec<Vec<f64>>, seen: &[f64]) -> Option<Self> {
        let whole: Vec<f64> =
            (0..seen.len()).map(|class| branches.iter().map(|b| b[class]).sum()).collect();
        let least = MIN_SHARE * whole.iter().sum::<f64>();
        let filled = branches.iter().filter(|branch| branch.iter().sum::<f64>() > least).count();
        let left: f64 = branches.iter().map(|branch| information(branch)).sum();
        let gain = (information(&whole) - left) / seen.iter().sum::<f64>();
        (filled >= 2).then_some(Self { test, gain, branches })
    }

    fn of_number(index: u32, normals: &[Option<Normal>], seen: &[f64]) -> Option<Self> {
        let low = normals.iter().flatten().map(|normal| normal.min).reduce(f64::min)?;
        let high = normals.iter().flatten().map(|normal| normal.max).reduce(f64::max)?;
        let at = |position: u32| {
            let threshold = low + (high - low) * f64::from(position) / f64::from(THRESHOLDS + 1);
            let sides = |normal: Normal| {
                let below = weight_up_to(normal, threshold);
                (below, (normal.weight - below).max(0.0))
            };
            let (below, above): (Vec<f64>, Vec<f64>) =
                normals.iter().map(|n| n.map_or((0.0, 0.0), sides)).unzip();
            let missing_is_above = above.iter().sum::<f64>() > below.iter().sum();
            Self::new(Test::Number { index, threshold, missing_is_above }, vec![below, above], seen)
        };
        (1..=THRESHOLDS).filter_map(at).max_by(|a, b| a.gain.total_cmp(&b.gain))
    }
}

impl Leaf {
    fn attempt_split(&mut self, growth: &Growth) -> Option<Split> {
        if self.weight_since_attempt < growth.grace {
            return None;
        }
        self.weight_since_attempt = 0.0;
        let seen = &self.statistics.classes;
        let numbers = self.statistics.numbers(MIN_SHARE * seen.iter().sum::<f64>());
        let by_number =
            numbers.filter_map(|(index, normals)| Split::of_number(index, &normals, seen));
        let by_column = self.statistics.columns().filter_map(|(column, categories)| {
            let (categories, mut branches): (Vec<_>, Vec<_>) = categories.into_iter().unzip();
            branches.push(vec![0.0; seen.len()]);
            Split::new(Test::Column { column, categories }, branches, seen)
        });
        let mut splits: Vec<Split> =
            by_number.chain(by_column).filter(|split| split.gain > 0.0).collect();
        splits.sort_by(|a, b| a.gain.total_cmp(&b.gain));
        let best = splits.pop()?;
        let lead = best.gain - splits.last().map_or(0.0, |second| second.gain);
        // The bound for a range of `r` bits is that for 1 bit on `r²` times fewer rows.
        let range = log2(self.classes.len().max(2) as f64);
        growth.is_decided(lead, self.classes.iter().sum::<f64>() / (range * range)).then_some(best)
    }
}

impl Tree {
    fn descend(&self, row: Row<'_>) -> (&Leaf, usize, usize) {
        let (mut position, mut depth) = (0, 0);
        loop {
            match &self.nodes[position] {
                Node::Leaf(leaf) => return (leaf, position, depth),
                Node::Fork(test, first_child) => position = first_child + test.branch(row),
            }
            depth += 1;
        }
    }

    /// Makes a leaf's answer one for every class of the tree.
    fn widen(&self, mut probabilities: Vec<f64>) -> Vec<f64> {
        probabilities.resize(self.classes, 0.0);
        normalised(probabilities)
    }
}

impl Learner<Multiclass> for Tree {
    fn predict(&self, row: Row<'_>) -> Vec<f64> {
        let leaf = self.descend(row).0;
        self.widen(if leaf.majority_lead > 0.0 {
            shares(&leaf.classes)
        } else {
            leaf.statistics.posterior(&leaf.classes, row)
        })
    }

    fn learn(&mut self, example: Example<'_, Class>) -> Outcome<Vec<f64>> {
        let (_, position, depth) = self.descend(example.row());
        let Node::Leaf(leaf) = &mut self.nodes[position] else {
            unreachable!("a descent ends at a leaf")
        };
        let mut probabilities = leaf.statistics.posterior(&leaf.classes, example.row());
        let hit = |scores: &[f64]| {
            f64::from(likeliest(scores) == Some(example.label())) * example.weight()
        };
        let lead = hit(&leaf.classes) - hit(&probabilities);
        if leaf.majority_lead > 0.0 {
            probabilities = shares(&leaf.classes);
        }
        leaf.majority_lead += lead;
        leaf.weight_since_attempt += example.weight();
        *slot(&mut leaf.classes, example.label()) += example.weight();
        let (may_grow, before) = (self.slots < self.max_slots, leaf.statistics.slots);
        leaf.statistics.add(example, may_grow);
        self.slots += leaf.statistics.slots - before;
        if may_grow
            && depth < self.growth.max_depth
            && let Some(split) = leaf.attempt_split(&self.growth)
        {
            self.slots = self.slots - leaf.statistics.slots + NODE_SLOTS * split.branches.len();
            self.nodes[position] = Node::Fork(split.test, self.nodes.len());
            let leaf = |classes| Node::Leaf(Box::new(Leaf { classes, ..Leaf::default() }));
            self.nodes.extend(split.branches.into_iter().map(leaf));
        }
        let probabilities = self.widen(probabilities);
        self.classes = self.classes.max(example.label() as usize + 1);
        Outcome::stable(probabilities)
    }

    fn gauges(&self) -> Vec<Gauge> {
        vec![Gauge::new("nodes", self.nodes.len() as f64)]
    }
}

impl Persist for Tree {
    fn save(&self, out: &mut StateWriter) {
        out.write(&(self.classes, &self.nodes));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        let (classes, nodes): (usize, Vec<Node>) = input.read()?;
        let slots_of = |(position, node): (usize, &Node)| match node {
            Node::Leaf(leaf) => {
                let fits = leaf.statistics.classes.len() <= leaf.classes.len();
                (fits && are_sound(&leaf.classes) && leaf.statistics.is_sound())
                    .then(|| NODE_SLOTS + leaf.statistics.slots)
            }
            Node::Fork(test, first) => (*first > position
                && first.saturating_add(test.branches()) <= nodes.len())
            .then_some(NODE_SLOTS),
        };
        let slots = nodes
            .iter()
            .enumerate()
            .try_fold(0_usize, |sum, node| sum.checked_add(slots_of(node)?));
        StateError::unless(slots > Some(0) && classes <= MAX_CLASSES, "the tree is malformed")?;
        (self.classes, self.slots, self.nodes) = (classes, slots.unwrap_or(0), nodes);
        Ok(())
    }
}
