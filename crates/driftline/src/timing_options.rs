//! How a user says when labels come, and what such options must agree on.

use std::num::NonZeroU64;
use std::time::Duration;

use eval::Timing;
use stream_core::{Arrival, Delay, Message, Task, message};
use stream_io::{Deriving, Input, Labels, ReadOptions, Reader, Schema};

use crate::Error;

#[cfg(feature = "clap")]
const HEADING: &str = "Time and late labels";

/// Changes to a model's [`Timing`]. Whatever is not set stays as the model has it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", command(about = None, long_about = None))]
#[non_exhaustive]
pub struct TimingOptions {
    /// Learn each row this long after predicting it: a number of rows, or a time by the clock such
    /// as 6h. Default: 0, or the loaded model's
    #[cfg_attr(feature = "clap", arg(long, value_name = "ROWS|TIME", help_heading = HEADING))]
    #[cfg_attr(feature = "clap", arg(allow_negative_numbers = true))]
    pub delay: Option<Delay>,

    /// How long a row is held for its label: a number of rows, or a time such as 2d
    #[cfg_attr(feature = "clap", arg(long, value_name = "ROWS|TIME", help_heading = HEADING))]
    #[cfg_attr(feature = "clap", arg(allow_negative_numbers = true))]
    pub wait: Option<Delay>,

    /// The label of a row whose wait ends without one, as for a click. Default: it is dropped
    #[cfg_attr(feature = "clap", arg(long, value_name = "LABEL", help_heading = HEADING))]
    #[cfg_attr(feature = "clap", arg(allow_negative_numbers = true))]
    pub default_label: Option<String>,

    /// The most rows that are held; past it, the wait of the oldest ends. Default: 2000000
    #[cfg_attr(feature = "clap", arg(long, value_name = "ROWS", help_heading = HEADING))]
    pub max_waiting: Option<NonZeroU64>,

    /// Replay a history as a scheduled job would have served it: labels are handed over only this
    /// often, such as 1d, at midnight by the clock. It is not saved with the model
    #[cfg_attr(feature = "clap", arg(long, value_name = "ROWS|TIME", help_heading = HEADING))]
    #[cfg_attr(feature = "clap", arg(allow_negative_numbers = true))]
    pub labels_every: Option<Delay>,
}

pub(crate) fn refuse<T>(message: impl Into<Message>) -> Result<T, Error> {
    Err(Error::Options(message.into()))
}

impl TimingOptions {
    /// `timing` with these changes, for an input that is read by `read` into `schema`. A way for
    /// labels to come that is asked for takes the place of the one that the model had.
    pub(crate) fn apply(
        &self,
        mut timing: Timing,
        read: &ReadOptions,
        schema: &mut Schema,
    ) -> Result<Timing, Error> {
        let other_way = match read.join {
            true => Some(message!("{--join}")),
            false => read.label_time.as_ref().map(|_| message!("{--label-time}")),
        };
        timing.delay = match (self.delay, other_way.clone()) {
            (Some(delay), Some(flag)) if delay != Delay::NONE => {
                return refuse(message!(
                    "{--delay} and {} both say when labels come; leave out one",
                    flag
                ));
            }
            (_, Some(_)) => Delay::NONE,
            (delay, None) => delay.unwrap_or(timing.delay),
        };
        if matches!(self.labels_every, Some(Delay::Rows(0) | Delay::Time(Duration::ZERO))) {
            return refuse(message!("{--labels-every} must be more than 0, such as 1d"));
        }
        timing.labels_every = self.labels_every;
        timing.wait = self.wait.or(timing.wait);
        timing.max_waiting = self.max_waiting.map_or(timing.max_waiting, NonZeroU64::get);
        if let Some(text) = &self.default_label {
            let label = schema.label_meant_by(text, read.positive.as_deref());
            timing.default_label =
                label.or_else(|cause| refuse(message!("{--default-label}: {}", cause)))?;
        }
        check_wait(timing)?;
        if other_way.is_none() && (self.delay.is_some() || read.labels != Labels::Required) {
            schema.forget_arrival();
        }
        Ok(timing)
    }

