//! Growing one tree, best leaf first.

use std::cell::Cell;
use std::ops::Range;

use super::split::{Regulariser, Scan, Split};
use super::tree::{BinSet, Branch, MAX_LEAVES, Tree};
use crate::loss::GradientPair;
use crate::simd::vectorised;

/// Deeper leaves hold few rows, and slow every walk down.
const MAX_DEPTH: u8 = 9;
/// A split must gain this many times what chance gives.
const LEAST_GAIN: f32 = 2.0;
/// Columns whose histograms are filled in one pass over the rows.
pub(crate) const ABREAST: usize = 4;

/// A column that a tree may split on.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<'a> {
    pub number: u8,
    /// Each row's bin.
    pub rows: &'a [u8],
    pub bin_count: usize,
    pub is_categorical: bool,
}

pub(crate) struct Leaf {
    /// Its places among the rows that choose splits, and among the others.
    pub spans: [Range<usize>; 2],
    sums: GradientPair,
    depth: u8,
    /// The branch that leads to it, and on which side.
    parent: Option<(usize, usize)>,
    /// Each candidate's bins in turn.
    histograms: Vec<GradientPair>,
    /// The best split, with the place of its candidate.
    best: Option<(usize, Split)>,
}

pub(crate) struct Grower<'a> {
    pub candidates: Vec<Candidate<'a>>,
    pub gradients: &'a [GradientPair],
    pub regulariser: Regulariser,
    /// The rows that choose splits, and the others. Each leaf's come to lie together.
    pub rows: [&'a mut [u32]; 2],
    pub spare: &'a mut Vec<u32>,
}

