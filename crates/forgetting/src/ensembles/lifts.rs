//! Knowledge-based sampling: weighing rows so that what a model knows no longer shows in them.

use serde::{Deserialize, Serialize};
use stream_core::Example;
use stream_core::math::{ln, sigmoid};

use crate::base::{Base, Mean, Member};
use crate::rows::Rows;

/// A model whose lifts are all this close to 1 says nothing about the label.
const USELESS_WITHIN: f64 = 0.02;
/// The rows' worth of weight that pulls each estimate towards independence, and keeps it finite.
const PRIOR_ROWS: f64 = 0.5;

/// `P(h = a, y = b) / (P(h = a) P(y = b))`, by answer `a` and label `b`.
#[derive(Clone, Copy)]
struct Lifts([[f64; 2]; 2]);

impl Lifts {
    /// From the weight of the rows with each answer and label, where an average row weighs 1.
    fn estimate(joint: [[f64; 2]; 2]) -> Self {
        let total: f64 = joint.as_flattened().iter().sum();
        Self([0, 1].map(|a| {
            [0, 1].map(|b| {
                let expected = (joint[a][0] + joint[a][1]) * (joint[0][b] + joint[1][b]) / total;
                (joint[a][b] + PRIOR_ROWS) / (expected + PRIOR_ROWS)
            })
        }))
    }

    fn is_useless(self) -> bool {
        self.0.as_flattened().iter().all(|lift| (lift - 1.0).abs() <= USELESS_WITHIN)
    }

    /// What each answer adds to the log odds.
    fn evidence(self) -> [f64; 2] {
        self.0.map(|[negative, positive]| ln(positive / negative))
    }
}

/// One model's part in an [`Ensemble`].
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Term {
    /// Its position among the learner's models.
    pub model: usize,
    /// What a no and a yes add to the log odds.
    pub evidence: [f64; 2],
}

/// Prior odds, multiplied by one ratio of lifts for each model.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ensemble {
    pub prior: f64,
    pub terms: Vec<Term>,
    /// The weight of the rows of the open batch that it got wrong.
    pub misses: f64,
}

impl Ensemble {
    pub fn probability(&self, answer_of: impl Fn(usize) -> bool) -> f64 {
        let evidence = self.terms.iter().map(|t| t.evidence[usize::from(answer_of(t.model))]);
        sigmoid(self.prior + evidence.sum::<f64>())
    }
}

/// Builds an ensemble, by weighing rows to hide what its models know so far.
#[derive(Default)]
pub(super) struct Booster {
    weights: Vec<f64>,
    /// The answer of the current model to each row, and the row's label.
    cells: Vec<[usize; 2]>,
}

impl Booster {
    /// Re-estimates the `earlier` of `models` on `batches`, and adds one fitted on what they leave.
    pub fn boost(
        &mut self,
        base: &Base,
        models: &mut Vec<Member<()>>,
        earlier: impl Iterator<Item = usize>,
        batches: &[Rows],
    ) -> Ensemble {
        let examples = || batches.iter().flat_map(Rows::iter);
        let mean = Mean::of(examples().map(|example| (example.weight(), 1.0)));
        self.weights.clear();
        self.weights.extend(examples().map(|example| example.weight() / mean));
        let mut classes = [PRIOR_ROWS; 2];
        examples().for_each(|e| classes[usize::from(e.label())] += e.weight() / mean);

        let mut terms: Vec<_> = earlier.filter_map(|at| self.absorb(models, at, batches)).collect();
        let residue = examples().zip(&self.weights);
        let model =
            base.fit(residue.filter_map(|(e, &w)| Example::weighted(e.row(), e.label(), w)));
        models.push(Member { model, record: () });
        terms.extend(self.absorb(models, models.len() - 1, batches));
        Ensemble { prior: ln(classes[1] / classes[0]), terms, misses: 0.0 }
    }

    /// Divides each row's weight by its lift under one model, unless that model is useless.
    fn absorb(&mut self, models: &[Member<()>], position: usize, batches: &[Rows]) -> Option<Term> {
        let model = &models[position].model;
        let examples = batches.iter().flat_map(Rows::iter);
        self.cells.clear();
        self.cells
            .extend(examples.map(|e| [model.predict(e.row()) > 0.5, e.label()].map(usize::from)));
        let mut joint = [[0.0; 2]; 2];
        self.cells.iter().zip(&self.weights).for_each(|(&[a, b], weight)| joint[a][b] += weight);
        let lifts = Some(Lifts::estimate(joint)).filter(|lifts| !lifts.is_useless())?;
        self.cells.iter().zip(&mut self.weights).for_each(|(&[a, b], w)| *w /= lifts.0[a][b]);
        Some(Term { model: position, evidence: lifts.evidence() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_model_gives_the_share_of_positives_behind_each_answer() {
        let lifts = Lifts::estimate([[6e6, 1e6], [1e6, 2e6]]);
        assert!((lifts.0[1][1] - 0.2 / (0.3 * 0.3)).abs() < 1e-5);
        let terms = vec![Term { model: 0, evidence: lifts.evidence() }];
        let ensemble = Ensemble { prior: ln(3.0 / 7.0), terms, misses: 0.0 };
        assert!((ensemble.probability(|_| true) - 2.0 / 3.0).abs() < 1e-6);
        assert!((ensemble.probability(|_| false) - 1.0 / 7.0).abs() < 1e-6);
    }

    #[test]
    fn a_constant_or_independent_answer_is_useless() {
        assert!(Lifts::estimate([[90.0, 10.0], [0.0, 0.0]]).is_useless());
        assert!(Lifts::estimate([[60.0, 20.0], [15.0, 5.0]]).is_useless());
        assert!(!Lifts::estimate([[26.0, 24.0], [24.0, 26.0]]).is_useless());
    }
}
