//! Labelled rows that are kept to be learned or scored again.

use stream_core::{
    Batch, Example, Learner, Persist, Record, RowBuf, StateError, StateReader, StateWriter,
};

use crate::base::{Mean, is_miss};

#[derive(Default)]
pub(crate) struct Rows(Batch);

impl Rows {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn push(&mut self, example: Example<'_>) {
        self.0.push(Record::new(example.row(), Some(example.target()), example.weight()));
    }

    pub fn iter(&self) -> impl Iterator<Item = Example<'_>> {
        self.0
            .iter()
            .filter_map(|kept| Example::weighted(kept.row, kept.label? == 1.0, kept.weight))
    }

    /// The share of these rows' weight that `model` gets wrong.
    pub fn error_of(&self, model: &dyn Learner) -> f64 {
        Mean::of(self.iter().map(|e| (f64::from(is_miss(model.predict(e.row()), e)), e.weight())))
    }
}

impl Persist for Rows {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.len());
        for example in self.iter() {
            out.write(&(RowBuf::from(example.row()), example.label(), example.weight()));
        }
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        for _ in 0..input.read::<usize>()? {
            let (row, label, weight): (RowBuf, bool, f64) = input.read()?;
            input.check_row(row.as_row())?;
            check_weight(weight)?;
            self.0.push(Record::new(row.as_row(), Some(label.into()), weight));
        }
        Ok(())
    }
}

pub(crate) fn check_weight(weight: f64) -> Result<(), StateError> {
    let possible = (stream_core::MIN_WEIGHT..=stream_core::MAX_WEIGHT).contains(&weight);
    StateError::unless(possible, "a stored row has an impossible weight")
}

/// The batch that is being filled, and a bounded number of full ones.
pub(crate) struct History {
    pub open: Rows,
    /// Oldest first.
    pub full: Vec<Rows>,
    /// Batches that were dropped, whose buffers are used again.
    spare: Vec<Rows>,
    batch: usize,
    limit: usize,
}

impl History {
    pub fn new(batch: usize, limit: usize) -> Self {
        Self { open: Rows::default(), full: Vec::new(), spare: Vec::new(), batch, limit }
    }

    /// Adds a row, and says whether it completed a batch.
    pub fn push(&mut self, example: Example<'_>) -> bool {
        self.open.push(example);
        if self.open.len() < self.batch {
            return false;
        }
        self.keep_last(self.limit - 1);
        let mut next = self.spare.pop().unwrap_or_default();
        next.clear();
        self.full.push(std::mem::replace(&mut self.open, next));
        true
    }

    pub fn keep_last(&mut self, batches: usize) {
        self.spare.extend(self.full.drain(..self.full.len().saturating_sub(batches)));
    }

    /// The rows in `batches` full batches and the open one.
    pub fn span(&self, batches: usize) -> f64 {
        (batches * self.batch + self.open.len()) as f64
    }
}

impl Persist for History {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.full.len());
        self.full.iter().chain([&self.open]).for_each(|rows| rows.save(out));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        let count: usize = input.read()?;
        StateError::unless(count <= self.limit, "there are too many batches")?;
        self.full.resize_with(count, Rows::default);
        self.full.iter_mut().chain([&mut self.open]).try_for_each(|rows| rows.restore(input))
    }
}
