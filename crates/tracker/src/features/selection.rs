//! Which few features an expert of bounded size looks at.

use serde::{Deserialize, Serialize};
use stream_core::FeatureTable;

use super::scaler::Scaled;

/// Up to `N` features, each in a place of its own: first come, then most relevant.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Selection<const N: usize> {
    features: Vec<u32>,
    /// An index: for each feature, one more than its place; 0 if it has none.
    #[serde(skip)]
    places: FeatureTable<u8>,
}

impl<const N: usize> Selection<N> {
    pub fn features(&self) -> &[u32] {
        &self.features
    }

    #[inline(always)]
    pub fn place(&self, index: u32) -> Option<usize> {
        usize::from(*self.places.get(index)?).checked_sub(1)
    }

    /// Gives the features free places, while there are any.
    #[inline(always)]
    pub fn admit(&mut self, row: &[Scaled]) {
        for &Scaled { index, .. } in row {
            if self.features.len() == N {
                break;
            }
            if self.place(index).is_none() {
                self.features.push(index);
                *self.places.slot(index) = self.features.len() as u8;
            }
        }
    }

    /// Hands a place to each feature below `width` that is twice as relevant as its holder, unless
    /// the place `is_kept`. Returns whether each place changed hands.
    pub fn review(
        &mut self,
        width: u32,
        relevance: impl Fn(u32) -> f32,
        is_kept: impl Fn(usize) -> bool,
    ) -> [bool; N] {
        let mut changed = [false; N];
        if self.features.len() < N {
            return changed;
        }
        let mut bars: [f32; N] = std::array::from_fn(|place| {
            if is_kept(place) { f32::INFINITY } else { 2.0 * relevance(self.features[place]) }
        });
        let weakest_of = |bars: &[f32; N]| {
            (1..N)
                .fold(0, |weakest, place| if bars[place] < bars[weakest] { place } else { weakest })
        };
        let mut weakest = weakest_of(&bars);
        for index in 0..width {
            let score = relevance(index);
            if score > bars[weakest] && self.place(index).is_none() {
                *self.places.slot(self.features[weakest]) = 0;
                *self.places.slot(index) = weakest as u8 + 1;
                (self.features[weakest], bars[weakest]) = (index, score);
                changed[weakest] = true;
                weakest = weakest_of(&bars);
            }
        }
        changed
    }

    /// Rebuilds the index after loading. Fails unless the features are distinct and below `width`.
    pub fn reindex(&mut self, width: u32) -> bool {
        self.features.len() <= N
            && self.features.iter().zip(1..=u8::MAX).all(|(&index, place)| {
                index < width && std::mem::replace(self.places.slot(index), place) == 0
            })
    }
}
