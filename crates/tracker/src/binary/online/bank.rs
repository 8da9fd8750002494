//! Eight linear filters over every feature, each weight on its own, and one gradient learner.

use serde::{Deserialize, Serialize};
use stream_core::Row;
use stream_core::prefetch::{CACHED_BYTES, prefetch};
use stream_core::state::bulk;

use crate::features::Scaled;
use crate::linear::{Assumptions, Belief, Cell, Forecast};
use crate::loss::Observation;
use crate::simd::Lanes;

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

/// A weight learned by adaptive gradient steps (AdaGrad).
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Adagrad {
    weight: f32,
    squares: f32,
}

impl Adagrad {
    #[inline(always)]
    fn learn(&mut self, gradient: f32) {
        self.squares += gradient * gradient;
        self.weight += LEARNING_RATE * gradient / (1.0 + self.squares.sqrt());
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Page<const V: bool> {
    cells: [Cell<V>; PAGE],
    adagrad: [Adagrad; PAGE],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Bank<const V: bool> {
    #[expect(clippy::vec_box, reason = "growing must not move the pages")]
    #[serde(with = "bulk")]
    pages: Vec<Box<Page<V>>>,
    /// The weights of the constant and of the last label.
    #[serde(with = "bulk")]
    context: [(Cell<V>, Adagrad); 2],
    /// Stands for a field that a later version adds.
    #[cfg(test)]
    #[serde(default)]
    added_later: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BankForecast<const V: bool> {
    pub lanes: Forecast<V>,
    pub adagrad_margin: f32,
}

impl<const V: bool> Default for Bank<V> {
    fn default() -> Self {
        let fresh = |prior| (Cell::fresh(prior), Adagrad::default());
        Self {
            pages: Vec::new(),
            context: [fresh(Lanes::ONE), fresh(assumptions::<V>().prior)],
            #[cfg(test)]
            added_later: 0,
        }
    }
}

impl<const V: bool> Bank<V> {
    #[inline(always)]
    fn get(&self, index: u32) -> Option<(&Cell<V>, &Adagrad)> {
        let (page, at) = (self.pages.get(index as usize / PAGE)?, index as usize % PAGE);
        Some((&page.cells[at], &page.adagrad[at]))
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
                prefetch(&page.adagrad, index % PAGE);
            }
        }
    }

    #[inline(always)]
    pub fn forecast(&self, row: &[Scaled], last_label: f32) -> BankForecast<V> {
        let fresh = (Cell::fresh(assumptions::<V>().prior), Adagrad::default());
        let (mut belief, mut adagrad_margin) = (Belief::default(), 0.0);
        for ((cell, adagrad), x) in self.context.iter().zip([1.0, last_label]) {
            cell.add_to(&mut belief, x);
            adagrad_margin += adagrad.weight * x;
        }
        for feature in row {
            let (cell, adagrad) = self.get(feature.index).unwrap_or((&fresh.0, &fresh.1));
            cell.add_to(&mut belief, feature.value);
            adagrad_margin += adagrad.weight * feature.value;
        }
        BankForecast { lanes: belief.forecast(assumptions::<V>().noise), adagrad_margin }
    }

    #[inline(always)]
    pub fn learn(
        &mut self,
        row: &[Scaled],
        last_label: f32,
        lanes: &Forecast<V>,
        adagrad_probability: f32,
        observation: Observation,
    ) {
        let Assumptions { drift, noise, .. } = assumptions::<V>();
        let (step, drift) = (lanes.step(noise, observation), observation.once_per_row(drift));
        let residual = observation.residual(Lanes::<V>::splat(adagrad_probability)).0[0];
        let (gradient, is_news) = (residual * observation.weight, residual.abs() > LEAST_RESIDUAL);
        for ((cell, adagrad), (x, pace)) in
            self.context.iter_mut().zip([(1.0, 1.0), (last_label, LAST_LABEL_PACE)])
        {
            cell.learn(x, &step, drift * pace);
            adagrad.learn(gradient * x);
        }
        for feature in row {
            let (page, at) = (feature.index as usize / PAGE, feature.index as usize % PAGE);
            if page >= self.pages.len() {
                self.grow_to(page + 1);
            }
            let page = &mut *self.pages[page];
            page.cells[at].learn(feature.value, &step, drift);
            if is_news {
                page.adagrad[at].learn(gradient * feature.value);
            }
        }
    }

    #[cold]
    fn grow_to(&mut self, pages: usize) {
        let cells = [Cell::fresh(assumptions::<V>().prior); PAGE];
        self.pages.resize_with(pages, || Box::new(Page { cells, adagrad: Default::default() }));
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
        let paged = self.pages.iter().flat_map(|page| page.cells.iter().zip(&page.adagrad));
        let mut all = paged.chain(self.context.iter().map(|(cell, adagrad)| (cell, adagrad)));
        all.all(|(cell, s)| cell.is_sound() && s.weight.is_finite() && s.squares >= 0.0)
    }
}
