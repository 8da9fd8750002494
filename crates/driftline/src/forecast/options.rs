//! What a forecaster is told.

use std::str::FromStr;

use eval::Levels;
use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};
use stream_core::message;
use stream_io::{Input, ReadOptions};

use crate::Error;
use crate::timing_options::refuse;

macro_rules! choice {
    ($(#[$about:meta])* $name:ident { $($(#[$own:meta])* $variant:ident,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
        #[serde(rename_all = "lowercase")]
        #[non_exhaustive]
        pub enum $name { $($(#[$own])* $variant,)* }

        impl FromStr for $name {
            type Err = serde::de::value::Error;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                Self::deserialize(text.into_deserializer())
            }
        }
    };
}

choice! {
    /// The periods that rows are gathered into.
    Frequency {
        /// From each full hour
        Hour,
        /// From midnight
        Day,
        /// From Monday
        Week,
        /// From the first of each month
        Month,
        /// From January, April, July and October
        Quarter,
        /// From January
        Year,
    }
}

choice! {
    /// What a period without a row means.
    Gaps {
        /// Its label is unknown
        Missing,
        /// Its label is 0, up to the last time of any series
        Zero,
    }
}

choice! {
    /// What several rows of one series and period mean.
    Repeats {
        /// Their labels add up, as sales do
        Sum,
        /// They are readings of one value
        Mean,
        /// The last corrects the others
        Last,
    }
}

/// What the columns and the rows of a long table mean. A forecaster remembers all but the format of the file.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", command(about = None, long_about = None))]
#[non_exhaustive]
pub struct Columns {
    /// The columns that tell the series apart. Default: there is one series
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub series: Vec<String>,

    /// Gather the rows into these periods. Default: the usual step between a series' times
    #[cfg_attr(feature = "clap", arg(long))]
    pub frequency: Option<Frequency>,

    /// What a period without a row means. Default: zero if the labels are counts that are often 1
    /// and never 0, else missing
    #[cfg_attr(feature = "clap", arg(long))]
    pub gaps: Option<Gaps>,

    /// What several rows of one series and period mean. Default: they are refused
    #[cfg_attr(feature = "clap", arg(long))]
    pub repeats: Option<Repeats>,

    /// The columns of the time and the label, and how the file is read.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub read: ReadOptions,
}

impl Columns {
    /// The fields of `read` that bear on a long table.
    pub const READ_OPTIONS: [&str; 14] = [
        "time",
        "label",
        "date_format",
        "drop",
        "categorical",
        "format",
        "sheet",
        "encoding",
        "delimiter",
        "quotes",
        "header",
        "decimal",
        "missing",
        "skip_bad_rows",
    ];

    /// Refuses the others, which would do nothing.
    pub(super) fn check(&self) -> Result<(), Error> {
        let read = &self.read;
        let others = [
            (read.task.is_some(), message!("{--task}")),
            (read.positive.is_some(), message!("{--positive}")),
            (!read.text.is_empty(), message!("{--text}")),
            (!read.calendar.is_empty(), message!("{--calendar}")),
            (!read.cross.is_empty(), message!("{--cross}")),
            (read.weight.is_some(), message!("{--weight}")),
            (read.id.is_some(), message!("{--id}")),
            (read.label_time.is_some(), message!("{--label-time}")),
            (read.outcomes.is_some(), message!("{--labels}")),
            (read.join, message!("{--join}")),
            (read.hash_bits.is_some(), message!("{--hash-bits}")),
        ];
        match others.into_iter().find(|(is_given, _)| *is_given) {
            Some((_, option)) => refuse(message!(
                "{} does nothing in a forecast; leave it out. {--series} names the keys",
                option
            )),
            None => Ok(()),
        }
    }
}

/// What is to be forecast.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// So many periods after each series' last label. Default: as in the last request that had it.
    pub horizon: Option<usize>,
    /// In place of that, a table of the keys and times to forecast, with the columns that are known ahead.
    pub future: Option<Input>,
    /// How that file is read. Its columns have the names of the history's.
    pub read: ReadOptions,
    /// Default: as in the last request, or 0.1, 0.5 and 0.9.
    pub quantiles: Option<Levels>,
    /// From how many past origins the same forecast is also made and scored.
    pub backtest: usize,
}

impl Request {
    /// For so many periods.
    pub fn for_horizon(horizon: usize) -> Self {
        Self { horizon: Some(horizon), ..Self::default() }
    }
}

/// What a forecaster remembers of its options.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Settings {
    pub series: Vec<String>,
    pub time: Option<String>,
    pub label: Option<String>,
    pub date_format: Option<String>,
    pub drop: Vec<String>,
    pub categorical: Vec<String>,
    pub frequency: Option<Frequency>,
    pub gaps: Option<Gaps>,
    pub repeats: Option<Repeats>,
    pub horizon: Option<usize>,
    pub quantiles: Option<Levels>,
}

impl Settings {
    /// With what `columns` give in their place.
    pub fn with(&self, columns: &Columns, has_rows: bool) -> Result<Self, Error> {
        columns.check()?;
        let (Columns { series, frequency, gaps, repeats, read }, own) =
            (columns.clone(), self.clone());
        let lower =
            |names: &[String]| names.iter().map(|it| it.trim().to_lowercase()).collect::<Vec<_>>();
        let series = if series.is_empty() {
            own.series
        } else {
            series.iter().map(|it| it.trim().to_owned()).collect()
        };
        if has_rows && lower(&series) != lower(&self.series) {
            let before =
                if self.series.is_empty() { "no column".to_owned() } else { self.series.join(",") };
            return refuse(message!(
                "{--series} contradicts the forecaster, whose series go by {}; leave it out, or start a new one",
                before
            ));
        }
        let joined = |mut names: Vec<String>, more: Vec<String>| {
            more.into_iter().for_each(|name| {
                if !names.contains(&name) {
                    names.push(name)
                }
            });
            names
        };
        let settings = Self {
            series,
            time: read.time.or(own.time),
            label: read.label.or(own.label),
            date_format: read.date_format.or(own.date_format),
            drop: joined(own.drop, read.drop),
            categorical: joined(own.categorical, read.categorical),
            frequency: frequency.or(own.frequency),
            gaps: gaps.or(own.gaps),
            repeats: repeats.or(own.repeats),
            ..own
        };
        let named = lower(
            &[&settings.series[..], settings.time.as_slice(), settings.label.as_slice()].concat(),
        );
        match named.iter().enumerate().find(|&(at, name)| named[..at].contains(name)) {
            Some((_, name)) => refuse(message!(
                "the column `{}` is named twice among {--series}, {--time} and {--label}",
                name.clone()
            )),
            None => Ok(settings),
        }
    }

    /// For a file of this format. A column that was dropped or named earlier need not be in it.
    pub fn reading(&self, format: &ReadOptions) -> ReadOptions {
        let (mut read, own) = (format.clone(), self.clone());
        (read.time, read.label, read.date_format) = (own.time, own.label, own.date_format);
        (read.drop, read.categorical) = (own.drop, own.categorical);
        read
    }
}
