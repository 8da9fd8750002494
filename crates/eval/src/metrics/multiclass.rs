//! The metrics of multiclass classification.

use std::collections::VecDeque;

use foldhash::HashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use stream_core::math::ln;
use stream_core::{Class, Gauge, MAX_CLASSES};

use super::health::{Health, LEAST_LIKELIHOOD};
use super::progress::Progress;
use super::ratio::ratio;
use super::review::Sums;
use super::task_metrics::TaskMetrics;
use crate::runtime::predictors::Predictor;
use crate::runtime::predictors::multiclass::{MulticlassAnswer, MulticlassPredictor};
use crate::{
    ClassScores, CurvePoint, MulticlassScores, MulticlassSummary, Scores, Scoring, Summary,
};

/// How often a class was the label, the prediction, and both.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Margins {
    labels: f64,
    predictions: f64,
    hits: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct MulticlassMetrics {
    #[serde(alias = "course")]
    pub progress: Progress,
    /// For the learner and each baseline, by class.
    margins: [Vec<Margins>; 3],
    /// For each of the latest scored rows, who of those three was wrong.
    recent: VecDeque<[bool; 3]>,
    /// Their labels, each with the probability that it was given.
    #[serde(default)]
    recent_labels: VecDeque<(Class, f64)>,
    #[serde(serialize_with = "as_pairs", deserialize_with = "from_pairs")]
    confusion: Confusion,
    losses: f64,
}

type Confusion = HashMap<(Class, Class), u64>;

/// A record's maps may only have keys that are text or numbers.
fn as_pairs<S: Serializer>(confusion: &Confusion, out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(confusion)
}

fn from_pairs<'de, D: Deserializer<'de>>(input: D) -> Result<Confusion, D::Error> {
    Vec::deserialize(input).map(Confusion::from_iter)
}

impl MulticlassMetrics {
    pub fn new(scoring: Scoring) -> Self {
        let (margins, recent, recent_labels, confusion, losses) = Default::default();
        Self { progress: Progress::new(scoring), margins, recent, recent_labels, confusion, losses }
    }

    /// Adds a row to the totals, or with -1 `times` takes it out. Returns who was wrong.
    fn count(&mut self, answer: &MulticlassAnswer, label: Class, times: i32) -> [bool; 3] {
        let (MulticlassAnswer { distribution, baselines }, step) = (answer, f64::from(times));
        self.losses -= step * ln(distribution.probability(label).max(LEAST_LIKELIHOOD));
        let answers = [distribution.prediction, baselines[0], baselines[1]];
        for (margins, said) in self.margins.iter_mut().zip(answers) {
            slot(margins, label).labels += step;
            if let Some(said) = said {
                let own = slot(margins, said);
                own.predictions += step;
                own.hits += step * f64::from(said == label);
            }
        }
        if let Some(said) = distribution.prediction {
            let rows = self.confusion.entry((label, said)).or_default();
            *rows = rows.saturating_add_signed(times.into());
        }
        answers.map(|said| said != Some(label))
    }

    fn errors(&self, source: usize) -> f64 {
        self.progress.scored as f64 - self.margins[source].iter().map(|m| m.hits).sum::<f64>()
    }

    /// The classes that were a label, or a prediction of this source's.
    fn classes(&self, source: usize) -> impl Iterator<Item = (Class, &Margins)> + Clone {
        (0..).zip(&self.margins[source]).filter(|(_, m)| m.labels + m.predictions > 0.0)
    }

    fn scores(&self, source: usize) -> MulticlassScores {
        let (rows, errors) = (self.progress.scored as f64, self.errors(source));
        let saved_against = |baseline: f64| ratio(errors, baseline).map(|share| 1.0 - share);
        let each = self.classes(source).map(|(_, margins)| margins);
        let by_chance = rows - each.clone().map(|m| m.labels * m.predictions / rows).sum::<f64>();
        let f1s = each.clone().map(|m| 2.0 * m.hits / (m.labels + m.predictions));
        let recent_errors = self.recent.iter().filter(|wrong| wrong[source]).count();
        MulticlassScores {
            errors: errors as u64,
            error_rate: ratio(errors, rows),
            recent_error_rate: ratio(recent_errors as f64, self.recent.len() as f64),
            macro_f1: ratio(f1s.sum(), each.count() as f64),
            kappa: saved_against(by_chance),
            temporal_kappa: saved_against(self.errors(1)),
        }
    }

