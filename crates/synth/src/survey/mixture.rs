//! The survey's Figure 5: each row follows one of two concepts, and the chance of the second rises
//! linearly. Of four normal features, the first concept sums one pair and the second the other.

use rand::RngExt;
use stream_core::{Param, RowBuf};

use super::params::ROW_COUNT;
use crate::draws::draw_against;
use crate::generator::{FLIPS, ROWS};
use crate::{ChangePoint, Generator, GeneratorEntry, Random};

const START: Param = Param::new("start", "4000", ROW_COUNT, "rows before the transition");
const DURATION: Param = Param::new("duration", "8000", ROW_COUNT, "rows that the transition takes");

const PLANES: [[f64; 4]; 2] = [[1.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 1.0]];

pub const ENTRY: GeneratorEntry = GeneratorEntry {
    name: "mixture",
    summary: "One linear concept gives way, row by row, to an unrelated one",
    params: &[ROWS, FLIPS, START, DURATION],
    build: |settings| {
        let [rows, start, duration] = [ROWS, START, DURATION].map(|p| settings.number(&p) as u64);
        Ok(Box::new(Mixture { rows, start, duration }))
    },
};

struct Mixture {
    rows: u64,
    start: u64,
    duration: u64,
}

impl Generator for Mixture {
    fn width(&self) -> usize {
        PLANES[0].len()
    }

    fn draw(&mut self, position: u64, random: &mut Random, row: &mut RowBuf) -> f64 {
        let turning_point = self.start as f64 + random.random::<f64>() * self.duration as f64;
        let plane = &PLANES[usize::from(position as f64 >= turning_point)];
        f64::from(draw_against(plane, random, row))
    }

    fn change_points(&self) -> Vec<ChangePoint> {
        let change = ChangePoint::gradual(self.start, self.duration);
        (self.start < self.rows).then_some(change).into_iter().collect()
    }
}
