//! The metrics of a run that names classes.

use std::collections::VecDeque;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use stream_core::math::ln;
use stream_core::{Class, Gauge, MAX_CLASSES};

use super::{Answer, Multiclass};
use crate::course::{Course, follows_course};
use crate::scorecard::LEAST_LIKELIHOOD;
use crate::tally::ratio;
use crate::task::Metrics;
use crate::{Arrivals, CurvePoint, DriftLog, Scores, Scoring, Summary};

/// How one predictor of classes did. Every labelled row counts once, whatever its weight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Agreement {
    /// Wrong answers. Having none to give, before any label, is wrong.
    pub errors: u64,
    /// Their share.
    pub error_rate: Option<f64>,
    /// The same, over the latest window.
    pub recent_error_rate: Option<f64>,
    /// The mean F1 of the classes that were a label or a prediction.
    pub macro_f1: Option<f64>,
    /// Cohen's kappa.
    pub kappa: Option<f64>,
    /// The share of errors saved against repeating the last label.
    pub temporal_kappa: Option<f64>,
}

/// How the learner did on one class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClassScores {
    /// The class.
    pub class: Class,
    /// The rows that it was the label of.
    pub rows: u64,
    /// The share of its predictions that were right.
    pub precision: Option<f64>,
    /// The share of its rows that got it as their prediction.
    pub recall: Option<f64>,
}

/// Everything that was measured in a run that names classes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MultiSummary {
    /// Labelled rows.
    pub rows: u64,
    /// Rows that were predicted but had no label.
    pub unlabelled_rows: u64,
    /// The learner.
    pub model: Agreement,
    /// Repeating the last label that had arrived.
    pub no_change: Agreement,
    /// Giving the commonest label that had arrived.
    pub majority: Agreement,
    /// Mean negative log-likelihood in nats, with probabilities kept 1e-15 away from 0.
    pub log_loss: Option<f64>,
    /// Each class that was a label or one of the learner's predictions.
    pub classes: Vec<ClassScores>,
    /// A label, a prediction, and how often the two met, for each pair that did.
    pub confusion: Vec<(Class, Class, u64)>,
    /// Where drift was signalled, by the rows of this run.
    pub drifts: DriftLog,
    /// The rows and labels that did not come as expected.
    pub arrivals: Arrivals,
}

/// How often a class was the label, the prediction, and both.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Margins {
    labels: f64,
    predictions: f64,
    hits: f64,
}

/// The running metrics of one run that names classes.
#[derive(Serialize, Deserialize)]
pub struct MultiScorecard {
    course: Course,
    /// For the learner and each rival, by class.
    margins: [Vec<Margins>; 3],
    /// For each of the latest scored rows, who of those three was wrong.
    recent: VecDeque<[bool; 3]>,
    confusion: HashMap<(Class, Class), u64>,
    losses: f64,
}

impl Default for MultiScorecard {
    fn default() -> Self {
        Self::new(Scoring::default())
    }
}

impl MultiScorecard {
    /// A scorecard with nothing on it.
    pub fn new(scoring: Scoring) -> Self {
        let (margins, recent, confusion, losses) = Default::default();
        Self { course: Course::new(scoring), margins, recent, confusion, losses }
    }

    /// The rows so far, with or without a label.
    pub fn rows(&self) -> u64 {
        self.course.rows
    }

    fn errors(&self, voice: usize) -> f64 {
        self.course.scored as f64 - self.margins[voice].iter().map(|m| m.hits).sum::<f64>()
    }

    /// The classes that were a label, or a prediction of this voice's.
    fn classes(&self, voice: usize) -> impl Iterator<Item = (Class, &Margins)> + Clone {
        (0..).zip(&self.margins[voice]).filter(|(_, m)| m.labels + m.predictions > 0.0)
    }

