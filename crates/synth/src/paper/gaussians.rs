//! Two equally likely Gaussian classes, the positive at (m, 1) and the negative at (-m, -1).
//!
//! m is 1 in every other segment. In each segment between, it falls linearly to -1 over the first
//! `1 - speed` of the rows and stays there; the next segment starts with an abrupt return.

use rand::RngExt;
use stream_core::{Domain, Param, RowBuf, Settings};

use crate::draws::normal;
use crate::generator::{FLIPS, ROWS, Segments};
use crate::{ChangePoint, Generator, GeneratorEntry, Random};

const SIGMA: Param = Param::new("sigma", "1", Domain::Closed(0.0, 1e6), "spread of each class");
const SPEEDS: Param = Param::new(
    "speeds",
    "0.1/0.2/0.3",
    Domain::Numbers(0.0, 1.0),
    "speed of each glide; 1 is abrupt",
);

pub const STILL: GeneratorEntry = GeneratorEntry {
    name: "gaussians",
    summary: "Two Gaussian classes that never move",
    params: &[ROWS, FLIPS, SIGMA],
    build: |settings| Ok(Box::new(Gaussians::new(settings, &[]))),
};

pub const MOVING: GeneratorEntry = GeneratorEntry {
    name: "moving-gaussians",
    summary: "Two Gaussian classes that glide across and jump back",
    params: &[ROWS, FLIPS, SIGMA, SPEEDS],
    build: |settings| Ok(Box::new(Gaussians::new(settings, settings.numbers(&SPEEDS)))),
};

struct Gaussians {
    sigma: f64,
    segments: Segments,
    /// The rows that each glide takes.
    glides: Vec<u64>,
}

impl Gaussians {
    fn new(settings: &Settings, speeds: &[f64]) -> Self {
        let segments = Segments::new(settings, 2 * speeds.len() + 1);
        let glides =
            speeds.iter().map(|speed| ((1.0 - speed) * segments.length as f64).round() as u64);
        Self { sigma: settings.number(&SIGMA), segments, glides: glides.collect() }
    }

    fn glide_of(&self, segment: usize) -> Option<u64> {
        (segment % 2 == 1).then(|| self.glides[segment / 2])
    }

    fn mean_at(&self, position: u64) -> f64 {
        let (segment, offset) = self.segments.locate(position);
        match self.glide_of(segment) {
            None => 1.0,
            Some(glide) if offset < glide => 1.0 - 2.0 * offset as f64 / glide as f64,
            Some(_) => -1.0,
        }
    }
}

impl Generator for Gaussians {
    fn width(&self) -> usize {
        2
    }

    fn draw(&mut self, position: u64, random: &mut Random, row: &mut RowBuf) -> f64 {
        let label: bool = random.random();
        let side = 2.0 * f64::from(label) - 1.0;
        let scatter = |mean: f64| side * mean + self.sigma * normal(random);
        row.set_dense(&[self.mean_at(position), 1.0].map(scatter));
        f64::from(label)
    }

    fn change_points(&self) -> Vec<ChangePoint> {
        let change = |(segment, position)| {
            ChangePoint::gradual(position, self.glide_of(segment).unwrap_or(0))
        };
        (1..).zip(self.segments.boundaries()).map(change).collect()
    }
}
