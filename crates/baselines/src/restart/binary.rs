//! `restart` for two classes.

use stream_core::{
    Domain, Example, Gauge, Learner, LearnerEntry, Outcome, Param, Row, Signal, Silence, Weights,
};

use super::{DETECTOR, Restart, base};
use crate::tree::growth::{DELTA, DEPTH, GRACE, MEMORY, TIE};
use crate::tree::hoeffding::fresh_tree;

const BASE: Param = base("naive-bayes", Domain::Learner);

/// `restart`: replaces a learner when a detector finds that its errors have risen.
///
/// # Rule
///
/// The detector takes the 0/1 error of each prediction; with late labels, of the prediction that
/// was issued. A warning starts a fresh model in the background, which learns for as long as the
/// warning lasts. A drift puts it in charge, or a fresh model if there was no warning.
///
/// # Parameters
///
/// `base` (`naive-bayes`) and `detector` (`ddm`).
///
/// # Example
///
/// ```
/// # use stream_core::{Example, Row};
/// let mut model = baselines::catalog().learner("restart:base=majority,detector=ddm")?.build();
/// for t in 0..1100 {
///     model.learn(Example::new(Row::default(), t < 1000));
/// }
/// assert!(model.predict(Row::default()) < 0.1);
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Gama et al. 2004.
pub const RESTART: LearnerEntry = LearnerEntry {
    name: "restart",
    summary: "any learner, replaced when a detector finds a drift",
    params: &[BASE, DETECTOR],
    build: |settings| {
        let base = settings.learner(&BASE).clone();
        Ok(Box::new(Restart::new(move || base.build(), settings.detector(&DETECTOR).build())))
    },
};

/// `ddm-ht`: [`RESTART`] with a [Hoeffding tree](crate::HOEFFDING_TREE) under DDM, the pair that
/// the FTRL-ADP paper compares with. It takes the tree's parameters.
pub const DDM_HT: LearnerEntry = LearnerEntry {
    name: "ddm-ht",
    summary: "a Hoeffding tree, replaced when DDM finds a drift",
    params: &[GRACE, DELTA, TIE, DEPTH, MEMORY],
    build: |settings| {
        let (settings, ddm) = (settings.clone(), drift_detect::catalog().detector("ddm")?);
        Ok(Box::new(Restart::new(move || fresh_tree(&settings), ddm.build())))
    },
};

impl Restart<dyn Learner> {
    fn judge(&mut self, example: Example<'_>, issued: f64) -> Signal {
        self.review((issued > 0.5) != example.label(), |successor| _ = successor.learn(example))
    }
}

impl Learner for Restart<dyn Learner> {
    fn predict(&self, row: Row<'_>) -> f64 {
        self.current.predict(row)
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        let probability = self.current.learn(example).probability;
        Outcome::new(probability, self.judge(example, probability))
    }

    fn predict_noting(&self, row: Row<'_>, notes: &mut Vec<f64>) -> f64 {
        let probability = self.current.predict_noting(row, notes);
        self.sign(notes, probability);
        probability
    }

    fn predict_frozen(&self, row: Row<'_>) -> f64 {
        self.current.predict_frozen(row)
    }

    fn learn_from_silence(&mut self, row: Row<'_>, notes: &[f64], silence: Silence) {
        if let Some((own_notes, _)) = self.own(notes) {
            self.current.learn_from_silence(row, own_notes, silence);
        }
    }

    fn learn_late(&mut self, example: Example<'_>, notes: &[f64]) -> Signal {
        self.learn_after_silence(example, notes, 0.0)
    }

    fn learn_after_silence(&mut self, example: Example<'_>, notes: &[f64], taught: f64) -> Signal {
        let [.., _, issued] = notes else {
            let probability = self.current.predict(example.row());
            self.current.learn_late(example, &[]);
            return self.judge(example, probability);
        };
        if let Some((own_notes, _)) = self.own(notes) {
            self.current.learn_after_silence(example, own_notes, taught);
        } else {
            self.current.learn(example);
        }
        self.judge(example, *issued)
    }

    fn weights(&self) -> Option<Weights> {
        self.current.weights()
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.gauges_with(self.current.gauges())
    }
}
