//! One seeded draw of a definition.

use rand::{RngExt, SeedableRng};
use stream_core::{Batch, Recipe, Record, RowBuf, Task};

use crate::generator::{FLIPS, ROWS};
use crate::{ChangePoint, Generator, Random};

/// Small enough for a batch to stay in cache while several learners read it.
const BATCH_ROWS: usize = 1024;

/// Rows that are drawn as they are asked for.
///
/// As an iterator it gives a binary label. In the other tasks that says only whether the
/// label is above 0, so use [`targets`](Self::targets) or [`fill`](Self::fill).
pub struct Stream {
    generator: Box<dyn Generator>,
    task: Task,
    random: Random,
    flips: f64,
    position: u64,
    rows: u64,
    row: RowBuf,
}

impl Stream {
    pub(crate) fn new(recipe: &Recipe<dyn Generator>, task: Task, seed: u64) -> Self {
        let (mut generator, mut random) = (recipe.build(), Random::seed_from_u64(seed));
        generator.start(&mut random);
        let rows = recipe.settings().number(&ROWS) as u64;
        let flips = if task == Task::Binary { recipe.settings().number(&FLIPS) } else { 0.0 };
        Self { generator, task, random, flips, position: 0, rows, row: RowBuf::default() }
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.generator.width()
    }

    /// What is to be predicted.
    pub fn task(&self) -> Task {
        self.task
    }

    /// Where the rule changes, in order. A rule that changes at random gives those so far.
    pub fn change_points(&self) -> Vec<ChangePoint> {
        self.generator.change_points()
    }

    /// Replaces the contents of `batch` with the next rows, and says whether there were any.
    pub fn fill(&mut self, batch: &mut Batch) -> bool {
        batch.clear();
        while batch.len() < BATCH_ROWS
            && let Some(target) = self.advance()
        {
            batch.push(Record::new(self.row.as_row(), Some(target), 1.0));
        }
        !batch.is_empty()
    }

    /// The rows with labels of any task: 0 or 1, the number of a class, or a number.
    pub fn targets(mut self) -> impl Iterator<Item = (RowBuf, f64)> {
        std::iter::from_fn(move || self.advance().map(|target| (self.row.clone(), target)))
    }

    fn advance(&mut self) -> Option<f64> {
        if self.position == self.rows {
            return None;
        }
        self.row.clear();
        let target = self.generator.draw(self.position, &mut self.random, &mut self.row);
        self.position += 1;
        // Drawn even when nothing flips, so that a seed gives the same features at any noise.
        let is_flipped = self.random.random::<f64>() < self.flips;
        Some(if is_flipped { 1.0 - target } else { target })
    }
}

impl Iterator for Stream {
    type Item = (RowBuf, bool);

    fn next(&mut self) -> Option<Self::Item> {
        self.advance().map(|target| (self.row.clone(), target > 0.0))
    }
}
