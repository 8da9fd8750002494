//! Columns whose effect on the label has changed.
//!
//! It goes by the labels and not by any learner, so the evidence stays after the learner has adapted.
//! A cheap test of each column alone proposes a cut. An additive model of the window then picks the
//! columns one by one, each given the rest, so that none is named for what another did.

use std::ops::Range;

use stream_core::Task;

use super::additive::{Additive, Table};
use super::bins::{self, BINS};
use super::history::History;
use super::step::SCALES;
use super::step::{BLOCKS, Series, Step, Unrest, caution, critical_surprise};
use super::tally::ChiSquared;
use super::{ChangeKind, Finding, Watched};

/// A cut is proposed at this share of the surprise that confirms it.
const PROPOSAL: f64 = 0.6;
const MOST_CLASSES: usize = 6;
/// The most columns of a model, and of all the classes' models together.
const MOST_MODELLED: [usize; 2] = [24, 48];
const MOST_NAMED: usize = 4;

/// A window of labelled rows.
struct Window {
    scale: usize,
    are_labels_restless: bool,
    positions: Range<usize>,
    /// Of each column but the label.
    codes: Vec<Vec<u8>>,
    responses: Vec<Vec<f32>>,
    is_logistic: bool,
    critical: f64,
}

pub(super) fn examine(
    history: &mut History,
    task: Task,
    are_labels_restless: bool,
) -> Vec<Finding> {
    for scale in 0..SCALES.len() {
        let Some(window) = Window::of(history, scale, task, are_labels_restless) else { continue };
        let series =
            (0..window.codes.len()).map(|at| window.series(history, at, &window.responses));
        let (steps, scatters): (Vec<_>, Vec<_>) =
            series.map(|own| own.find_step(PROPOSAL * window.critical)).unzip();
        let proposed = steps.iter().flatten().max_by(|a, b| a.surprise.total_cmp(&b.surprise));
        if let Some(&Step { cut, .. }) = proposed
            && let findings @ [_, ..] = &window.confirm(history, cut)[..]
        {
            let cut = window.positions.start + window.rows_before(cut);
            let steady_since = history.count_after(&window.positions, cut);
            history.columns.iter_mut().for_each(|column| column.steady_since = steady_since);
            let is_settling = history.are_waits_settling(&window.positions, cut);
            return if is_settling { Vec::new() } else { findings.to_vec() };
        }
        for (column, scatter) in history.columns.iter_mut().zip(scatters) {
            column.unrest[scale].record(scatter);
        }
    }
    Vec::new()
}

impl Window {
    fn of(history: &History, scale: usize, task: Task, are_labels_restless: bool) -> Option<Self> {
        let (label, columns) = history.columns.split_last()?;
        let positions = history.window(scale, label.steady_since)?;
        let codes = columns.iter().map(|column| {
            bins::codes(
                &column.values[positions.clone()],
                matches!(column.key, Watched::Category(_)),
            )
        });
        let responses = responses(&label.values[positions.clone()], task);
        (!responses.is_empty()).then(|| Self {
            scale,
            are_labels_restless,
            codes: codes.collect(),
            responses,
            is_logistic: task != Task::Regression,
            critical: critical_surprise(scale, columns.len()),
            positions: positions.clone(),
        })
    }

    fn series<'a>(&'a self, history: &History, at: usize, responses: &'a [Vec<f32>]) -> Series<'a> {
        let column = &history.columns[at];
        Series {
            codes: &self.codes[at],
            responses,
            usual: Unrest::at(&column.unrest, self.scale),
            caution: caution(self.are_labels_restless || column.is_restless(), self.scale),
        }
    }

    fn rows_before(&self, cut: usize) -> usize {
        cut * self.positions.len() / BLOCKS
    }

    /// The columns whose effect differs across the cut, the surest first.
    fn confirm(&self, history: &History, cut: usize) -> Vec<Finding> {
        let rows_before = self.rows_before(cut);
        let (modelled, constant) = (self.most_telling(rows_before), vec![0; self.positions.len()]);
        let mut models: Vec<_> = (self.responses.iter())
            .map(|response| {
                let columns = modelled.iter().map(|&at| &*self.codes[at]);
                Additive::new(response, self.is_logistic, rows_before, &constant, columns)
            })
            .collect();
        let mut named: Vec<(usize, f64)> = Vec::new();
        while named.len() < MOST_NAMED {
            let responses: Vec<_> = models.iter().map(Additive::residuals).collect();
            let test =
                |term| (term, self.series(history, modelled[term], &responses).surprise_at(cut));
            let rest = (0..modelled.len()).filter(|term| named.iter().all(|own| own.0 != *term));
            let best = rest.map(test).max_by(|a, b| a.1.total_cmp(&b.1));
            let is_sure = |best: &(usize, f64)| best.1 >= self.critical;
            let first = || self.hidden_by_others(history, cut, &modelled, &models).filter(is_sure);
            let best = best.filter(is_sure).or_else(|| named.is_empty().then(first).flatten());
            let Some(best) = best else { break };
            models.iter_mut().for_each(|model| model.split(best.0));
            named.push(best);
        }
        let finding = |(term, surprise): (usize, f64)| {
            let (at, cut) = (modelled[term], self.positions.start + rows_before);
            let mut finding =
                history.finding(history.columns[at].key, &self.positions, cut, surprise);
            describe(&mut finding, &self.codes[at], models.iter().map(|model| model.table(term)));
            finding
        };
        named.into_iter().map(finding).collect()
    }

