//! The summary as a page with figures.

use eval::CurvePoint;
use report::{Axis, Chart, Page, Series, Table};
use stream_core::Time;

use super::Report;
use crate::Model;

const FEATURES_SHOWN: usize = 15;
use report::words::{counted, decimal};

/// A window or a bin of fewer rows shows chance more than it shows the model.
const MIN_WINDOW_ROWS: u64 = 50;
const MIN_BIN_ROWS: u64 = 10;
/// More marks than this would hide the curves.
const MAX_DRIFT_MARKS: u64 = 100;

impl Report {
    pub(crate) fn html(&self, model: &Model) -> String {
        let mut page = Page::new(&self.on_input("driftline"));
        page.paragraph(&self.heading());
        for warning in self.warnings() {
            page.warning(&format!("Warning: {warning}."));
        }
        page.table(&self.table());
        for remark in self.remarks() {
            page.paragraph(&remark);
        }
        self.add_errors(&mut page);
        self.add_gauge(&mut page);
        self.add_calibration(&mut page);
        add_features(&mut page, model);
        page.html()
    }

    /// Whether the clock ran, from the first row on.
    fn is_timed(&self) -> bool {
        let start = self.summary.curve.points().first().and_then(|point| point.time);
        start.is_some() && start != self.clock
    }

    /// Where a row lies along a chart: at its time as the input gave it, or else at its number.
    fn position(&self, row: u64, time: Option<Time>) -> f64 {
        time.filter(|_| self.is_timed()).map_or(row as f64, |time| {
            time.unix_micros() as f64 / 1e6 + f64::from(time.offset_seconds().unwrap_or(0))
        })
    }

    fn chart_over_run(&self, title: &str, y: Axis) -> Chart {
        let drifts = &self.summary.drifts;
        let marks = if drifts.count() <= MAX_DRIFT_MARKS { drifts.rows() } else { Vec::new() };
        let marks =
            marks.into_iter().zip(drifts.times()).map(|(row, time)| self.position(row, time));
        let x = if self.is_timed() { Axis::new("time").time() } else { Axis::new("rows") };
        Chart::new(title, x, y).marks("drift signalled", marks)
    }

    fn add_errors(&self, page: &mut Page) {
        let curve = &self.summary.curve;
        let (strides, merged) = (curve.windows(), MIN_WINDOW_ROWS.div_ceil(curve.stride()));
        let series = |name, errors: fn(&CurvePoint) -> u64| {
            let point = |window: &[CurvePoint]| {
                let total =
                    |count: fn(&CurvePoint) -> u64| window.iter().map(count).sum::<u64>() as f64;
                let end = &window[window.len() - 1];
                (
                    self.position(end.row, end.time),
                    100.0 * total(errors) / total(|point| point.scored),
                )
            };
            Series::new(name, strides.chunks(merged as usize).map(point))
        };
        let title = format!("Error in windows of {}", counted(merged * curve.stride(), "row"));
        let chart = (self.chart_over_run(&title, Axis::new("error, %").including(0.0)))
            .line(series("model", |point| point.errors))
            .line(series("no-change", |point| point.no_change_errors));
        page.heading("Error over time").figure(chart);
        if self.summary.drifts.count() > MAX_DRIFT_MARKS {
            page.paragraph("Drift was signalled too often to mark.");
        }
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
    page.heading("Strongest features")
        .paragraph("At the end of the run. A positive weight argues for yes.")
        .table(&table);
}
