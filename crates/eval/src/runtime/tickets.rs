//! Rows that have been predicted and wait for their labels.

use std::collections::{BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};
use stream_core::RowBuf;

use super::join::Key;
use super::predictors::{LabelOf, Predictor};
use super::queue::Queue;

/// What a waiting row takes besides its packed contents, in the queue and in the index of ids.
const OVERHEAD_BYTES: usize = 128;

/// A waiting row. What is needed only when its label comes is packed, which halves its size.
#[derive(Serialize, Deserialize)]
pub(super) struct Ticket {
    /// The clock when it was predicted, in microseconds.
    pub issued: i64,
    /// The evidence that the learner has drawn from its wait so far.
    pub prior_evidence: f32,
    /// Among which rows its wait is counted.
    pub stratum: u8,
    packed: Box<[u8]>,
}

/// All that was known and said when a row was predicted.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(super) struct Contents<P: Predictor> {
    pub key: Option<Key>,
    pub answer: P::Answer,
    /// The label that a row of a recorded stream came with. It has been scored, and not learned.
    pub label: Option<LabelOf<P>>,
    pub weight: f64,
    #[serde(with = "stream_core::state::packed_row")]
    pub row: RowBuf,
    /// What the learner asked to have kept. It is packed as a list would be, but all at once.
    #[serde(skip)]
    pub trace: Vec<f64>,
}

impl Ticket {
    pub fn new<P: Predictor>(issued: i64, contents: &Contents<P>, buffer: &mut Vec<u8>) -> Self {
        buffer.clear();
        let head = (contents, contents.trace.len());
        *buffer =
            postcard::to_extend(&head, std::mem::take(buffer)).expect("a vector takes any bytes");
        buffer.extend(contents.trace.iter().flat_map(|word| word.to_le_bytes()));
        Self { issued, prior_evidence: 0.0, stratum: 0, packed: buffer.as_slice().into() }
    }

    fn bytes(&self) -> usize {
        self.packed.len() + OVERHEAD_BYTES
    }

    pub fn try_contents<P: Predictor>(&self) -> Option<Contents<P>> {
        let ((contents, count), rest): ((Contents<P>, usize), _) =
            postcard::take_from_bytes(&self.packed).ok()?;
        let words: &[_] = rest.as_chunks().0.get(..count)?;
        Some(Contents {
            trace: words.iter().copied().map(f64::from_le_bytes).collect(),
            ..contents
        })
    }

    pub fn contents<P: Predictor>(&self) -> Contents<P> {
        self.try_contents().expect("a ticket is packed here, or checked when it is restored")
    }
}

/// The tickets by the number of their row, and when the labels that they carry are due. An entry
/// of a schedule outlives a ticket that expires, so that its label can be counted as late.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Tickets {
    pub waiting: Queue<Ticket>,
    /// The numbers of the rows whose labels come after the fixed delay.
    pub delayed: VecDeque<u64>,
    /// Label times, with the numbers of their rows.
    pub scheduled: BTreeSet<(i64, u64)>,
    /// The memory of those that wait.
    #[serde(skip)]
    bytes: usize,
}

impl Tickets {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// To be called once they have been restored.
    pub fn count_bytes(&mut self) {
        self.bytes = self.waiting.iter().map(|(_, ticket)| ticket.bytes()).sum();
    }

    #[inline]
    pub fn insert(&mut self, number: u64, ticket: Ticket) {
        self.bytes += ticket.bytes();
        self.waiting.insert(number, ticket);
    }

    #[inline]
    pub fn remove(&mut self, number: u64) -> Option<Ticket> {
        self.waiting.remove(number).inspect(|ticket| self.bytes -= ticket.bytes())
    }

    /// Changes the contents of a ticket, if it is waiting.
    pub fn amend<P: Predictor>(
        &mut self,
        number: u64,
        buffer: &mut Vec<u8>,
        change: impl FnOnce(&mut Contents<P>),
    ) {
        let Some(ticket) = self.waiting.get_mut(number) else { return };
        let mut contents = ticket.contents();
        change(&mut contents);
        self.bytes -= ticket.bytes();
        ticket.packed = Ticket::new(ticket.issued, &contents, buffer).packed;
        self.bytes += ticket.bytes();
    }
}
