//! Tests of whether rows that agree in a column have like targets.
//!
//! The rows of a group in one block of time are predicted from its rows in the other blocks, so a
//! burst of like rows is no evidence, and only an effect that lasts is.

use super::targets::{BLOCKS, Targets, Vector};

/// A group's mean counts half once it rests on so many rows.
const HALF_TRUST: f32 = 4.0;

/// The rows of one group, each with a value that plays no part here.
pub(super) type Members<'a> = &'a [(f64, u32)];

/// A sum of products of targets and of predictions of them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Covariance {
    pub sum: f32,
    /// Of that sum, if the predictions were chance.
    variance: f32,
}

impl Covariance {
    /// In standard errors. Each pair of rows counts twice in the sum.
    pub fn z(self) -> f32 {
        self.sum / (2.0 * self.variance + 1e-9).sqrt()
    }
}

#[derive(Clone, Copy)]
struct Tally<const D: usize> {
    rows: f32,
    sum: Vector<D>,
    squares: Vector<D>,
}

#[derive(Clone, Copy)]
struct Group<const D: usize> {
    all: Tally<D>,
    blocks: [Tally<D>; BLOCKS],
}

impl<const D: usize> Group<D> {
    fn of(members: Members<'_>, targets: &Targets<D>) -> Self {
        let none = Tally { rows: 0.0, sum: Vector::ZERO, squares: Vector::ZERO };
        let mut group = Self { all: none, blocks: [none; BLOCKS] };
        for &(_, row) in members {
            let value = targets.values[row as usize];
            for tally in
                [&mut group.all, &mut group.blocks[usize::from(targets.blocks[row as usize])]]
            {
                tally.rows += 1.0;
                tally.sum += value;
                tally.squares += value.with(value, |a, b| a * b);
            }
        }
        group
    }

    /// Its mean outside a block, and how far that is trusted.
    fn outside(&self, block: usize) -> (Vector<D>, f32) {
        let rows = self.all.rows - self.blocks[block].rows;
        (
            (self.all.sum - self.blocks[block].sum) * (1.0 / rows.max(1.0)),
            rows / (rows + HALF_TRUST),
        )
    }

    /// Scores what `predict` makes of each block's number and the group's mean outside it.
    fn score(&self, into: &mut Covariance, predict: impl Fn(usize, Vector<D>) -> Vector<D>) {
        for (block, own) in self.blocks.iter().enumerate().filter(|(_, own)| own.rows > 0.0) {
            let (mean, trust) = self.outside(block);
            let said = predict(block, mean) * trust;
            // Rows of one block may be alike for other reasons, and then count as fewer.
            let scatter = (own.sum - mean * own.rows).dot(said);
            let independent = own.squares.dot(said.with(said, |a, b| a * b));
            into.sum += own.sum.dot(said);
            into.variance += independent.max(scatter * scatter);
        }
    }
}

/// How well the groups' means predict.
pub(super) fn of_groups<'a, const D: usize>(
    groups: impl Iterator<Item = Members<'a>>,
    targets: &Targets<D>,
) -> Covariance {
    let mut found = Covariance::default();
    groups
        .filter(|members| members.len() > 1)
        .for_each(|members| Group::of(members, targets).score(&mut found, |_, mean| mean));
    found
}

/// Takes from the targets what the groups' means predict.
pub(super) fn remove<'a, const D: usize>(
    groups: impl Iterator<Item = Members<'a>>,
    targets: &mut Targets<D>,
) {
    let mut said = Vec::new();
    for members in groups.filter(|members| members.len() > 1) {
        let group = Group::of(members, targets);
        said.extend(members.iter().map(|&(_, row)| {
            let (mean, trust) = group.outside(targets.blocks[row as usize].into());
            (row as usize, mean * trust)
        }));
    }
    let product: f32 = said.iter().map(|&(row, it)| it.dot(targets.values[row])).sum();
    let squares: f32 = said.iter().map(|&(_, it)| it.dot(it)).sum();
    let share = (product / (squares + 1e-9)).clamp(0.0, 1.0);
    said.into_iter().for_each(|(row, it)| targets.values[row] += it * -share);
}

/// What the values of a column of whole numbers predict.
#[derive(Debug, Default)]
pub(super) struct Shape {
    /// By their own means.
    pub own: Covariance,
    /// By the means of the values next to them, as a quantity's do.
    pub smooth: Covariance,
    /// By how far their own means lie outside those two. That is nothing where the effect only
    /// rises or falls, and two thirds of `own` for a code.
    pub rough: Covariance,
}

/// `values` are in ascending order.
pub(super) fn of_values<'a, const D: usize>(
    values: impl Iterator<Item = Members<'a>>,
    targets: &Targets<D>,
) -> Shape {
    let (mut shape, mut groups) = (Shape::default(), values.map(|it| Group::of(it, targets)));
    let (mut below, mut next) = (None::<Group<D>>, groups.next());
    while let Some(own) = next {
        next = groups.next();
        own.score(&mut shape.own, |_, mean| mean);
        if let Some((below, above)) = below.as_ref().zip(next.as_ref()) {
            let beside = |block| (below.outside(block).0, above.outside(block).0);
            own.score(&mut shape.smooth, |block, _| (beside(block).0 + beside(block).1) * 0.5);
            own.score(&mut shape.rough, |block, mean| {
                let (low, high) = beside(block);
                mean - mean
                    .with(low.with(high, f32::min), f32::max)
                    .with(low.with(high, f32::max), f32::min)
            });
        }
        below = Some(own);
    }
    shape
}

/// How far the means of some groups are from zero, in standard errors. It is quick on sparse
/// columns, as it reads only their cells, and serves to rank columns.
pub(super) fn relevance<'a, const D: usize>(
    groups: impl Iterator<Item = Members<'a>>,
    targets: &Targets<D>,
) -> f32 {
    let (mut excess, mut count) = (0.0, 0.0_f32);
    for members in groups.filter(|members| members.len() > 1) {
        let values = members.iter().map(|&(_, row)| targets.values[row as usize]);
        let (sum, squares) =
            values.fold((Vector::ZERO, 0.0), |(sum, squares), it| (sum + it, squares + it.dot(it)));
        excess += (sum.dot(sum) - squares) / squares.max(members.len() as f32);
        count += 1.0;
    }
    excess / (2.0 * count.max(1.0) / D as f32).sqrt()
}
