//! Errors and decays over time, and errors over a grid.

use eval::CurvePoint;
use report::{Axis, Chart, Figure, Series};

use super::palette;
use crate::reproduce::layout::shown_name;
use crate::reproduce::study::{Study, estimate, split_profile};

/// About this many points make a smooth curve in a small file.
const CURVE_POINTS: usize = 90;

/// Cumulative errors, a panel for each stream.
pub fn errors(title: &str, study: &Study, streams: &[String], learners: &[&str]) -> String {
    let panel = |stream: &String| {
        let curve = |learner: &&str| {
            // The first few rows swing between 0 and 100, and would flatten all the rest.
            let mut curve = study.error_curve(stream, learner);
            let first_row = curve.last().map_or(0, |last| last.0 / 50);
            curve.retain(|point| point.0 >= first_row);
            let stride = (curve.len() / CURVE_POINTS).max(1);
            over_seeds(
                &shown_name(learner),
                curve.into_iter().rev().step_by(stride).rev().collect(),
            )
        };
        let finals: Vec<_> =
            learners.iter().map(|learner| study.error(stream, learner).mean).collect();
        let spans_decades = finals.iter().any(|low| finals.iter().any(|high| *high > 10.0 * low));
        let y = if spans_decades {
            Axis::new("error, % (log scale)").log()
        } else {
            Axis::new("error, %")
        };
        learners.iter().map(curve).fold(over_rows(study, stream, y), Chart::line)
    };
    Figure::grid(&with_band_note(title, study), 2, in_pairs(streams).map(panel))
        .svg_with(&mut palette())
}

/// The decay of FTRL-ADP: every row of one draw from `trace`, and the seeds of `study` if it has several.
pub fn decay(title: &str, study: &Study, trace: &Study, streams: &[String]) -> String {
    const LEARNER: &str = "ftrl-adp";
    let panel = |stream: &String| {
        let curve = |study: &Study| study.curve(stream, LEARNER, |point: &CurvePoint| point.gauge);
        let chart = over_rows(study, stream, Axis::new("decay"));
        // The first rows start as low as 0.82 on any stream, and would flatten the rest.
        let from_row = |row, mut curve: Vec<(u64, Vec<f64>)>| {
            curve.retain(|point| point.0 >= row);
            curve
        };
        let [one, all] = [trace, study].map(|study| from_row(100, curve(study)));
        if study.runs(stream, LEARNER).len() == 1 {
            return chart.line(over_seeds(LEARNER, one));
        }
        chart.line(over_seeds("first seed, every row", one)).line(over_seeds(LEARNER, all))
    };
    let mut palette = report::Palette::new([LEARNER, "first seed, every row"]);
    Figure::grid(&with_band_note(title, study), 2, in_pairs(streams).map(panel))
        .svg_with(&mut palette)
}

/// Final error against each penalty, from an experiment whose learners are named after the penalties.
pub fn sensitivity(study: &Study) -> String {
    let panel = |stream: &String| {
        let line = |penalty: &str| {
            let points = study.grid(stream, penalty).into_iter().filter_map(|(plan, error)| {
                Some((plan.binary_recipe().ok()?.spec().get(penalty)?.parse().ok()?, error))
            });
            Series::new(penalty, points)
        };
        let x = Axis::new("penalty, with the other two at 1").log();
        let chart = Chart::new(&split_profile(stream).0, x, Axis::new("final error, %"));
        study.learners().into_iter().map(line).fold(chart, Chart::marked_line)
    };
    let title = match seeds(study) {
        1 => "Sensitivity of FTRL-ADP to its penalties".to_owned(),
        seeds => format!("Sensitivity of FTRL-ADP to its penalties: mean of {seeds} seeds"),
    };
    let streams: Vec<_> = study.streams().map(String::from).collect();
    Figure::grid(&title, 2, in_pairs(&streams).map(panel)).svg()
}

/// Puts each noisy stream right after its clean form, so that they share a row of the figure.
pub(super) fn in_pairs(streams: &[String]) -> impl Iterator<Item = &String> {
    let clean_place =
        |name: &&String| streams.iter().position(|other| *other == name.replace("-noisy", ""));
    let mut ordered: Vec<_> = streams.iter().collect();
    ordered.sort_by_key(clean_place);
    ordered.into_iter()
}

fn over_rows(study: &Study, stream: &str, y: Axis) -> Chart {
    let changes = &study.runs(stream, study.learners()[0])[0].change_points;
    // A change that starts with the stream, as Hyperplane's does, has no onset to mark.
    let onsets =
        changes.iter().filter(|change| change.position > 0).map(|change| change.position as f64);
    Chart::new(&split_profile(stream).0, Axis::new("rows").including(0.0), y)
        .marks("true drift begins", onsets)
}

/// The mean over seeds, in a band that leaves out the lowest and the highest tenth of them.
fn over_seeds(name: &str, mut curve: Vec<(u64, Vec<f64>)>) -> Series {
    let series =
        Series::new(name, curve.iter().map(|(row, seeds)| (*row as f64, estimate(seeds).mean)));
    series.band(curve.iter_mut().filter(|(_, seeds)| seeds.len() > 1).map(|(_, seeds)| {
        seeds.sort_by(f64::total_cmp);
        let left_out = seeds.len() / 10;
        (seeds[left_out], seeds[seeds.len() - 1 - left_out])
    }))
}

fn seeds(study: &Study) -> u32 {
    study.results.runs().iter().map(|run| run.repeat + 1).max().unwrap_or(0)
}

fn with_band_note(title: &str, study: &Study) -> String {
    match seeds(study) {
        1 => title.to_owned(),
        seeds => format!("{title}: mean and middle 80% of {seeds} seeds"),
    }
}
