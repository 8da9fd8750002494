//! A small additive model of one window, fitted by backfitting.

use stream_core::math::{ln, sigmoid};

use super::bins::BINS;
use super::tally::ChiSquared;

const SWEEPS: usize = 4;
/// The penalty on the square of a level's effect, in units of the Hessian.
const RIDGE: f64 = 0.5;

/// An effect for each bin, before the cut and after.
pub(super) type Table = [[f64; BINS]; 2];

#[derive(Clone)]
struct Term<'a> {
    codes: &'a [u8],
    /// Whether the rows after the cut have effects of their own.
    is_split: bool,
    table: Table,
}

#[derive(Clone)]
pub(super) struct Additive<'a> {
    response: &'a [f32],
    is_logistic: bool,
    cut: usize,
    /// The first is the level of each side.
    terms: Vec<Term<'a>>,
    margins: Vec<f64>,
}

impl<'a> Additive<'a> {
    /// A model in which only the level differs across the cut. `constant` is all zeros.
    pub fn new(
        response: &'a [f32],
        is_logistic: bool,
        cut: usize,
        constant: &'a [u8],
        columns: impl Iterator<Item = &'a [u8]>,
    ) -> Self {
        let term = |codes, is_split| Term { codes, is_split, table: [[0.0; BINS]; 2] };
        let terms = [term(constant, true)].into_iter().chain(columns.map(|own| term(own, false)));
        let margins = vec![0.0; response.len()];
        let mut model = Self { response, is_logistic, cut, terms: terms.collect(), margins };
        model.fit();
        model
    }

    /// Lets the effect of the column at this position differ across the cut.
    pub fn split(&mut self, column: usize) {
        let term = &mut self.terms[column + 1];
        (term.is_split, term.table[1]) = (true, term.table[0]);
        self.fit();
    }

    /// The likelihood-ratio test of that.
    pub fn gain_from_split(&self, column: usize) -> ChiSquared {
        let (mut shared, mut split) = (self.clone(), self.clone());
        shared.fit();
        split.split(column);
        let [shared, split] = [shared, split].map(|model| model.deviance());
        let variance = if self.is_logistic { 1.0 } else { shared / self.response.len() as f64 };
        let bins = self.table(column)[0].iter().filter(|&&effect| effect != 0.0).count();
        ChiSquared { value: (shared - split) / variance, freedom: bins as f64 - 1.0 }
    }

    fn deviance(&self) -> f64 {
        let of_row = |residual: f32| match f64::from(residual) {
            residual if self.is_logistic => -2.0 * ln((1.0 - residual.abs()).max(1e-6)),
            residual => residual * residual,
        };
        self.residuals().into_iter().map(of_row).sum()
    }

    pub fn table(&self, column: usize) -> &Table {
        &self.terms[column + 1].table
    }

    pub fn residuals(&self) -> Vec<f32> {
        let pairs = self.response.iter().zip(&self.margins);
        pairs.map(|(&label, &margin)| label - link(self.is_logistic, margin).0 as f32).collect()
    }

    fn fit(&mut self) {
        let Self { response, is_logistic, cut, terms, margins } = self;
        for at in (0..SWEEPS).flat_map(|_| 0..terms.len()).collect::<Vec<_>>() {
            let Term { codes, is_split, table } = &mut terms[at];
            let level =
                |row: usize| (usize::from(*is_split && row >= *cut), usize::from(codes[row]));
            let mut gradients = table.map(|side| side.map(|effect| -RIDGE * effect));
            let mut hessians = [[RIDGE; BINS]; 2];
            for (row, (&label, &margin)) in response.iter().zip(&*margins).enumerate() {
                let ((side, bin), (mean, hessian)) = (level(row), link(*is_logistic, margin));
                gradients[side][bin] += f64::from(label) - mean;
                hessians[side][bin] += hessian;
            }
            // Newton's step overshoots where a probability is near 0 or 1.
            let most = if *is_logistic { 2.0 } else { f64::MAX };
            let steps: Table = std::array::from_fn(|side| {
                std::array::from_fn(|bin| {
                    (gradients[side][bin] / hessians[side][bin]).clamp(-most, most)
                })
            });
            for (row, margin) in margins.iter_mut().enumerate() {
                let (side, bin) = level(row);
                *margin += steps[side][bin];
            }
            let effects = table.as_flattened_mut().iter_mut();
            effects.zip(steps.as_flattened()).for_each(|(effect, step)| *effect += step);
        }
    }
}

/// The mean at a margin, and its derivative.
#[inline]
fn link(is_logistic: bool, margin: f64) -> (f64, f64) {
    if !is_logistic {
        return (margin, 1.0);
    }
    let mean = sigmoid(margin);
    (mean, mean * (1.0 - mean))
}
