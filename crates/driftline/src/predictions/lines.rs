//! The columns in which each task gives its answers.

use std::borrow::Cow;
use std::path::Path;

use eval::{Answer, Distribution, Level, Reply};
use report::spreadsheet_text;
use stream_core::{Batch, Event, Task, message};
use stream_io::Format;

use crate::timing_options::refuse;
use crate::{Error, Reading};

const ROW: &str = "row";
const TIME: &str = "time";

type Csv = csv::Writer<Vec<u8>>;

/// Spells answers as lines of CSV.
pub struct PredictionLines {
    pub(super) task: Task,
    pub(super) id_column: Option<String>,
    pub(super) has_times: bool,
    all_probabilities: bool,
    pub(super) levels: Vec<Level>,
    pub(super) is_parquet: bool,
    is_sorted: bool,
    /// How many rows have been answered.
    pub rows: u64,
}

impl PredictionLines {
    /// For the rows of an open input, and a file at `path`. With `all_probabilities`, a multiclass
    /// answer has that of every class.
    pub fn new(input: &Reading<'_>, path: &Path, all_probabilities: bool) -> Result<Self, Error> {
        let task = input.task();
        let is_parquet = Format::by_name(&path.to_string_lossy()) == Some(Format::Parquet);
        if is_parquet && cfg!(not(feature = "parquet")) {
            return refuse(message!(
                "this build leaves Parquet out; give {--predictions} a CSV file"
            ));
        }
        let (id_column, has_times) =
            input.with_schema(|it| (it.id_column().map(str::to_owned), it.named_clock().is_some()));
        let (is_sorted, levels) = (input.is_sorted(), input.quantiles().to_vec());
        Ok(Self {
            task,
            id_column,
            has_times,
            all_probabilities,
            levels,
            is_parquet,
            is_sorted,
            rows: 0,
        })
    }

    /// Whether its lines are a draft, to be [published](Self::publish).
    pub fn is_draft(&self) -> bool {
        self.is_sorted || self.is_parquet
    }

    fn answer_names(&self) -> Vec<Cow<'static, str>> {
        let names: &[_] = match self.task {
            Task::Binary => &["probability", "prediction", "label"],
            Task::Multiclass if self.all_probabilities => {
                &["prediction", "probability", "label", "probabilities"]
            }
            Task::Multiclass => &["prediction", "probability", "label"],
            Task::Regression => &["prediction", "lower", "upper", "label"],
        };
        let quantiles = self.levels.iter().map(|level| level.column().into());
        names.iter().copied().map(Cow::from).chain(quantiles).collect()
    }

    pub(super) fn names(&self) -> Vec<Cow<'_, str>> {
        let own = self.answer_names();
        let is_taken = |name| {
            name == ROW || own.iter().any(|it| it == name) || (self.has_times && name == TIME)
        };
        let id =
            self.id_column.as_deref().map(|it| self.text(if is_taken(it) { "id" } else { it }));
        [ROW.into()]
            .into_iter()
            .chain(id)
            .chain(self.has_times.then_some(TIME.into()))
            .chain(own)
            .collect()
    }

    /// No spreadsheet opens Parquet, so there a user's text needs no guard.
    #[inline]
    fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.is_parquet { text.into() } else { spreadsheet_text(text) }
    }

    /// The first line.
    pub fn header(&self) -> Vec<u8> {
        in_memory(|csv| csv.write_record(self.names().iter().map(|name| name.as_bytes())))
    }

    /// The answers to the batch's rows from position `first` on. An event without one is a label,
    /// and gets no line.
    pub fn of(
        &mut self,
        batch: &Batch,
        first: usize,
        replies: &[Reply],
        classes: &[String],
    ) -> Vec<u8> {
        in_memory(|csv| {
            for ((at, event), reply) in
                (first..).zip(batch.events_in(first..batch.len())).zip(replies)
            {
                let Some(answer) = reply.answer() else { continue };
                self.rows += 1;
                let number = batch.row_number(at).unwrap_or(self.rows);
                csv.write_field(itoa::Buffer::new().format(number))?;
                if self.id_column.is_some() {
                    csv.write_field(&*self.text(event.id))?;
                }
                if self.has_times {
                    csv.write_field(event.time.map(|time| time.to_string()).unwrap_or_default())?;
                }
                self.write_answer(answer, event, classes, csv)?;
            }
            Ok(())
        })
    }

    #[inline]
    fn write_answer(
        &self,
        answer: &Answer,
        event: Event<'_>,
        classes: &[String],
        csv: &mut Csv,
    ) -> csv::Result<()> {
        let mut real = ryu::Buffer::new();
        match answer {
            Answer::Decision(decision) => {
                let digit = |yes| if yes { "1" } else { "0" };
                csv.write_field(real.format(decision.probability))?;
                csv.write_field(digit(decision.is_yes))?;
                csv.write_field(event.record.label.map_or("", |label| digit(label == 1.0)))?;
            }
            Answer::Classes(distribution) => {
                let name = |class: usize| self.text(classes.get(class).map_or("", |name| name));
                let said = distribution.prediction().map(|class| class as usize);
                let probability = said.and_then(|class| distribution.probabilities().get(class));
                csv.write_field(&*said.map(name).unwrap_or_default())?;
                csv.write_field(real.format(probability.copied().unwrap_or(0.0)))?;
                csv.write_field(
                    &*event.record.label.map(|class| name(class as usize)).unwrap_or_default(),
                )?;
                if self.all_probabilities {
                    csv.write_field(json_object(distribution, classes))?;
                }
            }
            Answer::Forecast(forecast) => {
                for value in [forecast.prediction, forecast.lower, forecast.upper] {
                    csv.write_field(if value.is_nan() { "" } else { real.format(value) })?;
                }
                let label = event.record.label.map_or("", |label| real.format(label));
                csv.write_field(label.strip_suffix(".0").unwrap_or(label))?;
                for value in self.levels.iter().map(|&level| forecast.quantile(level)) {
                    csv.write_field(if value.is_nan() { "" } else { real.format(value) })?;
                }
            }
        }
        csv.write_record(None::<&[u8]>)
    }
}

fn in_memory(write: impl FnOnce(&mut Csv) -> csv::Result<()>) -> Vec<u8> {
    let mut csv = Csv::from_writer(Vec::new());
    write(&mut csv).ok().and_then(|()| csv.into_inner().ok()).expect("a vector takes any lines")
}

/// One cell and not a column each, as a class may first appear long after the header is written.
fn json_object(distribution: &Distribution, classes: &[String]) -> Vec<u8> {
    let mut json = serde_json::Serializer::new(Vec::new());
    let pairs = classes.iter().zip(distribution.probabilities());
    serde::Serializer::collect_map(&mut json, pairs).expect("its keys are text");
    json.into_inner()
}
