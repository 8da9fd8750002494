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
    /// The node after `node`. A leaf stays as it is, so that many trees can be walked in step.
    #[inline]
    pub fn descend(&self, node: u8, row: &[u8; 256]) -> u8 {
        let branch = &self.branches[usize::from(node) % MAX_LEAVES];
        let side = branch.bins.contains(row[usize::from(branch.column)]);
        let child = branch.children[usize::from(side)];
        std::hint::select_unpredictable(usize::from(node) < MAX_LEAVES, child, node)
    }

    /// Children come after their parents, so every walk ends.
    pub fn is_sound(&self, margins: usize) -> bool {
        let nodes = MAX_LEAVES + self.values.len() / margins;
        let leads_on = |(branch, at): (&Branch, u8)| {
            branch.children.iter().all(|&child| child > at && usize::from(child) < nodes)
        };
        self.branches.iter().zip(0..).all(leads_on) && self.values.iter().all(|v| v.is_finite())
    }
}
