//! The portable lanes against the equations in plain `f64`, and the vector lanes against those.

use stream_core::math::sigmoid;
use stream_core::{Example, Learner, Persist};
use synth::Definition;

use crate::bank::{self, Bank};
use crate::block::{Block, MAX_INPUTS, Reach};
use crate::kalman::Assumptions;
use crate::lanes::{LANES, Lanes};
use crate::lesson::KeptLabel;
use crate::model::Model;
use crate::scaler::Scaled;
use crate::{dispatch, joint};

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

    fn learn(&mut self, x: [f32; WIDTH], lesson: KeptLabel) -> f64 {
        let dot = |v: [f64; WIDTH]| (0..WIDTH).map(|i| v[i] * f64::from(x[i])).sum::<f64>();
        let reach = self.covariance.map(dot);
        let s = dot(reach);
        let clean = sigmoid(dot(self.mean) / (1.0 + std::f64::consts::PI * s / 8.0).sqrt());
        let p = self.noise + (1.0 - 2.0 * self.noise) * clean;
        let rise = (1.0 - 2.0 * self.noise) * clean * (1.0 - clean);
        let weight = f64::from(lesson.weight);
        let slope = weight * (f64::from(lesson.target) - p) * rise / (p * (1.0 - p));
        let c = weight * (rise * rise / (p * (1.0 - p))).max(1e-4);
        for i in 0..WIDTH {
            self.mean[i] += reach[i] * slope / (1.0 + c * s);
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
    mut learn: impl FnMut([f32; WIDTH], KeptLabel) -> Lanes<false>,
) {
    let stream = Definition::builtin("rotating:rows=3000,radius=0.7").unwrap().stream(1);
    for ((row, label), weight) in stream.zip([1.0, 0.5, 2.0].into_iter().cycle()) {
        let value = |at: usize| row.as_row().features()[at].value() as f32;
        let (x, lesson) =
            ([1.0, value(0), value(1)], KeptLabel { target: f32::from(label), weight });
        for (filter, lane) in filters.iter_mut().zip(learn(x, lesson).0) {
            let plain = filter.learn(x, lesson);
            assert!((plain - f64::from(lane)).abs() < 1e-3, "{lane} is not {plain}");
        }
    }
}

#[test]
fn the_bank_follows_the_equations() {
    let mut filters = std::array::from_fn(|lane| Filter::new(&bank::assumptions(), lane, true));
    filters.iter_mut().for_each(|filter| filter.covariance[0][0] = 1.0);
    let mut bank = Bank::default();
    check(filters, |x, lesson| {
        let row = [1, 2].map(|at| Scaled { index: at as u32, raw: x[at], value: x[at] });
        let forecast = bank.forecast(&row, 0.0).lanes;
        bank.learn(&row, 0.0, &forecast, 0.5, lesson.into());
        forecast.probability
    });
}

#[test]
fn a_block_follows_the_equations() {
    let assumptions = joint::assumptions();
    let filters = std::array::from_fn(|lane| Filter::new(&assumptions, lane, false));
    let (mut block, mut reach) = (Block::new(assumptions.prior), Reach::default());
    check(filters, |x, lesson| {
        let forecast = block.believe(&x, &mut reach).forecast(assumptions.noise);
        block.learn(&reach[..WIDTH], &forecast, &assumptions, &[1.0; MAX_INPUTS], lesson.into());
        forecast.probability
    });
}

/// On a processor without AVX2 both sides are portable.
#[test]
fn this_processor_gives_the_portable_bits() {
    for spec in ["sea-noisy:rows=6000", "band:rows=3000,features=70", "text:rows=1500", "units"] {
        let (mut portable, mut native) =
            (Model::<false>::new(None), dispatch::on_this_processor(None));
        let weights = [1.0, 1.0, 3.0].into_iter().cycle();
        for ((row, label), weight) in Definition::builtin(spec).unwrap().stream(1).zip(weights) {
            let example = Example::weighted(row.as_row(), label, weight).unwrap();
            assert_eq!(Learner::learn(&mut portable, example), native.learn(example), "{spec}");
        }
        assert!(portable.saved_state() == native.saved_state(), "{spec}");
    }
}
