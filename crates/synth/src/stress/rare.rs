//! Standard normal features, of which the first two are shifted in the few positive rows.

use rand::RngExt;
use stream_core::{Domain, Param, RowBuf};

use super::params::FEATURES;
use crate::draws::normal;
use crate::generator::{FLIPS, ROWS};
use crate::{Generator, GeneratorEntry, Random};

const SHARE: Param =
    Param::new("share", "0.005", Domain::Closed(0.0, 1.0), "share of positive rows");
const SHIFT: Param =
    Param::new("shift", "3", Domain::Closed(0.0, 1e6), "how far the positives are shifted");

pub const ENTRY: GeneratorEntry = GeneratorEntry {
    name: "rare",
    summary: "Rare positives that differ in two of many columns",
    params: &[ROWS, FLIPS, FEATURES, SHARE, SHIFT],
    build: |settings| {
        let [features, share, shift] =
            [FEATURES, SHARE, SHIFT].map(|param| settings.number(&param));
        Ok(Box::new(Rare { features: features as u32, share, shift }))
    },
};

struct Rare {
    features: u32,
    share: f64,
    shift: f64,
}

impl Generator for Rare {
    fn width(&self) -> usize {
        self.features as usize
    }

    fn draw(&mut self, _position: u64, random: &mut Random, row: &mut RowBuf) -> f64 {
        let label = random.random_bool(self.share);
        for index in 0..self.features {
            let shift = if label && index < 2 { self.shift } else { 0.0 };
            row.push_number(index, normal(random) + shift);
        }
        f64::from(label)
    }
}
