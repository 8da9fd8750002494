//! Travelling clouds of many classes. The classes stand in a ring, and those that are present are
//! a stretch of it that moves on: at each step the oldest leaves, and the next one comes.

use rand::RngExt;
use stream_core::{Domain, MAX_CLASSES, Param, RowBuf};

use crate::clouds::{Clouds, SIGMA, SPEED};
use crate::generator::{ROWS, Segments};
use crate::{ChangePoint, Generator, GeneratorEntry, Random};

const FEATURES: Param = Param::new("features", "10", Domain::Count(1, 500), "number of features");
const CLASSES: Param =
    Param::new("classes", "20", Domain::Count(2, MAX_CLASSES as u64), "number of classes in all");
const CENTRES: Param = Param::new("centres", "3", Domain::Count(1, 10), "clouds of each class");
const ABSENT: Param =
    Param::new("absent", "0.5", Domain::Closed(0.0, 1.0), "share of the classes away at any time");
const LAPS: Param =
    Param::new("laps", "1", Domain::Count(1, 1000), "times that each class leaves and comes");

pub const ENTRY: GeneratorEntry = GeneratorEntry {
    name: "clusters",
    summary: "Clouds of many classes that travel through a cube, while classes come and go",
    params: &[ROWS, FEATURES, CLASSES, CENTRES, ABSENT, LAPS, SIGMA.with_default("0.2"), SPEED],
    build: |settings| {
        let [features, classes, centres, laps] =
            [FEATURES, CLASSES, CENTRES, LAPS].map(|param| settings.count(&param));
        let absent = (settings.number(&ABSENT) * classes as f64).round() as usize;
        Ok(Box::new(Clusters {
            clouds: Clouds::new(settings, classes * centres, features),
            classes,
            centres,
            present: (classes - absent).max(1),
            steps: Segments::new(settings, classes * laps),
        }))
    },
};

struct Clusters {
    clouds: Clouds,
    classes: usize,
    centres: usize,
    present: usize,
    steps: Segments,
}

impl Generator for Clusters {
    fn width(&self) -> usize {
        self.clouds.width()
    }

    fn start(&mut self, random: &mut Random) {
        self.clouds.scatter(random);
    }

    fn draw(&mut self, position: u64, random: &mut Random, row: &mut RowBuf) -> f64 {
        let oldest = self.steps.locate(position).0;
        let class = (oldest + random.random_range(0..self.present)) % self.classes;
        let cloud = class * self.centres + random.random_range(0..self.centres);
        self.clouds.draw(cloud, position, random, row);
        class as f64
    }

    fn change_points(&self) -> Vec<ChangePoint> {
        let swaps = self.steps.boundaries().filter(|_| self.present < self.classes);
        self.clouds.change_point().into_iter().chain(swaps.map(ChangePoint::abrupt)).collect()
    }
}
