//! The summary as a page with figures.

use eval::{CurvePoint, ScoredForecast};
use report::words::{counted, decimal};
use report::{Axis, Chart, Page, Series, Table};
use stream_core::{Task, Time};

use super::{Leak, Report};
use crate::Model;

const FEATURES_SHOWN: usize = 15;

/// A window or a bin of fewer rows shows chance more than it shows the model.
const MIN_WINDOW_ROWS: u64 = 50;
const MIN_BIN_ROWS: u64 = 10;
/// More marks than this would hide the curves.
const MAX_DRIFT_MARKS: u64 = 100;

impl Report {
    pub(crate) fn html(&self, model: &Model, forecasts: Vec<ScoredForecast>) -> String {
        let mut page = Page::new(&self.on_input("driftline"));
        self.add_to(&mut page, model, forecasts);
        page.html()
    }

    pub(crate) fn add_to(&self, page: &mut Page, model: &Model, forecasts: Vec<ScoredForecast>) {
        self.add_opening(page);
        self.add_decisions(page);
        self.add_scores(page);
        self.add_thresholds(page);
        self.add_yeses_over_time(page);
        if model.task() == Task::Regression {
            self.add_forecasts(page, forecasts);
            self.add_absolute_errors(page);
        } else {
            self.add_errors(page);
        }
        if self.summary.drifts.count() > MAX_DRIFT_MARKS {
            page.paragraph("Drift was signalled too often to mark.");
        }
        self.add_changes(page);
        self.add_importance(page);
        self.add_gauge(page);
        match &self.summary.multiclass {
            Some(scores) => self.add_classes(page, scores),
            None if model.task() == Task::Regression => self.add_coverage(page),
            None => self.add_calibration(page),
        }
        add_features(page, model);
    }

    fn add_opening(&self, page: &mut Page) {
        for warning in self.leaks.iter().map(Leak::warning) {
            page.warning(&format!("Possible leak: {}.", warning.worded(self.wording)));
        }
        for (heading, text) in self.opening() {
            page.point(&format!("{heading}."), &text);
        }
        for warning in self.other_warnings() {
            page.warning(&format!("Warning: {}.", warning.worded(self.wording)));
        }
    }

    fn add_scores(&self, page: &mut Page) {
        page.heading("Scores").paragraph(&self.heading());
        page.table(&self.table()).paragraph(&self.glossary());
        for remark in self.remarks() {
            page.paragraph(&remark);
        }
    }

    /// Whether the clock ran, from the first row on.
    fn is_timed(&self) -> bool {
        let start = self.summary.curve.points().first().and_then(|point| point.time);
        start.is_some() && start != self.clock
    }

    /// Where a row lies along a chart: at its time as the input gave it, or else at its number.
    pub(super) fn position(&self, row: u64, time: Option<Time>) -> f64 {
        time.filter(|_| self.is_timed()).map_or(row as f64, |time| {
            time.unix_micros() as f64 / 1e6 + f64::from(time.offset_seconds().unwrap_or(0))
        })
    }

    pub(super) fn chart_over_run(&self, title: &str, y: Axis) -> Chart {
        let drifts = &self.summary.drifts;
        let marks = if drifts.count() <= MAX_DRIFT_MARKS { drifts.rows() } else { Vec::new() };
        let marks =
            marks.into_iter().zip(drifts.times()).map(|(row, time)| self.position(row, time));
        let x = if self.is_timed() { Axis::new("time").time() } else { Axis::new("rows") };
        Chart::new(title, x, y).marks("drift signalled", marks)
    }

    fn strides_in_window(&self) -> u64 {
        MIN_WINDOW_ROWS.div_ceil(self.summary.curve.stride())
    }

    pub(super) fn chart_over_windows(&self, subject: &str, y: Axis) -> Chart {
        let rows = self.strides_in_window() * self.summary.curve.stride();
        self.chart_over_run(&format!("{subject} in windows of {}", counted(rows, "row")), y)
    }

    /// The mean for each labelled row of what `sum` gives for a stride.
    pub(super) fn mean_by_window(&self, name: &str, sum: impl Fn(&CurvePoint) -> f64) -> Series {
        let point = |window: &[CurvePoint]| {
            let (end, scored) =
                (&window[window.len() - 1], window.iter().map(|point| point.scored));
            let mean = window.iter().map(&sum).sum::<f64>() / scored.sum::<u64>() as f64;
            (self.position(end.row, end.time), mean)
        };
        let strides = self.summary.curve.windows();
        Series::new(name, strides.chunks(self.strides_in_window() as usize).map(point))
    }

    fn add_errors(&self, page: &mut Page) {
        let chart = (self.chart_over_windows("Error", Axis::new("error, %").including(0.0)))
            .line(self.mean_by_window("model", |point| 100.0 * point.errors as f64))
            .line(self.mean_by_window("no-change", |point| 100.0 * point.no_change_errors as f64));
        page.heading("Error over time").figure(chart);
    }

    fn add_gauge(&self, page: &mut Page) {
        let Some(gauge) = self.gauges.first() else { return };
        let name = gauge.name.replace('_', " ");
        let windows = self.summary.curve.windows();
        let points: Vec<_> = windows
            .iter()
            .filter_map(|point| Some((self.position(point.row, point.time), point.gauge?)))
            .collect();
        let (low, high) = points
            .iter()
            .fold((f64::MAX, 0.0_f64), |(low, high), &(_, y)| (low.min(y), high.max(y)));
        let axis =
            if low > 0.0 && high > 100.0 * low { Axis::new(&name).log() } else { Axis::new(&name) };
        let chart = self
            .chart_over_run(&format!("The learner's {name}"), axis)
            .line(Series::new("model", points));
        page.heading("How it adapted").figure(chart);
    }

    fn add_calibration(&self, page: &mut Page) {
        let bins: Vec<_> =
            self.summary.calibration.iter().filter(|bin| bin.rows >= MIN_BIN_ROWS).collect();
        let points = bins.iter().map(|bin| (bin.predicted, bin.observed));
        let standard_errors = bins.iter().map(|bin| {
            (bin.observed, (bin.observed * (1.0 - bin.observed) / bin.rows as f64).sqrt())
        });
        let band = standard_errors
            .map(|(share, error)| ((share - 2.0 * error).max(0.0), (share + 2.0 * error).min(1.0)));
        page.heading("Calibration")
            .paragraph(&format!("On the diagonal, a probability means what it says. Each point is a tenth of the range with at least {MIN_BIN_ROWS} rows; the band is two standard errors each way."))
            .figure(Chart::calibration("Predicted against observed").marked_line(Series::new("model", points).band(band)));
    }
}

fn add_features(page: &mut Page, model: &Model) {
    let Some(features) = model.strongest_features(FEATURES_SHOWN) else { return };
    let mut table = Table::new(["feature", "weight"]);
    for (name, weight) in features {
        table.push([name, decimal(Some(weight))]);
    }
    let meaning = match model.task() {
        Task::Binary => "argues for yes",
        Task::Multiclass => "argues for the class after the arrow",
        Task::Regression => "raises the forecast, by so much for each unit of the feature",
    };
    page.heading("Strongest features")
        .paragraph(&format!("As the model now stands. A positive weight {meaning}."))
        .table(&table);
}
