//! Forecasts in a few lines of text, or as JSON.

use report::Table;
use report::words::{count, counted, percent, quantity};
use serde::ser::{Serialize, SerializeMap, Serializer};
use stream_core::{NamedOption, Wording};

use super::Forecasts;
use super::forecasts::band_of;

/// A longer horizon has its steps thinned out in the table.
const STEPS_SHOWN: usize = 24;

impl Forecasts {
    pub(super) fn headline(&self) -> String {
        format!(
            "{} of `{}` for {} series, up to {} ahead",
            counted(self.rows().count() as u64, "forecast"),
            self.label_name.escape_debug(),
            count(self.series.len() as u64),
            counted(self.horizon as u64, "period")
        )
    }

    /// Such as `q0.1 to q0.9`.
    pub(super) fn band_name(&self) -> String {
        band_of(&self.levels).map(|it| it.column()).join(" to ")
    }

    /// How the backtest went, if there was one, and whether it beat seasonal naive.
    pub(super) fn backtest_sentence(&self) -> Option<(bool, String)> {
        let all = self.backtest.last()?;
        let beside = match all.mae / all.seasonal_naive_mae {
            ratio if ratio.is_finite() => format!(
                "{} {} than seasonal naive's",
                percent(Some((1.0 - ratio).abs())),
                if ratio <= 1.0 { "less" } else { "more" }
            ),
            _ => "and seasonal naive made none".to_owned(),
        };
        let sentence = format!(
            "From the last {}, the median's mean error was {}, {}. {} of the labels were within {}.",
            counted(self.origins as u64, "origin"),
            quantity(Some(all.mae)),
            beside,
            percent(Some(all.coverage)),
            self.band_name()
        );
        Some((all.mae <= all.seasonal_naive_mae, sentence))
    }

    pub(super) fn backtest_table(&self) -> Table {
        let mut table = Table::new([
            "step",
            "forecasts",
            "MAE",
            "seasonal naive",
            "RMSE",
            "bias",
            "pinball loss",
            "in the band",
        ]);
        let stride = self.horizon.div_ceil(STEPS_SHOWN);
        for own in self
            .backtest
            .iter()
            .filter(|it| it.step.is_none_or(|step| step == 1 || step % stride == 0))
        {
            let figures = [own.mae, own.seasonal_naive_mae, own.rmse, own.bias, own.pinball_loss]
                .map(|it| quantity(Some(it)));
            let first =
                [own.step.map_or("all".to_owned(), |step| step.to_string()), count(own.forecasts)];
            table.push(first.into_iter().chain(figures).chain([percent(Some(own.coverage))]));
        }
        table
    }

    /// The summary for a terminal.
    pub fn text(&self) -> String {
        self.text_worded(NamedOption::as_flag)
    }

    /// The same, with options spelled as a front end does.
    pub fn text_worded(&self, wording: Wording) -> String {
        let mut text: String = self
            .notes
            .iter()
            .map(|(heading, note)| format!("{heading}: {}\n", note.worded(wording)))
            .collect();
        text += &format!("\n{}\n", self.headline());
        if let Some((_, sentence)) = self.backtest_sentence() {
            text += &format!("\n{}\n{sentence}\n", self.backtest_table().text());
        }
        text
    }
}

/// The object of `driftline forecast --json`.
impl Serialize for Forecasts {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let notes: serde_json::Map<_, _> = self
            .notes
            .iter()
            .map(|(heading, note)| (heading.to_string(), note.to_string().into()))
            .collect();
        let mut map = out.serialize_map(None)?;
        map.serialize_entry("rows", &self.history_rows)?;
        map.serialize_entry("series", &self.series.len())?;
        map.serialize_entry("frequency", &self.frequency)?;
        map.serialize_entry("seasons", &self.seasons)?;
        map.serialize_entry("horizon", &self.horizon)?;
        map.serialize_entry("quantiles", &self.levels)?;
        map.serialize_entry("forecasts", &self.rows().count())?;
        map.serialize_entry("notes", &notes)?;
        map.serialize_entry("backtest", &self.backtest)?;
        map.end()
    }
}