    fn task_summary(&self) -> MulticlassSummary {
        let scores = |(class, m): (Class, &Margins)| ClassScores {
            class,
            rows: m.labels as u64,
            precision: ratio(m.hits, m.predictions),
            recall: ratio(m.hits, m.labels),
        };
        let pairs = self.confusion.iter().map(|(&(label, said), &count)| (label, said, count));
        let mut confusion: Vec<_> = pairs.filter(|&(.., count)| count > 0).collect();
        confusion.sort_unstable();
        MulticlassSummary {
            rows: self.progress.scored,
            unlabelled_rows: self.progress.unlabelled(),
            model: self.scores(0),
            no_change: self.scores(1),
            majority: self.scores(2),
            log_loss: ratio(self.losses, self.progress.scored as f64),
            classes: self.classes(0).map(scores).collect(),
            confusion,
            drifts: self.progress.drifts.clone(),
            arrivals: self.progress.arrivals,
        }
    }
}

/// Only a damaged file could hold a class past the limit.
fn slot(margins: &mut Vec<Margins>, class: Class) -> &mut Margins {
    let class = (class as usize).min(MAX_CLASSES - 1);
    margins.resize(margins.len().max(class + 1), Margins::default());
    &mut margins[class]
}

impl TaskMetrics<MulticlassPredictor> for MulticlassMetrics {
    fn progress(&mut self) -> &mut Progress {
        &mut self.progress
    }

    fn point(&self, gauges: &[Gauge]) -> CurvePoint {
        let [errors, no_change_errors] = [0, 1].map(|source| self.errors(source) as u64);
        CurvePoint { errors, no_change_errors, ..self.progress.point(gauges) }
    }

    fn summary(&self, predictor: &MulticlassPredictor) -> Summary {
        let own = self.task_summary();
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
            ..self.progress.summary(self.point(&predictor.learner().gauges()))
        }
    }

    fn score(&mut self, answer: &MulticlassAnswer, label: Class, _: u64) {
        let errors = self.count(answer, label, 1);
        self.recent.push_back(errors);
        self.recent_labels.push_back((label, answer.distribution.probability(label)));
        let window = self.progress.scoring.window;
        self.recent.drain(..self.recent.len().saturating_sub(window));
        self.recent_labels.drain(..self.recent_labels.len().saturating_sub(window));
    }

    fn sums(MulticlassAnswer { distribution, baselines }: &MulticlassAnswer, label: Class) -> Sums {
        let said = [distribution.prediction, baselines[0], baselines[1]];
        Sums {
            rows: 1.0,
            errors: said.map(|said| f64::from(said != Some(label))),
            ..Sums::default()
        }
    }

    fn rescore(&mut self, answer: &MulticlassAnswer, labels: [Class; 2], since: Option<usize>) {
        self.count(answer, labels[0], -1);
        let errors = self.count(answer, labels[1], 1);
        let recent = since.and_then(|since| self.recent.iter_mut().nth_back(since));
        recent.into_iter().for_each(|recent| *recent = errors);
        let recent = since.and_then(|since| self.recent_labels.iter_mut().nth_back(since));
        let right = (labels[1], answer.distribution.probability(labels[1]));
        recent.into_iter().for_each(|recent| *recent = right);
    }

    fn health(&self) -> Health {
        let counts: Vec<_> = self.margins[0].iter().map(|margins| margins.labels).collect();
        let recent = self.recent_labels.iter().map(|&(label, p)| (label as usize, p));
        Health::of_classes(&counts, recent)
    }
}
