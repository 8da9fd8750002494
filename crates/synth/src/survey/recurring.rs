//! Linear concepts over standard normal features, which take turns.

use stream_core::{Domain, Param, RowBuf, Settings};

use super::params::FEATURES;
use crate::draws::{draw_against, normal};
use crate::generator::{FLIPS, ROWS, Segments};
use crate::{ChangePoint, Generator, GeneratorEntry, Random};

const SEGMENTS: Param =
    Param::new("segments", "4", Domain::Count(1, 1_000_000), "number of equal segments");
const CONCEPTS: Param =
    Param::new("concepts", "2", Domain::Count(1, 1000), "number of concepts that take turns");

pub const FLIPPING: GeneratorEntry = GeneratorEntry {
    name: "flipping",
    summary: "The sign of the sum of normal features, reversed in every other segment",
    params: &[ROWS, FLIPS, SEGMENTS, FEATURES],
    build: |settings| {
        let planes = [1.0, -1.0].map(|sign| vec![sign; settings.count(&FEATURES)]);
        Ok(Box::new(Turns::new(settings, planes.into(), false)))
    },
};

pub const ENTRY: GeneratorEntry = GeneratorEntry {
    name: "recurring",
    summary: "Random planes through normal features, which come back in turn",
    params: &[ROWS, FLIPS, SEGMENTS, FEATURES, CONCEPTS],
    build: |settings| {
        let planes = vec![vec![0.0; settings.count(&FEATURES)]; settings.count(&CONCEPTS)];
        Ok(Box::new(Turns::new(settings, planes, true)))
    },
};

struct Turns {
    planes: Vec<Vec<f64>>,
    are_random: bool,
    segments: Segments,
}

impl Turns {
    fn new(settings: &Settings, planes: Vec<Vec<f64>>, are_random: bool) -> Self {
        Self { planes, are_random, segments: Segments::new(settings, settings.count(&SEGMENTS)) }
    }
}

impl Generator for Turns {
    fn width(&self) -> usize {
        self.planes[0].len()
    }

    fn start(&mut self, random: &mut Random) {
        if self.are_random {
            self.planes.iter_mut().flatten().for_each(|weight| *weight = normal(random));
        }
    }

    fn draw(&mut self, position: u64, random: &mut Random, row: &mut RowBuf) -> f64 {
        let segment = self.segments.locate(position).0;
        f64::from(draw_against(&self.planes[segment % self.planes.len()], random, row))
    }

    fn change_points(&self) -> Vec<ChangePoint> {
        let changes = self.segments.boundaries().filter(|_| self.planes.len() > 1);
        changes.map(ChangePoint::abrupt).collect()
    }
}
