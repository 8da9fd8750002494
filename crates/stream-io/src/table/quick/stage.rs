//! Holds a row's features until they can be put in order.

use crate::sink::Sink;

/// The feature of one cell.
#[derive(Clone, Copy)]
pub(super) enum Found {
    Number(u32, f64),
    /// An index and a group.
    Category(u32, u32),
}

impl Found {
    #[inline(always)]
    pub(super) fn add_to(self, sink: &mut impl Sink) {
        match self {
            Self::Number(index, value) => sink.number(index, value),
            Self::Category(index, group) => sink.category(index, group),
        }
    }
}

impl Sink for Option<Found> {
    fn number(&mut self, index: u32, value: f64) {
        *self = Some(Found::Number(index, value));
    }

    fn category(&mut self, index: u32, group: u32) {
        *self = Some(Found::Category(index, group));
    }
}

pub(super) struct Stage {
    /// By their turn in a row.
    slots: Vec<Found>,
    /// A bit for each slot that this row has filled.
    filled: Vec<u64>,
    latest_turn: u32,
    is_in_order: bool,
}

impl Stage {
    pub(super) fn new(columns: usize) -> Self {
        Self {
            slots: vec![Found::Number(0, 0.0); columns],
            filled: vec![0; columns.div_ceil(64)],
            latest_turn: 0,
            is_in_order: true,
        }
    }

    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.filled.fill(0);
        (self.latest_turn, self.is_in_order) = (0, true);
    }

    #[inline(always)]
    pub(super) fn put(&mut self, turn: u32, found: Found) {
        self.slots[turn as usize] = found;
        self.filled[turn as usize / 64] |= 1 << (turn % 64);
        self.is_in_order &= turn >= self.latest_turn;
        self.latest_turn = turn;
    }

    /// Whether its features came in their turns.
    pub(super) fn is_in_order(&self) -> bool {
        self.is_in_order
    }

    #[inline(always)]
    pub(super) fn pour_into(&self, sink: &mut impl Sink) {
        for (slots, mut bits) in self.slots.chunks(64).zip(self.filled.iter().copied()) {
            while bits != 0 {
                slots[bits.trailing_zeros() as usize].add_to(sink);
                bits &= bits - 1;
            }
        }
    }
}