    /// What [`apply`](Self::apply) gives a new model, as far as that is known before its task is.
    pub(crate) fn before_task(&self, read: &ReadOptions) -> Result<Timing, Error> {
        let default_label = self.default_label.as_ref().map(|_| "0".to_owned());
        let read = &mut read.clone();
        read.positive = None;
        Self { default_label, ..self.clone() }.apply(
            Timing::default(),
            read,
            &mut Schema::default(),
        )
    }

    /// Opens an input for a new model, and lets its first labels decide the task if `read` does not.
    pub(crate) fn open_for_new_model(
        &self,
        input: &Input,
        read: &ReadOptions,
    ) -> Result<Reader, Error> {
        let mut read = read_for(self.before_task(read)?, read.clone());
        (read.infers_task, read.default_label) = (true, self.default_label.clone());
        Ok(Reader::open(input, &read, None)?)
    }

    /// The timing of a new model of this task.
    pub(crate) fn for_new_model(&self, task: Task, read: &ReadOptions) -> Result<Timing, Error> {
        let mut schema = Schema::default();
        schema.set_task(task)?;
        self.apply(Timing::default(), read, &mut schema)
    }

    /// Refuses a `timing` that an input cannot follow, once its columns are in `schema`.
    pub(crate) fn check_input(&self, timing: Timing, schema: &Schema) -> Result<(), Error> {
        if schema.time_column().is_none() {
            require_no_clock(timing)?;
        }
        let is_prompt = timing.delay == Delay::NONE && schema.arrival() == Arrival::AfterDelay;
        let is_prompt = is_prompt && schema.id_column().is_none() && timing.labels_every.is_none();
        if self.wait.is_some() && is_prompt && timing.default_label.is_none() {
            return refuse(message!(
                "{--wait} has nothing to wait for, as each label comes with its row; add {--id} \
                 or {--label-time}, or leave it out"
            ));
        }
        Ok(())
    }
}

fn check_wait(timing: Timing) -> Result<(), Error> {
    let Some(wait) = timing.wait else {
        return timing.default_label.map_or(Ok(()), |_| {
            refuse(message!(
                "{--default-label} needs {--wait}, to say how long a row is held before it gets it"
            ))
        });
    };
    let is_too_short = match (wait, timing.delay) {
        (Delay::Rows(wait), Delay::Rows(delay)) => wait < delay,
        (Delay::Time(wait), Delay::Time(delay)) => wait < delay,
        _ => false,
    };
    if is_too_short {
        return refuse(message!(
            "a {--wait} of {} ends before a {--delay} of {}, so no label would be learned; \
             lengthen the wait",
            wait,
            timing.delay
        ));
    }
    Ok(())
}

/// Refuses a `timing` that goes by the clock, for rows that have no time.
pub(crate) fn require_no_clock(timing: Timing) -> Result<(), Error> {
    // This runs for each row that is given in memory, so no message is made until one is needed.
    let (option, length) = match (timing.delay, timing.wait) {
        (delay, _) if delay.is_time() => (message!("{--delay}"), delay),
        (_, Some(wait)) if wait.is_time() => (message!("{--wait}"), wait),
        _ if let Some(every) = timing.labels_every.filter(|every| every.is_time()) => {
            (message!("{--labels-every}"), every)
        }
        _ => return Ok(()),
    };
    refuse(message!(
        "a {} of {} needs a clock; give the rows' times with {--time}, or make it a number of rows",
        option,
        length
    ))
}

/// `read`, for an input whose labels come as `timing` says.
pub(crate) fn read_for(timing: Timing, mut read: ReadOptions) -> ReadOptions {
    if require_no_clock(timing).is_err() && read.labels == Labels::Required {
        read.deriving = Deriving::ForTiming;
    }
    read
}
