//! Categorical columns with many values, some common and most rare. Each value carries a weight, and
//! the sum over a row is the log odds of its label.

use stream_core::{Domain, Param, RowBuf};

use super::params::FEATURES;
use crate::draws::{logistic_label, normal, zipf_rank};
use crate::generator::{FLIPS, ROWS};
use crate::{Generator, GeneratorEntry, Random};

const VALUES: Param =
    Param::new("values", "300", Domain::Count(1, 10_000), "categories in each column");

pub const ENTRY: GeneratorEntry = GeneratorEntry {
    name: "categories",
    summary: "Columns with hundreds of categories each",
    params: &[ROWS, FLIPS, FEATURES, VALUES],
    build: |settings| {
        let values = settings.count(&VALUES);
        Ok(Box::new(Categories { values, weights: vec![0.0; values * settings.count(&FEATURES)] }))
    },
};

struct Categories {
    values: usize,
    weights: Vec<f64>,
}

impl Generator for Categories {
    fn width(&self) -> usize {
        self.weights.len()
    }

    fn start(&mut self, random: &mut Random) {
        self.weights.fill_with(|| normal(random));
    }

    fn draw(&mut self, _position: u64, random: &mut Random, row: &mut RowBuf) -> f64 {
        let terms = self.weights.chunks(self.values).enumerate().map(|(column, weights)| {
            let value = zipf_rank(self.values, random);
            row.push_category((column * self.values + value) as u32, column as u32);
            weights[value]
        });
        f64::from(logistic_label(terms.sum(), random))
    }
}
