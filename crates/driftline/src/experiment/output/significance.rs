//! Whether the learners' errors differ by more than chance.

use eval::stats::{Friedman, Wilcoxon, holm};
use report::{Cell, Table};
use stream_core::Task;

use super::section::Section;
use crate::experiment::{Experiment, Results, Run};

pub(super) const ALPHA: f64 = 0.05;
/// With more learners, only the best is compared with the others.
const MAX_LEARNERS_FOR_ALL_PAIRS: usize = 12;

/// The learners' final errors over some blocks, ranked.
pub(super) struct Comparison {
    /// What the blocks are.
    pub over: String,
    /// `errors[block][learner]`.
    errors: Vec<Vec<f64>>,
    pub friedman: Friedman,
}

/// The signed-rank test compares gaps across streams, so they must not be in each stream's unit.
fn unitless_error(run: &Run) -> Option<f64> {
    let summary = run.summary()?;
    let unit = summary.regression.as_ref().and_then(|own| own.mean.mae).filter(|&mae| mae > 0.0);
    Some(summary.error()? / unit.unwrap_or(1.0))
}

/// A comparison over streams, if there are several, then one over the seeds of each stream.
pub(super) fn comparisons(experiment: &Experiment, results: &Results) -> Vec<Comparison> {
    let mut over_streams = Vec::new();
    let mut candidates = Vec::new();
    for stream in &experiment.streams {
        let by_learner = experiment.learners.iter().map(|learner| {
            let runs = results.of(&stream.name, &learner.name);
            runs.first().and(runs.iter().map(unitless_error).collect::<Option<Vec<_>>>())
        });
        let Some(by_learner) = by_learner.collect::<Option<Vec<_>>>() else { continue };
        let seeds = by_learner[0].len();
        over_streams.push(
            by_learner.iter().map(|errors| errors.iter().sum::<f64>() / seeds as f64).collect(),
        );
        let by_seed = (0..seeds).map(|seed| by_learner.iter().map(|errors| errors[seed]).collect());
        candidates.push((format!("seeds of {}", stream.name), by_seed.collect()));
    }
    candidates.insert(0, ("streams".to_owned(), over_streams));
    let test = |(over, errors): (String, Vec<Vec<f64>>)| {
        Some(Comparison { friedman: Friedman::test(&errors).ok()?, over, errors })
    };
    candidates.into_iter().filter_map(test).collect()
}

pub(super) fn sections(experiment: &Experiment, results: &Results) -> Vec<Section> {
    let comparisons = comparisons(experiment, results);
    if comparisons.is_empty() {
        return Vec::new();
    }
    let names: Vec<&str> = experiment.learners.iter().map(|learner| &*learner.name).collect();
    let mut friedman = Table::new([
        "over",
        "blocks",
        "Friedman χ²",
        "p",
        "Iman-Davenport F",
        "p of F",
        "critical difference",
        "best mean rank",
    ]);
    let mut pairs = Table::new([
        "over",
        "better",
        "worse",
        "gap in mean rank",
        "Nemenyi p",
        "Wilcoxon p",
        "Holm p",
    ]);
    for (position, comparison) in comparisons.iter().enumerate() {
        let test = &comparison.friedman;
        let order = comparison.best_first();
        friedman.push([
            Cell::from(&comparison.over),
            test.blocks.to_string().into(),
            format!("{:.2}", test.chi_squared).into(),
            p_value(test.p_value),
            format!("{:.2}", test.iman_davenport).into(),
            p_value(test.iman_davenport_p_value),
            format!("{:.2}", test.critical_difference(ALPHA)).into(),
            names[order[0]].into(),
        ]);
        let leaders = if position == 0 && names.len() <= MAX_LEARNERS_FOR_ALL_PAIRS {
            names.len()
        } else {
            1
        };
        comparison.add_pairs(&mut pairs, &names, leaders);
    }
    let mut note = "Friedman's test of final errors, corrected for ties. Mean ranks further apart than the critical difference differ by Nemenyi's test at 5%. Seeds speak of their own stream alone.".to_owned();
    if experiment.tasks().any(|task| task == Task::Regression) {
        note +=
            " For numbers, the error is the mean absolute error as a share of the running mean's.";
    }
    vec![
        Section::new("Do the learners differ?", note, friedman),
        Section::new(
            "Which pairs differ?",
            "Two-sided p-values; those under 0.05 stand out. Holm's correction of the signed-rank test covers the rows with the same first cell. Where only the best learner is compared, it was picked after the fact, which flatters it.",
            pairs,
        ),
    ]
}

impl Comparison {
    fn best_first(&self) -> Vec<usize> {
        let ranks = &self.friedman.mean_ranks;
        let mut order: Vec<usize> = (0..ranks.len()).collect();
        order.sort_by(|&a, &b| ranks[a].total_cmp(&ranks[b]));
        order
    }

    /// Compares each of the first `leaders` with every learner ranked below it.
    fn add_pairs(&self, table: &mut Table, names: &[&str], leaders: usize) {
        let order = &self.best_first();
        let pairs: Vec<_> = (0..leaders)
            .flat_map(|a| (a + 1..order.len()).map(move |b| (order[a], order[b])))
            .collect();
        let column =
            |learner: usize| self.errors.iter().map(|block| block[learner]).collect::<Vec<_>>();
        let signed_rank = |&(a, b): &(usize, usize)| {
            Wilcoxon::test(&column(a), &column(b))
                .expect("Friedman's test took the same errors")
                .p_value
        };
        let raw: Vec<f64> = pairs.iter().map(signed_rank).collect();
        for ((&(a, b), &raw), adjusted) in pairs.iter().zip(&raw).zip(holm(&raw)) {
            let gap = format!("{:.2}", self.friedman.mean_ranks[b] - self.friedman.mean_ranks[a]);
            let tests = [self.friedman.nemenyi_p_value(a, b), raw, adjusted].map(p_value);
            table.push(
                [&self.over, names[a], names[b], &gap].map(Cell::from).into_iter().chain(tests),
            );
        }
    }
}

fn p_value(p: f64) -> Cell {
    Cell::from(if p < 1e-4 { "<0.0001".to_owned() } else { format!("{p:.4}") }).strong_if(p < ALPHA)
}
