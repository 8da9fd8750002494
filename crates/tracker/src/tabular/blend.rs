//! The last step: lanes that weigh the experts' margins, and the experts on their own.

use serde::{Deserialize, Serialize};

use crate::ensemble::Mixer;
use crate::linear::{Block, MAX_INPUTS, Reach, Step};
use crate::loss::{Objective, RowLoss};
use crate::simd::{Lanes, Portable};
use crate::trace::{ALONE, TabularTrace};

const INPUTS: usize = 5;

const PRIOR: Portable = Lanes([0.1, 0.1, 0.1, 0.02, 0.1, 0.1, 0.1, 0.1]);
const DRIFT: Portable = Lanes([0.0, 0.0, 0.0, 1e-7, 1e-6, 1e-5, 1e-4, 2e-3]);
/// The binary online experts may be mature when this starts, as in a model from an old file.
const MOSTLY_BASE: Portable = Lanes([0.965, 0.005, 0.005, 0.005, 0.005, 0.005, 0.005, 0.005]);
const TIDY_EVERY: u8 = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Blend {
    block: Box<Block<false>>,
    mixer: Mixer<false>,
    observations: u8,
}

/// `scaling` is the part of the base that may be shrunk or stretched, and `unit` a usual error.
fn inputs(trace: &TabularTrace, scaling: f32, unit: f32) -> [f32; INPUTS] {
    [
        trace.long_term(),
        trace.filtered(),
        trace.recent() - trace.filtered(),
        0.3 * unit,
        0.3 * scaling,
    ]
}

impl Blend {
    pub fn new(objective: Objective) -> Self {
        let mut block = Box::new(Block::new(PRIOR));
        for (input, mean) in [0.1, 0.6, 0.6].into_iter().enumerate() {
            block.restart(input, Lanes::splat(mean), PRIOR);
        }
        let mixer = match objective {
            Objective::Squared => Mixer::default(),
            _ => Mixer { weights: MOSTLY_BASE, habit: MOSTLY_BASE },
        };
        Self { block, mixer, observations: 0 }
    }

    /// Each lane's margin, less the base.
    pub fn lanes(&self, trace: &TabularTrace, scaling: f32, unit: f32) -> Portable {
        let terms = inputs(trace, scaling, unit).into_iter().enumerate();
        let mut lanes = terms.fold(Portable::ZERO, |sum, (at, x)| sum + self.block.means(at) * x);
        lanes.0[..ALONE].copy_from_slice(&[0.0, trace.long_term(), trace.recent()]);
        lanes
    }

    pub fn mix(&self, lanes: Portable) -> f32 {
        self.mixer.mix(lanes)
    }

    /// `discounted` is the same loss as it counts for the choice between lanes.
    pub fn learn(
        &mut self,
        trace: &TabularTrace,
        scaling: f32,
        unit: f32,
        loss: RowLoss,
        discounted: RowLoss,
    ) {
        let is_label = loss.label().is_some();
        self.mixer.weigh(discounted.likelihoods(trace.lanes() + trace.base), is_label);
        let mut reach = Reach::default();
        let belief = self.block.believe(&inputs(trace, scaling, unit), &mut reach);
        let (gradient, hessian) = loss.gradient_and_hessian(belief.margin + trace.base);
        let (step, once) = (Step::new(gradient, hessian, belief.variance), f32::from(is_label));
        let step = Step { shrink: step.shrink * once, ..step };
        self.block.take(&reach[..INPUTS], &step, DRIFT * once, &[1.0; MAX_INPUTS]);
        self.observations = self.observations.wrapping_add(1);
        if self.observations.is_multiple_of(TIDY_EVERY) {
            self.block.tidy(INPUTS, PRIOR);
        }
    }

    pub fn is_sound(&self) -> bool {
        self.block.is_sound() && self.mixer.is_sound()
    }
}
