//! Eight linear filters over every feature, each weight on its own, and one gradient learner.

use serde::{Deserialize, Serialize};
use stream_core::Row;
use stream_core::prefetch::{CACHED_BYTES, prefetch};

use crate::kalman::{Assumptions, Belief, Cell, Forecast};
use crate::lanes::Lanes;
use crate::lesson::Lesson;
use crate::scaler::Scaled;

#[inline(always)]
pub(crate) fn assumptions<const V: bool>() -> Assumptions<V> {
    Assumptions {
        prior: Lanes([0.03, 1.0, 0.1, 0.1, 0.1, 1.0, 1.0, 1.0]),
        drift: Lanes([0.0, 0.0, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1.0]),
        noise: Lanes::ZERO,
    }
}

/// Cells come in pages, so that a wide model grows without being copied.
const PAGE: usize = 32;
const LEARNING_RATE: f32 = 0.3;
/// A smaller residual is not worth a gradient step for each feature.
const LEAST_RESIDUAL: f32 = 1e-3;
/// How fast the weight of the last label drifts, relative to the others.
const LAST_LABEL_PACE: f32 = 0.01;

/// A weight learned by adaptive gradient steps: FTRL-Proximal without a penalty.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Stepped {
    weight: f32,
    squares: f32,
}

impl Stepped {
    #[inline(always)]
    fn learn(&mut self, slope: f32) {
        self.squares += slope * slope;
        self.weight += LEARNING_RATE * slope / (1.0 + self.squares.sqrt());
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Page<const V: bool> {
    cells: [Cell<V>; PAGE],
    stepped: [Stepped; PAGE],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Bank<const V: bool> {
    #[expect(clippy::vec_box, reason = "growing must not move the pages")]
    pages: Vec<Box<Page<V>>>,
    /// The weights of the constant and of the last label.
    context: [(Cell<V>, Stepped); 2],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BankForecast<const V: bool> {
    pub lanes: Forecast<V>,
    pub stepped_margin: f32,
}

impl<const V: bool> Default for Bank<V> {
    fn default() -> Self {
        let fresh = |prior| (Cell::fresh(prior), Stepped::default());
        Self { pages: Vec::new(), context: [fresh(Lanes::ONE), fresh(assumptions::<V>().prior)] }
    }
}

impl<const V: bool> Bank<V> {
    #[inline(always)]
    fn get(&self, index: u32) -> Option<(&Cell<V>, &Stepped)> {
        let (page, at) = (self.pages.get(index as usize / PAGE)?, index as usize % PAGE);
        Some((&page.cells[at], &page.stepped[at]))
    }

    #[inline(always)]
    pub fn prefetch(&self, row: Row<'_>) {
        if self.pages.len() * size_of::<Page<V>>() <= CACHED_BYTES {
            return;
        }
        let indices = || row.features().iter().map(|feature| feature.index() as usize);
        if size_of_val(&self.pages[..]) > CACHED_BYTES {
            indices().for_each(|index| prefetch(&self.pages, index / PAGE));
        }
        for index in indices() {
            if let Some(page) = self.pages.get(index / PAGE) {
                prefetch(&page.cells, index % PAGE);
                prefetch(&page.stepped, index % PAGE);
            }
        }
    }

    #[inline(always)]
    pub fn forecast(&self, row: &[Scaled], last_label: f32) -> BankForecast<V> {
        let fresh = (Cell::fresh(assumptions::<V>().prior), Stepped::default());
        let (mut belief, mut stepped_margin) = (Belief::default(), 0.0);
        for ((cell, stepped), x) in self.context.iter().zip([1.0, last_label]) {
            cell.add_to(&mut belief, x);
            stepped_margin += stepped.weight * x;
        }
        for feature in row {
            let (cell, stepped) = self.get(feature.index).unwrap_or((&fresh.0, &fresh.1));
            cell.add_to(&mut belief, feature.value);
            stepped_margin += stepped.weight * feature.value;
        }
        BankForecast { lanes: belief.forecast(assumptions::<V>().noise), stepped_margin }
    }

    #[inline(always)]
    pub fn learn(
        &mut self,
        row: &[Scaled],
        last_label: f32,
        lanes: &Forecast<V>,
        stepped_probability: f32,
        lesson: Lesson,
    ) {
        let Assumptions { drift, noise, .. } = assumptions::<V>();
        let (step, drift) = (lanes.step(noise, lesson), lesson.once_per_row(drift));
        let residual = lesson.residual(Lanes::<V>::splat(stepped_probability)).0[0];
        let (slope, is_news) = (residual * lesson.weight, residual.abs() > LEAST_RESIDUAL);
        for ((cell, stepped), (x, pace)) in
            self.context.iter_mut().zip([(1.0, 1.0), (last_label, LAST_LABEL_PACE)])
        {
            cell.learn(x, &step, drift * pace);
            stepped.learn(slope * x);
        }
        for feature in row {
            let (page, at) = (feature.index as usize / PAGE, feature.index as usize % PAGE);
            if page >= self.pages.len() {
                self.grow_to(page + 1);
            }
            let page = &mut *self.pages[page];
            page.cells[at].learn(feature.value, &step, drift);
            if is_news {
                page.stepped[at].learn(slope * feature.value);
            }
        }
    }

    #[cold]
    fn grow_to(&mut self, pages: usize) {
        let cells = [Cell::fresh(assumptions::<V>().prior); PAGE];
        self.pages.resize_with(pages, || Box::new(Page { cells, stepped: Default::default() }));
    }

    /// One more than the largest index that may have been learned.
    pub fn width(&self) -> u32 {
        (self.pages.len() * PAGE) as u32
    }

    pub fn means(&self, index: u32) -> Lanes<V> {
        self.get(index).map_or(Lanes::ZERO, |(cell, _)| cell.mean)
    }

    pub fn bias(&self) -> Lanes<V> {
        self.context[0].0.mean
    }

    /// About how much loss a feature has saved: large if it is both strong and frequent.
    pub fn relevance(&self, index: u32) -> f32 {
        self.get(index).map_or(0.0, |(_, s)| (s.weight * s.weight + 0.01) * s.squares)
    }

    pub fn is_sound(&self) -> bool {
        let paged = self.pages.iter().flat_map(|page| page.cells.iter().zip(&page.stepped));
        let mut all = paged.chain(self.context.iter().map(|(cell, stepped)| (cell, stepped)));
        all.all(|(cell, s)| cell.is_sound() && s.weight.is_finite() && s.squares >= 0.0)
    }
}
