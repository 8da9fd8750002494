//! Eight linear filters over a few inputs, with the full covariance of their weights.

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;

use super::kalman::{Assumptions, Belief, Forecast, MAX_VARIANCE, Step};
use crate::loss::Observation;
use crate::simd::{LANES, Lanes};

/// The most inputs that a block takes.
pub(crate) const MAX_INPUTS: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Block<const V: bool> {
    #[serde(with = "bulk")]
    means: [Lanes<V>; MAX_INPUTS],
    /// Only the lower triangle is used.
    #[serde(with = "bulk")]
    covariance: [[Lanes<V>; MAX_INPUTS]; MAX_INPUTS],
}

/// The covariance times a row's inputs: the direction in which its label moves the weights.
pub(crate) type Reach<const V: bool> = [Lanes<V>; MAX_INPUTS];

impl<const V: bool> Block<V> {
    pub fn new(prior: Lanes<V>) -> Self {
        let mut block = Self { means: Default::default(), covariance: Default::default() };
        (0..MAX_INPUTS).for_each(|input| block.restart(input, Lanes::ZERO, prior));
        block
    }

    /// Forgets what is known of one input's weight.
    pub fn restart(&mut self, input: usize, mean: Lanes<V>, variance: Lanes<V>) {
        for other in 0..MAX_INPUTS {
            self.covariance[input.max(other)][input.min(other)] = Lanes::ZERO;
        }
        (self.means[input], self.covariance[input][input]) = (mean, variance);
    }

    pub fn means(&self, input: usize) -> Lanes<V> {
        self.means[input]
    }

    #[inline(always)]
    pub fn believe(&self, inputs: &[f32], reach: &mut Reach<V>) -> Belief<V> {
        let inputs = &inputs[..inputs.len().min(MAX_INPUTS)];
        let mut belief = Belief::default();
        for (i, &x) in inputs.iter().enumerate() {
            let (row, mut below) = (&self.covariance[i], Lanes::ZERO);
            for j in 0..i {
                below += row[j] * inputs[j];
                reach[j] += row[j] * x;
            }
            reach[i] = below + row[i] * x;
            belief.margin += self.means[i] * x;
            belief.variance += (below + reach[i]) * x;
        }
        belief.variance = belief.variance.at_least(0.0);
        belief
    }

    /// Learns from the forecast that came with `reach`. Input `i` drifts `pace[i]` times as fast as
    /// the lanes assume.
    #[inline(always)]
    pub fn learn(
        &mut self,
        reach: &[Lanes<V>],
        forecast: &Forecast<V>,
        assumptions: &Assumptions<V>,
        pace: &[f32; MAX_INPUTS],
        observation: Observation,
    ) {
        let step = forecast.step(assumptions.noise, observation);
        self.take(reach, &step, observation.once_per_row(assumptions.drift), pace);
    }

    /// The same, for any kind of label.
    #[inline(always)]
    pub fn take(
        &mut self,
        reach: &[Lanes<V>],
        step: &Step<V>,
        drift: Lanes<V>,
        pace: &[f32; MAX_INPUTS],
    ) {
        let reach = &reach[..reach.len().min(MAX_INPUTS)];
        for (i, &along) in reach.iter().enumerate() {
            self.means[i] += along * step.pull;
            let (row, shrink) = (&mut self.covariance[i], along * step.shrink);
            for j in 0..i {
                row[j] -= reach[j] * shrink;
            }
            // Drift stops at the cap, which is never applied by cutting a variance: that could
            // leave the matrix indefinite.
            let variance = row[i] - along * shrink;
            let room = (Lanes::splat(MAX_VARIANCE) - variance).at_least(0.0);
            row[i] = variance + (drift * pace[i]).at_most(room);
        }
    }

    /// Lets lane `to` go on from where lane `from` is.
    pub fn copy_lane(&mut self, inputs: usize, from: usize, to: usize) {
        for i in 0..inputs {
            for value in self.covariance[i][..=i].iter_mut().chain([&mut self.means[i]]) {
                value.0[to] = value.0[from];
            }
        }
    }

    /// Undoes what rounding does over many rows: covariances that fade towards subnormal numbers
    /// become zero, and a lane whose matrix is no longer a covariance starts afresh.
    #[inline(always)]
    pub fn tidy(&mut self, inputs: usize, prior: Lanes<V>) {
        let mut faults = Lanes::<V>::ZERO;
        let fault_unless = |sound: bool| if sound { 0.0 } else { 1.0 };
        for i in 0..inputs {
            let variance = self.covariance[i][i];
            faults += variance.zip(self.means[i], |v, m| fault_unless(v > 0.0 && m.abs() < 1e6));
            for j in 0..i {
                let (value, bound) = (self.covariance[i][j], variance * self.covariance[j][j]);
                let value = value.map(|value| if value.abs() < 1e-15 { 0.0 } else { value });
                faults += (value * value).zip(bound, |square, bound| fault_unless(square <= bound));
                self.covariance[i][j] = value;
            }
            // A slightly wider diagonal outweighs the rounding errors since the last time.
            self.covariance[i][i] =
                (variance * (1.0 + 4e-6)).at_most(variance.at_least(MAX_VARIANCE));
        }
        for lane in (0..LANES).filter(|&lane| faults.0[lane] > 0.0) {
            for i in 0..inputs {
                self.means[i].0[lane] = 0.0;
                self.covariance[i].iter_mut().for_each(|value| value.0[lane] = 0.0);
                self.covariance[i][i].0[lane] = prior.0[lane];
            }
        }
    }

    pub fn is_sound(&self) -> bool {
        self.covariance.iter().flatten().chain(&self.means).all(|value| value.all(f32::is_finite))
    }
}
