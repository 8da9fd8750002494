//! The figures of an experiment's page.

use eval::stats::Estimate;
use report::{Axis, Chart, Figure, Page, RankDiagram, Series};
use stream_core::Task;

use super::significance::{ALPHA, comparisons};
use crate::experiment::{Experiment, Results, StreamPlan};

/// More lines than this cannot be told apart.
const MAX_LINES: usize = 10;
/// The first rows' errors swing between 0 and 100%, and would flatten the rest of the chart.
const HIDDEN_START: f64 = 0.02;

pub(super) fn add_to(page: &mut Page, experiment: &Experiment, results: &Results) {
    let charts = experiment.streams.iter().map(|stream| error_chart(experiment, results, stream));
    page.heading("Error over time")
        .paragraph(&format!(
            "Cumulative error after the first {}% of the rows, with the 95% interval over seeds, for the best {MAX_LINES} learners at most.",
            100.0 * HIDDEN_START
        ))
        .figure(Figure::grid("", experiment.streams.len().min(2), charts));

    if let Some(comparison) = comparisons(experiment, results).first() {
        let names = experiment.learners.iter().map(|learner| &learner.name);
        let ranks = names.zip(comparison.friedman.mean_ranks.iter().copied());
        let title = format!("Mean rank over {}", comparison.over);
        page.heading("Ranks")
            .paragraph("Learners joined by a bar do not differ by Nemenyi's test at 5%.")
            .figure(RankDiagram::new(
                &title,
                ranks,
                comparison.friedman.critical_difference(ALPHA),
            ));
    }
}

fn error_chart(experiment: &Experiment, results: &Results, plan: &StreamPlan) -> Chart {
    let stream = &plan.name;
    let names = experiment.learners.iter().map(|learner| &*learner.name);
    let mut best: Vec<_> =
        names.clone().filter_map(|name| Some((name, results.error(stream, name)?.mean))).collect();
    best.sort_by(|a, b| a.1.total_cmp(&b.1));
    best.truncate(MAX_LINES);

    let y = Axis::new(if plan.source.task() == Task::Regression { "MAE" } else { "error, %" });
    let mut chart = Chart::new(stream, Axis::new("rows"), y);
    for name in names.filter(|name| best.iter().any(|(kept, _)| kept == name)) {
        let curve = results.curve(stream, name, |point| match point.absolute_errors {
            Some([sum, _]) => Some(sum / point.scored.max(1) as f64),
            None => Some(100.0 * point.error_rate()),
        });
        let start = curve.last().map_or(0.0, |(row, _)| *row as f64 * HIDDEN_START);
        let estimates =
            curve.iter().filter_map(|(row, errors)| Some((*row as f64, Estimate::of(errors)?)));
        let shown: Vec<_> = estimates.filter(|(row, _)| *row >= start).collect();
        let line = Series::new(name, shown.iter().map(|(row, error)| (*row, error.mean)));
        let band = shown.iter().map(|(_, error)| {
            error.margin.map(|margin| (error.mean - margin, error.mean + margin))
        });
        chart = chart.line(match band.collect::<Option<Vec<_>>>() {
            Some(band) => line.band(band),
            None => line,
        });
    }
    // Change points that differ from seed to seed belong to no averaged curve.
    match results.of(stream, best.first().map_or("", |(name, _)| name)) {
        [first, rest @ ..] if rest.iter().all(|run| run.change_points == first.change_points) => {
            let starts = first.change_points.iter().map(|change| change.position as f64);
            chart.marks("true change", starts.filter(|&position| position > 0.0))
        }
        _ => chart,
    }
}
