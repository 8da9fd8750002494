use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use stream_core::math::ln;
use stream_core::{
    Detector, DetectorEntry, Domain, LossRange, Param, Recipe, Row, RowBuf, Settings, Signal,
    SpecError,
};

use crate::monitor::{Rule, verdict};
use crate::params::{CHANCE, ROWS};

const KEPT_ROWS: Domain = Domain::Count(2, 1_000_000);
const ALPHA: Param = Param::new(
    "alpha",
    "0.0001",
    CHANCE,
    "accepted chance of a false alarm in one test of all columns",
);
const WINDOW: Param = Param::new("window", "100", KEPT_ROWS, "latest rows, which are tested");
const REFERENCE: Param =
    Param::new("reference", "500", KEPT_ROWS, "rows before those, to compare them with");
const EVERY: Param = Param::new("every", "25", ROWS, "rows from one test to the next");

/// `kswin`: the latest values are distributed unlike those before, by a Kolmogorov-Smirnov test.
///
/// As a [`FeatureWatch`] it tests every feature of a stream, and any change counts. As a detector
/// it tests the loss, and a change counts if the mean rose.
///
/// # Equations
///
/// `D` is the largest gap between the distribution functions of the `n` latest values and the `m`
/// before them. With `k` features, one has moved when `D > sqrt(ln(2k/alpha)/2 * (1/n + 1/m))`: the
/// level is shared among them, after Bonferroni. The rows so far are then dropped, and tests resume
/// once `m` reaches `n`. Each category is a feature of 0 or 1. Missing values are left out, and
/// their share is tested in the same way.
///
/// The paper tests every row against a random sample of the reference. This uses all of it, and
/// tests less often, so it is repeatable and seldom wrong on a steady stream.
///
/// # Parameters
///
/// `window` (100) is `n`, and `reference` (500) is `m`. It tests `every` (25) rows, at the level
/// `alpha` (0.0001).
///
/// # Example
///
/// ```
/// # use stream_core::RowBuf;
/// let recipe = drift_detect::catalog().detector("kswin")?;
/// let mut watch = drift_detect::FeatureWatch::new(&recipe).expect("it is kswin");
/// let mut moved = Vec::new();
/// for t in 0..2000 {
///     let (wave, jump) = (f64::from(t % 10), if t < 1000 { 0.0 } else { 6.0 });
///     let row = RowBuf::from_dense(&[wave, wave + jump, -wave]);
///     moved.extend(watch.update(row.as_row()).iter().map(|shift| shift.feature));
/// }
/// assert_eq!(moved, [1]);
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Raab, Heusinger and Schleif 2020.
pub const KSWIN: DetectorEntry = DetectorEntry {
    name: "kswin",
    summary: "a Kolmogorov-Smirnov test; in `detect` it watches the feature columns",
    params: &[ALPHA, WINDOW, REFERENCE, EVERY],
    build: |settings| {
        let test = Kswin::new(settings);
        if test.reference < test.window {
            return Err(SpecError::new(format!(
                "`reference` must be at least `window`, which is {}, not `{}`",
                test.window, test.reference
            )));
        }
        test.into_detector()
    },
};

/// A feature whose distribution has changed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shift {
    /// Its index.
    pub feature: u32,
    /// The Kolmogorov-Smirnov distance between before and after, from 0 to 1.
    pub distance: f64,
    /// Its mean in the reference rows; for a category, its share.
    pub mean_before: f64,
    /// The same in the latest rows. Either is NaN if every value there is missing.
    pub mean_after: f64,
}

/// Watches every feature of a stream with [`KSWIN`].
pub struct FeatureWatch {
    test: Kswin,
    state: State,
}

impl FeatureWatch {
    /// A watch with the parameters of `recipe`, if that is a `kswin`.
    pub fn new(recipe: &Recipe<dyn Detector>) -> Option<Self> {
        let build = || Self { test: Kswin::new(recipe.settings()), state: State::default() };
        (recipe.name() == KSWIN.name).then(build)
    }

    /// Takes a row, and returns the features that it shows to have moved, the farthest first.
    pub fn update(&mut self, row: Row<'_>) -> Vec<Shift> {
        self.test.take(&mut self.state, |slot| slot.copy_from(row))
    }
}

struct Kswin {
    alpha: f64,
    window: usize,
    reference: usize,
    every: usize,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    /// Oldest first.
    rows: VecDeque<RowBuf>,
    rows_since_test: usize,
}

/// A value of a feature other than zero, or NaN for a missing one.
struct Cell {
    feature: u32,
    is_latest: bool,
    value: f64,
}

