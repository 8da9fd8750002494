//! Filters that learn how far to trust each expert's margin. Unlike an average, they can add up
//! what the experts know, and correct a confidence that is too high or too low.

use serde::{Deserialize, Serialize};

use super::seats::{Expert, Opinions};
use crate::linear::{Assumptions, Block, Forecast, MAX_INPUTS, Reach};
use crate::loss::Observation;
use crate::simd::Lanes;

/// The experts whose margins are inputs, with their weights before any row.
const EXPERTS: [(Expert, f32); 5] = [
    (Expert::Bank, 0.3),
    (Expert::Joint, 0.3),
    (Expert::Gradient, 0.0),
    (Expert::Forest, 0.3),
    (Expert::Neighbours, 0.2),
];
/// After them come a constant and the last label.
const INPUTS: usize = EXPERTS.len() + 2;

#[inline(always)]
pub(crate) fn assumptions<const V: bool>() -> Assumptions<V> {
    Assumptions {
        prior: Lanes([0.01, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1]),
        drift: Lanes([0.0, 0.0, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-4]),
        noise: Lanes([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.02]),
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Stack<const V: bool>(Box<Block<V>>);

impl<const V: bool> Default for Stack<V> {
    fn default() -> Self {
        let prior = assumptions().prior;
        let mut block = Box::new(Block::new(prior));
        for (input, (_, weight)) in EXPERTS.into_iter().enumerate() {
            block.restart(input, Lanes::splat(weight), prior);
        }
        Self(block)
    }
}

impl<const V: bool> Stack<V> {
    #[inline(always)]
    pub fn forecast(
        &self,
        margins: &Opinions<V>,
        last_label: f32,
        reach: &mut Reach<V>,
    ) -> Forecast<V> {
        let mut inputs = [1.0; INPUTS];
        inputs[..EXPERTS.len()].copy_from_slice(&EXPERTS.map(|(expert, _)| margins[expert]));
        inputs[INPUTS - 1] = last_label;
        self.0.believe(&inputs, reach).forecast(assumptions().noise)
    }

    #[inline(always)]
    pub fn learn(&mut self, reach: &Reach<V>, forecast: &Forecast<V>, observation: Observation) {
        self.0.learn(&reach[..INPUTS], forecast, &assumptions(), &[1.0; MAX_INPUTS], observation);
    }

    #[inline(always)]
    pub fn tidy(&mut self) {
        self.0.tidy(INPUTS, assumptions().prior);
    }

    pub fn is_sound(&self) -> bool {
        self.0.is_sound()
    }
}
