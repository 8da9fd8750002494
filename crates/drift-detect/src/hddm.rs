use serde::{Deserialize, Serialize};
use stream_core::math::ln;
use stream_core::{DetectorEntry, Domain, LossRange, Param, Signal};

use crate::monitor::{Rule, verdict};
use crate::params::{DRIFT_CHANCE, WARNING_CHANCE};
use crate::tally::Tally;

const LAMBDA: Param =
    Param::new("lambda", "0.05", Domain::Open(0.0, 1.0), "weight of the newest loss");

/// `hddm-a`: by Hoeffding's bound, the mean loss has risen since the point where it was surely least.
///
/// # Equations
///
/// The cut is the row `c` at which `mean + sqrt(ln(1/drift)/(2c))` was least. After `n` rows it
/// signals when the mean of all exceeds the mean up to the cut by `sqrt((n-c)/(2cn) * ln(2/δ))`.
/// The mirror image of that test finds a fall, and starts it afresh without a signal.
///
/// # Parameters
///
/// δ is `warning` (0.005) or `drift` (0.001).
///
/// # Example
///
/// ```
/// # use stream_core::Signal;
/// let mut detector = drift_detect::catalog().detector("hddm-a")?.build();
/// assert!((0..1000).all(|row| detector.record(row % 5 == 0) != Signal::Drift));
/// assert!((0..20).any(|_| detector.record(true) == Signal::Drift));
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Frías-Blanco et al. 2015, the A-test.
pub const HDDM_A: DetectorEntry = DetectorEntry {
    name: "hddm-a",
    summary: "the mean loss has risen, by Hoeffding's bound",
    params: &[WARNING_CHANCE, DRIFT_CHANCE],
    build: |settings| {
        let [warning, drift] = [WARNING_CHANCE, DRIFT_CHANCE].map(|p| settings.number(&p));
        Averages {
            cut: half_log(drift),
            warning: half_log(warning / 2.0),
            drift: half_log(drift / 2.0),
        }
        .into_detector()
    },
};

/// `hddm-w`: [`HDDM_A`] on moving averages, which makes it quicker and more jumpy.
///
/// # Equations
///
/// A moving average starts as its first loss with `D = 1`, and then follows
/// `mean = λ*loss + (1-λ)*mean` and `D = λ² + (1-λ)²*D`. The cut is where
/// `mean + sqrt(D*ln(1/drift)/2)` was least. It signals when the average of the rows since the cut
/// exceeds the one at the cut by `sqrt((D₁ + D₂)*ln(1/δ)/2)`, which is McDiarmid's bound.
///
/// # Parameters
///
/// δ is `warning` (0.005) or `drift` (0.001), and λ is `lambda` (0.05).
///
/// # Example
///
/// ```
/// # use stream_core::Signal;
/// let mut detector = drift_detect::catalog().detector("hddm-w")?.build();
/// assert!((0..1000).all(|row| detector.record(row % 5 == 0) != Signal::Drift));
/// assert!((0..20).any(|_| detector.record(true) == Signal::Drift));
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Frías-Blanco et al. 2015, the W-test.
pub const HDDM_W: DetectorEntry = DetectorEntry {
    name: "hddm-w",
    summary: "a moving average of the loss has risen, by McDiarmid's bound",
    params: &[WARNING_CHANCE, DRIFT_CHANCE, LAMBDA],
    build: |settings| {
        let [warning, drift] =
            [WARNING_CHANCE, DRIFT_CHANCE].map(|param| half_log(settings.number(&param)));
        MovingAverages { warning, drift, lambda: settings.number(&LAMBDA) }.into_detector()
    },
};

/// `ln(1/δ)/2`, the form in which both tests keep their levels.
fn half_log(chance: f64) -> f64 {
    -0.5 * ln(chance)
}

struct Averages {
    cut: f64,
    warning: f64,
    drift: f64,
}

#[derive(Default, Serialize, Deserialize)]
struct Cuts {
    all: Tally,
    lowest: Option<(f64, Tally)>,
    highest: Option<(f64, Tally)>,
}

/// Moves a cut to `now` if its `bound` is the least so far, and returns the cut.
#[inline]
fn lower<T: Copy>(cut: &mut Option<(f64, T)>, bound: f64, now: T) -> T {
    match *cut {
        Some((least, then)) if least < bound => then,
        _ => cut.insert((bound, now)).1,
    }
}

impl Rule for Averages {
    type State = Cuts;
    const RANGE: LossRange = LossRange::Unit;

    #[inline]
    fn step(&self, state: &mut Cuts, loss: f64) -> Signal {
        state.all.add(loss);
        let all = state.all;
        let (mean, margin) = (all.mean(), (self.cut / all.rows).sqrt());
        let low = lower(&mut state.lowest, mean + margin, all);
        let high = lower(&mut state.highest, margin - mean, all);
        let exceeds = |gap: f64, cut: Tally, level: f64| {
            gap > 0.0 && gap * gap * cut.rows * all.rows >= level * (all.rows - cut.rows)
        };
        let rise = mean - low.mean();
        let signal = verdict(exceeds(rise, low, self.warning), exceeds(rise, low, self.drift));
        if exceeds(high.mean() - mean, high, self.drift) {
            self.start_afresh(state);
        }
        signal
    }

    fn accepts(&self, state: &Cuts) -> bool {
        let mut cuts = [state.lowest, state.highest].into_iter().flatten();
        state.all.is_possible() && cuts.all(|(_, tally)| tally.is_possible())
    }
}

struct MovingAverages {
    warning: f64,
    drift: f64,
    lambda: f64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Average {
    mean: f64,
    /// `D`
    squared_weights: f64,
}

#[derive(Default, Serialize, Deserialize)]
struct MovingCut {
    all: Option<Average>,
    /// The least upper bound so far, and the average that had it.
    cut: Option<(f64, Average)>,
    since_cut: Option<Average>,
}

impl MovingAverages {
    #[inline]
    fn add(&self, average: &mut Option<Average>, loss: f64) -> Average {
        let (new, old) = (self.lambda, 1.0 - self.lambda);
        let first = Average { mean: loss, squared_weights: 1.0 };
        *average.insert(average.map_or(first, |before| Average {
            // A long run of hits would end in subnormal numbers, which are slow.
            mean: (new * loss + old * before.mean).max(1e-100),
            squared_weights: new * new + old * old * before.squared_weights,
        }))
    }
}

impl Rule for MovingAverages {
    type State = MovingCut;
    const RANGE: LossRange = LossRange::Unit;

    #[inline]
    fn step(&self, state: &mut MovingCut, loss: f64) -> Signal {
        let all = self.add(&mut state.all, loss);
        let bound = all.mean + (all.squared_weights * self.drift).sqrt();
        let Some((_, before)) = state.cut.filter(|&(least, _)| least <= bound) else {
            (state.cut, state.since_cut) = (Some((bound, all)), None);
            return Signal::Stable;
        };
        let after = self.add(&mut state.since_cut, loss);
        let (rise, spread) =
            (after.mean - before.mean, before.squared_weights + after.squared_weights);
        let exceeds = |level: f64| rise > 0.0 && rise * rise > spread * level;
        verdict(exceeds(self.warning), exceeds(self.drift))
    }

    fn accepts(&self, state: &MovingCut) -> bool {
        let averages = [state.all, state.cut.map(|(_, average)| average), state.since_cut];
        averages.iter().flatten().all(|a| a.mean.is_finite() && a.squared_weights >= 0.0)
    }
}
