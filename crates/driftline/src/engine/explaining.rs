//! Explanations of the answers that an engine gives.

use eval::AnyPrequential;
use stream_core::{Batch, RowBuf, Time};
use stream_io::Schema;

use super::{Engine, OpenRow, Reading};
use crate::explaining::{Reference, Scorer};
use crate::timing_options::refuse;
use crate::{Error, Explanation, Report};

/// What stands in for the recent rows of a model that has kept none.
const BORROWED_ROWS: usize = 256;

/// Whether answers are frozen, and the counts that move whenever the model does.
type Standing = (bool, u64, u64, usize, Option<Time>);

/// The reference rows, which cost several explanations and serve until the model moves.
#[derive(Default)]
pub(super) struct KeptReference(Option<(Standing, Reference)>);

impl KeptReference {
    fn of(&mut self, scorer: Scorer<'_>, sample: &[RowBuf]) -> &Reference {
        let Scorer { model, is_frozen, .. } = scorer;
        let now = (
            is_frozen,
            model.rows_seen(),
            model.rows_learned(),
            model.rows_pending(),
            model.clock(),
        );
        self.0.take_if(|(then, _)| *then != now);
        &self.0.get_or_insert_with(|| (now, Reference::new(scorer, sample))).1
    }
}

fn lacks_rows(model: &AnyPrequential) -> bool {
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
    pub fn explain_frozen(self) -> Result<Explanation, Error> {
        self.explain_answer(true)
    }

    fn explain_answer(self, is_frozen: bool) -> Result<Explanation, Error> {
        let Engine { encoder, model, reference, .. } = self.0;
        let (schema, model) = (&mut model.schema, &model.prequential);
        if lacks_rows(model) {
            return refuse(
                "this model is from a release that kept no rows to compare a row with; give it \
                 some rows to predict or learn first",
            );
        }
        Ok(encoder.get_or_insert_default().preview_with(schema, |schema, row| {
            let scorer = Scorer { model, schema, is_frozen };
            reference.of(scorer, model.recent_rows()).explain(scorer, row.as_row())
        })?)
    }
}

impl Engine {
    /// Adds the columns' importance to a report, unless it has that.
    #[doc(hidden)]
    pub fn with_importance(&self, mut report: Report) -> Report {
        report.importance.get_or_insert_with(|| self.model.importance());
        report
    }

    /// Explains the frozen answer to each event that is a row, as `schema` has encoded it.
    #[doc(hidden)]
    pub fn explain_batch(&mut self, batch: &Batch, schema: &Schema) -> Vec<Option<Explanation>> {
        let model = &self.model.prequential;
        let rows = batch.events().filter(|event| !event.is_label()).map(|event| event.record.row);
        let rows: Vec<_> = rows.collect();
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
        let scorer = Scorer { model, schema, is_frozen: true };
        let mut explained =
            self.reference.of(scorer, sample).explain_each(scorer, &rows).into_iter();
        batch.events().map(|event| if event.is_label() { None } else { explained.next() }).collect()
    }
}

impl Reading<'_> {
    /// Explains each answer of [`run_frozen`](Self::run_frozen), on every core. A model
    /// from a release that kept no rows compares them with those of the first batch.
    pub fn explain(&mut self, batch: &Batch) -> Vec<Option<Explanation>> {
        let schema = self.schema();
        self.engine.explain_batch(batch, &schema)
    }
}
