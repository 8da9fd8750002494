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
use crate::tree::growing::{GrowingTree, Splittable};
use crate::tree::growth::Growth;
use crate::tree::split::{MIN_SHARE, Split, THRESHOLDS, Test, weight_up_to};

/// As [`HOEFFDING_TREE`]. With `k` classes a gain ranges over `log2(k)` bits, and so does its bound.
pub(crate) const ENTRY: LearnerEntry<Multiclass> = LearnerEntry {
    name: HOEFFDING_TREE.name,
    summary: HOEFFDING_TREE.summary,
    params: HOEFFDING_TREE.params,
    build: |settings| Ok(fresh_tree(settings)),
};

pub(crate) fn fresh_tree(settings: &Settings) -> Box<dyn Learner<Multiclass>> {
    Box::new(Tree { tree: GrowingTree::new(settings), classes: 0 })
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

struct Tree {
    tree: GrowingTree<Leaf>,
    classes: usize,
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

impl Split<Vec<f64>> {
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
    /// Returns what it would have predicted.
    fn learn(&mut self, example: Example<'_, Class>, may_grow: bool) -> Vec<f64> {
        let mut probabilities = self.statistics.posterior(&self.classes, example.row());
        let hit = |scores: &[f64]| {
            f64::from(likeliest(scores) == Some(example.label())) * example.weight()
        };
        let lead = hit(&self.classes) - hit(&probabilities);
        if self.majority_lead > 0.0 {
            probabilities = shares(&self.classes);
        }
        self.majority_lead += lead;
        self.weight_since_attempt += example.weight();
        *slot(&mut self.classes, example.label()) += example.weight();
        self.statistics.add(example, may_grow);
        probabilities
    }
}

impl Splittable for Leaf {
    type Classes = Vec<f64>;

    fn inheriting(classes: Vec<f64>) -> Self {
        Self { classes, ..Self::default() }
    }

    fn slots(&self) -> usize {
        self.statistics.slots
    }

    fn attempt_split(&mut self, growth: &Growth) -> Option<Split<Vec<f64>>> {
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
        let mut splits: Vec<_> =
            by_number.chain(by_column).filter(|split| split.gain > 0.0).collect();
        splits.sort_by(|a, b| a.gain.total_cmp(&b.gain));
        let best = splits.pop()?;
        let lead = best.gain - splits.last().map_or(0.0, |second| second.gain);
        // The bound for a range of `r` bits is that for 1 bit on `r²` times fewer rows.
        let range = log2(self.classes.len().max(2) as f64);
        growth.is_decided(lead, self.classes.iter().sum::<f64>() / (range * range)).then_some(best)
    }

    fn is_sound(&self) -> bool {
        let fits = self.statistics.classes.len() <= self.classes.len();
        fits && are_sound(&self.classes) && self.statistics.is_sound()
    }
}

impl Tree {
    /// Makes a leaf's answer one for every class of the tree.
    fn widen(&self, mut probabilities: Vec<f64>) -> Vec<f64> {
        probabilities.resize(self.classes, 0.0);
        normalised(probabilities)
    }
}

impl Learner<Multiclass> for Tree {
    fn predict(&self, row: Row<'_>) -> Vec<f64> {
        let leaf = self.tree.descend(row).0;
        self.widen(if leaf.majority_lead > 0.0 {
            shares(&leaf.classes)
        } else {
            leaf.statistics.posterior(&leaf.classes, row)
        })
    }

    fn learn(&mut self, example: Example<'_, Class>) -> Outcome<Vec<f64>> {
        let probabilities =
            self.tree.teach(example.row(), |leaf, may_grow| leaf.learn(example, may_grow));
        let probabilities = self.widen(probabilities);
        self.classes = self.classes.max(example.label() as usize + 1);
        Outcome::stable(probabilities)
    }

    fn gauges(&self) -> Vec<Gauge> {
        vec![self.tree.size_gauge()]
    }
}

impl Persist for Tree {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.classes);
        self.tree.save(out);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.classes = input.read()?;
        self.tree.restore(input)?;
        StateError::unless(self.classes <= MAX_CLASSES, "the tree is malformed")
    }
}
