//! The summary as a page with figures.

use eval::{CurvePoint, ScoredForecast};
use report::words::{count, counted};
use report::{Axis, Cell, Chart, Page, Series, Table};
use stream_core::{Task, Time};

use super::{Leak, Report};

const GAUGES: [(&str, &str); 2] = [
    (
        "memory_rows",
        "Memory rows is about how many of the latest rows the model now goes by. It falls after a drift.",
    ),
    (
        "tree_gain",
        "Tree gain is the share of its linear part's recent loss that its trees save. Near 0, the rule is linear.",
    ),
];

/// A window or a bin of fewer rows shows chance more than it shows the model.
const MIN_WINDOW_ROWS: u64 = 50;
const MIN_BIN_ROWS: u64 = 10;
/// More marks than this would hide the curves.
const MAX_DRIFT_MARKS: u64 = 100;

impl Report {
    pub(crate) fn html(&self, forecasts: Vec<ScoredForecast>) -> String {
        let (mut page, verdict) = (Page::new(&self.on_input("driftline")), self.verdict());
        page.verdict(verdict.level.name(), verdict.headline, &verdict.reason);
        self.add_to(&mut page, forecasts);
        page.html()
    }

    /// All but the verdict.
    pub(crate) fn add_to(&self, page: &mut Page, forecasts: Vec<ScoredForecast>) {
        self.add_glance(page);
        self.add_opening(page);
        self.add_familiarity(page);
        self.add_changes(page);
        if self.summary.error().is_some() {
            self.add_segments(page);
            self.add_scores(page);
            match &self.summary.multiclass {
                Some(scores) => self.add_classes(page.heading("Classes"), scores),
                None if self.summary.task() == Task::Regression => {
                    self.add_forecasts(page.heading("Forecasts"), forecasts);
                    self.add_coverage(page);
                }
                None => {
                    self.add_decisions(page.heading("Decisions"));
                    self.add_thresholds(page);
                    self.add_yeses_over_time(page);
                    self.add_calibration(page);
                }
            }
        }
        self.add_importance(page);
        self.add_learner(page);
    }

    fn add_opening(&self, page: &mut Page) {
        page.heading("Summary");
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

    fn add_segments(&self, page: &mut Page) {
        let Some(segments) = &self.segments else { return };
        page.heading("Where it is wrong");
        if segments.is_empty() {
            page.paragraph(
                "In no category, and in no range of a column, does the model lose to its baseline, \
                 lack skill or show a bias, with enough rows to be sure.",
            );
            return;
        }
        let mut table = Table::new(["where", "rows", "what is wrong"]);
        for own in segments {
            table.push([Cell::prose(&own.place()), count(own.rows).into(), own.fault().into()]);
        }
        page.paragraph("Each is beyond chance, and the worst comes first. Their rows may overlap.")
            .table(&table);
    }

    fn add_scores(&self, page: &mut Page) {
        page.heading("Scores").paragraph(&self.heading());
        page.table(&self.table()).paragraph(&self.glossary());
    }

    fn add_learner(&self, page: &mut Page) {
        let mut table = Table::new(["", "as it stands"]);
        for remark in self.remarks() {
            let (name, value) = remark.split_once(": ").unwrap_or(("", &remark));
            table.push([name.into(), Cell::prose(value)]);
        }
        page.heading("The learner").table(&table);
        for gauge in &self.gauges {
            let meaning = GAUGES.iter().find(|(name, _)| *name == gauge.name);
            meaning.into_iter().for_each(|(_, meaning)| _ = page.paragraph(meaning));
        }
        if self.summary.drifts.count() > MAX_DRIFT_MARKS {
            page.paragraph("Drift was signalled too often to mark on the charts.");
        }
        self.add_gauge(page);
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
        page.chart(chart);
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
        page.subheading("Calibration")
            .paragraph(&format!("On the diagonal, a probability means what it says. Each point is a tenth of the range with at least {MIN_BIN_ROWS} rows; the band is two standard errors each way."))
            .chart(Chart::calibration("Predicted against observed").marked_line(Series::new("model", points).band(band)));
    }
}
