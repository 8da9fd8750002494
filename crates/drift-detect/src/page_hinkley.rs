use serde::{Deserialize, Serialize};
use stream_core::{DetectorEntry, Domain, LossRange, Param, Signal};

use crate::monitor::{Rule, verdict};
use crate::params::WARM_UP;
use crate::tally::Tally;

const DELTA: Param =
    Param::new("delta", "0.005", Domain::Closed(0.0, 1e100), "rise in the loss that is tolerated");
const THRESHOLD: Param =
    Param::new("threshold", "50", Domain::Above(0.0, 1e100), "excess loss that makes a drift");
const DECAY: Param = Param::new(
    "decay",
    "0.9999",
    Domain::Above(0.0, 1.0),
    "share of the excess that outlasts a row",
);

/// `page-hinkley`: the losses have added up to more than their mean accounts for.
///
/// It takes a loss of any size, such as a squared error; scale `delta` and `threshold` to suit.
///
/// # Equations
///
/// `sum = decay*sum + loss - mean - delta`, where `mean` includes this loss. It is a drift when
/// `sum > threshold`. There are no warnings. This is MOA's form, in which the decay stands in for
/// the running minimum of the classic test.
///
/// # Parameters
///
/// `delta` (0.005), `threshold` (50) and `decay` (0.9999). It is silent before row `warm_up` (30).
///
/// # Example
///
/// ```
/// # use stream_core::Signal;
/// let mut detector = drift_detect::catalog().detector("page-hinkley")?.build();
/// assert!((0..1000).all(|row| detector.record(row % 5 == 0) != Signal::Drift));
/// assert!((0..100).any(|_| detector.record(true) == Signal::Drift));
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Page 1954.
pub const PAGE_HINKLEY: DetectorEntry = DetectorEntry {
    name: "page-hinkley",
    summary: "the losses add up to more than their mean accounts for",
    params: &[WARM_UP, DELTA, THRESHOLD, DECAY],
    build: |settings| {
        let [warm_up, delta, threshold, decay] =
            [WARM_UP, DELTA, THRESHOLD, DECAY].map(|param| settings.number(&param));
        PageHinkley { warm_up, delta, threshold, decay }.into_detector()
    },
};

/// A larger loss counts as this much, so that no sum overflows.
const MAX_LOSS: f64 = 1e200;

struct PageHinkley {
    warm_up: f64,
    delta: f64,
    threshold: f64,
    decay: f64,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    losses: Tally,
    excess: f64,
}

impl Rule for PageHinkley {
    type State = State;
    const RANGE: LossRange = LossRange::Finite;

    #[inline]
    fn step(&self, state: &mut State, loss: f64) -> Signal {
        let loss = loss.clamp(-MAX_LOSS, MAX_LOSS);
        state.losses.add(loss);
        state.excess = self.decay * state.excess + (loss - state.losses.mean() - self.delta);
        verdict(false, state.excess > self.threshold && state.losses.rows >= self.warm_up)
    }

    fn accepts(&self, state: &State) -> bool {
        state.losses.rows >= 0.0 && state.losses.sum.is_finite() && state.excess.is_finite()
    }
}
