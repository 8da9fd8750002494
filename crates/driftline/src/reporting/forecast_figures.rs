//! The part of a page about numbers.

use eval::ScoredForecast;
use report::words::counted;
use report::{Axis, Chart, Page, Series};

use super::Report;

/// More forecasts than this run together.
const FORECASTS_SHOWN: usize = 200;

impl Report {
    pub(super) fn add_forecasts(&self, page: &mut Page, mut recent: Vec<ScoredForecast>) {
        recent.retain(|outturn| outturn.row > 0);
        recent.sort_by_key(|outturn| outturn.row);
        let shown = &recent[recent.len().saturating_sub(FORECASTS_SHOWN)..];
        let last = shown.last().map_or(0.0, |outturn| outturn.row as f64);
        let series = |name: &str, value: fn(&ScoredForecast) -> f64| {
            Series::new(
                name,
                shown.iter().map(|outturn| (outturn.row as f64 - last, value(outturn))),
            )
        };
        let band = shown.iter().map(|outturn| (outturn.forecast.lower, outturn.forecast.upper));
        let title = format!("The last {}", counted(shown.len() as u64, "labelled row"));
        let chart = Chart::new(&title, Axis::new("rows, with the last at 0"), Axis::new("label"))
            .line(series("model", |outturn| outturn.forecast.prediction).band(band))
            .scatter(series("outcome", |outturn| outturn.label));
        page.subheading("Forecasts against outcomes")
            .paragraph(&format!(
                "Each forecast was made before its outcome was known. The band is its {} interval.",
                self.interval_name()
            ))
            .chart(chart);
    }

    pub(super) fn add_coverage(&self, page: &mut Page) {
        let target = 100.0 * self.target_coverage.unwrap_or_default();
        let axis = Axis::new("within the interval, %").including(100.0);
        let chart = (self.chart_over_windows("Coverage", axis))
            .line(
                self.mean_by_window("model", |point| 100.0 * (point.scored - point.errors) as f64),
            )
            .line(self.mean_by_window("wanted", |point| target * point.scored as f64));
        page.subheading("Coverage over time").chart(chart);
    }
}
