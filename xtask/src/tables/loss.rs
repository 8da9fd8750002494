//! The loss of the answers that a learner served on a table.

use anyhow::{Context, Result};
use driftline::io::Input;
use driftline::{Event, Task};
use eval::{Answer, Decision, Prequential, Scorecard, Scoring};
use stream_core::Class;
use stream_core::math::ln;

use super::TableFile;

/// No log loss is infinite.
const CLIP: f64 = 1e-4;

pub fn measure_name(task: Task) -> &'static str {
    match task {
        Task::Binary => "log loss",
        Task::Multiclass => "error %",
        Task::Regression => "RMSE",
    }
}

/// The loss of a fresh `learner`, as `driftline run` drives it.
pub fn served_loss(table: &TableFile, learner: &str) -> Result<f64> {
    let mut losses = Vec::new();
    table.engine(learner)?.run_input(&Input::Path(table.path.clone()), |event, reply| {
        losses.push(reply.answer().and_then(|answer| row_loss(answer, event)));
    })?;
    overall(table, &losses)
}

/// The same, for a learner that has no name.
pub fn served_by_loop(table: &TableFile, mut own: Prequential) -> Result<f64> {
    let (mut losses, mut scorecard) = (Vec::new(), Scorecard::new(table.task, Scoring::default()));
    for batch in table.batches(&mut table.engine("no-change")?)? {
        let mut events = batch.events();
        own.run(batch.events(), [&mut scorecard], |reply| {
            losses.extend(events.next().map(|event| row_loss(reply.answer()?, event)));
        });
    }
    overall(table, &losses)
}

/// The first tenth of the rows is not scored.
fn overall(table: &TableFile, losses: &[Option<f64>]) -> Result<f64> {
    let scored = &losses[losses.len() / 10..];
    let total: Option<f64> = scored.iter().copied().sum();
    let mean = total.context("a row has no label")? / scored.len() as f64;
    Ok(if table.task == Task::Regression { mean.sqrt() } else { mean })
}

fn row_loss(answer: &Answer, event: Event<'_>) -> Option<f64> {
    Some(match answer {
        Answer::Decision(Decision { probability: yes, .. }) => {
            -ln(if event.record.label? == 1.0 { *yes } else { 1.0 - yes }.clamp(CLIP, 1.0 - CLIP))
        }
        Answer::Classes(classes) => {
            100.0 * f64::from(classes.prediction() != Some(event.record.label? as Class))
        }
        Answer::Forecast(forecast) => (forecast.prediction - event.record.label?).powi(2),
    })
}
