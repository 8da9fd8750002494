//! A fixed plane decides the label, but its columns are recorded in units from a millionth to a
//! million and far from zero, beside a Unix timestamp. Halfway, every column's unit may change.

use rand::RngExt;
use stream_core::math::pow;
use stream_core::{Domain, Param, RowBuf};

use super::params::FEATURES;
use crate::draws::normal;
use crate::generator::{FLIPS, ROWS};
use crate::{ChangePoint, Generator, GeneratorEntry, Random};

const FACTOR: Param = Param::new(
    "factor",
    "1",
    Domain::Closed(1e-12, 1e12),
    "what the columns are multiplied by from halfway on",
);

const FIRST_TIMESTAMP: f64 = 1.7e9;

pub const ENTRY: GeneratorEntry = GeneratorEntry {
    name: "units",
    summary: "A linear rule on columns of wildly different scales, with a timestamp",
    params: &[ROWS, FLIPS, FEATURES, FACTOR],
    build: |settings| {
        let (halfway, factor) = (settings.number(&ROWS) as u64 / 2, settings.number(&FACTOR));
        Ok(Box::new(Units { halfway, factor, columns: vec![[0.0; 3]; settings.count(&FEATURES)] }))
    },
};

struct Units {
    halfway: u64,
    factor: f64,
    /// The weight, unit and offset of each column.
    columns: Vec<[f64; 3]>,
}

impl Generator for Units {
    fn width(&self) -> usize {
        self.columns.len() + 1
    }

    fn start(&mut self, random: &mut Random) {
        for column in &mut self.columns {
            let unit = pow(10.0, random.random_range(-6.0..6.0));
            *column = [normal(random), unit, random.random_range(-100.0..100.0)];
        }
    }

    fn draw(&mut self, position: u64, random: &mut Random, row: &mut RowBuf) -> f64 {
        let factor = if position < self.halfway { 1.0 } else { self.factor };
        row.push_number(0, FIRST_TIMESTAMP + 60.0 * position as f64);
        let terms = (1..).zip(&self.columns).map(|(index, [weight, unit, offset])| {
            let value = normal(random);
            row.push_number(index, (value + offset) * unit * factor);
            weight * value
        });
        f64::from(terms.sum::<f64>() > 0.0)
    }

    fn change_points(&self) -> Vec<ChangePoint> {
        Vec::from_iter((self.factor != 1.0).then(|| ChangePoint::abrupt(self.halfway)))
    }
}
