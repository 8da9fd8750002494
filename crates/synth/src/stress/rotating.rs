//! Two standard normal classes on opposite sides of the origin, which turn about it at a steady
//! rate. The Bayes error is `Φ(-radius)` at every row.

use std::f64::consts::TAU;

use rand::RngExt;
use stream_core::math::{cos, sin};
use stream_core::{Domain, Param, RowBuf};

use crate::draws::normal;
use crate::generator::{FLIPS, ROWS};
use crate::{ChangePoint, Generator, GeneratorEntry, Random};

const RADIUS: Param =
    Param::new("radius", "1.5", Domain::Closed(0.0, 1e6), "distance of each class from the origin");
const TURNS: Param =
    Param::new("turns", "2", Domain::Closed(0.0, 1e9), "full turns over the stream");

pub const ENTRY: GeneratorEntry = GeneratorEntry {
    name: "rotating",
    summary: "Two Gaussian classes that circle each other, with a known Bayes error",
    params: &[ROWS, FLIPS, RADIUS, TURNS],
    build: |settings| {
        let [rows, radius, turns] = [ROWS, RADIUS, TURNS].map(|param| settings.number(&param));
        Ok(Box::new(Rotating { rows, radius, turns }))
    },
};

struct Rotating {
    rows: f64,
    radius: f64,
    turns: f64,
}

impl Generator for Rotating {
    fn width(&self) -> usize {
        2
    }

    fn draw(&mut self, position: u64, random: &mut Random, row: &mut RowBuf) -> f64 {
        let label = random.random();
        let reach = if label { self.radius } else { -self.radius };
        let angle = TAU * self.turns * position as f64 / self.rows;
        row.push_number(0, reach * cos(angle) + normal(random));
        row.push_number(1, reach * sin(angle) + normal(random));
        f64::from(label)
    }

    fn change_points(&self) -> Vec<ChangePoint> {
        Vec::from_iter((self.turns > 0.0).then(|| ChangePoint::gradual(0, self.rows as u64)))
    }
}
