//! The survey's Figure 7: one feature walks at random round a circle of pieces of length 1, and the
//! label says whether the piece is an odd one. The law never changes; the place always does.

use rand::RngExt;
use stream_core::{Domain, Param, RowBuf};

use crate::draws::normal;
use crate::generator::{FLIPS, ROWS};
use crate::{ChangePoint, Generator, GeneratorEntry, Random};

const PIECES: Param = Param::new("pieces", "10", Domain::Count(1, 1_000_000), "pieces of the law");
const STEP: Param =
    Param::new("step", "0.03", Domain::Above(0.0, 1e6), "deviation of a step, in pieces");

pub const ENTRY: GeneratorEntry = GeneratorEntry {
    name: "walk",
    summary: "A random walk over a fixed law that alternates from piece to piece",
    params: &[ROWS, FLIPS, PIECES, STEP],
    build: |settings| {
        let [rows, pieces, step] = [ROWS, PIECES, STEP].map(|param| settings.number(&param));
        Ok(Box::new(Walk { rows: rows as u64, pieces, step, place: 0.0 }))
    },
};

struct Walk {
    rows: u64,
    pieces: f64,
    step: f64,
    place: f64,
}

impl Generator for Walk {
    fn width(&self) -> usize {
        1
    }

    fn start(&mut self, random: &mut Random) {
        self.place = self.pieces * random.random::<f64>();
    }

    fn draw(&mut self, _position: u64, random: &mut Random, row: &mut RowBuf) -> f64 {
        self.place = (self.place + self.step * normal(random)).rem_euclid(self.pieces);
        row.push_number(0, self.place);
        f64::from(self.place % 2.0 >= 1.0)
    }

    fn change_points(&self) -> Vec<ChangePoint> {
        vec![ChangePoint::gradual(0, self.rows)]
    }
}
