//! Whether a window holds a step, beyond what its column does all the time.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use stream_core::math::ln;

use super::tally::{ChiSquared, Tally};

/// A step is looked for between a few blocks, and then placed between these many.
const ROUGH_BLOCKS: usize = 8;
/// The most rows of a window, and the rows from one test of it to the next.
pub(super) const SCALES: [(usize, u64); 3] = [(512, 128), (2048, 512), (8192, 1024)];
pub(super) const BLOCKS: usize = 64;
/// A step must have a steady stretch before it, and must have lasted.
const CUTS: RangeInclusive<usize> = BLOCKS / 4..=BLOCKS * 3 / 4;
/// The accepted chance of a false alarm in a row, for one scale of one watch over all its columns.
const CHANCE: f64 = 5e-7;
/// Values follow the seasons, and so wander much more than effects do.
const OF_VALUES: Allowance = Allowance { usual: 30.0, before: 4.0, after: 2.0 };
const OF_EFFECTS: Allowance = Allowance { usual: 8.0, before: 1.5, after: 0.5 };
/// The tests over which the usual scatter is averaged.
const MEMORY: f64 = 256.0;

/// A scale goes by the unrest of the finer one too, until it has had so many tests of its own.
const TESTS_TO_TRUST: f64 = 8.0;

/// A step must exceed so many times the column's usual scatter, and that on either side of it.
struct Allowance {
    usual: f64,
    before: f64,
    after: f64,
}

/// The surprise from which a step in one of so many columns counts.
pub(super) fn critical_surprise(scale: usize, columns: usize) -> f64 {
    ln(columns.max(4) as f64 / (CHANCE * SCALES[scale].1 as f64))
}

/// Where rows come in runs, chance has a heavy tail, and a step of the finest scale is only a run.
pub(super) fn caution(is_restless: bool, scale: usize) -> f64 {
    match (is_restless, scale) {
        (false, _) => 1.0,
        (true, 0) => f64::INFINITY,
        (true, _) => 3.0,
    }
}

/// How far the neighbouring stretches of a column have differed, beyond chance.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Unrest {
    tests: f64,
    mean: f64,
    freedom: f64,
}

impl Unrest {
    pub fn record(&mut self, found: ChiSquared) {
        self.tests = (self.tests + 1.0).min(MEMORY);
        self.mean += (found.value - self.mean) / self.tests;
        self.freedom += (found.freedom - self.freedom) / self.tests;
    }

    /// That which a step at this scale must exceed.
    pub fn at(scales: &[Self], scale: usize) -> Self {
        let (own, finer) =
            (scales[scale], scale.checked_sub(1).map(|finer| Self::at(scales, finer)));
        finer
            .filter(|finer| own.tests < TESTS_TO_TRUST && finer.excess() > own.excess())
            .unwrap_or(own)
    }

    fn excess(self) -> f64 {
        let noise = (2.0 * self.freedom / self.tests.max(1.0)).sqrt();
        (self.mean - self.freedom - 2.0 * noise).max(0.0)
    }

    /// Whether neighbouring rows are plainly more alike than distant ones.
    pub fn is_restless(self) -> bool {
        self.mean - self.freedom
            > 0.25 * self.freedom
                + 4.0 * (2.0 * self.freedom / self.tests).sqrt()
                + 8.0 / self.tests
    }
}

/// One column's window, with the responses that are compared between its bins.
pub(super) struct Series<'a> {
    pub codes: &'a [u8],
    pub responses: &'a [Vec<f32>],
    pub usual: Unrest,
    /// What its surprise is divided by.
    pub caution: f64,
}

pub(super) struct Step {
    /// In blocks.
    pub cut: usize,
    pub surprise: f64,
    pub size: ChiSquared,
}

impl Series<'_> {
    /// The step, if it is as surprising as `critical`. Also the scatter in the window's first
    /// half, which a step reaches only after it has been passed over.
    pub fn find_step(&self, critical: f64) -> (Option<Step>, ChiSquared) {
        let rough = Tally::new(self.codes, self.responses, ROUGH_BLOCKS);
        let scatter = rough.contrast(0, ROUGH_BLOCKS / 4, ROUGH_BLOCKS / 2);
        let surprise = |cut| self.discount(rough.contrast(0, cut, ROUGH_BLOCKS)).surprise();
        if (2..ROUGH_BLOCKS - 1).all(|cut| surprise(cut) < 0.7 * critical * self.caution) {
            return (None, scatter);
        }
        let fine = Tally::new(self.codes, self.responses, BLOCKS);
        let cuts = (2..BLOCKS - 1).map(|cut| (cut, fine.contrast(0, cut, BLOCKS).surprise()));
        let cut = cuts.max_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0);
        let step = cut.filter(|cut| CUTS.contains(cut)).map(|cut| self.step_at(&fine, cut));
        (step.filter(|step| step.surprise >= critical), scatter)
    }

    fn allowance(&self) -> Allowance {
        if self.responses.is_empty() { OF_VALUES } else { OF_EFFECTS }
    }

    fn discount(&self, step: ChiSquared) -> ChiSquared {
        ChiSquared { value: step.value - self.allowance().usual * self.usual.excess(), ..step }
    }

    pub fn surprise_at(&self, cut: usize) -> f64 {
        self.step_at(&Tally::new(self.codes, self.responses, BLOCKS), cut).surprise
    }

    fn step_at(&self, tally: &Tally, cut: usize) -> Step {
        let scatter = |start: usize, end: usize| {
            let quarter = |count: usize| start + count * (end - start) / 4;
            let parts = (1..4).map(|part| tally.contrast(start, quarter(part), quarter(part + 1)));
            let mut unrest = Unrest::default();
            unrest.record(parts.fold(ChiSquared::default(), ChiSquared::plus));
            unrest.excess()
        };
        let size = tally.contrast(0, cut, BLOCKS);
        let mut step = self.discount(size);
        // The blocks next to the cut may hold some of the change.
        let Allowance { before, after, .. } = self.allowance();
        step.value -= before * scatter(0, cut - 1) + after * scatter(cut + 1, BLOCKS);
        Step { cut, surprise: step.surprise() / self.caution, size }
    }
}
