//! What deciding how to read an input needs and changes.

use stream_core::{Arrival, message};

use crate::error::{InputError, Result};
use crate::missing::MissingWords;
use crate::partition::Partition;
use crate::{Format, ReadOptions, Schema};

pub(crate) struct Context<'a> {
    pub(crate) options: &'a ReadOptions,
    pub(crate) schema: &'a mut Schema,
    pub(crate) partition: Partition,
}

impl Context<'_> {
    /// Gives the schema the words of `--missing`, for a format that has no null.
    pub(crate) fn take_missing_words(&mut self) {
        if let Some(words) = &self.options.missing {
            self.schema.missing_words = MissingWords::new(Some(words));
            self.schema.spells_nulls = false;
        }
    }

    /// Refuses words of `--missing` that the format has not taken, as they would be read as values.
    pub(crate) fn refuse_untaken_missing_words(&self) -> Result<()> {
        let words = MissingWords::new(self.options.missing.as_deref());
        if words.chosen().is_none_or(<[_]>::is_empty) || words == self.schema.missing_words {
            return Ok(());
        }
        Err(InputError::new(message!(
            "{--missing} is for CSV, and this format has a missing value of its own; write that in \
             place of those values, and leave the option out"
        )))
    }

    /// Refuses what only a format with named columns can do.
    pub(crate) fn refuse_times_and_joins(&self, format: Format) -> Result<()> {
        let remedy = "convert it to CSV, JSON Lines or Parquet";
        if self.options.time.is_some() || self.options.label_time.is_some() || self.options.join {
            return Err(InputError::new(message!(
                "{} has no columns for {--time}, {--label-time} or {--join}; {}",
                format.to_string(),
                remedy
            )));
        }
        if !(self.options.text.is_empty() && self.options.calendar.is_empty()) {
            return Err(InputError::new(message!(
                "{} has no columns for {--text} or {--calendar}; {}",
                format.to_string(),
                remedy
            )));
        }
        if self.schema.named_clock().is_some() || self.schema.arrival() != Arrival::AfterDelay {
            return Err(InputError::new(format!(
                "{format} has no columns for the times or ids that the model goes by; {remedy}"
            )));
        }
        self.refuse_untaken_missing_words()
    }
}
