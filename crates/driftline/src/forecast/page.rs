//! Forecasts as a page: the total, the backtest, and each series with its band.

use report::words::{count, counted, quantity};
use report::{Axis, Chart, Page, Series};
use stream_core::{Time, Wording};
use stream_io::Spelling;

use super::Forecasts;
use super::forecasts::{Points, band_of};
use super::grid::local_micros;

fn place(time: Time) -> f64 {
    local_micros(time) as f64 / 1e6
}

fn line(name: &str, points: &Points) -> Series {
    Series::new(name, points.iter().map(|&(time, value)| (place(time), value)))
}

impl Forecasts {
    /// One HTML file that needs nothing else.
    pub fn html(&self) -> String {
        self.html_worded(stream_core::NamedOption::as_flag)
    }

    /// The same, with options spelled as a front end does.
    pub fn html_worded(&self, wording: Wording) -> String {
        let mut page = Page::new(&format!("Forecasts of {}", self.label_name));
        if let Some((is_better, sentence)) = self.backtest_sentence() {
            let (level, headline) = if is_better {
                ("good", "It beat seasonal naive.")
            } else {
                ("watch", "Seasonal naive did better.")
            };
            page.verdict(level, headline, &sentence);
        }
        page.paragraph(&format!("{}.", self.headline()));
        self.add_total(&mut page);
        self.add_backtest(&mut page);
        page.heading("How the rows were read");
        for (heading, note) in &self.notes {
            page.point(&format!("{heading}:"), &note.worded(wording));
        }
        self.add_series(&mut page);
        page.html()
    }

    fn chart(&self, title: &str) -> Chart {
        let axis = Axis::new(&self.time_name);
        Chart::new(
            title,
            if self.spelling == Spelling::Count { axis } else { axis.time() },
            Axis::new(&self.label_name),
        )
    }

    /// One point makes no line.
    fn with_forecast(chart: Chart, series: Series, points: usize) -> Chart {
        if points > 24 { chart.line(series) } else { chart.marked_line(series) }
    }

    fn add_total(&self, page: &mut Page) {
        let ([labels, means], series) = (&self.past.totals, self.past.series_in_total);
        if means.is_empty() {
            return;
        }
        let sum = |points: &[(Time, f64)]| quantity(Some(points.iter().map(|it| it.1).sum()));
        let span = |points: &[(Time, f64)]| {
            format!("{} to {}", self.text_of(points[0].0), self.text_of(points[points.len() - 1].0))
        };
        let latest = &labels[labels.len().saturating_sub(means.len())..];
        let tiles =
            [("next", &means[..]), ("last", latest)].into_iter().filter(|it| !it.1.is_empty());
        page.tiles(tiles.map(|(which, points)| {
            [
                format!("sum over the {which} {}", counted(points.len() as u64, "period")),
                sum(points),
                span(points),
            ]
        }));
        if self.series.len() > 1 {
            page.heading("Total").paragraph(&format!("The sum of the {} series that are up to date. It has no band, as quantiles do not add up.", count(series as u64)));
            let chart = self.chart("All series").line(line("history", labels));
            page.chart(Self::with_forecast(chart, line("forecast", means), means.len()));
        }
    }

    fn add_backtest(&self, page: &mut Page) {
        if self.backtest.is_empty() {
            return;
        }
        page.heading("Backtest").paragraph("Each forecast was made from the labels before its origin. The MAE is of the median, and the RMSE and the bias are of the mean. Seasonal naive repeats the label of one season earlier.");
        let by_step = |name: &str, error: fn(&super::StepScores) -> f64| {
            Series::new(
                name,
                self.backtest.iter().filter_map(|it| Some((it.step? as f64, error(it)))),
            )
        };
        if self.horizon > 1 {
            let chart = Chart::new(
                "Error by step",
                Axis::new("periods ahead"),
                Axis::new("MAE").including(0.0),
            );
            page.chart(
                chart
                    .line(by_step("forecast", |it| it.mae))
                    .line(by_step("seasonal naive", |it| it.seasonal_naive_mae)),
            );
        }
        page.table(&self.backtest_table());
    }

    fn add_series(&self, page: &mut Page) {
        let which = match (self.past.shown.len(), self.series.len()) {
            (_, 1) => String::new(),
            (shown, all) if shown < all => {
                format!("These are the {shown} largest of the {} series. ", count(all as u64))
            }
            _ => "The largest series come first. ".to_owned(),
        };
        page.heading("Series").paragraph(&format!(
            "{which}The line is the mean, and the band is {}.",
            self.band_name()
        ));
        for (at, labels) in &self.past.shown {
            let (rows, [low, high]) = (self.rows_of(*at), band_of(&self.levels));
            let names: Vec<_> = self
                .key_names
                .iter()
                .zip(&self.series[*at].0.keys)
                .map(|(name, key)| format!("{name} {key}"))
                .collect();
            let title = if names.is_empty() { self.label_name.clone() } else { names.join(", ") };
            let means =
                Series::new("forecast", rows.clone().map(|row| (place(row.time), row.mean())));
            let means = means.band(rows.clone().map(|row| (row.quantile(low), row.quantile(high))));
            let chart = Self::with_forecast(
                self.chart(&title).line(line("history", labels)),
                means,
                rows.count(),
            );
            if self.series.len() > 12 {
                page.fitted_figure(chart)
            } else {
                page.chart(chart)
            };
        }
    }
}
