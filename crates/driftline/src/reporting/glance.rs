//! The first screen of a page: a few figures beside their baselines, and the one chart that matters.

use eval::{Cohort, Cohorts, CurvePoint};
use report::words::count;
use report::{Axis, Page, Series};
use stream_core::Task;

use super::Report;
use super::decisions::{amount, base_rate, cheaper_constant};
use super::figures::{loss_of, rounded, share};
use super::segments::label_rate;

/// A chart has about so many points, each of at least so many labels, and so many of a rare class.
const POINTS: u64 = 50;
const LEAST_LABELS: f64 = 100.0;
const LEAST_RARE_LABELS: f64 = 10.0;

impl Report {
    pub(super) fn add_glance(&self, page: &mut Page) {
        if self.summary.error().is_some() {
            page.tiles(self.tiles().into_iter().flatten());
            self.add_loss_over_time(page);
        }
    }

    fn tiles(&self) -> [Option<[String; 3]>; 4] {
        let (name, baseline, spell) = loss_of(self.summary.task());
        let beside = |caption: String, [own, theirs]: [f64; 2], baseline: &str| {
            [caption, spell(own), format!("{} for {baseline}", spell(theirs))]
        };
        let whole =
            self.losses().map(|(losses, baseline)| beside(name.to_owned(), losses, baseline));
        let latest = self.latest.zip(self.latest_losses()).map(|(own, losses)| {
            beside(format!("the latest {} rows", count(own.rows)), losses, baseline)
        });
        [whole, latest, self.tile_of_task(), Some(self.rows_tile())]
    }

    fn tile_of_task(&self) -> Option<[String; 3]> {
        let summary = &self.summary;
        let (caption, figure, beside) = match (summary.task(), summary.decisions) {
            (_, Some(own)) if self.costs().is_some() => {
                let (answer, cost) = cheaper_constant(&own)?;
                ("cost", amount(own.cost()?), format!("{} for always {answer}", amount(cost)))
            }
            (_, Some(own)) if self.goes_by_yeses() => {
                let beside = format!("{} for guessing", share(base_rate(summary)?));
                ("precision as served", share(own.outcomes.precision()?), beside)
            }
            (Task::Binary, _) => {
                let least = summary.no_change.error_rate?.min(summary.majority.error_rate?);
                (
                    "error",
                    share(summary.error()?),
                    format!("{} for the better baseline", share(least)),
                )
            }
            (Task::Multiclass, _) => {
                let beside = format!("{} for a constant", rounded(self.health.constant_log_loss?));
                ("log loss", rounded(summary.log_loss?), beside)
            }
            (Task::Regression, _) => {
                let beside = format!("{} wanted", self.interval_name());
                ("within their intervals", share(summary.regression.as_ref()?.coverage?), beside)
            }
        };
        Some([caption.to_owned(), figure, beside])
    }

    fn rows_tile(&self) -> [String; 3] {
        let summary = &self.summary;
        let beside = match summary.unlabelled_rows {
            0 => "all that were predicted".to_owned(),
            rows => format!("{} more have no label", count(rows)),
        };
        ["labelled rows".to_owned(), count(summary.rows), beside]
    }

    fn add_loss_over_time(&self, page: &mut Page) {
        let (summary, task) = (&self.summary, self.summary.task());
        // A model that an earlier release served has cohorts only since the upgrade.
        let has_most =
            |own: &&Cohorts| 2.0 * own.between(0, u64::MAX).sums.rows > summary.rows as f64;
        let Some(cohorts) = self.cohorts.as_ref().filter(has_most) else {
            return self.add_errors_as_labels_came(page);
        };
        let rows = summary.rows + summary.unlabelled_rows;
        let rarer = base_rate(summary).map_or(1.0, |rate| rate.min(1.0 - rate));
        let labels = LEAST_LABELS.max(LEAST_RARE_LABELS / rarer).min(summary.rows as f64 / 4.0);
        let length = (rows / POINTS).max((labels * rows as f64 / summary.rows as f64) as u64);
        let last_mature = cohorts.last_mature_row();
        let [mature, rest] = [[0, last_mature], [last_mature + 1, u64::MAX]]
            .map(|ends| cohorts.stretches(ends, length));
        let scale = if task == Task::Multiclass { 100.0 } else { 1.0 };
        let series = |name: &str, stretches: &[Cohort], side: usize| {
            let point = |own: &Cohort| {
                let loss = own.sums.losses(task, label_rate(summary))[side];
                (self.position(own.last_row(), own.time), scale * loss)
            };
            Series::new(name, stretches.iter().map(point))
        };
        let (name, baseline, _) = loss_of(task);
        let axis =
            Axis::new(if task == Task::Multiclass { "error, %" } else { name }).including(0.0);
        let mut chart = (self.chart_over_run("By when the rows came; lower is better", axis))
            .line(series("model", &mature, 0))
            .line(series(baseline, &mature, 1));
        if rest.iter().any(|own| own.sums.rows > 0.0) {
            chart = chart.scatter(series("model, with labels still to come", &rest, 0));
        }
        page.chart(chart);
    }

    /// Without cohorts, a late label counts where it came.
    fn add_errors_as_labels_came(&self, page: &mut Page) {
        let error = |side: usize| {
            move |point: &CurvePoint| match point.absolute_errors {
                Some(sums) => sums[side],
                None => 100.0 * [point.errors, point.no_change_errors][side] as f64,
            }
        };
        let name = if self.summary.task() == Task::Regression { "MAE" } else { "error, %" };
        let chart = (self
            .chart_over_windows("As the labels came,", Axis::new(name).including(0.0)))
        .line(self.mean_by_window("model", error(0)))
        .line(self.mean_by_window("no-change", error(1)));
        page.chart(chart);
    }
}
