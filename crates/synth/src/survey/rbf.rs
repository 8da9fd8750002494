//! Moving radial basis functions: normal clouds of alternating class, whose centres travel in
//! straight lines and bounce off the walls of the unit cube.

use rand::RngExt;
use stream_core::{Domain, Label, Param, RowBuf};

use super::{FEATURES, normal};
use crate::generator::{FLIPS, ROWS};
use crate::{ChangePoint, Generator, GeneratorEntry, Random};

const CENTRES: Param = Param::new("centres", "20", Domain::Count(2, 10_000), "number of clouds");
const SIGMA: Param = Param::new("sigma", "0.07", Domain::Closed(0.0, 1e3), "deviation of a cloud");
const SPEED: Param =
    Param::new("speed", "0.0002", Domain::Closed(0.0, 1.0), "distance that a centre moves per row");

pub const ENTRY: GeneratorEntry = GeneratorEntry {
    name: "rbf",
    summary: "Clouds of either class that travel through a cube; no plane separates them",
    params: &[ROWS, FLIPS, FEATURES, CENTRES, SIGMA, SPEED],
    build: |settings| {
        let [rows, sigma, speed] = [ROWS, SIGMA, SPEED].map(|param| settings.number(&param));
        let still = vec![Motion::default(); settings.count(&FEATURES)];
        let centres = vec![still; settings.count(&CENTRES)];
        Ok(Box::new(Rbf { rows: rows as u64, sigma, speed, centres }))
    },
};

/// One coordinate of a centre.
#[derive(Clone, Copy, Default)]
struct Motion {
    origin: f64,
    velocity: f64,
}

impl Motion {
    fn at(self, position: u64) -> f64 {
        let unfolded = self.origin + self.velocity * position as f64;
        1.0 - (unfolded.rem_euclid(2.0) - 1.0).abs()
    }
}

struct Rbf {
    rows: u64,
    sigma: f64,
    speed: f64,
    centres: Vec<Vec<Motion>>,
}

impl Generator for Rbf {
    fn width(&self) -> usize {
        self.centres[0].len()
    }

    fn start(&mut self, random: &mut Random) {
        for centre in &mut self.centres {
            centre.fill_with(|| Motion { origin: random.random(), velocity: normal(random) });
            let length = centre.iter().map(|m| m.velocity * m.velocity).sum::<f64>().sqrt();
            centre.iter_mut().for_each(|motion| motion.velocity *= self.speed / length);
        }
    }

    fn draw(&mut self, position: u64, random: &mut Random, row: &mut RowBuf) -> Label {
        let cloud = random.random_range(0..self.centres.len());
        for (index, motion) in (0..).zip(&self.centres[cloud]) {
            row.push_number(index, motion.at(position) + self.sigma * normal(random));
        }
        cloud % 2 == 1
    }

    fn change_points(&self) -> Vec<ChangePoint> {
        (self.speed > 0.0).then_some(ChangePoint::gradual(0, self.rows)).into_iter().collect()
    }
}
