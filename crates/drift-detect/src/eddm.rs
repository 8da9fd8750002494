use serde::{Deserialize, Serialize};
use stream_core::{DetectorEntry, Domain, LossRange, Param, Signal};

use crate::monitor::{Rule, verdict};
use crate::params::{FALLS, ROWS, signals_falls};
use crate::tally::Spread;

const SHARE: Domain = Domain::Open(0.0, 1.0);
const WARM_UP: Param = Param::new("warm_up", "30", ROWS, "misses to wait for before signalling");
const WARNING: Param =
    Param::new("warning", "0.95", SHARE, "share of the peak distance that makes a warning");
const DRIFT: Param =
    Param::new("drift", "0.9", SHARE, "share of the peak distance that makes a drift");

/// `eddm`, the early drift detection method: the misses have moved closer together.
///
/// It raises many false alarms on a steady stream.
///
/// # Equations
///
/// With `m` and `s` the mean and standard deviation of the rows from one miss to the next, it
/// signals at a miss when `m + 2s` is under a share of its peak. A warning holds until the next miss.
///
/// A fall in error also lowers `m + 2s` in the end, by way of `s`. So it is silent while `m` is
/// above its value at the peak.
///
/// # Parameters
///
/// The shares are `warning` (0.95) and `drift` (0.9). It waits for `warm_up` (30) misses.
/// `falls=signal` leaves out the check on `m`.
///
/// # Example
///
/// ```
/// # use stream_core::Signal;
/// let mut detector = drift_detect::catalog().detector("eddm")?.build();
/// assert!((0..1000).all(|row| detector.record(row % 5 == 0) != Signal::Drift));
/// assert!((0..2000).any(|_| detector.record(true) == Signal::Drift));
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Baena-García et al. 2006.
pub const EDDM: DetectorEntry = DetectorEntry {
    name: "eddm",
    summary: "the misses have moved closer together",
    params: &[WARM_UP, WARNING, DRIFT, FALLS],
    build: |settings| {
        let [warm_up, warning, drift] = [WARM_UP, WARNING, DRIFT].map(|p| settings.number(&p));
        Eddm { warm_up, warning, drift, signals_falls: signals_falls(settings) }.into_detector()
    },
};

struct Eddm {
    warm_up: f64,
    warning: f64,
    drift: f64,
    signals_falls: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    rows_since_miss: f64,
    distances: Spread,
    peak: f64,
    mean_at_peak: f64,
    warned: bool,
}

impl Rule for Eddm {
    type State = State;
    const RANGE: LossRange = LossRange::Binary;

    #[inline]
    fn step(&self, state: &mut State, loss: f64) -> Signal {
        state.rows_since_miss += 1.0;
        if loss == 0.0 {
            return verdict(state.warned, false);
        }
        let distance = std::mem::take(&mut state.rows_since_miss);
        state.distances = state.distances.plus(Spread::of(distance));
        let (misses, rows) = (state.distances.tally.rows, state.distances.tally.sum);
        let mean = rows / misses;
        let reach = mean + 2.0 * state.distances.variance().sqrt();
        if reach > state.peak && rows >= self.warm_up {
            (state.peak, state.mean_at_peak) = (reach, mean);
        }
        let armed = misses > self.warm_up && (self.signals_falls || mean <= state.mean_at_peak);
        state.warned = armed && reach < self.warning * state.peak;
        verdict(state.warned, armed && reach < self.drift * state.peak)
    }

    fn accepts(&self, state: &State) -> bool {
        state.distances.is_possible() && state.rows_since_miss >= 0.0
    }
}
