//! A subtree that can be replaced.

use serde::{Deserialize, Serialize};
use stream_core::{Example, Row, StateError, StateReader, StateWriter};

use super::growing::Splittable;
use super::growth::Growth;
use super::leaf::Leaf;
use super::split::{Split, Test, best_split};
use crate::bayes::{Classes, Statistics};

/// Trials that an alternate may lose before it is given up.
const MAX_LOSSES: u8 = 3;

pub(super) enum Node {
    Leaf(Box<Leaf>),
    Fork { test: Test, children: Vec<Node>, alternate: Option<Box<(Node, Trial)>> },
}

/// How an alternate has done against the subtree that it would replace, on rows new to both.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Trial {
    weight: f64,
    lead: f64,
    losses: u8,
}

/// Where a node is.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    depth: usize,
    /// An alternate has no alternates of its own.
    in_alternate: bool,
}

impl Place {
    fn below(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    fn beside(self) -> Self {
        Self { in_alternate: true, ..self }
    }
}

impl Node {
    pub fn leaf(inherited: Classes) -> Self {
        Self::Leaf(Box::new(Leaf::inheriting(inherited)))
    }

    fn fork(split: Split) -> Self {
        let children = split.branches.into_iter().map(Self::leaf).collect();
        Self::Fork { test: split.test, children, alternate: None }
    }

    pub fn predict(&self, row: Row<'_>) -> f64 {
        match self {
            Self::Leaf(leaf) => leaf.predict(row),
            Self::Fork { test, children, .. } => children[test.branch(row)].predict(row),
        }
    }

    /// Returns what it would have predicted.
    pub fn learn(&mut self, example: Example<'_>, growth: &Growth, place: Place) -> f64 {
        match self {
            Self::Leaf(leaf) => {
                let probability = leaf.learn(example, true);
                if place.depth < growth.max_depth
                    && let Some(split) = leaf.attempt_split(growth)
                {
                    *self = Self::fork(split);
                }
                probability
            }
            Self::Fork { test, children, alternate } => {
                let child = &mut children[test.branch(example.row())];
                let probability = child.learn(example, growth, place.below());
                if let Some((challenger, trial)) = alternate.as_deref_mut() {
                    let theirs = challenger.learn(example, growth, place.beside());
                    trial.lead += super::hit(example, theirs) - super::hit(example, probability);
                    trial.weight += example.weight();
                }
                probability
            }
        }
    }

    /// Brings the subtree into line with the `window` rows that reach it, which it reorders.
    /// Returns whether an alternate took over anywhere in it.
    pub fn review(
        &mut self,
        window: &mut [Example<'_>],
        growth: &Growth,
        place: Place,
        scratch: &mut Statistics,
    ) -> bool {
        let mut replaced = self.end_trial(growth);
        if window.is_empty() && matches!(self, Self::Fork { .. }) {
            *self = Self::leaf(self.classes());
        }
        match self {
            Self::Leaf(leaf) => leaf.recount(window),
            Self::Fork { test, children, alternate } => {
                if alternate.is_none() && !place.in_alternate {
                    let better = better_split(test, window, growth, scratch);
                    *alternate =
                        better.map(|split| Box::new((Self::fork(split), Trial::default())));
                }
                if let Some((challenger, _)) = alternate.as_deref_mut() {
                    challenger.review(window, growth, place.beside(), scratch);
                }
                window.sort_by_cached_key(|example| test.branch(example.row()));
                let mut rest = window;
                for (branch, child) in children.iter_mut().enumerate() {
                    let count =
                        rest.partition_point(|example| test.branch(example.row()) == branch);
                    let (own, others) = rest.split_at_mut(count);
                    replaced |= child.review(own, growth, place.below(), scratch);
                    rest = others;
                }
            }
        }
        replaced
    }

    /// Judges an alternate that has had enough rows, and returns whether it took over.
    fn end_trial(&mut self, growth: &Growth) -> bool {
        let Self::Fork { alternate, .. } = self else { return false };
        let Some(mut tried) = alternate.take_if(|tried| tried.1.weight >= growth.grace) else {
            return false;
        };
        if tried.1.lead > 0.0 {
            *self = tried.0;
            return true;
        }
        tried.1 = Trial { losses: tried.1.losses.saturating_add(1), ..Trial::default() };
        *alternate = (tried.1.losses < MAX_LOSSES).then_some(tried);
        false
    }

    fn classes(&self) -> Classes {
        match self {
            Self::Leaf(leaf) => leaf.classes(),
            Self::Fork { children, .. } => {
                children.iter().map(Self::classes).fold(Classes::default(), Classes::plus)
            }
        }
    }

    /// The nodes in use, without the alternates.
    pub fn count(&self) -> usize {
        match self {
            Self::Leaf(_) => 1,
            Self::Fork { children, .. } => 1 + children.iter().map(Self::count).sum::<usize>(),
        }
    }

    pub fn save(&self, out: &mut StateWriter) {
        out.write(&matches!(self, Self::Leaf(_)));
        match self {
            Self::Leaf(leaf) => out.write(leaf),
            Self::Fork { test, children, alternate } => {
                out.write(&(test, alternate.as_ref().map(|tried| &tried.1)));
                for node in children.iter().chain(alternate.as_ref().map(|tried| &tried.0)) {
                    node.save(out);
                }
            }
        }
    }

    /// By hand, because a derived reader would follow a damaged file to any depth.
    pub fn restore(
        input: &mut StateReader<'_>,
        growth: &Growth,
        place: Place,
    ) -> Result<Self, StateError> {
        if input.read()? {
            let leaf: Box<Leaf> = input.read()?;
            StateError::unless(leaf.is_sound(), "a count is out of range")?;
            return Ok(Self::Leaf(leaf));
        }
        let (test, trial): (Test, Option<Trial>) = input.read()?;
        let allowed = place.depth < growth.max_depth && !(place.in_alternate && trial.is_some());
        StateError::unless(allowed, "the tree is malformed")?;
        let children = (0..test.branches()).map(|_| Self::restore(input, growth, place.below()));
        let children = children.collect::<Result<_, _>>()?;
        let alternate = match trial {
            Some(trial) => Some(Box::new((Self::restore(input, growth, place.beside())?, trial))),
            None => None,
        };
        Ok(Self::Fork { test, children, alternate })
    }
}

/// A split that does clearly better on the window than the `installed` test.
fn better_split(
    installed: &Test,
    window: &[Example<'_>],
    growth: &Growth,
    scratch: &mut Statistics,
) -> Option<Split> {
    scratch.recount(window);
    let (best, _) = best_split(scratch)?;
    let mut branches = vec![Classes::default(); installed.branches()];
    for example in window {
        branches[installed.branch(example.row())].add(example.label(), example.weight());
    }
    let (whole, left) = (scratch.classes(), branches.into_iter().map(Classes::information));
    let lead = best.gain - (whole.information() - left.sum::<f64>()) / whole.total();
    (lead >= growth.tie / 2.0 && growth.is_decided(lead, whole.total())).then_some(best)
}
