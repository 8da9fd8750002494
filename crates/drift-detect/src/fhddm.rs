use serde::{Deserialize, Serialize};
use stream_core::math::ln;
use stream_core::{DetectorEntry, LossRange, Param, Signal};

use crate::monitor::{Rule, verdict};
use crate::params::{self, WINDOW};
use crate::tally::Recent;

const DELTA: Param = params::DELTA.with_default("1e-6");

/// `fhddm`, the fast Hoeffding drift detection method: a sliding window errs more than it once did.
///
/// # Equations
///
/// It is a drift when the error rate of the last `n` rows exceeds its own least value by more than
/// `sqrt(ln(1/delta)/(2n))`, which is 26 points with the defaults. There are no warnings.
///
/// # Parameters
///
/// `window` (100) is `n`; `delta` (1e-6).
///
/// # Example
///
/// ```
/// # use stream_core::Signal;
/// let mut detector = drift_detect::catalog().detector("fhddm")?.build();
/// assert!((0..1000).all(|row| detector.record(row % 5 == 0) != Signal::Drift));
/// assert!((0..40).any(|_| detector.record(true) == Signal::Drift));
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Pesaranghader and Viktor 2016.
pub const FHDDM: DetectorEntry = DetectorEntry {
    name: "fhddm",
    summary: "a sliding window errs well above its own best",
    params: &[WINDOW, DELTA],
    build: |settings| {
        let margin = (-ln(settings.number(&DELTA)) * settings.number(&WINDOW) / 2.0).sqrt();
        Fhddm { window: settings.count(&WINDOW), margin }.into_detector()
    },
};

struct Fhddm {
    window: usize,
    /// In misses.
    margin: f64,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    recent: Recent,
    most_hits: f64,
}

impl Rule for Fhddm {
    type State = State;
    const RANGE: LossRange = LossRange::Binary;

    #[inline]
    fn step(&self, state: &mut State, loss: f64) -> Signal {
        state.recent.push(loss, self.window);
        // While the window fills, its hits can only grow.
        let tally = state.recent.tally();
        let hits = tally.rows - tally.sum;
        state.most_hits = state.most_hits.max(hits);
        verdict(false, state.most_hits - hits > self.margin)
    }

    fn accepts(&self, state: &State) -> bool {
        state.recent.fits(self.window)
    }
}
