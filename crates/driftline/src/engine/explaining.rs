//! Explanations of the answers that an engine gives.

use eval::Prequential;
use featurizer::BatchActivity;
use stream_core::{Batch, RowBuf};
use stream_io::Schema;

use super::{Engine, OpenRow, Reading};
use crate::explaining::Scorer;
use crate::timing_options::refuse;
use crate::{Error, Explanation};

/// What stands in for the recent rows of a model that has kept none.
const BORROWED_ROWS: usize = 256;

fn lacks_rows(model: &Prequential) -> bool {
    model.rows_seen() > 0 && model.recent_rows().is_empty()
}

impl OpenRow<'_> {
    /// The answer that [`predict`](Self::predict) would give at the clock's present time, with each
    /// column's share of it. Nothing is kept, and no later answer changes.
    ///
    /// ```
    /// use driftline::io::Value;
    /// use driftline::{Engine, Options};
    ///
    /// let mut engine = Engine::start("rls", Options::default())?;
    /// for trip in 0..300 {
    ///     let (miles, bags) = (f64::from(trip % 9), f64::from(trip % 2));
    ///     let row = engine.row()?.with("miles", Value::Number(miles)).with("bags", Value::Number(bags));
    ///     row.learn(Value::Number(180.0 * miles), 1.0)?;
    /// }
    /// let why = engine.row()?.with("miles", Value::Number(8.0)).explain()?;
    /// assert_eq!(why.effects[0].column, "miles");
    /// let sum: f64 = why.effects.iter().map(|own| own.effect).sum();
    /// assert!((why.base + sum - 1440.0).abs() < 5.0);
    /// # Ok::<(), driftline::Error>(())
    /// ```
    pub fn explain(self) -> Result<Explanation, Error> {
        self.explain_answer(false)
    }

    /// The same for the answer of [`predict_frozen`](Self::predict_frozen).
    pub fn explain_in_batch(self) -> Result<Explanation, Error> {
        self.explain_answer(true)
    }

    fn explain_answer(self, is_batch: bool) -> Result<Explanation, Error> {
        let Engine { encoder, model, reference, .. } = self.0;
        let (schema, model) = (&mut model.schema, &model.prequential);
        if lacks_rows(model) {
            return refuse(
                "this model is from a release that kept no rows to compare a row with; give it \
                 some rows to predict or learn first",
            );
        }
        let encoder = encoder.get_or_insert_default();
        let time = encoder.time(schema)?.filter(|_| !is_batch);
        Ok(encoder.preview_with(schema, &mut RowBuf::default(), |schema, row| {
            let activity = model.activity().peek(row.as_row(), time);
            let scorer = Scorer { model, schema, is_batch, has_activity: !activity.is_empty() };
            let row = row.as_row().with_activity(&activity);
            reference.of(scorer, model.recent_rows()).explain(scorer, row)
        })?)
    }
}

impl Engine {
    /// Explains the batch answer to each event that is a row, as `schema` has encoded it. The same
    /// `activity` is to be given with each part of one input.
    pub fn explain_batch(
        &mut self,
        batch: &Batch,
        schema: &Schema,
        activity: &mut BatchActivity,
    ) -> Vec<Option<Explanation>> {
        let model = &self.model.prequential;
        let events = model.with_batch_activity(batch, activity);
        let rows: Vec<_> =
            events.iter().filter(|it| !it.is_label()).map(|it| it.record.row).collect();
        if rows.is_empty() {
            return vec![None; batch.len()];
        }
        let borrowed: Vec<RowBuf>;
        let sample = if lacks_rows(model) {
            let stride = rows.len().div_ceil(BORROWED_ROWS);
            borrowed = rows.iter().step_by(stride).map(|&row| row.into()).collect();
            &borrowed
        } else {
            model.recent_rows()
        };
        let has_activity = rows.iter().any(|row| !row.activity().is_empty());
        let scorer = Scorer { model, schema, is_batch: true, has_activity };
        let mut explained =
            self.reference.of(scorer, sample).explain_each(scorer, &rows).into_iter();
        batch.events().map(|event| if event.is_label() { None } else { explained.next() }).collect()
    }
}

impl Reading<'_> {
    /// Explains each answer of [`score_in_batch`](Self::score_in_batch), on every core. A model
    /// from a release that kept no rows compares them with those of the first batch.
    pub fn explain(&mut self, batch: &Batch) -> Vec<Option<Explanation>> {
        let schema = self.schema();
        self.engine.explain_batch(batch, &schema, &mut self.explained)
    }
}
