//! A model's keyword arguments as the engine's options.

use driftline::{DecisionOptions, Delay, Model, Options};
use pyo3::prelude::*;

use crate::error::value_error;

#[derive(FromPyObject, IntoPyObject)]
pub enum Length {
    Rows(u64),
    Time(String),
}

impl From<Delay> for Length {
    fn from(delay: Delay) -> Self {
        match delay {
            Delay::Rows(rows) => Self::Rows(rows),
            Delay::Time(_) => Self::Time(delay.to_string()),
        }
    }
}

impl Length {
    pub fn parse(self, name: &str) -> PyResult<Delay> {
        match self {
            Self::Rows(rows) => Ok(Delay::Rows(rows)),
            Self::Time(text) => text.parse().map_err(|why| value_error(format!("`{name}`: {why}"))),
        }
    }
}

#[derive(FromPyObject, IntoPyObject)]
pub enum Share {
    Fraction(f64),
    Text(String),
}

impl Share {
    fn parse(self) -> PyResult<f64> {
        match self {
            Self::Fraction(fraction) => Ok(fraction),
            Self::Text(text) => DecisionOptions::parse_share(&text)
                .map_err(|why| value_error(format!("`alert_rate`: {why}"))),
        }
    }
}

/// A dict, both ways.
#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct Keywords {
    delay: Option<Length>,
    wait: Option<Length>,
    default_label: Option<String>,
    max_waiting: Option<u64>,
    time: Option<String>,
    date_format: Option<String>,
    positive: Option<String>,
    drop: Vec<String>,
    categorical: Vec<String>,
    text: Vec<String>,
    calendar: Vec<String>,
    cross: Vec<String>,
    hash_bits: Option<u8>,
    coverage: Option<f64>,
    quantiles: Option<Vec<f64>>,
    threshold: Option<f64>,
    cost_fp: Option<f64>,
    cost_fn: Option<f64>,
    alert_rate: Option<Share>,
}

impl Keywords {
    pub fn of(model: &Model) -> Self {
        let (read, timing) = (model.schema().options(), model.prequential().timing());
        let usual_limit = eval::Timing::default().max_waiting;
        let decision = DecisionOptions::from(model.prequential().policy());
        Self {
            delay: Some(timing.delay.into()),
            wait: timing.wait.map(Length::from),
            default_label: timing.default_label.map(|target| model.schema().label_text(target)),
            max_waiting: Some(timing.max_waiting).filter(|&limit| limit != usual_limit),
            time: read.time,
            date_format: read.date_format,
            positive: read.positive,
            drop: read.drop,
            categorical: read.categorical,
            text: read.text,
            calendar: read.calendar,
            cross: read.cross,
            hash_bits: read.hash_bits,
            coverage: model.prequential().coverage(),
            quantiles: Some(model.prequential().quantiles().iter().map(|it| it.share()).collect()),
            threshold: decision.threshold,
            cost_fp: decision.cost_fp,
            cost_fn: decision.cost_fn,
            alert_rate: decision.alert_rate.map(Share::Fraction),
        }
    }

    pub fn into_options(self) -> PyResult<Options> {
        let mut options = Options::default();
        options.coverage = self.coverage;
        let levels = self.quantiles.map(TryInto::try_into).transpose();
        options.quantiles = levels.map_err(|why| value_error(format!("`quantiles`: {why}")))?;
        let Options { read, timing, decision, .. } = &mut options;
        (decision.cost_fp, decision.cost_fn) = (self.cost_fp, self.cost_fn);
        decision.threshold = self.threshold;
        decision.alert_rate = self.alert_rate.map(Share::parse).transpose()?;
        timing.delay = self.delay.map(|delay| delay.parse("delay")).transpose()?;
        timing.wait = self.wait.map(|wait| wait.parse("wait")).transpose()?;
        timing.default_label = self.default_label;
        timing.max_waiting = self.max_waiting.and_then(std::num::NonZero::new);
        (read.time, read.date_format, read.positive) = (self.time, self.date_format, self.positive);
        (read.drop, read.categorical, read.hash_bits) =
            (self.drop, self.categorical, self.hash_bits);
        (read.text, read.calendar, read.cross) = (self.text, self.calendar, self.cross);
        Ok(options)
    }
}
