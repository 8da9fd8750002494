//! Friedman's (1991) function of five of ten uniform features, with normal noise:
//! `10 sin(π a b) + 20 (c - 1/2)² + 10 d + 5 e`.

use std::f64::consts::PI;

use rand::RngExt;
use stream_core::math::sin;
use stream_core::{Domain, Param, RowBuf};

use super::roles::{Roles, SEGMENTS, TRANSITION};
use crate::draws::normal;
use crate::generator::ROWS;
use crate::{ChangePoint, Generator, GeneratorEntry, Random};

const NOISE: Param = Param::new(
    "noise",
    "1",
    Domain::Numbers(0.0, 1e6),
    "deviation of the noise; several take turns by segment",
);
const MOVED: Param =
    Param::new("moved", "4", Domain::Count(0, 5), "inputs that change column with each segment");

const INPUTS: usize = 5;
const WIDTH: usize = 10;

pub const ENTRY: GeneratorEntry = GeneratorEntry {
    name: "friedman",
    summary: "Friedman's curved function, whose inputs trade places with idle features",
    params: &[ROWS, NOISE, SEGMENTS, MOVED, TRANSITION],
    build: |settings| {
        let roles = Roles::new(settings, INPUTS, WIDTH, settings.count(&MOVED));
        Ok(Box::new(Friedman { roles, noises: settings.numbers(&NOISE).to_vec() }))
    },
};

struct Friedman {
    roles: Roles,
    noises: Vec<f64>,
}

impl Friedman {
    fn noise_in(&self, segment: usize) -> f64 {
        self.noises[segment % self.noises.len()]
    }
}

impl Generator for Friedman {
    fn width(&self) -> usize {
        WIDTH
    }

    fn draw(&mut self, position: u64, random: &mut Random, row: &mut RowBuf) -> f64 {
        let segment = self.roles.segment_of(position, random);
        let values: [f64; WIDTH] = std::array::from_fn(|_| random.random());
        row.set_dense(&values);
        let [a, b, c, d, e]: [f64; INPUTS] =
            std::array::from_fn(|input| values[self.roles.feature_of(input, segment)]);
        let noise = self.noise_in(segment) * normal(random);
        10.0 * sin(PI * a * b) + 20.0 * (c - 0.5) * (c - 0.5) + 10.0 * d + 5.0 * e + noise
    }

    fn change_points(&self) -> Vec<ChangePoint> {
        self.roles.change_points(|segment| self.noise_in(segment) != self.noise_in(segment - 1))
    }
}
