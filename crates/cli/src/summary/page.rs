//! The summary as a page with figures.

use driftline::eval::CurvePoint;
use report::{Axis, Chart, Page, Series, Table};

use super::RunSummary;
use crate::console::{counted, decimal};

const FEATURES_SHOWN: usize = 15;
/// A window or a bin of fewer rows shows chance more than it shows the model.
const MIN_WINDOW_ROWS: u64 = 50;
const MIN_BIN_ROWS: u64 = 10;
/// More marks than this would hide the curves.
const MAX_DRIFT_MARKS: u64 = 100;

impl RunSummary<'_> {
    pub fn html(&self) -> String {
        let mut page = Page::new(&format!("driftline on {}", self.input));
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
        self.add_features(&mut page);
        page.html()
    }

    fn chart_over_rows(&self, title: &str, y: Axis) -> Chart {
        let drifts = &self.metrics.drifts;
        let marks = if drifts.count() <= MAX_DRIFT_MARKS { drifts.rows() } else { Vec::new() };
        Chart::new(title, Axis::new("rows"), y)
            .marks("drift signalled", marks.into_iter().map(|row| row as f64))
    }

    fn add_errors(&self, page: &mut Page) {
        let curve = &self.metrics.curve;
        let (strides, merged) = (curve.windows(), MIN_WINDOW_ROWS.div_ceil(curve.stride()));
        let series = |name, errors: fn(&CurvePoint) -> u64| {
            let point = |window: &[CurvePoint]| {
                let total =
                    |count: fn(&CurvePoint) -> u64| window.iter().map(count).sum::<u64>() as f64;
                (
                    window[window.len() - 1].row as f64,
                    100.0 * total(errors) / total(|point| point.scored),
                )
            };
            Series::new(name, strides.chunks(merged as usize).map(point))
        };
        let title = format!("Error in windows of {}", counted(merged * curve.stride(), "row"));
        let chart = (self.chart_over_rows(&title, Axis::new("error, %").including(0.0)))
            .line(series("model", |point| point.errors))
            .line(series("no-change", |point| point.no_change_errors));
        page.heading("Error over time").figure(chart);
        if self.metrics.drifts.count() > MAX_DRIFT_MARKS {
            page.paragraph("Drift was signalled too often to mark.");
        }
    }

    fn add_gauge(&self, page: &mut Page) {
        let Some(gauge) = self.model.learner().gauges().into_iter().next() else { return };
        let name = gauge.name.replace('_', " ");
        let windows = self.metrics.curve.windows();
        let points: Vec<_> =
            windows.iter().filter_map(|point| Some((point.row as f64, point.gauge?))).collect();
        let (low, high) = points
            .iter()
            .fold((f64::MAX, 0.0_f64), |(low, high), &(_, y)| (low.min(y), high.max(y)));
        let axis =
            if low > 0.0 && high > 100.0 * low { Axis::new(&name).log() } else { Axis::new(&name) };
        let chart = self
            .chart_over_rows(&format!("The learner's {name}"), axis)
            .line(Series::new("model", points));
        page.heading("How it adapted").figure(chart);
    }

    fn add_calibration(&self, page: &mut Page) {
        let bins: Vec<_> =
            self.metrics.calibration.iter().filter(|bin| bin.rows >= MIN_BIN_ROWS).collect();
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

    fn add_features(&self, page: &mut Page) {
        let Some(features) = self.model.strongest_features(FEATURES_SHOWN) else { return };
        let mut table = Table::new(["feature", "weight"]);
        for (name, weight) in features {
            table.push([name, decimal(Some(weight))]);
        }
        page.heading("Strongest features")
            .paragraph("At the end of the run. A positive weight argues for yes.")
            .table(&table);
    }
}
