//! One seeded draw of a definition.

use rand::{RngExt, SeedableRng};
use stream_core::{Batch, Label, Recipe, Record, RowBuf};

use crate::generator::{FLIPS, ROWS};
use crate::{ChangePoint, Generator, Random};

/// Small enough for a batch to stay in cache while several learners read it.
const BATCH_ROWS: usize = 1024;

/// Rows that are drawn as they are asked for.
pub struct Stream {
    generator: Box<dyn Generator>,
    random: Random,
    flips: f64,
    position: u64,
    rows: u64,
    row: RowBuf,
}

impl Stream {
    pub(crate) fn new(recipe: &Recipe<dyn Generator>, seed: u64) -> Self {
        let (mut generator, mut random) = (recipe.build(), Random::seed_from_u64(seed));
        generator.start(&mut random);
        let (rows, flips) =
            (recipe.settings().number(&ROWS) as u64, recipe.settings().number(&FLIPS));
        Self { generator, random, flips, position: 0, rows, row: RowBuf::default() }
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.generator.width()
    }

    /// Where the rule changes, in order. A rule that changes at random gives those so far.
    pub fn change_points(&self) -> Vec<ChangePoint> {
        self.generator.change_points()
    }

    /// Replaces the contents of `batch` with the next rows, and says whether there were any.
    pub fn fill(&mut self, batch: &mut Batch) -> bool {
        batch.clear();
        while batch.len() < BATCH_ROWS
            && let Some(label) = self.advance()
        {
            batch.push(Record::new(self.row.as_row(), Some(label), 1.0));
        }
        !batch.is_empty()
    }

    fn advance(&mut self) -> Option<Label> {
        if self.position == self.rows {
            return None;
        }
        self.row.clear();
        let label = self.generator.draw(self.position, &mut self.random, &mut self.row);
        self.position += 1;
        // Drawn even when nothing flips, so that a seed gives the same features at any noise.
        Some(label ^ (self.random.random::<f64>() < self.flips))
    }
}

impl Iterator for Stream {
    type Item = (RowBuf, Label);

    fn next(&mut self) -> Option<Self::Item> {
        self.advance().map(|label| (self.row.clone(), label))
    }
}
