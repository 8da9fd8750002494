//! A tree that splits its leaves within a budget of memory, and never takes a split back.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use stream_core::{Gauge, Persist, Row, Settings, StateError, StateReader, StateWriter};

use super::growth::{Growth, MEMORY};
use super::split::{Split, Test};

/// A tree's size is counted in slots of about this many bytes, alike on every platform.
const SLOT_BYTES: f64 = 128.0;
/// The slots of a node; the statistics of a feature take one.
const NODE_SLOTS: usize = 3;

/// The leaf of one task's tree.
pub(crate) trait Splittable: Default + Serialize + DeserializeOwned {
    /// A weight for each class.
    type Classes;

    /// A new leaf, with the classes that its parent's split expects it to get.
    fn inheriting(classes: Self::Classes) -> Self;

    /// The slots of its statistics.
    fn slots(&self) -> usize;

    /// The split to make, if an attempt is due and there is enough evidence.
    fn attempt_split(&mut self, growth: &Growth) -> Option<Split<Self::Classes>>;

    fn is_sound(&self) -> bool;
}

#[derive(Serialize, Deserialize)]
enum Node<L> {
    Leaf(Box<L>),
    /// With the position of its first child. Its children are side by side, and after it.
    Fork(Test, usize),
}

pub(crate) struct GrowingTree<L> {
    growth: Growth,
    max_slots: usize,
    /// The root is first.
    nodes: Vec<Node<L>>,
    slots: usize,
}

impl<L: Splittable> GrowingTree<L> {
    pub fn new(settings: &Settings) -> Self {
        let max_slots = (settings.number(&MEMORY) * 1e6 / SLOT_BYTES) as usize;
        let nodes = vec![Node::Leaf(Box::default())];
        Self { growth: Growth::new(settings), max_slots, nodes, slots: NODE_SLOTS }
    }

    /// The leaf that a row reaches, with its position and depth.
    #[inline]
    pub fn descend(&self, row: Row<'_>) -> (&L, usize, usize) {
        let (mut position, mut depth) = (0, 0);
        loop {
            match &self.nodes[position] {
                Node::Leaf(leaf) => return (leaf, position, depth),
                Node::Fork(test, first_child) => position = first_child + test.branch(row),
            }
            depth += 1;
        }
    }

    /// Has the row's leaf `learn`, with whether it may grow, and then splits it if that is due.
    #[inline]
    pub fn teach<P>(&mut self, row: Row<'_>, learn: impl FnOnce(&mut L, bool) -> P) -> P {
        let (_, position, depth) = self.descend(row);
        let Node::Leaf(leaf) = &mut self.nodes[position] else {
            unreachable!("a descent ends at a leaf")
        };
        let (may_grow, before) = (self.slots < self.max_slots, leaf.slots());
        let prediction = learn(leaf, may_grow);
        self.slots += leaf.slots() - before;
        if may_grow
            && depth < self.growth.max_depth
            && let Some(split) = leaf.attempt_split(&self.growth)
        {
            self.slots = self.slots - leaf.slots() + NODE_SLOTS * split.branches.len();
            self.nodes[position] = Node::Fork(split.test, self.nodes.len());
            let children = split.branches.into_iter().map(L::inheriting);
            self.nodes.extend(children.map(|leaf| Node::Leaf(Box::new(leaf))));
        }
        prediction
    }

    pub fn size_gauge(&self) -> Gauge {
        Gauge::new("nodes", self.nodes.len() as f64)
    }
}

impl<L: Splittable> Persist for GrowingTree<L> {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.nodes);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        let nodes: Vec<Node<L>> = input.read()?;
        let slots_of = |(position, node): (usize, &Node<L>)| match node {
            Node::Leaf(leaf) => leaf.is_sound().then(|| NODE_SLOTS + leaf.slots()),
            Node::Fork(test, first_child) => {
                let end = first_child.saturating_add(test.branches());
                (*first_child > position && end <= nodes.len()).then_some(NODE_SLOTS)
            }
        };
        let slots =
            nodes.iter().enumerate().try_fold(0, |sum, node| slots_of(node)?.checked_add(sum));
        StateError::unless(slots > Some(0), "the tree is malformed")?;
        (self.slots, self.nodes) = (slots.unwrap_or(0), nodes);
        Ok(())
    }
}
