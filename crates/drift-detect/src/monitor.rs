//! What the detectors have in common: fixed parameters, and a state that is saved.

use serde::Serialize;
use serde::de::DeserializeOwned;
use stream_core::{
    Detector, LossRange, Persist, Signal, SpecError, StateError, StateReader, StateWriter,
};

/// The parameters and the rule of one detector.
pub(crate) trait Rule: Send + Sync + Sized + 'static {
    /// What it remembers of the series.
    type State: Default + Serialize + DeserializeOwned + Send + Sync;

    const RANGE: LossRange;

    fn step(&self, state: &mut Self::State, loss: f64) -> Signal;

    /// Forgets what came before a drift.
    fn start_afresh(&self, state: &mut Self::State) {
        *state = Self::State::default();
    }

    /// Whether a restored state is one that [`step`](Self::step) can work with.
    fn accepts(&self, state: &Self::State) -> bool;

    fn into_detector(self) -> Result<Box<dyn Detector>, SpecError> {
        Ok(Box::new(Monitor { rule: self, state: Self::State::default() }))
    }
}

struct Monitor<R: Rule> {
    rule: R,
    state: R::State,
}

impl<R: Rule> Detector for Monitor<R> {
    fn range(&self) -> LossRange {
        R::RANGE
    }

    fn observe(&mut self, loss: f64) -> Signal {
        let signal = self.rule.step(&mut self.state, loss);
        if signal == Signal::Drift {
            self.rule.start_afresh(&mut self.state);
        }
        signal
    }
}

impl<R: Rule> Persist for Monitor<R> {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.state);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        let state = input.read()?;
        StateError::unless(self.rule.accepts(&state), "the detector's counts are impossible")?;
        self.state = state;
        Ok(())
    }
}

/// The stronger of the signals that hold.
#[inline]
pub(crate) fn verdict(warning: bool, drift: bool) -> Signal {
    match (warning, drift) {
        (_, true) => Signal::Drift,
        (true, false) => Signal::Warning,
        (false, false) => Signal::Stable,
    }
}
