//! One tree over binned rows.

use serde::{Deserialize, Serialize};

/// A tree has at most this many leaves. Nodes from this number on are leaves.
pub(crate) const MAX_LEAVES: usize = 32;

/// A set of bins. Ranges, missing values and sets of categories are all tested alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct BinSet([u32; 8]);

impl BinSet {
    pub fn insert(&mut self, bin: usize) {
        self.0[bin / 32] |= 1 << (bin % 32);
    }

    /// A 1 for each of the first so many bins that it has.
    pub fn as_table(&self, count: usize) -> [u8; 256] {
        let mut table = [0; 256];
        (0..count).for_each(|bin| table[bin] = self.contains(bin as u8).into());
        table
    }

    pub fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }

    /// The bins that go the other way than bin 0.
    pub fn unlike_first(self) -> Self {
        Self(self.0.map(|bits| if self.contains(0) { !bits } else { bits }))
    }

    /// The bins that go the other way than the bin before.
    pub fn unlike_previous(self) -> Self {
        let carry = |at: usize| at.checked_sub(1).map_or(0, |before| self.0[before] >> 31);
        Self(std::array::from_fn(|at| self.0[at] ^ (self.0[at] << 1 | carry(at))))
    }

    #[inline]
    pub fn contains(&self, bin: u8) -> bool {
        self.0[usize::from(bin) / 32] >> (bin % 32) & 1 == 1
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Branch {
    pub column: u8,
    /// The bins that lead to the second child.
    pub bins: BinSet,
    pub children: [u8; 2],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tree {
    /// The root is the first. One that is unused leads to the first leaf.
    pub branches: [Branch; MAX_LEAVES],
    /// What each leaf adds to each margin, leaf after leaf.
    pub values: Vec<f32>,
}

impl Default for Tree {
    fn default() -> Self {
        let unused = Branch { column: 0, bins: BinSet::default(), children: [MAX_LEAVES as u8; 2] };
        Self { branches: [unused; MAX_LEAVES], values: Vec::new() }
    }
}

impl Tree {
    /// The branches that are in use, each with the leaves under either child, a bit for each.
    pub fn sides(&self) -> impl Iterator<Item = (&Branch, [u32; 2])> {
        let mut under: [u32; 2 * MAX_LEAVES] = std::array::from_fn(|node| 1 << (node % MAX_LEAVES));
        self.branches.iter().enumerate().rev().filter_map(move |(at, branch)| {
            let sides = branch.children.map(|child| under[usize::from(child)]);
            under[at] = sides[0] | sides[1];
            (sides[0] != sides[1]).then_some((branch, sides))
        })
    }

    /// Children come after their parents, so every walk ends.
    pub fn is_sound(&self, margins: usize) -> bool {
        let nodes = MAX_LEAVES + (self.values.len() / margins).min(MAX_LEAVES);
        let leads_on = |(branch, at): (&Branch, u8)| {
            branch.children.iter().all(|&child| child > at && usize::from(child) < nodes)
        };
        self.branches.iter().zip(0..).all(leads_on) && self.values.iter().all(|v| v.is_finite())
    }
}
