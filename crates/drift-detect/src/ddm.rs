use serde::{Deserialize, Serialize};
use stream_core::{DetectorEntry, Domain, LossRange, Param, Signal};

use crate::monitor::{Rule, verdict};
use crate::params::WARM_UP;
use crate::tally::Tally;

const DEVIATIONS: Domain = Domain::Above(0.0, 1e3);
pub(crate) const WARNING: Param =
    Param::new("warning", "2", DEVIATIONS, "standard deviations of rise that make a warning");
pub(crate) const DRIFT: Param =
    Param::new("drift", "3", DEVIATIONS, "standard deviations of rise that make a drift");

/// `ddm`, the drift detection method: the error rate has risen well above its lowest point.
///
/// It is jumpy at low error rates: after 30 hits the deviation is 0, so one miss is a drift.
///
/// # Equations
///
/// After `n` rows with an error rate of `p`, `s = sqrt(p(1-p)/n)`. `p_min` and `s_min` are their
/// values where `p + s` was least. It signals when `p + s > p_min + k*s_min`.
///
/// # Parameters
///
/// `k` is `warning` (2) or `drift` (3). It is silent before row `warm_up` (30).
///
/// # Example
///
/// ```
/// # use stream_core::Signal;
/// let mut ddm = drift_detect::catalog().detector("ddm")?.build();
/// assert!((0..500).all(|row| ddm.record(row % 5 == 0) == Signal::Stable));
/// assert!((0..100).any(|_| ddm.record(true) == Signal::Drift));
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Gama et al. 2004.
pub const DDM: DetectorEntry = DetectorEntry {
    name: "ddm",
    summary: "the error rate has risen well above its lowest point",
    params: &[WARM_UP, WARNING, DRIFT],
    build: |settings| {
        let [warm_up, warning, drift] = [WARM_UP, WARNING, DRIFT].map(|p| settings.number(&p));
        Ddm { warm_up, warning, drift }.into_detector()
    },
};

pub(crate) struct Ddm {
    pub warm_up: f64,
    pub warning: f64,
    pub drift: f64,
}

/// An error rate and its standard deviation.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Level {
    rate: f64,
    deviation: f64,
}

impl Level {
    #[inline]
    pub fn of(tally: Tally) -> Self {
        let rate = tally.mean();
        Self { rate, deviation: (rate * (1.0 - rate) / tally.rows).sqrt() }
    }

    #[inline]
    pub fn plus(self, deviations: f64) -> f64 {
        self.rate + deviations * self.deviation
    }
}

impl Default for Level {
    /// Above any real level.
    fn default() -> Self {
        Self { rate: 1.0, deviation: 1.0 }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct State {
    pub tally: Tally,
    pub lowest: Level,
}

impl Ddm {
    /// Lowers `lowest` to the present level, or says how far above it that is.
    #[inline]
    pub fn judge(&self, state: &mut State) -> Signal {
        let now = Level::of(state.tally);
        if now.plus(1.0) <= state.lowest.plus(1.0) {
            state.lowest = now;
            return Signal::Stable;
        }
        let exceeds = |deviations| now.plus(1.0) > state.lowest.plus(deviations);
        verdict(exceeds(self.warning), exceeds(self.drift))
    }
}

impl Rule for Ddm {
    type State = State;
    const RANGE: LossRange = LossRange::Binary;

    #[inline]
    fn step(&self, state: &mut State, loss: f64) -> Signal {
        state.tally.add(loss);
        // The row before the first that can signal sets the level to compare with.
        if state.tally.rows + 1.0 < self.warm_up { Signal::Stable } else { self.judge(state) }
    }

    fn accepts(&self, state: &State) -> bool {
        state.tally.is_possible()
    }
}
