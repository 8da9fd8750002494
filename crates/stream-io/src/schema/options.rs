//! What the options that name no column do to a schema, and which options it stands for.

use stream_core::{Task, message};

use super::Schema;
use super::dictionary::HASH_BITS;
use crate::error::{InputError, Result, quote};
use crate::kind::Kind;
use crate::{Deriving, ReadOptions, time_cell};

impl Schema {
    /// Takes in the options that do not name columns.
    pub(crate) fn start_input(&mut self, options: &ReadOptions) -> Result<()> {
        if let Some(bits) = options.hash_bits {
            if !HASH_BITS.contains(&bits) {
                return Err(InputError::new(message!(
                    "{--hash-bits} must be 1 to 30, not {}",
                    bits
                )));
            }
            if self.hash_bits != Some(bits) && self.feature_count() > 0 {
                let before = self.hash_bits.map_or("no".to_owned(), |bits| bits.to_string());
                return Err(InputError::new(message!(
                    "{--hash-bits {}} contradicts the model, which has {} hash bits; leave the \
                     option out, or start a new model",
                    bits,
                    before
                )));
            }
            self.hash_bits = Some(bits);
        }
        self.dictionary.set_limit(options.max_features);
        self.lost_labels.clear();
        (self.raw_rows, self.is_bound) = Default::default();
        self.start_clock(options)?;
        for cross in options.cross.iter().map(|cross| cross.trim().to_owned()) {
            if !cross.contains(':') {
                return Err(InputError::new(message!(
                    "{--cross {}} needs two columns, as A:B",
                    quote(cross)
                )));
            }
            self.may_derive = true;
            if !self.crosses.contains(&cross) {
                self.crosses.push(cross);
            }
        }
        options.task.into_iter().try_for_each(|task| self.set_task(task))?;
        if options.positive.is_some() && self.task != Task::Binary {
            return Err(InputError::new(message!(
                "{--positive} tells one class from the rest, and the task is {}; leave it out",
                self.task
            )));
        }
        self.labels.start_input(options.positive.as_deref())
    }

    /// Takes in the options about time that do not name columns.
    fn start_clock(&mut self, options: &ReadOptions) -> Result<()> {
        if let Some(format) = &options.date_format {
            time_cell::check_format(format)?;
            self.date_format = Some(format.clone());
        }
        self.deriving =
            if options.label_time.is_some() { Deriving::ForTiming } else { options.deriving };
        self.leaves_out_dates |= options.deriving == Deriving::Nothing && self.columns.is_empty();
        if options.time.as_ref().is_some_and(|clock| options.calendar.contains(clock)) {
            self.has_month = Some(true);
        }
        if options.join || options.label_time.is_some() {
            self.expect_uneven_waits();
        }
        if options.time.is_some() {
            self.replace_kind(Kind::FoundClock, Kind::Date);
        } else if self.deriving == Deriving::ForTiming {
            self.replace_kind(Kind::FoundClock, Kind::Time);
        }
        if options.outcomes.is_some() {
            if options.join {
                return Err(InputError::new(message!(
                    "{--join} and {--labels} are two ways to give labels by id; leave out {--join}"
                )));
            }
            self.replace_kind(Kind::JoinId, Kind::Id);
        }
        match (options.join, options.label_time.is_some()) {
            (true, true) => Err(InputError::new(message!(
                "{--join} and {--label-time} are two ways to say when a label comes; keep {--join} \
                 if labels are rows of their own, and {--label-time} if each row has its label"
            ))),
            (false, false) => Ok(()),
            _ => {
                self.forget_arrival();
                Ok(())
            }
        }
    }

    /// The options about labels, columns and hashing that this schema stands for.
    pub fn options(&self) -> ReadOptions {
        let settled = |kind| {
            let columns = self.columns.iter().filter(|c| c.kind == kind && c.guess.is_none());
            columns.map(|column| column.name.clone()).collect()
        };
        let positive = self.class_name(true).filter(|_| self.labels.one_against_rest);
        ReadOptions {
            positive: positive.map(str::to_owned),
            drop: settled(Kind::Dropped),
            categorical: settled(Kind::Categorical),
            text: settled(Kind::Text),
            calendar: settled(Kind::Calendar),
            cross: self.crosses.clone(),
            time: self.named_clock().map(str::to_owned),
            date_format: self.date_format.clone(),
            hash_bits: self.hash_bits,
            ..ReadOptions::default()
        }
    }
}
