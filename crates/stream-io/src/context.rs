//! What deciding how to read an input needs and changes.

use stream_core::{Arrival, message};

use crate::error::{InputError, Result};
use crate::partition::Partition;
use crate::{Format, ReadOptions, Schema};

pub(crate) struct Context<'a> {
    pub(crate) options: &'a ReadOptions,
    pub(crate) schema: &'a mut Schema,
    pub(crate) partition: Partition,
}

impl Context<'_> {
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
        Ok(())
    }
}
