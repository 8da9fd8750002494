//! The last word: lanes that weigh the experts' margins, and the experts on their own.

use serde::{Deserialize, Serialize};

use super::evidence::{Evidence, Link};
use super::served::Served;
use crate::block::{Block, MAX_INPUTS, Reach};
use crate::kalman::Step;
use crate::lanes::{Lanes, Portable};
use crate::mixer::Mixer;

const INPUTS: usize = 5;
/// The first lanes are the base, the lasting trees and the recent trees, each alone.
pub(super) const ALONE: usize = 3;
const PRIOR: Portable = Lanes([0.1, 0.1, 0.1, 0.02, 0.1, 0.1, 0.1, 0.1]);
const DRIFT: Portable = Lanes([0.0, 0.0, 0.0, 1e-7, 1e-6, 1e-5, 1e-4, 2e-3]);
/// The cheap experts of a yes or no may be mature when this starts, as in a model from an old file.
const MOSTLY_BASE: Portable = Lanes([0.965, 0.005, 0.005, 0.005, 0.005, 0.005, 0.005, 0.005]);
const TIDY_EVERY: u8 = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Blend {
    block: Box<Block<false>>,
    mixer: Mixer<false>,
    lessons: u8,
}

/// `scaling` is the part of the base that may be shrunk or stretched, and `unit` a usual error.
fn inputs(served: &Served, scaling: f32, unit: f32) -> [f32; INPUTS] {
    [
        served.lasting(),
        served.filtered(),
        served.recent() - served.filtered(),
        0.3 * unit,
        0.3 * scaling,
    ]
}

impl Blend {
    pub fn new(link: Link) -> Self {
        let mut block = Box::new(Block::new(PRIOR));
        for (input, mean) in [0.1, 0.6, 0.6].into_iter().enumerate() {
            block.restart(input, Lanes::splat(mean), PRIOR);
        }
        let mixer = match link {
            Link::Identity => Mixer::default(),
            Link::Logit => Mixer { weights: MOSTLY_BASE, habit: MOSTLY_BASE },
        };
        Self { block, mixer, lessons: 0 }
    }

    /// Each lane's margin, less the base.
    pub fn lanes(&self, served: &Served, scaling: f32, unit: f32) -> Portable {
        let terms = inputs(served, scaling, unit).into_iter().enumerate();
        let mut lanes = terms.fold(Portable::ZERO, |sum, (at, x)| sum + self.block.means(at) * x);
        lanes.0[..ALONE].copy_from_slice(&[0.0, served.lasting(), served.recent()]);
        lanes
    }

    pub fn mix(&self, lanes: Portable) -> f32 {
        self.mixer.mix(lanes)
    }

    /// `verdict` is the evidence as it counts for the choice between lanes.
    pub fn learn(
        &mut self,
        served: &Served,
        scaling: f32,
        unit: f32,
        evidence: Evidence,
        verdict: Evidence,
    ) {
        let is_label = evidence.label().is_some();
        self.mixer.weigh(verdict.likelihoods(served.lanes() + served.base), is_label);
        let mut reach = Reach::default();
        let belief = self.block.believe(&inputs(served, scaling, unit), &mut reach);
        let (slope, curvature) = evidence.slope_and_curvature(belief.margin + served.base);
        let (step, once) = (Step::new(slope, curvature, belief.variance), f32::from(is_label));
        let step = Step { shrink: step.shrink * once, ..step };
        self.block.take(&reach[..INPUTS], &step, DRIFT * once, &[1.0; MAX_INPUTS]);
        self.lessons = self.lessons.wrapping_add(1);
        if self.lessons.is_multiple_of(TIDY_EVERY) {
            self.block.tidy(INPUTS, PRIOR);
        }
    }

    pub fn is_sound(&self) -> bool {
        self.block.is_sound() && self.mixer.is_sound()
    }
}
