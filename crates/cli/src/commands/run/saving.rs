//! How a run that saves its model ends.

use anyhow::Result;
use driftline::io::InputError;
use driftline::{Engine, Job};

use super::Args;
use crate::console::{self, counted};
use crate::predictions::Predictions;

impl Args {
    /// Saves what has been learned, unless the predictions of some of it were lost.
    pub(super) fn end(
        &self,
        mut job: Job,
        engine: &Engine,
        mut predictions: Option<Predictions>,
        ending: Result<()>,
    ) -> Result<()> {
        let _span = tracing::info_span!("save").entered();
        let path = self.save.clone().unwrap_or_default();
        let saved = predictions.iter_mut().try_for_each(Predictions::sync).and_then(|()| {
            if predictions.as_ref().is_some_and(|predictions| predictions.are_lost) {
                console::note(format_args!(
                    "{} is as it was at its last checkpoint, if any; --resume goes on from there",
                    path.display()
                ));
            } else if job.save_at_end(engine)? {
                console::note(format_args!(
                    "saved {} after {} of this input; it has learned {} in all",
                    path.display(),
                    counted(
                        job.rows(),
                        if self.read.outcomes.is_some() { "record" } else { "row" }
                    ),
                    counted(engine.model().prequential().rows_learned(), "row")
                ));
                if ending.is_err() && engine.model().schema().id_column().is_none() {
                    console::note("to go on without learning those rows twice, add --resume");
                }
            }
            Ok(())
        });
        if saved.is_ok() && ending.is_ok() {
            job.finish()?;
            predictions.iter().filter(|_| !self.resume).for_each(Predictions::discard_draft);
            return Ok(());
        }
        if let Some(older) =
            job.abandon(ending.as_ref().is_err_and(anyhow::Error::is::<InputError>))
        {
            console::note(format_args!(
                "the model that {} held before this run is kept as {}",
                path.display(),
                older.display()
            ));
        }
        if let (Err(cause), Err(_)) = (&ending, &saved) {
            console::note(format_args!("error: {cause:#}"));
        }
        saved.and(ending)
    }
}
