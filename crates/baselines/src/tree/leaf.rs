//! The end of a path through a tree.

use serde::{Deserialize, Serialize};
use stream_core::{Example, Row};

use super::growing::Splittable;
use super::growth::Growth;
use super::split::{Split, best_split};
use crate::bayes::{Classes, Statistics};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Leaf {
    statistics: Statistics,
    /// The classes that its parent's split expected it to get.
    inherited: Classes,
    /// By how much weight the majority class has been right more often than naive Bayes.
    majority_lead: f64,
    weight_since_attempt: f64,
}

impl Leaf {
    #[inline]
    pub fn classes(&self) -> Classes {
        self.inherited.plus(self.statistics.classes())
    }

    pub fn predict(&self, row: Row<'_>) -> f64 {
        if self.majority_lead > 0.0 {
            self.classes().probability()
        } else {
            self.statistics.posterior(self.classes(), row)
        }
    }

    /// Returns what it would have predicted.
    pub fn learn(&mut self, example: Example<'_>, may_grow: bool) -> f64 {
        let majority = self.classes().probability();
        let bayes = self.statistics.posterior(self.classes(), example.row());
        let probability = if self.majority_lead > 0.0 { majority } else { bayes };
        self.majority_lead += super::hit(example, majority) - super::hit(example, bayes);
        self.weight_since_attempt += example.weight();
        self.statistics.add(example, may_grow);
        probability
    }

    /// Forgets all but these examples, and keeps a trace of its classes in case there are none.
    pub fn recount(&mut self, examples: &[Example<'_>]) {
        self.inherited = self.classes().as_one_row();
        self.statistics.recount(examples);
        self.majority_lead /= 2.0;
    }
}

impl Splittable for Leaf {
    type Classes = Classes;

    fn inheriting(inherited: Classes) -> Self {
        Self { inherited, ..Self::default() }
    }

    #[inline]
    fn slots(&self) -> usize {
        self.statistics.size()
    }

    #[inline]
    fn attempt_split(&mut self, growth: &Growth) -> Option<Split> {
        if self.weight_since_attempt < growth.grace {
            return None;
        }
        self.weight_since_attempt = 0.0;
        let (split, lead) = best_split(&self.statistics)?;
        growth.is_decided(lead, self.classes().total()).then_some(split)
    }

    fn is_sound(&self) -> bool {
        self.statistics.is_sound() && self.inherited.is_sound()
    }
}
