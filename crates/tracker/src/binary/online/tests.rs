//! The portable lanes against the equations in plain `f64`, and the vector lanes against those.

use stream_core::math::sigmoid;
use stream_core::{Example, StateWriter};
use synth::Definition;

use super::bank::{self, Bank};
use super::dispatch::{Online, on_this_processor};
use super::experts::{OnlineExperts, Served};
use super::joint;
use crate::ensemble::Parts;
use crate::features::Scaled;
use crate::linear::{Assumptions, Block, MAX_INPUTS, Reach};
use crate::loss::{Observation, WeightedLabel};
use crate::simd::{LANES, Lanes};

/// A constant and two features.
const WIDTH: usize = 3;

struct Filter {
    mean: [f64; WIDTH],
    covariance: [[f64; WIDTH]; WIDTH],
    drift: f64,
    noise: f64,
    is_diagonal: bool,
}

impl Filter {
    fn new(assumptions: &Assumptions<false>, lane: usize, is_diagonal: bool) -> Self {
        let Assumptions { prior, drift, noise } = assumptions;
        let [prior, drift, noise] = [prior, drift, noise].map(|lanes| f64::from(lanes.0[lane]));
        let covariance = [[prior, 0.0, 0.0], [0.0, prior, 0.0], [0.0, 0.0, prior]];
        Self { mean: [0.0; WIDTH], covariance, drift, noise, is_diagonal }
    }

    fn learn(&mut self, x: [f32; WIDTH], label: WeightedLabel) -> f64 {
        let dot = |v: [f64; WIDTH]| (0..WIDTH).map(|i| v[i] * f64::from(x[i])).sum::<f64>();
        let reach = self.covariance.map(dot);
        let s = dot(reach);
        let clean = sigmoid(dot(self.mean) / (1.0 + std::f64::consts::PI * s / 8.0).sqrt());
        let p = self.noise + (1.0 - 2.0 * self.noise) * clean;
        let rise = (1.0 - 2.0 * self.noise) * clean * (1.0 - clean);
        let weight = f64::from(label.weight);
        let gradient = weight * (f64::from(label.target) - p) * rise / (p * (1.0 - p));
        let c = weight * (rise * rise / (p * (1.0 - p))).max(1e-4);
        for i in 0..WIDTH {
            self.mean[i] += reach[i] * gradient / (1.0 + c * s);
            for j in (0..WIDTH).filter(|&j| j == i || !self.is_diagonal) {
                self.covariance[i][j] -= reach[i] * reach[j] * c / (1.0 + c * s);
            }
            self.covariance[i][i] += self.drift;
        }
        p
    }
}

/// Runs the lanes, by way of `learn`, beside their transcriptions.
fn check(
    mut filters: [Filter; LANES],
    mut learn: impl FnMut([f32; WIDTH], WeightedLabel) -> Lanes<false>,
) {
    let stream = Definition::builtin("rotating:rows=3000,radius=0.7").unwrap().stream(1);
    for ((row, label), weight) in stream.zip([1.0, 0.5, 2.0].into_iter().cycle()) {
        let value = |at: usize| row.as_row().features()[at].value() as f32;
        let (x, label) =
            ([1.0, value(0), value(1)], WeightedLabel { target: f32::from(label), weight });
        for (filter, lane) in filters.iter_mut().zip(learn(x, label).0) {
            let plain = filter.learn(x, label);
            assert!((plain - f64::from(lane)).abs() < 1e-3, "{lane} is not {plain}");
        }
    }
}

#[test]
fn the_bank_follows_the_equations() {
    let mut filters = std::array::from_fn(|lane| Filter::new(&bank::assumptions(), lane, true));
    filters.iter_mut().for_each(|filter| filter.covariance[0][0] = 1.0);
    let mut bank = Bank::default();
    check(filters, |x, label| {
        let row = [1, 2].map(|at| Scaled { index: at as u32, raw: x[at], value: x[at] });
        let forecast = bank.forecast(&row, 0.0).lanes;
        bank.learn(&row, 0.0, &forecast, 0.5, label.into());
        forecast.probability
    });
}

#[test]
fn a_block_follows_the_equations() {
    let assumptions = joint::assumptions();
    let filters = std::array::from_fn(|lane| Filter::new(&assumptions, lane, false));
    let (mut block, mut reach) = (Block::new(assumptions.prior), Reach::default());
    check(filters, |x, label| {
        let forecast = block.believe(&x, &mut reach).forecast(assumptions.noise);
        block.learn(&reach[..WIDTH], &forecast, &assumptions, &[1.0; MAX_INPUTS], label.into());
        forecast.probability
    });
}

/// On a processor without AVX2 both sides are portable.
#[test]
fn this_processor_gives_the_portable_bits() {
    for spec in ["sea-noisy:rows=6000", "band:rows=3000,features=70", "text:rows=1500", "units"] {
        let portable = Box::new(OnlineExperts::<false>::new(Parts::ALL));
        let mut both: [Box<dyn Online>; 2] = [portable, on_this_processor(Parts::ALL)];
        let weights = [1.0, 1.0, 3.0].into_iter().cycle();
        for ((row, label), weight) in Definition::builtin(spec).unwrap().stream(1).zip(weights) {
            let example = Example::weighted(row.as_row(), label, weight).unwrap();
            let seen = Observation::of_label(example, 0.0);
            let [portable, native] =
                both.each_mut().map(|it| it.learn(example.row(), seen, Served::JustNow));
            assert_eq!(portable, native, "{spec}");
        }
        let [portable, native] = both.map(|experts| {
            let mut out = StateWriter::default();
            experts.write_to(&mut out);
            out.into_bytes()
        });
        assert!(portable == native, "{spec}");
    }
}
