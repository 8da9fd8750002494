//! The columns in which each task gives its answers.

use anyhow::{Result, ensure};
use driftline::eval::{Answer, Distribution};
use driftline::{Event, Task};
use report::spreadsheet_text;

pub type Csv = csv::Writer<Vec<u8>>;

/// What the predictions say.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct AnswerColumns {
    /// For multiclass: add a column `probabilities` to the predictions, with a JSON object of
    /// every class's probability
    #[arg(long, alias = "probabilities")]
    pub all_probabilities: bool,
}

impl AnswerColumns {
    pub fn check_for(self, task: Task) -> Result<()> {
        ensure!(
            !self.all_probabilities || task == Task::Multiclass,
            "--all-probabilities is for the task multiclass, and the task is {task}; leave it out"
        );
        Ok(())
    }

    pub fn names(self, task: Task) -> &'static [&'static str] {
        match task {
            Task::Binary => &["probability", "prediction", "label"],
            Task::Multiclass if self.all_probabilities => {
                &["prediction", "probability", "label", "probabilities"]
            }
            Task::Multiclass => &["prediction", "probability", "label"],
            Task::Regression => &["prediction", "lower", "upper", "label"],
        }
    }

    /// Ends a line with those columns.
    #[inline]
    pub fn write(
        self,
        answer: &Answer,
        event: Event<'_>,
        classes: &[String],
        csv: &mut Csv,
    ) -> Result<()> {
        let mut real = ryu::Buffer::new();
        match answer {
            Answer::Decision(decision) => {
                let digit = |yes| if yes { "1" } else { "0" };
                csv.write_field(real.format(decision.probability))?;
                csv.write_field(digit(decision.is_yes))?;
                csv.write_field(event.record.label.map_or("", |label| digit(label == 1.0)))?;
            }
            Answer::Classes(distribution) => {
                let name =
                    |class: usize| spreadsheet_text(classes.get(class).map_or("", |name| name));
                let said = distribution.prediction().map(|class| class as usize);
                let probability = said.and_then(|class| distribution.probabilities().get(class));
                csv.write_field(&*said.map(name).unwrap_or_default())?;
                csv.write_field(real.format(probability.copied().unwrap_or(0.0)))?;
                csv.write_field(
                    &*event.record.label.map(|class| name(class as usize)).unwrap_or_default(),
                )?;
                if self.all_probabilities {
                    csv.write_field(json_object(distribution, classes)?)?;
                }
            }
            Answer::Forecast(forecast) => {
                for value in [forecast.prediction, forecast.lower, forecast.upper] {
                    csv.write_field(if value.is_nan() { "" } else { real.format(value) })?;
                }
                let label = event.record.label.map_or("", |label| real.format(label));
                csv.write_field(label.strip_suffix(".0").unwrap_or(label))?;
            }
        }
        Ok(csv.write_record(None::<&[u8]>)?)
    }
}

/// One cell and not a column each, as a class may first appear long after the header is written.
fn json_object(distribution: &Distribution, classes: &[String]) -> Result<Vec<u8>> {
    let mut json = serde_json::Serializer::new(Vec::new());
    serde::Serializer::collect_map(&mut json, classes.iter().zip(distribution.probabilities()))?;
    Ok(json.into_inner())
}
