//! What the front ends need of an engine, beyond what programs do.

use eval::{Reply, Scorecard, Summary};
use stream_core::{Arrival, Batch, Delay, Message, Row, Wording, message};
use stream_io::{Encoder, Schema};

use super::{Engine, Options, set_coverage};
use crate::reporting::id_warnings;
use crate::timing_options::{read_for, refuse, require_no_clock};
use crate::{Error, Familiarity, Model, Report};

/// For the [front ends](crate::frontend). These may change in any release.
impl Engine {
    /// Replaces the options, but for the scoring.
    pub fn configure(&mut self, mut options: Options) -> Result<(), Error> {
        let Model { prequential, schema, .. } = &mut self.model;
        let task = prequential.task();
        if let Some(asked) = options.read.task.replace(task).filter(|&asked| asked != task) {
            return refuse(message!(
                "{--task {}} contradicts the model, whose task is {}; leave the option out, or \
                 start a new model",
                asked,
                task
            ));
        }
        options.check_for(task)?;
        let policy = options.policy(prequential.policy())?;
        schema.set_task(task)?;
        let timing = options.timing.apply(prequential.timing(), &options.read, schema)?;
        set_coverage(prequential, options.coverage)?;
        options.quantiles.iter().for_each(|levels| prequential.set_quantiles(levels.clone()));
        prequential.set_timing(timing);
        if policy.is_some() && policy != prequential.policy() {
            self.scorecard.change_policy();
        }
        policy.into_iter().for_each(|policy| prequential.set_policy(policy));
        options.changes.into_iter().for_each(|is_watching| prequential.set_watching(is_watching));
        options.read = read_for(timing, options.read);
        (self.options, self.encoder, self.model.undecided) = (options, None, None);
        self.review_while_watching();
        Ok(())
    }

    /// As [`run`](Self::run), and scores the rows on `part` as well.
    pub fn run_scoring_part(
        &mut self,
        batch: &Batch,
        part: &mut Scorecard,
        reply: impl FnMut(Reply),
    ) {
        self.model.prequential.run(batch.events(), [&mut self.scorecard, part], reply);
    }

    /// Says that the rows of a table in memory begin.
    pub fn begin_table(&mut self) {
        self.model.prequential.begin_input();
    }

    /// Says that they have all been run.
    pub fn end_table(&mut self, part: &mut Scorecard) {
        self.model.prequential.end_input([&mut self.scorecard, part]);
    }

    /// The leaks, and what went wrong with the ids and times of a table that has this `summary`.
    pub fn warnings_of_table(&self, summary: &Summary) -> Vec<Message> {
        let leaks = self.model.leaks().into_iter().map(|leak| leak.warning());
        leaks.chain(id_warnings(&summary.arrivals, &self.unmatched_ids)).collect()
    }

    /// The columns that have lost their values in a short batch which is scored apart from this engine.
    pub fn warnings_of_batch(&self, batch: &Batch) -> Vec<Message> {
        let Model { schema, prequential, .. } = &self.model;
        // Few batches have more holes than usual, and the others are spared the comparison.
        let holes = |row: Row<'_>| {
            let categories = row.features().iter().filter(|it| it.category_of().is_some());
            row.missing().len() as f64 - categories.count() as f64
        };
        let usual = prequential.recent_rows().iter().map(|row| holes(row.as_row()));
        let usual = usual.sum::<f64>() / prequential.recent_rows().len() as f64;
        if batch.events().map(|it| holes(it.record.row) - usual).sum::<f64>()
            < batch.len() as f64 / 4.0
        {
            return Vec::new();
        }
        let sample: Vec<_> = batch.events().map(|it| it.record.row.into()).collect();
        let found = Familiarity::of_columns(schema, [prequential.recent_rows(), &sample]);
        found.iter().flat_map(Familiarity::warnings).map(Message::from).collect()
    }

    /// The options that it was last given.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// What encodes rows in memory, for a caller that makes batches of them.
    #[inline]
    pub fn encoding(&mut self) -> Result<(&mut Encoder, &mut Schema), Error> {
        if self.model.undecided.is_some() {
            self.decide(self.model.task())?;
        }
        let encoder = match &mut self.encoder {
            Some(encoder) => encoder,
            none => none.insert(Encoder::new(&self.options.read, &mut self.model.schema)?),
        };
        Ok((encoder, &mut self.model.schema))
    }

    /// Refuses rows in memory whose labels come this way, if the model's timing cannot follow them.
    #[inline]
    pub fn check_arrival(&self, arrival: Arrival, has_times: bool) -> Result<(), Error> {
        let timing = self.model.prequential.timing();
        if arrival == Arrival::AtLabelTime {
            if timing.delay != Delay::NONE {
                return refuse(message!(
                    "{--delay} and {--label-time} both say when labels come; leave out one"
                ));
            }
            if !has_times {
                return refuse(message!(
                    "{--label-time} needs a clock; give the rows' times with {--time}"
                ));
            }
        }
        if has_times { Ok(()) } else { require_no_clock(timing) }
    }

    /// The page of a report that this engine has just given.
    pub fn page_of(&self, report: &Report) -> String {
        report.html(self.scorecard.recent_forecasts())
    }

    /// Adds the same to a server's page, but for the verdict.
    pub fn add_report_to(&self, page: &mut report::Page, wording: Wording) {
        let report = self.with_importance(self.report().live().worded(wording));
        report.add_to(page, self.scorecard.recent_forecasts());
    }

    /// What [`save`](Self::save) writes.
    pub fn model_file(&self) -> Vec<u8> {
        let schema = &self.model.schema;
        let whole = self.encoder.as_ref().and_then(|encoder| encoder.schema_with_awaited(schema));
        self.model.to_bytes_with(whole.as_ref().unwrap_or(schema))
    }

    /// Adds the columns' importance to a report, unless it has that.
    pub fn with_importance(&self, mut report: Report) -> Report {
        report.importance.get_or_insert_with(|| self.model.importance());
        report
    }
}
