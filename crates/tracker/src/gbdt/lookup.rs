//! An ensemble as tables, which answer with no walk down its trees.
//!
//! Each branch rules out the leaves on the side that a row does not take, and one leaf of each tree
//! is left. So each bin of each column gets a mask for each tree, and a row's masks are intersected.

use super::bins::Bins;
use super::tree::{MAX_LEAVES, Tree};
use super::window::MAX_COLUMNS;
use crate::simd::{count_below, vectorised};

/// The trees whose masks are intersected at once.
const ABREAST: usize = 16;
/// Edges and margins are padded to whole vectors.
const VECTOR: usize = 8;

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Masks([u32; ABREAST]);

#[derive(Clone, Debug)]
struct Reader {
    place: usize,
    is_categorical: bool,
    /// Its edges or codes among all of them.
    marks: std::ops::Range<usize>,
    /// Where the masks of its bins start.
    masks: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Lookup {
    readers: Vec<Reader>,
    marks: Vec<[f32; VECTOR]>,
    /// For each column and each of its bins, those of every tree.
    masks: Vec<Masks>,
    trees: usize,
    margins: usize,
    /// For each tree and each leaf, what it adds to each margin.
    values: Vec<f32>,
}

impl Lookup {
    pub fn new(columns: &[(u8, Bins)], trees: &[Tree], margins: usize) -> Self {
        let mut splits = vec![Vec::new(); columns.len()];
        for (at, tree) in trees.iter().enumerate() {
            for (branch, sides) in tree.sides() {
                if let Some(own) = splits.get_mut(usize::from(branch.column)) {
                    own.push((at, branch.bins, sides));
                }
            }
        }
        let (mut readers, mut marks, mut masks) = (Vec::new(), Vec::new(), Vec::new());
        let groups = trees.len().div_ceil(ABREAST);
        for ((place, bins), splits) in columns.iter().zip(splits).filter(|it| !it.1.is_empty()) {
            let (mut own, kept) = bins.told_apart_by(splits.iter().map(|split| split.1));
            own.resize(own.len().next_multiple_of(VECTOR), f32::INFINITY);
            readers.push(Reader {
                place: (*place).into(),
                is_categorical: matches!(bins, Bins::Categories(_)),
                marks: marks.len()..marks.len() + own.len() / VECTOR,
                masks: masks.len(),
            });
            marks.extend(own.as_chunks().0);
            for bin in kept {
                let first = masks.len();
                masks.resize(first + groups, Masks([u32::MAX; ABREAST]));
                for (tree, set, sides) in &splits {
                    masks[first + tree / ABREAST].0[tree % ABREAST] &=
                        !sides[usize::from(!set.contains(bin))];
                }
            }
        }
        masks.shrink_to_fit();
        let width = padded(margins);
        let mut values = vec![0.0; trees.len() * MAX_LEAVES * width];
        for (own, tree) in values.chunks_exact_mut(MAX_LEAVES * width).zip(trees) {
            for (own, leaf) in own.chunks_exact_mut(width).zip(tree.values.chunks_exact(margins)) {
                own[..margins].copy_from_slice(leaf);
            }
        }
        Self { readers, marks, masks, trees: trees.len(), margins, values }
    }

    /// Adds the values of a row's leaves to `margins`, tree after tree.
    pub fn add_to(&self, margins: &mut [f32], row: &[f32]) {
        vectorised!(match padded(self.margins) {
            1 => self.add::<1>(margins, row),
            VECTOR => self.add::<VECTOR>(margins, row),
            _ => self.add::<{ 2 * VECTOR }>(margins, row),
        });
    }

    #[inline(always)]
    fn add<const WIDTH: usize>(&self, margins: &mut [f32], row: &[f32]) {
        let (groups, mut starts) = (self.trees.div_ceil(ABREAST), [0_u32; MAX_COLUMNS]);
        for (start, reader) in starts.iter_mut().zip(&self.readers) {
            let value = row.get(reader.place).copied().unwrap_or(0.0);
            let marks = &self.marks[reader.marks.clone()];
            let mut below = 0;
            for marks in marks {
                below += count_below(marks, value);
            }
            let is_known = match reader.is_categorical {
                true => value.is_finite() && marks.as_flattened().get(below) == Some(&value),
                false => !value.is_nan(),
            };
            *start = (reader.masks + usize::from(is_known) * (1 + below) * groups) as u32;
        }
        let mut sums = [0.0; WIDTH];
        sums.iter_mut().zip(&*margins).for_each(|(sum, margin)| *sum = *margin);
        let trees = self.values.as_chunks::<WIDTH>().0.as_chunks::<MAX_LEAVES>().0;
        for (group, trees) in trees.chunks(ABREAST).enumerate() {
            let (masks, mut left) =
                (&self.masks[group.min(self.masks.len())..], [u32::MAX; ABREAST]);
            for &start in &starts[..self.readers.len()] {
                let Masks(own) = &masks[start as usize];
                for tree in 0..ABREAST {
                    left[tree] &= own[tree];
                }
            }
            for (leaves, left) in trees.iter().zip(left) {
                let leaf = &leaves[left.trailing_zeros() as usize % MAX_LEAVES];
                for at in 0..WIDTH {
                    sums[at] += leaf[at];
                }
            }
        }
        margins.iter_mut().zip(sums).for_each(|(margin, sum)| *margin = sum);
    }
}

fn padded(margins: usize) -> usize {
    if margins <= 1 { 1 } else { margins.next_multiple_of(VECTOR) }
}
