//! The labels of any task as short vectors, so that one test serves all three.

use std::ops::{Add, AddAssign, Mul, Sub};

use stream_core::Task;

use super::sample::Labelled;
use crate::draw;

/// The sample is cut into so many stretches of time.
pub(super) const BLOCKS: usize = 16;
/// This share of the quantities at each end is pulled in, so that no few decide a test.
const TAIL: f64 = 0.01;

#[derive(Clone, Copy, Debug)]
pub(super) struct Vector<const D: usize>(pub [f32; D]);

impl<const D: usize> Vector<D> {
    pub const ZERO: Self = Self([0.0; D]);

    #[inline]
    pub fn dot(self, other: Self) -> f32 {
        self.0.iter().zip(other.0).map(|(a, b)| a * b).sum()
    }

    #[inline]
    pub fn with(self, other: Self, each: impl Fn(f32, f32) -> f32) -> Self {
        Self(std::array::from_fn(|at| each(self.0[at], other.0[at])))
    }

    /// A corner of its own for each of the first classes, and random signs for the others.
    fn of_class(class: u32) -> Self {
        let sign = |at: usize| if draw(at as u32, class) >> 31 == 0 { 1.0 } else { -1.0 };
        Self(std::array::from_fn(|at| match (class as usize) < D {
            true => f32::from(at == class as usize),
            false => sign(at) / (D as f32).sqrt(),
        }))
    }
}

impl<const D: usize> Add for Vector<D> {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        self.with(other, |a, b| a + b)
    }
}

impl<const D: usize> AddAssign for Vector<D> {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<const D: usize> Sub for Vector<D> {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.with(other, |a, b| a - b)
    }
}

impl<const D: usize> Mul<f32> for Vector<D> {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f32) -> Self {
        Self(self.0.map(|value| value * factor))
    }
}

/// A vector for each row. They have a mean of zero in each block, so that neither a drift nor
/// labels that come sooner for one outcome look like the effect of a column, and a mean square of 1.
pub(super) struct Targets<const D: usize> {
    pub values: Vec<Vector<D>>,
    /// Each row's block, by when it was served.
    pub blocks: Vec<u8>,
}

/// On a scale of about 1, whatever their unit.
fn winsorised(values: Vec<f64>) -> impl Iterator<Item = f32> {
    let mut sorted = values.clone();
    sorted.sort_unstable_by(f64::total_cmp);
    let tail = (TAIL * sorted.len() as f64) as usize;
    let ends = |tail: usize| (sorted[tail], sorted[sorted.len() - 1 - tail]);
    let (low, high) = Some(ends(tail)).filter(|(low, high)| low < high).unwrap_or(ends(0));
    values.into_iter().map(move |value| {
        ((value.max(low).min(high) - low) / (high - low + f64::MIN_POSITIVE)) as f32
    })
}

impl<const D: usize> Targets<D> {
    pub fn of_labels(task: Task, rows: &[Labelled]) -> Self {
        Self::of(task, rows, |_| (None, 1.0))
    }

    /// What the served predictions left of the labels.
    pub fn of_residuals(task: Task, rows: &[Labelled]) -> Self {
        Self::of(task, rows, |row| {
            (row.served, if row.served.is_some() { row.weight } else { 0.0 })
        })
    }

    fn of(task: Task, rows: &[Labelled], said: impl Fn(&Labelled) -> (Option<f64>, f32)) -> Self {
        let left = |row: &Labelled| {
            let (served, weight) = said(row);
            (row.label - served.unwrap_or(0.0)) * f64::from(weight)
        };
        let of_class = |row: &Labelled| {
            let (served, weight) = said(row);
            let served = served.map(|it| Vector::of_class(it as u32) * it.fract() as f32);
            (Vector::of_class(row.label as u32) - served.unwrap_or(Vector::ZERO)) * weight
        };
        let values = match task {
            Task::Binary => rows.iter().map(|row| Vector([left(row) as f32; D])).collect(),
            Task::Multiclass => rows.iter().map(of_class).collect(),
            Task::Regression => {
                winsorised(rows.iter().map(left).collect()).map(|it| Vector([it; D])).collect()
            }
        };
        Self::centred(values, rows)
    }

    fn centred(mut values: Vec<Vector<D>>, rows: &[Labelled]) -> Self {
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.sort_by_key(|&at| rows[at].moments[0]);
        let mut blocks = vec![0; rows.len()];
        for (members, block) in order.chunks(rows.len().div_ceil(BLOCKS)).zip(0..) {
            // Taken from the first, so that equal values leave exactly nothing.
            let first = values[members[0]];
            let sum = members.iter().fold(Vector::ZERO, |sum, &at| sum + (values[at] - first));
            let mean = first + sum * (1.0 / members.len() as f32);
            members.iter().for_each(|&at| (values[at], blocks[at]) = (values[at] - mean, block));
        }
        let squares: f32 = values.iter().map(|value| value.dot(*value)).sum();
        let factor = if squares > 1e-12 { (rows.len() as f32 / squares).sqrt() } else { 0.0 };
        values.iter_mut().for_each(|value| *value = *value * factor);
        Self { values, blocks }
    }
}
