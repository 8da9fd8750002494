//! One row of named values, on its way to an answer.

use eval::{Answer, Reply};
use stream_core::{Arrival, Delay, Event, Record, Time, message};
use stream_io::{Encoder, Name, Schema, Value};

use super::{Engine, checked_id};
use crate::Error;

/// A row that is being put together. A name that is not given counts as zero, or as missing if
/// rows have always had it. If the row is refused, the model is as it was.
#[must_use = "a row does nothing until it is predicted or learned"]
pub struct OpenRow<'a>(pub(super) &'a mut Engine);

impl Engine {
    /// Begins a row of named values.
    #[inline]
    pub fn row(&mut self) -> Result<OpenRow<'_>, Error> {
        self.presume_columns();
        self.encoding()?.0.begin_record();
        Ok(OpenRow(self))
    }
}

impl OpenRow<'_> {
    /// Adds a value.
    #[inline]
    pub fn with(mut self, name: &str, value: Value<'_>) -> Self {
        self.encoder().push(Name::Text(name), value);
        self
    }

    /// Gives the row a time, in place of any in the clock's column.
    pub fn at(mut self, time: Time) -> Self {
        self.encoder().push_time(time);
        self
    }

    /// What holds the values so far, for the front ends.
    #[inline]
    pub fn encoder(&mut self) -> &mut Encoder {
        self.0.encoder.get_or_insert_default()
    }

    /// The answer. The row is held until [`Engine::label`] is given the same `id`.
    pub fn predict(mut self, id: &str) -> Result<Answer, Error> {
        let id = checked_id(id)?;
        self.0.model.schema.expect_uneven_waits();
        let time = self.encode_for_learning()?;
        match self.0.join(id, None, 1.0, time) {
            Reply::Answer(answer) => Ok(answer),
            _ => unreachable!("an event without a label is a row"),
        }
    }

    /// The answer for a row that has no id. If the same values are later given to
    /// [`learn`](Self::learn), this is the answer that is scored and learned from.
    #[inline]
    pub fn predict_without_id(mut self) -> Result<Answer, Error> {
        let cells = self.encoder().fingerprint().to_le_bytes();
        self.preview()?;
        let time = self.encoder().last_time();
        let Engine { model, row, .. } = self.0;
        let known = model.schema.feature_count();
        Ok(model.prequential.predict_unnamed(&cells, row.as_row(), time, known))
    }

    /// Batch scoring: the answer for a row whose label is not coming. Nothing is kept.
    pub fn predict_frozen(mut self) -> Result<Answer, Error> {
        self.preview()?;
        Ok(self.0.model.prequential.predict_in_batch(self.0.row.as_row()))
    }

    /// Scores and learns the row with its label, at once or after the model's delay.
    #[inline]
    pub fn learn(mut self, label: Value<'_>, weight: f64) -> Result<(), Error> {
        let (weight, cells) = (Schema::weight(weight)?, self.encoder().fingerprint().to_le_bytes());
        let (time, target) = self.encode_with(label)?;
        let Engine { model, scorecard, row, .. } = self.0;
        let prequential = &mut model.prequential;
        // A row that comes back with its label is older than the clock, and is not out of order.
        let is_past = |time: &Time| {
            prequential.timing().delay == Delay::NONE
                && prequential.clock().is_some_and(|now| time.unix_micros() < now.unix_micros())
        };
        let mut event = Event::from(Record::new(row.as_row(), target, weight)).at(time);
        if time.is_some_and(|time| !is_past(&time)) {
            event.time = prequential.follow(&event, scorecard);
        }
        prequential.learn_unnamed(&cells, event, scorecard);
        Ok(())
    }

    /// A bad label must leave no new feature behind, and a bad row no new class.
    #[inline]
    fn encode_with(&mut self, label: Value<'_>) -> Result<(Option<Time>, Option<f64>), Error> {
        let schema = &mut self.0.model.schema;
        if schema.class_name(true).is_some() && schema.class_name(false).is_some() {
            let label = schema.label(label)?;
            return Ok((self.encode_for_learning()?, label));
        }
        schema.check_label(label)?;
        Ok((self.encode_for_learning()?, self.0.model.schema.label(label)?))
    }

    #[inline]
    fn encode_for_learning(&mut self) -> Result<Option<Time>, Error> {
        if let Err(needs_clock) = self.0.check_arrival(Arrival::AfterDelay, false) {
            let Engine { encoder, model, .. } = &mut *self.0;
            encoder.get_or_insert_default().time(&model.schema)?.ok_or(needs_clock)?;
        }
        let Engine { encoder, model, row, .. } = &mut *self.0;
        let encoder = encoder.get_or_insert_default();
        encoder.encode(&mut model.schema, row)?;
        Ok(encoder.last_time())
    }

    #[inline]
    fn preview(&mut self) -> Result<(), Error> {
        let Engine { encoder, model, row, warning, has_met_foreign_row, .. } = &mut *self.0;
        let encoder = encoder.get_or_insert_default();
        if !*has_met_foreign_row && encoder.is_foreign_to(&model.schema) {
            *has_met_foreign_row = true;
            *warning = Some(message!(
                "the model knows none of a row's names, so it took the row for an empty one; its \
                 features have names like `{}`",
                model.schema.feature_name(0).escape_debug().to_string()
            ));
        }
        Ok(encoder.preview(&mut model.schema, row)?)
    }
}