    fn agreement(&self, voice: usize) -> Agreement {
        let (rows, errors) = (self.course.scored as f64, self.errors(voice));
        let saved_against = |rival: f64| ratio(errors, rival).map(|share| 1.0 - share);
        let each = self.classes(voice).map(|(_, margins)| margins);
        let by_chance = rows - each.clone().map(|m| m.labels * m.predictions / rows).sum::<f64>();
        let f1s = each.clone().map(|m| 2.0 * m.hits / (m.labels + m.predictions));
        let recent_errors = self.recent.iter().filter(|wrong| wrong[voice]).count();
        Agreement {
            errors: errors as u64,
            error_rate: ratio(errors, rows),
            recent_error_rate: ratio(recent_errors as f64, self.recent.len() as f64),
            macro_f1: ratio(f1s.sum(), each.count() as f64),
            kappa: saved_against(by_chance),
            temporal_kappa: saved_against(self.errors(1)),
        }
    }

    /// The results so far.
    pub fn summary(&self) -> MultiSummary {
        let scores = |(class, m): (Class, &Margins)| ClassScores {
            class,
            rows: m.labels as u64,
            precision: ratio(m.hits, m.predictions),
            recall: ratio(m.hits, m.labels),
        };
        let pairs = self.confusion.iter().map(|(&(label, said), &count)| (label, said, count));
        let mut confusion: Vec<_> = pairs.collect();
        confusion.sort_unstable();
        MultiSummary {
            rows: self.course.scored,
            unlabelled_rows: self.course.unlabelled(),
            model: self.agreement(0),
            no_change: self.agreement(1),
            majority: self.agreement(2),
            log_loss: ratio(self.losses, self.course.scored as f64),
            classes: self.classes(0).map(scores).collect(),
            confusion,
            drifts: self.course.drifts.clone(),
            arrivals: self.course.arrivals,
        }
    }

    fn point(&self, gauges: &[Gauge]) -> CurvePoint {
        let [errors, no_change_errors] = [0, 1].map(|voice| self.errors(voice) as u64);
        CurvePoint { errors, no_change_errors, ..self.course.point(gauges) }
    }

    /// The results in the form that all tasks share, for a learner with these readings.
    pub(crate) fn common_summary(&self, gauges: &[Gauge]) -> Summary {
        let own = self.summary();
        let [model, no_change, majority] =
            [&own.model, &own.no_change, &own.majority].map(|a| Scores {
                errors: a.errors,
                error_rate: a.error_rate,
                recent_error_rate: a.recent_error_rate,
                kappa: a.kappa,
                temporal_kappa: a.temporal_kappa,
                ..Scores::NONE
            });
        Summary {
            model,
            no_change,
            majority,
            log_loss: own.log_loss,
            multiclass: Some(Box::new(own)),
            ..self.course.summary(self.point(gauges))
        }
    }
}

/// Only a damaged file could hold a class past the limit.
fn slot(margins: &mut Vec<Margins>, class: Class) -> &mut Margins {
    let class = (class as usize).min(MAX_CLASSES - 1);
    margins.resize(margins.len().max(class + 1), Margins::default());
    &mut margins[class]
}

impl Metrics<Multiclass> for MultiScorecard {
    follows_course!(Multiclass);

    fn score(&mut self, Answer { distribution, rivals }: &Answer, label: Class, rows_ago: u64) {
        self.course.score(rows_ago);
        self.losses -= ln(distribution.probability(label).max(LEAST_LIKELIHOOD));
        let voices = [distribution.prediction, rivals[0], rivals[1]];
        for (margins, said) in self.margins.iter_mut().zip(voices) {
            slot(margins, label).labels += 1.0;
            if let Some(said) = said {
                let own = slot(margins, said);
                own.predictions += 1.0;
                own.hits += f64::from(said == label);
            }
        }
        self.recent.push_back(voices.map(|said| said != Some(label)));
        if self.recent.len() > self.course.scoring.window {
            self.recent.pop_front();
        }
        if let Some(said) = distribution.prediction {
            *self.confusion.entry((label, said)).or_default() += 1;
        }
    }
}
