//! Covariate shift under a fixed, curved law: positive when `x1 > x0² - 1`.
//!
//! Both features are standard normal in the first half. In the second, `x0` has another mean `m`
//! and deviation `s`, so the ratio of the densities is `exp(x0²/2 - (x0 - m)²/2s²) / s`.

use stream_core::{Domain, Param, RowBuf};

use crate::draws::normal;
use crate::generator::{FLIPS, ROWS, Segments};
use crate::{ChangePoint, Generator, GeneratorEntry, Random};

const MEAN: Param =
    Param::new("mean", "1", Domain::Closed(-1e3, 1e3), "mean of the first feature after the shift");
const SIGMA: Param =
    Param::new("sigma", "0.5", Domain::Above(0.0, 1e3), "its deviation after the shift");

pub const ENTRY: GeneratorEntry = GeneratorEntry {
    name: "covariate-shift",
    summary: "A fixed curved law whose first feature moves halfway through",
    params: &[ROWS, FLIPS, MEAN, SIGMA],
    build: |settings| {
        let [mean, sigma] = [MEAN, SIGMA].map(|param| settings.number(&param));
        Ok(Box::new(Shift { mean, sigma, halves: Segments::new(settings, 2) }))
    },
};

struct Shift {
    mean: f64,
    sigma: f64,
    halves: Segments,
}

impl Generator for Shift {
    fn width(&self) -> usize {
        2
    }

    fn draw(&mut self, position: u64, random: &mut Random, row: &mut RowBuf) -> f64 {
        let (mut x0, x1) = (normal(random), normal(random));
        if position >= self.halves.length {
            x0 = self.mean + self.sigma * x0;
        }
        row.set_dense(&[x0, x1]);
        f64::from(x1 > x0 * x0 - 1.0)
    }

    fn change_points(&self) -> Vec<ChangePoint> {
        self.halves.boundaries().map(ChangePoint::abrupt).collect()
    }
}
