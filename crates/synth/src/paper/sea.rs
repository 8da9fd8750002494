//! Street and Kim's SEA concepts: three features uniform on [0, 10), positive when the first two
//! sum to the current threshold or more.

use rand::RngExt;
use stream_core::{Domain, Param, RowBuf};

use crate::generator::{FLIPS, ROWS, Segments};
use crate::{ChangePoint, Generator, GeneratorEntry, Random};

const THRESHOLDS: Param = Param::new(
    "thresholds",
    "7/13/6/12",
    Domain::Numbers(0.0, 20.0),
    "threshold of each equal segment",
);

pub const ENTRY: GeneratorEntry = GeneratorEntry {
    name: "sea",
    summary: "A threshold on the sum of two of three features, which jumps",
    params: &[ROWS, FLIPS, THRESHOLDS],
    build: |settings| {
        let thresholds = settings.numbers(&THRESHOLDS).to_vec();
        Ok(Box::new(Sea { segments: Segments::new(settings, thresholds.len()), thresholds }))
    },
};

struct Sea {
    thresholds: Vec<f64>,
    segments: Segments,
}

impl Generator for Sea {
    fn width(&self) -> usize {
        3
    }

    fn draw(&mut self, position: u64, random: &mut Random, row: &mut RowBuf) -> f64 {
        let values: [f64; 3] = std::array::from_fn(|_| 10.0 * random.random::<f64>());
        row.set_dense(&values);
        f64::from(values[0] + values[1] >= self.thresholds[self.segments.locate(position).0])
    }

    fn change_points(&self) -> Vec<ChangePoint> {
        self.segments.boundaries().map(ChangePoint::abrupt).collect()
    }
}
