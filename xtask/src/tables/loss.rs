//! The loss of the answers that a learner served on a table.

use anyhow::{Context, Result, ensure};
use driftline::Task;
use driftline::io::Input;
use eval::{Answer, Prequential, Scorecard, Scoring};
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

/// The probability, the forecast or the number of the class.
pub fn number_of(answer: &Answer) -> f64 {
    match answer {
        Answer::Decision(decision) => decision.probability,
        Answer::Classes(classes) => classes.prediction().map_or(-1.0, f64::from),
        Answer::Forecast(forecast) => forecast.prediction,
    }
}

/// The task's measure, of answers as [`number_of`] gives them.
pub fn mean_loss(task: Task, answers: &[f64], labels: &[f64]) -> f64 {
    let loss = |(&said, &label): (&f64, &f64)| match task {
        Task::Binary => -ln(if label == 1.0 { said } else { 1.0 - said }.clamp(CLIP, 1.0 - CLIP)),
        Task::Multiclass => 100.0 * f64::from(said != label),
        Task::Regression => (said - label).powi(2),
    };
    let mean = answers.iter().zip(labels).map(loss).sum::<f64>() / labels.len() as f64;
    if task == Task::Regression { mean.sqrt() } else { mean }
}

/// The loss of a fresh `learner`, as `driftline run` drives it.
pub fn served_loss(table: &TableFile, learner: &str) -> Result<f64> {
    let mut rows = Vec::new();
    table.engine(learner)?.run_input(&Input::Path(table.path.clone()), |event, reply| {
        rows.push(reply.answer().map(number_of).zip(event.record.label));
    })?;
    overall(table, &rows)
}

/// The same, for a learner that has no name.
pub fn served_by_loop(table: &TableFile, mut own: Prequential) -> Result<f64> {
    let (mut rows, mut scorecard) = (Vec::new(), Scorecard::new(table.task, Scoring::default()));
    for batch in table.batches(&mut table.engine("no-change")?)? {
        let mut records = batch.iter();
        own.run(batch.events(), [&mut scorecard], |reply| {
            rows.extend(
                records.next().map(|record| reply.answer().map(number_of).zip(record.label)),
            );
        });
    }
    overall(table, &rows)
}

/// From each row's answer and label. The first tenth of the rows is not scored.
fn overall(table: &TableFile, rows: &[Option<(f64, f64)>]) -> Result<f64> {
    let scored: Option<(Vec<_>, Vec<_>)> = rows[rows.len() / 10..].iter().copied().collect();
    let (answers, labels) = scored.context("a row has no label")?;
    ensure!(!answers.iter().any(|answer| answer.is_nan()), "a scored row has no forecast");
    Ok(mean_loss(table.task, &answers, &labels))
}
