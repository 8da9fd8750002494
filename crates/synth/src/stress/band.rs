//! The last of some skewed columns decides the label alone: it is positive between two quantiles.
//! With `to` at 1 that is a plain threshold.

use std::ops::Range;

use rand::RngExt;
use stream_core::math::exp;
use stream_core::{Domain, Param, RowBuf};

use super::params::FEATURES;
use crate::generator::{FLIPS, ROWS};
use crate::{Generator, GeneratorEntry, Random};

const FROM: Param =
    Param::new("from", "0.7", Domain::Closed(0.0, 1.0), "quantile at which the positives begin");
const TO: Param = Param::new("to", "1", Domain::Closed(0.0, 1.0), "quantile at which they end");

pub const ENTRY: GeneratorEntry = GeneratorEntry {
    name: "band",
    summary: "A threshold or a band on one skewed column among many",
    params: &[ROWS, FLIPS, FEATURES, FROM, TO],
    build: |settings| {
        let positives = settings.number(&FROM)..settings.number(&TO);
        Ok(Box::new(Band { features: settings.count(&FEATURES) as u32, positives }))
    },
};

struct Band {
    features: u32,
    positives: Range<f64>,
}

impl Generator for Band {
    fn width(&self) -> usize {
        self.features as usize
    }

    fn draw(&mut self, _position: u64, random: &mut Random, row: &mut RowBuf) -> f64 {
        let mut quantile = 0.0;
        for index in 0..self.features {
            quantile = random.random();
            row.push_number(index, exp(8.0 * quantile));
        }
        f64::from(self.positives.contains(&quantile))
    }
}
