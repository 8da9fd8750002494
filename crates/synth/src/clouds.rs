//! Normal clouds whose centres travel in straight lines and bounce off the walls of the unit cube.

use rand::RngExt;
use stream_core::{Domain, Param, RowBuf, Settings};

use crate::draws::normal;
use crate::generator::ROWS;
use crate::{ChangePoint, Random};

pub const SIGMA: Param =
    Param::new("sigma", "0.07", Domain::Closed(0.0, 1e3), "deviation of a cloud");
pub const SPEED: Param =
    Param::new("speed", "0.0002", Domain::Closed(0.0, 1.0), "distance that a centre moves per row");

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

pub struct Clouds {
    rows: u64,
    sigma: f64,
    speed: f64,
    centres: Vec<Vec<Motion>>,
}

impl Clouds {
    pub fn new(settings: &Settings, count: usize, features: usize) -> Self {
        let [rows, sigma, speed] = [ROWS, SIGMA, SPEED].map(|param| settings.number(&param));
        let centres = vec![vec![Motion::default(); features]; count];
        Self { rows: rows as u64, sigma, speed, centres }
    }

    pub fn count(&self) -> usize {
        self.centres.len()
    }

    pub fn width(&self) -> usize {
        self.centres[0].len()
    }

    /// Gives each centre a place and a direction.
    pub fn scatter(&mut self, random: &mut Random) {
        for centre in &mut self.centres {
            centre.fill_with(|| Motion { origin: random.random(), velocity: normal(random) });
            let length = centre.iter().map(|m| m.velocity * m.velocity).sum::<f64>().sqrt();
            centre.iter_mut().for_each(|motion| motion.velocity *= self.speed / length);
        }
    }

    /// Fills `row` with a point of one cloud, as that stands after `position` rows.
    pub fn draw(&self, cloud: usize, position: u64, random: &mut Random, row: &mut RowBuf) {
        for (index, motion) in (0..).zip(&self.centres[cloud]) {
            row.push_number(index, motion.at(position) + self.sigma * normal(random));
        }
    }

    /// The travel of the centres, which lasts the whole stream.
    pub fn change_point(&self) -> Option<ChangePoint> {
        (self.speed > 0.0).then_some(ChangePoint::gradual(0, self.rows))
    }
}
