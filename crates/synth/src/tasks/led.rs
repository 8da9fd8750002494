//! The digit on a faulty display of seven lights, among 17 lights that say nothing (Breiman et al.
//! 1984).

use rand::RngExt;
use stream_core::{Domain, Param, RowBuf};

use super::roles::{Roles, SEGMENTS, TRANSITION};
use crate::generator::ROWS;
use crate::{ChangePoint, Generator, GeneratorEntry, Random};

const NOISE: Param =
    Param::new("noise", "0.1", Domain::Closed(0.0, 1.0), "chance that a light is wrong");
const MOVED: Param =
    Param::new("moved", "4", Domain::Count(0, 7), "lights that change column with each segment");

const LIGHTS: usize = 7;
const WIDTH: usize = 24;
/// From the lowest bit: clockwise from the top light, and last the middle one.
const DIGITS: [u8; 10] = [0x3F, 0x06, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F, 0x6F];

pub const ENTRY: GeneratorEntry = GeneratorEntry {
    name: "led",
    summary: "The digit on a faulty display, whose lights trade places with random ones",
    params: &[ROWS, NOISE, SEGMENTS, MOVED, TRANSITION],
    build: |settings| {
        let roles = Roles::new(settings, LIGHTS, WIDTH, settings.count(&MOVED));
        Ok(Box::new(Led { roles, noise: settings.number(&NOISE) }))
    },
};

struct Led {
    roles: Roles,
    noise: f64,
}

impl Generator for Led {
    fn width(&self) -> usize {
        WIDTH
    }

    fn draw(&mut self, position: u64, random: &mut Random, row: &mut RowBuf) -> f64 {
        let segment = self.roles.segment_of(position, random);
        let digit = random.random_range(0..DIGITS.len());
        let mut lit: [bool; WIDTH] = std::array::from_fn(|_| random.random());
        for light in 0..LIGHTS {
            let is_wrong = random.random::<f64>() < self.noise;
            lit[self.roles.feature_of(light, segment)] =
                (DIGITS[digit] >> light & 1 == 1) ^ is_wrong;
        }
        row.set_dense(&lit.map(f64::from));
        digit as f64
    }

    fn change_points(&self) -> Vec<ChangePoint> {
        self.roles.change_points(|_| false)
    }
}
