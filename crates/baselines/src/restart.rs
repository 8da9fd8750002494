//! Any learner under any detector.

use stream_core::{
    Detector, Domain, Example, Gauge, Learner, LearnerEntry, Outcome, Param, Persist, Row, Signal,
    Silence, StateError, StateReader, StateWriter, Weights,
};

use crate::tree::growth::{DELTA, DEPTH, GRACE, MEMORY, TIE};
use crate::tree::hoeffding::fresh_tree;

const BASE: Param =
    Param::new("base", "naive-bayes", Domain::Learner, "the learner that is restarted");
const DETECTOR: Param =
    Param::new("detector", "ddm", Domain::Detector, "what watches the learner's errors");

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

struct Restart<F> {
    fresh: F,
    detector: Box<dyn Detector>,
    current: Box<dyn Learner>,
    background: Option<Box<dyn Learner>>,
    restarts: u32,
}

impl<F: Fn() -> Box<dyn Learner>> Restart<F> {
    fn new(fresh: F, detector: Box<dyn Detector>) -> Self {
        Self { current: fresh(), fresh, detector, background: None, restarts: 0 }
    }

    /// Acts on an example that the current model has learned, and for which `issued` was predicted.
    fn review(&mut self, example: Example<'_>, issued: f64) -> Signal {
        let signal = self.detector.record((issued > 0.5) != example.label());
        if signal == Signal::Stable {
            self.background = None;
            return signal;
        }
        let mut successor = self.background.take().unwrap_or_else(&self.fresh);
        successor.learn(example);
        if signal == Signal::Drift {
            self.current = successor;
            self.restarts = self.restarts.wrapping_add(1);
        } else {
            self.background = Some(successor);
        }
        signal
    }
}

impl<F: Fn() -> Box<dyn Learner> + Send + Sync> Learner for Restart<F> {
    fn predict(&self, row: Row<'_>) -> f64 {
        self.current.predict(row)
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        let probability = self.current.learn(example).probability;
        Outcome::new(probability, self.review(example, probability))
    }

    fn predict_noting(&self, row: Row<'_>, notes: &mut Vec<f64>) -> f64 {
        let probability = self.current.predict_noting(row, notes);
        notes.extend([f64::from(self.restarts), probability]);
        probability
    }

    fn predict_frozen(&self, row: Row<'_>) -> f64 {
        self.current.predict_frozen(row)
    }

    fn learn_from_silence(&mut self, row: Row<'_>, notes: &[f64], silence: Silence) {
        if let [own_notes @ .., restarts, _] = notes
            && *restarts == f64::from(self.restarts)
        {
            self.current.learn_from_silence(row, own_notes, silence);
        }
    }

    fn learn_late(&mut self, example: Example<'_>, notes: &[f64]) -> Signal {
        self.learn_after_silence(example, notes, 0.0)
    }

    fn learn_after_silence(&mut self, example: Example<'_>, notes: &[f64], taught: f64) -> Signal {
        let [own_notes @ .., restarts, issued] = notes else {
            let probability = self.current.predict(example.row());
            self.current.learn_late(example, &[]);
            return self.review(example, probability);
        };
        // A model has no use for what its predecessor believed.
        if *restarts == f64::from(self.restarts) {
            self.current.learn_after_silence(example, own_notes, taught);
        } else {
            self.current.learn(example);
        }
        self.review(example, *issued)
    }

    fn weights(&self) -> Option<Weights> {
        self.current.weights()
    }

    fn gauges(&self) -> Vec<Gauge> {
        let own = Gauge::new("restarts", f64::from(self.restarts));
        let inner = self.current.gauges().into_iter().filter(|gauge| gauge.name != own.name);
        [own].into_iter().chain(inner).collect()
    }
}

impl<F: Fn() -> Box<dyn Learner>> Persist for Restart<F> {
    fn save(&self, out: &mut StateWriter) {
        out.write(&(self.restarts, self.background.is_some()));
        self.detector.save(out);
        for model in [&self.current].into_iter().chain(&self.background) {
            model.save(out);
        }
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        let (restarts, warned): (u32, bool) = input.read()?;
        self.restarts = restarts;
        self.background = warned.then(&self.fresh);
        self.detector.restore(input)?;
        let mut models = [&mut self.current].into_iter().chain(&mut self.background);
        models.try_for_each(|model| model.restore(input))
    }
}
