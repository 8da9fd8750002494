//! Filters that learn how far to trust each expert's margin. Unlike an average, they can add up
//! what the experts know, and correct a confidence that is too high or too low.

use serde::{Deserialize, Serialize};

use crate::block::{Block, MAX_INPUTS, Reach};
use crate::kalman::{Assumptions, Forecast, Lesson};
use crate::lanes::Lanes;

/// The margins of the bank, the joint filters, the gradient learner, the trees and the
/// neighbours; a constant; and the last label.
pub(crate) const INPUTS: usize = 7;
const FIRST_WEIGHTS: [f32; INPUTS] = [0.3, 0.3, 0.0, 0.3, 0.2, 0.0, 0.0];

#[inline(always)]
fn assumptions<const V: bool>() -> Assumptions<V> {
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
        for (input, weight) in FIRST_WEIGHTS.into_iter().enumerate() {
            block.restart(input, Lanes::splat(weight), prior);
        }
        Self(block)
    }
}

impl<const V: bool> Stack<V> {
    #[inline(always)]
    pub fn forecast(&self, inputs: &[f32; INPUTS], reach: &mut Reach<V>) -> Forecast<V> {
        self.0.believe(inputs, reach).forecast(assumptions().noise)
    }

    #[inline(always)]
    pub fn learn(&mut self, reach: &Reach<V>, forecast: &Forecast<V>, lesson: Lesson) {
        self.0.learn(&reach[..INPUTS], forecast, &assumptions(), &[1.0; MAX_INPUTS], lesson);
    }

    #[inline(always)]
    pub fn tidy(&mut self) {
        self.0.tidy(INPUTS, assumptions().prior);
    }

    pub fn is_sound(&self) -> bool {
        self.0.is_sound()
    }
}
