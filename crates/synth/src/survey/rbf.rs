//! Moving radial basis functions: travelling clouds of alternating class.

use rand::RngExt;
use stream_core::{Domain, Param, RowBuf};

use super::params::FEATURES;
use crate::clouds::{Clouds, SIGMA, SPEED};
use crate::generator::{FLIPS, ROWS};
use crate::{ChangePoint, Generator, GeneratorEntry, Random};

const CENTRES: Param = Param::new("centres", "20", Domain::Count(2, 10_000), "number of clouds");

pub const ENTRY: GeneratorEntry = GeneratorEntry {
    name: "rbf",
    summary: "Clouds of either class that travel through a cube; no plane separates them",
    params: &[ROWS, FLIPS, FEATURES, CENTRES, SIGMA, SPEED],
    build: |settings| {
        let [centres, features] = [CENTRES, FEATURES].map(|param| settings.count(&param));
        Ok(Box::new(Rbf(Clouds::new(settings, centres, features))))
    },
};

struct Rbf(Clouds);

impl Generator for Rbf {
    fn width(&self) -> usize {
        self.0.width()
    }

    fn start(&mut self, random: &mut Random) {
        self.0.scatter(random);
    }

    fn draw(&mut self, position: u64, random: &mut Random, row: &mut RowBuf) -> f64 {
        let cloud = random.random_range(0..self.0.count());
        self.0.draw(cloud, position, random, row);
        f64::from(cloud % 2 == 1)
    }

    fn change_points(&self) -> Vec<ChangePoint> {
        self.0.change_point().into_iter().collect()
    }
}
