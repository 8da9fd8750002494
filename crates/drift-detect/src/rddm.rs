use serde::{Deserialize, Serialize};
use stream_core::{DetectorEntry, LossRange, Param, Signal};

use crate::ddm::{self, Ddm};
use crate::monitor::Rule;
use crate::params::{self, ROWS, STORED_ROWS};
use crate::tally::Recent;

const WARM_UP: Param = params::WARM_UP.with_default("129");
const WARNING: Param = ddm::WARNING.with_default("1.773");
const DRIFT: Param = ddm::DRIFT.with_default("2.258");
const MAX_ROWS: Param =
    Param::new("max_rows", "40000", ROWS, "rows at which the counts are cut back");
const KEPT_ROWS: Param =
    Param::new("kept_rows", "7000", STORED_ROWS, "rows that the counts are cut back to");
const MAX_WARNING: Param =
    Param::new("max_warning", "1400", ROWS, "rows after which a warning becomes a drift");

/// `rddm`, the reactive drift detection method: [`DDM`](crate::DDM) that does not grow sluggish.
///
/// # Equations
///
/// Those of DDM, with three additions. A long calm stretch is cut back to its latest rows. A long
/// warning becomes a drift. After a drift, the counts resume from the start of the warning.
///
/// # Parameters
///
/// DDM's `warm_up` (129), `warning` (1.773) and `drift` (2.258). `max_rows` (40,000) are cut back
/// to `kept_rows` (7,000), and a warning lasts at most `max_warning` (1,400) rows.
///
/// # Example
///
/// ```
/// # use stream_core::Signal;
/// let mut detector = drift_detect::catalog().detector("rddm")?.build();
/// assert!((0..1000).all(|row| detector.record(row % 5 == 0) != Signal::Drift));
/// assert!((0..50).any(|_| detector.record(true) == Signal::Drift));
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Barros et al. 2017.
pub const RDDM: DetectorEntry = DetectorEntry {
    name: "rddm",
    summary: "DDM that drops old rows and ends long warnings",
    params: &[WARM_UP, WARNING, DRIFT, MAX_ROWS, KEPT_ROWS, MAX_WARNING],
    build: |settings| {
        let [warm_up, warning, drift] = [WARM_UP, WARNING, DRIFT].map(|p| settings.number(&p));
        let (kept_rows, max_warning) = (settings.count(&KEPT_ROWS), settings.count(&MAX_WARNING));
        let max_rows = settings.number(&MAX_ROWS);
        Rddm { ddm: Ddm { warm_up, warning, drift }, max_rows, kept_rows, max_warning }
            .into_detector()
    },
};

struct Rddm {
    ddm: Ddm,
    max_rows: f64,
    kept_rows: usize,
    max_warning: usize,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    ddm: ddm::State,
    recent: Recent,
    warning_rows: usize,
}

impl Rule for Rddm {
    type State = State;
    const RANGE: LossRange = LossRange::Binary;

    #[inline]
    fn step(&self, state: &mut State, loss: f64) -> Signal {
        state.recent.push(loss, self.kept_rows);
        state.ddm.tally.add(loss);
        if state.ddm.tally.rows < self.ddm.warm_up {
            return Signal::Stable;
        }
        let signal = self.ddm.judge(&mut state.ddm);
        match signal {
            Signal::Stable => {
                state.warning_rows = 0;
                if state.ddm.tally.rows >= self.max_rows {
                    state.ddm.tally = state.recent.tally();
                }
            }
            Signal::Warning if state.warning_rows >= self.max_warning => {
                state.warning_rows = 0;
                return Signal::Drift;
            }
            Signal::Warning => state.warning_rows += 1,
            Signal::Drift => {}
        }
        signal
    }

    fn start_afresh(&self, state: &mut State) {
        state.recent.keep_latest(std::mem::take(&mut state.warning_rows) + 1);
        state.ddm = ddm::State::default();
        for loss in state.recent.losses() {
            state.ddm.tally.add(loss);
            if state.ddm.tally.rows > self.ddm.warm_up {
                self.ddm.judge(&mut state.ddm);
            }
        }
    }

    fn accepts(&self, state: &State) -> bool {
        self.ddm.accepts(&state.ddm)
            && state.recent.fits(self.kept_rows)
            && state.warning_rows <= self.max_warning
    }
}