    /// Kindred columns hide most of each other's effect from the residuals. So the column that
    /// differs most alone counts too, if the models then fit better by more than chance.
    fn hidden_by_others(
        &self,
        history: &History,
        cut: usize,
        modelled: &[usize],
        models: &[Additive<'_>],
    ) -> Option<(usize, f64)> {
        let alone = |&at: &usize| self.series(history, at, &self.responses).surprise_at(cut);
        let best = modelled.iter().map(alone).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        let (term, surprise) = best.filter(|best| best.1 >= self.critical)?;
        let gains = models.iter().map(|model| model.gain_from_split(term));
        Some((term, gains.fold(ChiSquared::default(), ChiSquared::plus).surprise().min(surprise)))
    }

    /// The columns whose bins, on each side, account for most of the responses.
    fn most_telling(&self, rows_before: usize) -> Vec<usize> {
        let explained = |codes: &[u8], response: &[f32]| {
            let mut bins = [[0.0_f64; 2]; 2 * BINS];
            for (row, (&code, &value)) in codes.iter().zip(response).enumerate() {
                let bin = &mut bins[usize::from(code) + BINS * usize::from(row >= rows_before)];
                *bin = [bin[0] + 1.0, bin[1] + f64::from(value)];
            }
            bins.iter().map(|[rows, sum]| sum * sum / rows.max(1.0)).sum::<f64>()
        };
        let score = |codes: &Vec<u8>| self.responses.iter().map(|own| explained(codes, own)).sum();
        let mut columns: Vec<(usize, f64)> = self.codes.iter().map(score).enumerate().collect();
        columns.sort_by(|a, b| b.1.total_cmp(&a.1));
        let most = MOST_MODELLED[0].min(MOST_MODELLED[1] / self.responses.len());
        columns.into_iter().take(most).map(|(at, _)| at).collect()
    }
}

/// Whether the label is each of the commonest classes, or the number about its median, with the
/// wildest cut back.
fn responses(labels: &[f32], task: Task) -> Vec<Vec<f32>> {
    let sorted = bins::sample(labels, 128);
    let is_class = |class: f32| labels.iter().map(|&label| f32::from(label == class)).collect();
    match (task, &sorted[..]) {
        (Task::Binary, _) => vec![is_class(1.0)],
        (Task::Multiclass, _) => {
            bins::commonest(&sorted, MOST_CLASSES).into_iter().map(is_class).collect()
        }
        (Task::Regression, [_, low, .., high, _]) => {
            let median = sorted[sorted.len() / 2];
            vec![labels.iter().map(|label| label.clamp(*low, *high) - median).collect()]
        }
        _ => Vec::new(),
    }
}

fn describe<'a>(
    finding: &mut Finding,
    codes: &[u8],
    tables: impl ExactSizeIterator<Item = &'a Table>,
) {
    let mut shares = [0.0; BINS];
    codes.iter().for_each(|&code| shares[usize::from(code)] += 1.0 / codes.len() as f64);
    let mean = |of: &dyn Fn(usize) -> f64| (0..BINS).map(|bin| shares[bin] * of(bin)).sum::<f64>();
    let (count, mut sizes, mut squares) = (tables.len() as f64, [0.0; 2], [0.0; 2]);
    let (mut product, mut tilt) = (0.0, None);
    for table in tables {
        let centres = table.map(|side| mean(&|bin| side[bin]));
        let effect = |side: usize, bin: usize| table[side][bin] - centres[side];
        for side in 0..2 {
            sizes[side] += mean(&|bin| effect(side, bin).abs()) / count;
            squares[side] += mean(&|bin| effect(side, bin) * effect(side, bin));
        }
        product += mean(&|bin| effect(0, bin) * effect(1, bin));
        tilt.get_or_insert(mean(&|bin| bin as f64 * (effect(1, bin) - effect(0, bin))));
    }
    let (correlation, growth) = (product / (squares[0] * squares[1]).sqrt(), sizes[1] / sizes[0]);
    finding.kind = match () {
        _ if correlation < -0.6 && (0.25..4.0).contains(&growth) => ChangeKind::Reversed,
        _ if growth > 1.4 => ChangeKind::Stronger,
        _ if growth < 1.0 / 1.4 => ChangeKind::Weaker,
        _ => ChangeKind::Reshaped,
    };
    ([finding.before, finding.after], finding.is_upward) = (sizes, tilt > Some(0.0));
}
