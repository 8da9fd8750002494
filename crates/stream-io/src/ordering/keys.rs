//! The order of rows, as bytes that sort so.

use stream_core::{Arrival, Time, plain_id};

/// What orders the ids of one instant: shorter first, so that whole numbers rise.
#[inline]
pub fn id_order(id: &[u8]) -> (usize, &[u8]) {
    (plain_id(id).len(), plain_id(id))
}

/// How the rows of one instant are ordered.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ties {
    AsGiven,
    ById,
    /// By id, and by their cells if they have none.
    ByAnything,
}

impl Ties {
    /// The order of a file counts where it decides when labels come, and looks deliberate.
    pub(super) fn of(arrival: Arrival, is_in_order: bool) -> Self {
        match arrival {
            Arrival::AtLabelTime => Self::ByAnything,
            Arrival::AfterDelay if !is_in_order => Self::ById,
            _ => Self::AsGiven,
        }
    }
}

#[derive(Default)]
pub(super) struct Key {
    bytes: Vec<u8>,
    /// Keys so far, which makes each distinct and keeps equal ones in their order.
    count: u64,
}

impl Key {
    pub(super) fn start(&mut self) -> &mut Self {
        self.bytes.clear();
        self
    }

    pub(super) fn number(&mut self, number: u64) -> &mut Self {
        self.bytes.extend(number.to_be_bytes());
        self
    }

    pub(super) fn rank(&mut self, rank: u8) -> &mut Self {
        self.bytes.push(rank);
        self
    }

    /// `otherwise` stands in for a missing time.
    pub(super) fn time(&mut self, time: Option<Time>, otherwise: i64) -> &mut Self {
        self.number(time.map_or(otherwise, Time::unix_micros).cast_unsigned() ^ 1 << 63)
    }

    pub(super) fn id(&mut self, id: &[u8]) -> &mut Self {
        let (length, id) = id_order(id);
        self.bytes.extend((length as u32).to_be_bytes());
        self.bytes.extend(id);
        self
    }

    pub(super) fn finish(&mut self) -> &[u8] {
        self.count += 1;
        &self.number(self.count).bytes
    }
}
