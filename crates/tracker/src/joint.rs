//! Linear filters that know how the weights of the most relevant features vary together.

use serde::{Deserialize, Serialize};

use crate::bank::Bank;
use crate::block::{Block, MAX_INPUTS, Reach};
use crate::kalman::{Assumptions, Forecast};
use crate::lanes::Lanes;
use crate::lesson::Lesson;
use crate::memory::Memory;
use crate::picks::Picks;
use crate::scaler::Scaled;

/// The inputs: a constant, the last label, the picked features, and the bank's margin from all the
/// other features, once there are any.
const LAST_LABEL: usize = 1;
const FIRST_PICK: usize = 2;
const REST: usize = MAX_INPUTS - 1;
const PICKS: usize = REST - FIRST_PICK;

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
    picks: Picks<PICKS>,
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
        Self { block, picks: Picks::default(), lag: Lanes::ONE, age: Lanes::ONE }
    }
}

impl<const V: bool> Joint<V> {
    #[inline(always)]
    fn inputs(&self) -> usize {
        let picked = self.picks.features().len();
        FIRST_PICK + picked + usize::from(picked == PICKS)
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
            match self.picks.place(feature.index) {
                Some(place) => inputs[FIRST_PICK + place] = feature.value,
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
        lesson: Lesson,
    ) {
        let mut pace = [1.0; MAX_INPUTS];
        (pace[LAST_LABEL], pace[REST]) = (SLOW_PACE, SLOW_PACE);
        self.block.learn(&reach[..self.inputs()], forecast, &assumptions(), &pace, lesson);
        self.age += lesson.once_per_row(Lanes::ONE);
        self.picks.admit(row);
    }

    /// Restarts from the best lane any that the mixture has clearly beaten. After an abrupt change,
    /// a slow lane thus gets the quick lanes' start and then settles, which they never do. Returns 1
    /// in the lanes that it restarted.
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
        let changed = self.picks.review(bank.width(), |index| bank.relevance(index), |_| false);
        for place in (0..PICKS).filter(|&place| changed[place]) {
            let mean = (bank.means(self.picks.features()[place]) * lane_weights).total();
            self.block.restart(FIRST_PICK + place, mean, Lanes::splat(0.3));
        }
    }

    pub fn bias(&self) -> Lanes<V> {
        self.block.means(0)
    }

    /// The weight of a feature to which the bank gives `in_bank`.
    pub fn means(&self, index: u32, in_bank: f32) -> Lanes<V> {
        match self.picks.place(index) {
            Some(place) => self.block.means(FIRST_PICK + place),
            None => self.block.means(REST) * in_bank,
        }
    }

    pub fn is_sound(&self) -> bool {
        self.block.is_sound() && self.picks.is_sound() && self.age.all(|age| age >= 1.0)
    }
}