impl Kswin {
    fn new(settings: &Settings) -> Self {
        let [window, reference, every] = [WINDOW, REFERENCE, EVERY].map(|p| settings.count(&p));
        Self { alpha: settings.number(&ALPHA), window, reference, every }
    }

    fn take(&self, state: &mut State, fill: impl FnOnce(&mut RowBuf)) -> Vec<Shift> {
        let is_full = state.rows.len() >= self.window + self.reference;
        let mut slot = is_full.then(|| state.rows.pop_front()).flatten().unwrap_or_default();
        fill(&mut slot);
        state.rows.push_back(slot);
        state.rows_since_test = (state.rows_since_test + 1) % self.every;
        if state.rows_since_test != 0 || state.rows.len() < 2 * self.window {
            return Vec::new();
        }
        let shifts = self.shifts(&state.rows);
        if !shifts.is_empty() {
            state.rows.clear();
        }
        shifts
    }

    fn shifts(&self, rows: &VecDeque<RowBuf>) -> Vec<Shift> {
        let reference = rows.len() - self.window;
        let size = |row: &RowBuf| row.as_row().size();
        let mut cells = Vec::with_capacity(rows.iter().map(size).sum());
        for (position, row) in rows.iter().map(RowBuf::as_row).enumerate() {
            let cell = |feature, value| Cell { feature, is_latest: position >= reference, value };
            cells.extend(row.features().iter().map(|f| cell(f.index(), f.value())));
            cells.extend(row.missing().iter().map(|&index| cell(index, f64::NAN)));
        }
        cells.sort_unstable_by(|a, b| a.feature.cmp(&b.feature).then(a.value.total_cmp(&b.value)));
        let features = || cells.chunk_by(|a, b| a.feature == b.feature);
        let level = 0.5 * (ln(2.0 * features().count() as f64) - ln(self.alpha));
        let sizes = [reference as f64, self.window as f64];
        let mut shifts: Vec<_> = features().filter_map(|own| shift(own, sizes, level)).collect();
        shifts.sort_by(|a, b| b.distance.total_cmp(&a.distance));
        shifts
    }
}

/// Tests the sorted cells of one feature, among so many reference rows and latest rows.
fn shift(cells: &[Cell], rows: [f64; 2], level: f64) -> Option<Shift> {
    let (mut zeros, mut sizes) = (rows, rows);
    for cell in cells {
        zeros[usize::from(cell.is_latest)] -= 1.0;
        sizes[usize::from(cell.is_latest)] -= f64::from(cell.value.is_nan());
    }
    let (mut passed, mut means, mut distance) = ([0.0; 2], [0.0; 2], 0.0_f64);
    let mut measure = |passed: [f64; 2]| {
        distance = distance.max((passed[0] / sizes[0] - passed[1] / sizes[1]).abs());
    };
    // The gap is measured between unequal values only, and the zeros come before the first positive.
    for ties in cells.chunk_by(|a, b| a.value == b.value).filter(|ties| !ties[0].value.is_nan()) {
        if ties[0].value > 0.0 && zeros != [0.0; 2] {
            passed = [passed[0] + zeros[0], passed[1] + zeros[1]];
            zeros = [0.0; 2];
            measure(passed);
        }
        let latest = ties.iter().filter(|cell| cell.is_latest).count();
        for (side, count) in [ties.len() - latest, latest].into_iter().enumerate() {
            passed[side] += count as f64;
            means[side] += ties[0].value * (count as f64 / sizes[side]);
        }
        measure(passed);
    }
    let [mean_before, mean_after] =
        [0, 1].map(|side| if sizes[side] > 0.0 { means[side] } else { f64::NAN });
    let in_missing_share = (sizes[0] / rows[0] - sizes[1] / rows[1]).abs();
    let (distance, _) = [(distance, sizes), (in_missing_share, rows)]
        .into_iter()
        .find(|(distance, n)| distance * distance > level * (1.0 / n[0] + 1.0 / n[1]))?;
    Some(Shift { feature: cells[0].feature, distance, mean_before, mean_after })
}

impl Rule for Kswin {
    type State = State;
    const RANGE: LossRange = LossRange::Finite;

    fn step(&self, state: &mut State, loss: f64) -> Signal {
        let shifts = self.take(state, |slot| slot.set_dense(&[loss]));
        verdict(false, shifts.iter().any(|shift| shift.mean_after > shift.mean_before))
    }

    fn accepts(&self, state: &State) -> bool {
        state.rows.len() <= self.window + self.reference && state.rows_since_test < self.every
    }
}
