//! One column of the window, in pieces that a fit can share.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

const PIECE: usize = 1024;

/// A queue of values whose clones cost next to nothing.
#[derive(Clone, Debug, Default)]
pub(super) struct Column {
    /// The oldest values, which have been dropped but are still in its first piece.
    dropped: usize,
    full: VecDeque<Arc<[f32]>>,
    latest: Vec<f32>,
}

impl Column {
    #[inline]
    pub fn len(&self) -> usize {
        self.full.len() * PIECE + self.latest.len() - self.dropped
    }

    #[inline]
    pub fn push(&mut self, value: f32) {
        self.latest.push(value);
        if self.latest.len() == PIECE {
            std::hint::cold_path();
            self.full.push_back(self.latest.as_slice().into());
            self.latest.clear();
        }
    }

    /// Drops all but the latest so many.
    pub fn keep_latest(&mut self, count: usize) {
        self.dropped += self.len().saturating_sub(count);
        self.full.drain(..self.dropped / PIECE);
        self.dropped %= PIECE;
    }

    fn pieces(&self) -> impl Iterator<Item = &[f32]> {
        let pieces = self.full.iter().map(|piece| &**piece).chain([&*self.latest]);
        pieces.enumerate().map(|(at, piece)| &piece[if at == 0 { self.dropped } else { 0 }..])
    }

    /// The `count` values before the latest `skipped`. Those that it lacks count as zero.
    pub fn before(&self, skipped: usize, count: usize) -> Vec<f32> {
        let end = self.len().saturating_sub(skipped);
        let (mut found, mut unwanted) = (Vec::with_capacity(count), end.saturating_sub(count));
        found.resize(count.saturating_sub(end), 0.0);
        for piece in self.pieces() {
            let wanted = piece.get(unwanted..).unwrap_or_default();
            found.extend(&wanted[..wanted.len().min(count - found.len())]);
            unwanted = unwanted.saturating_sub(piece.len());
        }
        found
    }
}

impl From<Vec<f32>> for Column {
    fn from(values: Vec<f32>) -> Self {
        let pieces = values.chunks_exact(PIECE);
        Self {
            dropped: 0,
            latest: pieces.remainder().into(),
            full: pieces.map(Arc::from).collect(),
        }
    }
}

impl Serialize for Column {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.before(0, self.len()).serialize(out)
    }
}

impl<'de> Deserialize<'de> for Column {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Vec::deserialize(input).map(Self::from)
    }
}

#[test]
fn it_holds_what_a_plain_list_would_and_a_clone_stays_as_it_was() {
    let (mut column, mut plain) = (Column::default(), Vec::new());
    for turn in 0..200 {
        let draw = |seed| featurizer::draw(seed, turn) as usize % (3 * PIECE);
        let (clone, before) = (column.clone(), plain.clone());
        for value in (0..draw(0)).map(|at| (at as u32 + turn + 1) as f32) {
            column.push(value);
            plain.push(value);
        }
        column.keep_latest(draw(1));
        plain.drain(..plain.len().saturating_sub(draw(1)));
        let padded = [&[0.0; 6 * PIECE], &*plain].concat();
        assert_eq!(
            column.before(draw(2), draw(3)),
            padded[padded.len() - draw(2) - draw(3)..][..draw(3)]
        );
        assert_eq!(clone.before(0, clone.len()), before);
    }
}
