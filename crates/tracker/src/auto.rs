//! The learner of a yes or no: the cheap experts, the table on top of them, and what keeps both safe
//! from class weights and sorted labels.

use std::sync::OnceLock;

use stream_core::{
    Censored, Example, Gauge, Learner, Outcome, Persist, Row, Signal, StateError, StateReader,
    StateWriter, Weights,
};

use crate::binary_table::BinaryTable;
use crate::class_weights::ClassWeights;
use crate::dispatch::{AnyModel, on_this_processor};
use crate::label_order::{LabelOrder, Refit};
use crate::lesson::Lesson;
use crate::part::{Part, Parts};

/// The default learner. The [crate's page](crate) says how it works.
///
/// Its [`weights`](Learner::weights) are those of the linear experts on the scaled features, so
/// their sizes can be compared. Its gauges are `memory_rows`, the memory length in favour, and
/// `tree_gain`, the share of the linear experts' recent log loss that the trees save.
pub struct Auto {
    model: Box<dyn AnyModel>,
    class_weights: ClassWeights,
    label_order: LabelOrder,
    /// `auto-fast` has none.
    table: Option<Box<BinaryTable>>,
    /// Made by the first frozen prediction since anything was learned.
    refit: OnceLock<Option<Refit>>,
}

impl Default for Auto {
    fn default() -> Self {
        Self::lacking(None)
    }
}

impl Auto {
    /// A learner that lacks one part.
    pub fn without(part: Part) -> Self {
        Self::lacking(Some(part))
    }

    /// `auto-fast`: the cheap experts alone, without label history and boosted trees.
    pub fn fast() -> Self {
        Self::without_table(None)
    }

    /// `auto-fast`, lacking one part.
    pub fn fast_without(part: Part) -> Self {
        Self::without_table(Some(part))
    }

    fn lacking(part: Option<Part>) -> Self {
        let parts = part.map_or(Parts::ALL, |part| Parts::ALL.without(part));
        Self { table: Some(Box::new(BinaryTable::new(parts))), ..Self::without_table(part) }
    }

    fn without_table(part: Option<Part>) -> Self {
        Self {
            model: on_this_processor(part),
            class_weights: ClassWeights::default(),
            label_order: LabelOrder::default(),
            table: None,
            refit: OnceLock::new(),
        }
    }

    /// Returns the notes that are the cheap experts'.
    fn teach_table<'a>(&mut self, row: Row<'_>, lesson: Lesson, notes: &'a [f64]) -> &'a [f64] {
        let labels = self.model.labels();
        self.table.as_mut().map_or(notes, |table| table.learn_late(row, lesson, notes, labels))
    }

    /// Takes note of an example, and returns it as the model is to learn it.
    #[inline]
    fn admit<'a>(&mut self, example: Example<'a>) -> Example<'a> {
        self.refit.take();
        let example = self.class_weights.factor_out(example);
        self.label_order.record(example);
        example
    }
}

impl Learner for Auto {
    fn predict(&self, row: Row<'_>) -> f64 {
        let base = self.model.predict(row);
        self.class_weights
            .odds()
            .apply(self.table.as_ref().map_or(base, |t| t.predict(row, base, None)))
    }

    fn predict_in_batch(&self, row: Row<'_>) -> f64 {
        let probability = match self.refit.get_or_init(|| self.label_order.refit(&*self.model)) {
            Some(refit) => refit.predict(row),
            None => {
                let base = self.model.predict_in_batch(row);
                self.table.as_ref().map_or(base, |table| table.predict_in_batch(row, base))
            }
        };
        self.class_weights.odds().apply(probability)
    }

    fn predict_traced(&self, row: Row<'_>, notes: &mut Vec<f64>) -> f64 {
        let base = self.model.predict_traced(row, notes);
        let probability = self.table.as_ref().map_or(base, |t| t.predict(row, base, Some(notes)));
        self.class_weights.odds().apply(probability)
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        let odds = self.class_weights.odds();
        let example = self.admit(example);
        let Outcome { prediction: base, signal, .. } = self.model.learn(example);
        let probability = self.table.as_mut().map_or(base, |table| table.learn(example, base));
        Outcome::new(odds.apply(probability), signal)
    }

    fn learn_censored(&mut self, row: Row<'_>, notes: &[f64], mut silence: Censored) {
        self.refit.take();
        silence.weight = self.class_weights.of_unknown_class(silence.weight);
        let notes = self.teach_table(row, Lesson::of_silence(silence), notes);
        self.model.learn_censored(row, notes, silence);
    }

    fn learn_late(&mut self, example: Example<'_>, notes: &[f64], taught: f64) -> Signal {
        let example = self.admit(example);
        let notes = self.teach_table(example.row(), Lesson::of_label(example, taught), notes);
        self.model.learn_late(example, notes, taught)
    }

    fn row_served(&mut self) {
        self.table.iter_mut().for_each(|table| table.row_served());
    }

    fn weights(&self) -> Option<Weights> {
        let weights = self.model.weights()?;
        Some(Weights { bias: weights.bias + self.class_weights.log_ratio(), ..weights })
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.model.gauges()
    }
}

impl Persist for Auto {
    fn save(&self, out: &mut StateWriter) {
        self.model.save(out);
        out.section(stream_core::Section::new("class weights", 1), |out| {
            self.class_weights.save(out)
        });
        out.section(stream_core::Section::new("label order", 1), |out| self.label_order.save(out));
        if let Some(table) = &self.table {
            out.section(stream_core::Section::new("table", 1), |out| out.write(table));
        }
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.refit.take();
        self.model.restore(input)?;
        let saved = input.section(stream_core::Section::new("class weights", 1), |input| {
            self.class_weights.restore(input)
        })?;
        if saved.is_none() && self.model.has_learned_weights() {
            self.class_weights = ClassWeights::Literal;
        }
        input.section(stream_core::Section::new("label order", 1), |input| {
            self.label_order.restore(input)
        })?;
        if let Some(table) = &mut self.table {
            // A file from before there was a table leaves it empty.
            if let Some(saved) =
                input.section(stream_core::Section::new("table", 1), StateReader::read)?
            {
                *table = saved;
            }
            StateError::unless(table.is_sound(), "its trees or its label history are malformed")?;
        }
        Ok(())
    }
}
