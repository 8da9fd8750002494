use serde::{Deserialize, Serialize};
use stream_core::{DetectorEntry, LossRange, Param, Signal};

use crate::monitor::{Rule, verdict};
use crate::params::{self, DRIFT_CHANCE, FALLS, WARNING_CHANCE, signals_falls};
use crate::tally::{Recent, Tally};

const WINDOW: Param = params::WINDOW.with_default("30");
const WARNING: Param = WARNING_CHANCE.with_default("0.05");
const DRIFT: Param = DRIFT_CHANCE.with_default("0.003");

/// `stepd`, the statistical test of equal proportions: the latest rows err more than the older ones.
///
/// # Equations
///
/// With error rates `r` and `o` in the `n` latest and the `m >= n` older rows, `p` in all of them,
/// and `h = 1/n + 1/m`, the statistic is `z = (|r - o| - h/2) / sqrt(p(1-p)h)`. It signals when the
/// two-sided p-value of `z` is under a level, and `r > o`. Such a fall starts it afresh in silence.
///
/// # Parameters
///
/// `window` (30) is `n`. The levels are `warning` (0.05) and `drift` (0.003). With `falls=signal`
/// it signals for `|z|` as MOA does, whatever the direction.
///
/// # Example
///
/// ```
/// # use stream_core::Signal;
/// let mut detector = drift_detect::catalog().detector("stepd")?.build();
/// assert!((0..1000).all(|row| detector.record(row % 5 == 0) != Signal::Drift));
/// assert!((0..20).any(|_| detector.record(true) == Signal::Drift));
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Nishida and Yamauchi 2007.
pub const STEPD: DetectorEntry = DetectorEntry {
    name: "stepd",
    summary: "the latest rows err more than the older, by a test of proportions",
    params: &[WINDOW, WARNING, DRIFT, FALLS],
    build: |settings| {
        let [warning, drift] = [WARNING, DRIFT].map(|param| settings.number(&param));
        let window = settings.count(&WINDOW);
        Stepd { window, warning, drift, signals_falls: signals_falls(settings) }.into_detector()
    },
};

struct Stepd {
    window: usize,
    warning: f64,
    drift: f64,
    signals_falls: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    recent: Recent,
    older: Tally,
}

impl Rule for Stepd {
    type State = State;
    const RANGE: LossRange = LossRange::Binary;

    #[inline]
    fn step(&self, state: &mut State, loss: f64) -> Signal {
        if let Some(oldest) = state.recent.push(loss, self.window) {
            state.older.add(oldest);
        }
        let (recent, older) = (state.recent.tally(), state.older);
        if older.rows < self.window as f64 {
            return Signal::Stable;
        }
        let (rise, rate) = (recent.mean() - older.mean(), recent.plus(older).mean());
        let h = 1.0 / recent.rows + 1.0 / older.rows;
        let excess = rise.abs() - h / 2.0;
        let variance = rate * (1.0 - rate) * h;
        if variance == 0.0 || (excess <= 0.0 && !self.signals_falls) {
            return Signal::Stable;
        }
        let chance = libm::erfc(excess.abs() / (2.0 * variance).sqrt());
        let signal = verdict(chance < self.warning, chance < self.drift);
        if rise > 0.0 || self.signals_falls {
            return signal;
        }
        if signal == Signal::Drift {
            self.start_afresh(state);
        }
        Signal::Stable
    }

    fn accepts(&self, state: &State) -> bool {
        state.recent.fits(self.window) && state.older.is_possible()
    }
}
