//! Many rows and labels that a schema takes all of, or none.

use stream_core::{RowBuf, Task};

use super::{Classes, Guess, Kind, LabelMap, Mark, Schema};
use crate::error::Result;
use crate::{Encoder, Value};

/// What it takes to put a schema back as it was.
#[doc(hidden)]
pub struct Trial {
    mark: Mark,
    guessed: Vec<(usize, Kind, Option<Box<Guess>>)>,
    numbered: Vec<usize>,
    labels: Option<LabelMap>,
    class_count: usize,
}

impl Trial {
    pub fn begin(schema: &mut Schema) -> Self {
        let (mark, class_count) = (schema.mark(), schema.classes.spellings.len());
        Self { mark, guessed: Vec::new(), numbered: Vec::new(), labels: None, class_count }
    }

    /// As [`Encoder::encode`].
    pub fn encode(
        &mut self,
        encoder: &mut Encoder,
        schema: &mut Schema,
        row: &mut RowBuf,
    ) -> Result<()> {
        encoder.encode(schema, row)?;
        self.guessed.append(&mut schema.just_guessed);
        self.numbered.append(&mut schema.just_numbered);
        Ok(())
    }

    /// The target that `label` stands for. Each label may come from another program, so one may
    /// say `yes` and the next `1`.
    pub fn target(&mut self, label: Value<'_>, schema: &mut Schema) -> Result<Option<f64>> {
        if schema.task == Task::Binary {
            schema.labels.forget_spellings();
            self.labels.get_or_insert_with(|| schema.labels.clone());
        }
        schema.target_in_memory(label)
    }

    pub fn undo(self, schema: &mut Schema) {
        (schema.just_guessed, schema.just_numbered) = (self.guessed, self.numbered);
        schema.roll_back(self.mark);
        self.labels.into_iter().for_each(|labels| schema.labels = labels);
        if schema.classes.spellings.len() > self.class_count {
            let earlier = schema.classes.spellings[..self.class_count].to_vec();
            schema.classes = Classes::restore(earlier).expect("they were classes before");
        }
    }
}