impl Grower<'_> {
    /// A tree without values, and its leaves in order.
    pub fn grow(&mut self, most_leaves: usize) -> (Tree, Vec<Leaf>) {
        let mut tree = Tree::default();
        let spans = self.rows.each_ref().map(|rows| 0..rows.len());
        let sums = self.rows[0]
            .iter()
            .fold(GradientPair::default(), |sum, &row| sum + self.gradients[row as usize]);
        let histograms = self.histograms(spans[0].clone());
        let mut leaves = vec![Leaf { spans, sums, depth: 0, parent: None, histograms, best: None }];
        self.find_split(&mut leaves[0]);
        while leaves.len() < most_leaves.min(MAX_LEAVES) {
            let splits = leaves.iter().enumerate().filter_map(|(at, leaf)| Some((at, leaf.best?)));
            let Some((at, best)) = splits.max_by(|a, b| a.1.1.gain.total_cmp(&b.1.1.gain)) else {
                break;
            };
            let (branch, new) = (leaves.len() - 1, leaves.len());
            if let Some((parent, side)) = leaves[at].parent {
                tree.branches[parent].children[side] = branch as u8;
            }
            let is_last = new + 1 == most_leaves.min(MAX_LEAVES);
            let (bins, inside) = self.divide(&mut leaves[at], best, branch, is_last);
            let children = [at, new].map(|leaf| (MAX_LEAVES + leaf) as u8);
            tree.branches[branch] =
                Branch { column: self.candidates[best.0].number, bins, children };
            leaves.push(inside);
        }
        (tree, leaves)
    }

    /// Takes the rows that follow a split out of `leaf`, into a new one.
    fn divide(
        &mut self,
        leaf: &mut Leaf,
        (place, split): (usize, Split),
        branch: usize,
        is_last: bool,
    ) -> (BinSet, Leaf) {
        let candidate = self.candidates[place];
        let start: usize = self.candidates[..place].iter().map(|c| c.bin_count).sum();
        let histogram = &leaf.histograms[start..][..candidate.bin_count];
        let bins = self.regulariser.bins_of(split, histogram, leaf.sums);
        let is_inside = bins.as_table(candidate.bin_count);
        let spans = [0, 1].map(|part| {
            let span = leaf.spans[part].clone();
            let middle = span.start
                + partition(&mut self.rows[part][span.clone()], candidate, &is_inside, self.spare);
            leaf.spans[part].end = middle;
            middle..span.end
        });
        (leaf.sums, leaf.depth, leaf.parent) =
            (leaf.sums - split.inside, leaf.depth + 1, Some((branch, 0)));
        let mut inside = Leaf {
            spans,
            sums: split.inside,
            depth: leaf.depth,
            parent: Some((branch, 1)),
            histograms: Vec::new(),
            best: None,
        };
        leaf.best = None;
        if leaf.depth < MAX_DEPTH && !is_last {
            // The larger side's histograms are what the smaller's leave of their parent's.
            let is_inside_smaller = inside.spans[0].len() < leaf.spans[0].len();
            let smaller = if is_inside_smaller { &inside } else { &*leaf };
            inside.histograms = self.histograms(smaller.spans[0].clone());
            vectorised!(for (all, &part) in leaf.histograms.iter_mut().zip(&inside.histograms) {
                *all = *all - part;
            });
            if !is_inside_smaller {
                std::mem::swap(&mut leaf.histograms, &mut inside.histograms);
            }
            self.find_split(leaf);
            self.find_split(&mut inside);
        }
        (bins, inside)
    }

    fn histograms(&self, span: Range<usize>) -> Vec<GradientPair> {
        let bins: usize = self.candidates.iter().map(|candidate| candidate.bin_count).sum();
        // With room at the end, any byte is a valid place in any histogram and needs no check.
        let mut histograms = vec![GradientPair::default(); bins + 256];
        let mut rest = Cell::from_mut(&mut histograms[..]).as_slice_of_cells();
        let mut next = |candidate: &Candidate<'_>| {
            let own = rest.first_chunk::<256>().expect("there is room at the end");
            rest = &rest[candidate.bin_count..];
            own
        };
        let rows = &self.rows[0][span];
        let (groups, singles) = self.candidates.as_chunks::<ABREAST>();
        for group in groups {
            tally(rows, self.gradients, group.each_ref().map(|c| (c.rows, next(c))));
        }
        for single in singles {
            tally(rows, self.gradients, [(single.rows, next(single))]);
        }
        histograms.truncate(bins);
        histograms
    }

    fn find_split(&self, leaf: &mut Leaf) {
        if leaf.sums.hessian < 2.0 * self.regulariser.least_leaf {
            return;
        }
        let (mut rest, mut most) =
            (&leaf.histograms[..], LEAST_GAIN * self.regulariser.chance_gain);
        let (regulariser, mut scan) = (self.regulariser, Scan::default());
        vectorised!(for (place, candidate) in self.candidates.iter().enumerate() {
            let histogram;
            (histogram, rest) = rest.split_at(candidate.bin_count);
            let split = if candidate.is_categorical {
                Some(regulariser.split_categories(histogram, leaf.sums)).filter(|it| it.gain > most)
            } else {
                regulariser.split_ranges(histogram, leaf.sums, &mut scan, most)
            };
            if let Some(split) = split {
                (leaf.best, most) = (Some((place, split)), split.gain);
            }
        });
    }
}

#[inline]
fn tally<const N: usize>(
    rows: &[u32],
    gradients: &[GradientPair],
    columns: [(&[u8], &[Cell<GradientPair>; 256]); N],
) {
    let columns = columns.map(|(bins, histogram)| (&bins[..gradients.len()], histogram));
    for &row in rows {
        let gradient = gradients[row as usize];
        for (bins, histogram) in columns {
            histogram[usize::from(bins[row as usize])].update(|sums| sums + gradient);
        }
    }
}

/// Moves the rows whose bins are inside to the end, in order, and counts the others.
fn partition(
    rows: &mut [u32],
    candidate: Candidate<'_>,
    is_inside: &[u8; 256],
    spare: &mut Vec<u32>,
) -> usize {
    if spare.len() < rows.len() {
        spare.resize(rows.len(), 0);
    }
    let mut inside = 0;
    for at in 0..rows.len() {
        let row = rows[at];
        (rows[at - inside], spare[inside]) = (row, row);
        inside += usize::from(is_inside[usize::from(candidate.rows[row as usize])]);
    }
    let outside = rows.len() - inside;
    rows[outside..].copy_from_slice(&spare[..inside]);
    outside
}
