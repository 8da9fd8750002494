//! Linear filters that know how the weights of the most relevant features vary together.

use serde::{Deserialize, Serialize};

use super::bank::Bank;
use super::memory::Memory;
use crate::features::{Scaled, Selection};
use crate::linear::{Assumptions, Block, Forecast, MAX_INPUTS, Reach};
use crate::loss::Observation;
use crate::simd::Lanes;

/// The inputs: a constant, the last label, the selected features, and the bank's margin from the
/// other features, once there are any.
const LAST_LABEL: usize = 1;
const FIRST_SELECTED: usize = 2;
const REST: usize = MAX_INPUTS - 1;
const SELECTED: usize = REST - FIRST_SELECTED;

#[inline(always)]
pub(crate) fn assumptions<const V: bool>() -> Assumptions<V> {
    Assumptions {
        prior: Lanes([0.3, 10.0, 3.0, 1.0, 3.0, 1.0, 1.0, 1.0]),
        drift: Lanes([0.0, 1e-6, 1e-3, 3e-5, 1e-2, 1e-3, 2e-2, 0.5]),
        noise: Lanes([0.0, 0.0, 0.1, 0.0, 0.1, 0.0, 0.0, 0.0]),
    }
}

/// The lanes that start again from the best one when they fall behind. The first never does, in
/// case the old rule comes back, and the last two forget quickly enough by themselves.
const RESTARTING: std::ops::Range<usize> = 1..6;
const MAX_LAG: f32 = 3000.0;
/// How fast the weights of the last label and of the rest drift, relative to the others.
const SLOW_PACE: f32 = 0.003;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Joint<const V: bool> {
    block: Box<Block<V>>,
    selection: Selection<SELECTED>,
    /// The likelihood ratio against each lane, since it was last level with their mixture.
    lag: Lanes<V>,
    /// The rows that each lane has learned from since it started.
    pub age: Lanes<V>,
}

impl<const V: bool> Default for Joint<V> {
    fn default() -> Self {
        let mut block = Box::new(Block::new(assumptions().prior));
        block.restart(LAST_LABEL, Lanes::ZERO, Lanes::splat(0.1));
        block.restart(REST, Lanes::splat(0.9), Lanes::splat(0.1));
        Self { block, selection: Selection::default(), lag: Lanes::ONE, age: Lanes::ONE }
    }
}

impl<const V: bool> Joint<V> {
    #[inline(always)]
    fn inputs(&self) -> usize {
        let selected = self.selection.features().len();
        FIRST_SELECTED + selected + usize::from(selected == SELECTED)
    }

    /// `lane_weights` are those of the `bank`.
    #[inline(always)]
    pub fn forecast(
        &self,
        row: &[Scaled],
        last_label: f32,
        bank: &Bank<V>,
        lane_weights: Lanes<V>,
        reach: &mut Reach<V>,
    ) -> Forecast<V> {
        let (mut inputs, mut rest) = ([0.0; MAX_INPUTS], Lanes::ZERO);
        for feature in row {
            match self.selection.place(feature.index) {
                Some(place) => inputs[FIRST_SELECTED + place] = feature.value,
                None => rest += bank.means(feature.index) * feature.value,
            }
        }
        (inputs[0], inputs[LAST_LABEL]) = (1.0, last_label);
        inputs[REST] = (rest * lane_weights).total().within(30.0).0[0];
        self.block.believe(&inputs[..self.inputs()], reach).forecast(assumptions().noise)
    }

    #[inline(always)]
    pub fn learn(
        &mut self,
        row: &[Scaled],
        reach: &Reach<V>,
        forecast: &Forecast<V>,
        observation: Observation,
    ) {
        let mut pace = [1.0; MAX_INPUTS];
        (pace[LAST_LABEL], pace[REST]) = (SLOW_PACE, SLOW_PACE);
        self.block.learn(&reach[..self.inputs()], forecast, &assumptions(), &pace, observation);
        self.age += observation.once_per_row(Lanes::ONE);
        self.selection.admit(row);
    }

    /// Restarts from the best lane any that the mixture has clearly beaten. After an abrupt change,
    /// a slow lane thus gets the quick lanes' start and then settles, which they never do. Returns
    /// 1 in the lanes that it restarted.
    #[inline(always)]
    pub fn catch_up(
        &mut self,
        likelihood: Lanes<V>,
        lane_weights: Lanes<V>,
        memory: &Memory,
    ) -> Lanes<V> {
        let mut restarted = Lanes::ZERO;
        let ratio = (likelihood * lane_weights).total() / likelihood;
        self.lag = (self.lag * ratio).at_least(1.0).at_most(2.0 * MAX_LAG);
        for lane in RESTARTING {
            if self.lag.0[lane] > MAX_LAG {
                let best = lane_weights.largest_lane();
                let memory = memory.of_lanes(assumptions().drift, self.age);
                self.block.copy_lane(self.inputs(), best, lane);
                (self.lag.0[lane], self.age.0[lane]) = (1.0, memory.0[best]);
                restarted.0[lane] = 1.0;
            }
        }
        restarted
    }

    #[inline(always)]
    pub fn tidy(&mut self) {
        self.block.tidy(self.inputs(), assumptions().prior);
    }

    /// Swaps in features that have become more relevant, at the weight that the bank gives them.
    pub fn review(&mut self, bank: &Bank<V>, lane_weights: Lanes<V>) {
        let changed = self.selection.review(bank.width(), |index| bank.relevance(index), |_| false);
        for place in (0..SELECTED).filter(|&place| changed[place]) {
            let mean = (bank.means(self.selection.features()[place]) * lane_weights).total();
            self.block.restart(FIRST_SELECTED + place, mean, Lanes::splat(0.3));
        }
    }

    pub fn bias(&self) -> Lanes<V> {
        self.block.means(0)
    }

    /// The weight of a feature to which the bank gives `in_bank`.
    pub fn means(&self, index: u32, in_bank: f32) -> Lanes<V> {
        match self.selection.place(index) {
            Some(place) => self.block.means(FIRST_SELECTED + place),
            None => self.block.means(REST) * in_bank,
        }
    }

    pub fn after_loading(&mut self, width: u32) -> bool {
        self.block.is_sound() && self.selection.reindex(width) && self.age.all(|age| age >= 1.0)
    }
}
