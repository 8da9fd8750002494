//! A covariance matrix, with rows that are padded to whole vectors.

use pulp::{Arch, Simd, WithSimd};
use serde::{Deserialize, Serialize};

/// The values that are worked on at once.
const ABREAST: usize = 16;

/// A part of a row, on one line of the cache.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct Line([f32; ABREAST]);

/// It is saved row after row, without the padding.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Vec<f32>", into = "Vec<f32>")]
pub(super) struct Covariance {
    width: usize,
    lines: Vec<Line>,
}

impl Covariance {
    pub fn zeros(width: usize) -> Self {
        Self { width, lines: vec![Line::default(); width * width.div_ceil(ABREAST)] }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    fn stride(&self) -> usize {
        self.width.div_ceil(ABREAST)
    }

    #[inline(always)]
    pub fn at(&mut self, row: usize, column: usize) -> &mut f32 {
        let line = row * self.stride() + column / ABREAST;
        &mut self.lines[line].0[column % ABREAST]
    }

    /// Changes each variance, which is given with its number.
    #[inline(always)]
    pub fn change_diagonal(&mut self, mut change: impl FnMut(usize, &mut f32)) {
        let stride = self.stride().max(1);
        for (at, row) in self.lines.chunks_exact_mut(stride).enumerate() {
            change(at, &mut row[at / ABREAST].0[at % ABREAST]);
        }
    }

    pub fn values(&self) -> impl Iterator<Item = f32> {
        let rows = self.lines.chunks(self.stride().max(1));
        rows.flat_map(|row| row.iter().flat_map(|line| line.0).take(self.width))
    }

    /// Replaces `product` with the matrix times a vector, and its padding.
    pub fn multiply(&self, vector: &[f32], product: &mut Vec<f32>) {
        product.resize(self.stride() * ABREAST, 0.0);
        Arch::new().dispatch(Multiply { matrix: self, vector, product });
    }

    /// Takes off the product of a padded vector with itself.
    pub fn subtract_square(&mut self, vector: &[f32]) {
        Arch::new().dispatch(SubtractSquare { matrix: self, vector });
    }
}

// These two name their vector operations, as the compiler takes the same loops apart.
struct Multiply<'a> {
    matrix: &'a Covariance,
    vector: &'a [f32],
    product: &'a mut [f32],
}

impl WithSimd for Multiply<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { matrix, vector, product } = self;
        for (part, product) in product.as_chunks_mut().0.chunks_mut(3).enumerate() {
            let (rows, first) = (matrix.lines.chunks_exact(matrix.stride()).zip(vector), 3 * part);
            match product.len() {
                1 => product.copy_from_slice(&sum_lines::<S, 1>(simd, rows, first)),
                2 => product.copy_from_slice(&sum_lines::<S, 2>(simd, rows, first)),
                _ => product.copy_from_slice(&sum_lines::<S, 3>(simd, rows, first)),
            }
        }
    }
}

/// So many lines of each row, times the row's factor. The sums of a few stay in registers.
#[inline(always)]
fn sum_lines<'a, S: Simd, const N: usize>(
    simd: S,
    rows: impl Iterator<Item = (&'a [Line], &'a f32)>,
    first: usize,
) -> [[f32; ABREAST]; N] {
    let mut sums = [[0.0; ABREAST]; N];
    for (row, &factor) in rows {
        for (sums, Line(line)) in sums.iter_mut().zip(&row[first..][..N]) {
            for (sum, &values) in
                S::as_mut_simd_f32s(sums).0.iter_mut().zip(S::as_simd_f32s(line).0)
            {
                *sum = simd.add_f32s(*sum, simd.mul_f32s(values, simd.splat_f32s(factor)));
            }
        }
    }
    sums
}

struct SubtractSquare<'a> {
    matrix: &'a mut Covariance,
    vector: &'a [f32],
}

impl WithSimd for SubtractSquare<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { matrix, vector } = self;
        let stride = matrix.stride().max(1);
        for (row, &factor) in matrix.lines.chunks_exact_mut(stride).zip(vector) {
            for (Line(line), own) in row.iter_mut().zip(vector.as_chunks::<ABREAST>().0) {
                for (values, &own) in
                    S::as_mut_simd_f32s(line).0.iter_mut().zip(S::as_simd_f32s(own).0)
                {
                    *values = simd.sub_f32s(*values, simd.mul_f32s(own, simd.splat_f32s(factor)));
                }
            }
        }
    }
}

impl TryFrom<Vec<f32>> for Covariance {
    type Error = &'static str;

    fn try_from(values: Vec<f32>) -> Result<Self, Self::Error> {
        let mut matrix = Self::zeros(values.len().isqrt());
        if matrix.width.pow(2) != values.len() {
            return Err("a covariance is not square");
        }
        for (at, value) in values.into_iter().enumerate() {
            *matrix.at(at / matrix.width, at % matrix.width) = value;
        }
        Ok(matrix)
    }
}

impl From<Covariance> for Vec<f32> {
    fn from(matrix: Covariance) -> Self {
        matrix.values().collect()
    }
}
