//! The metrics of a run that names classes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use stream_core::Class;
use stream_core::math::ln;

use super::{Answer, Multiclass};
use crate::course::{Course, follows_course};
use crate::scorecard::LEAST_LIKELIHOOD;
use crate::tally::ratio;
use crate::task::Metrics;
use crate::{Arrivals, DriftLog};

/// How one predictor of classes did. Every labelled row counts once, whatever its weight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Agreement {
    /// Wrong answers. Having none to give, before any label, is wrong.
    pub errors: u64,
    /// Their share.
    pub error_rate: Option<f64>,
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
#[derive(Clone, Copy, Default)]
struct Margins {
    labels: f64,
    predictions: f64,
    hits: f64,
}

/// The running metrics of one run that names classes.
#[derive(Default)]
pub struct MultiScorecard {
    course: Course,
    /// For the learner and each rival.
    margins: [BTreeMap<Class, Margins>; 3],
    confusion: BTreeMap<(Class, Class), u64>,
    losses: f64,
}

impl MultiScorecard {
    /// The results so far.
    pub fn summary(&self) -> MultiSummary {
        let rows = self.course.scored as f64;
        let errors_of = |margins: &BTreeMap<Class, Margins>| {
            rows - margins.values().map(|m| m.hits).sum::<f64>()
        };
        let saved_against = |errors: f64, rival: f64| ratio(errors, rival).map(|share| 1.0 - share);
        let [model, no_change, majority] = self.margins.each_ref().map(|margins| {
            let (errors, each) = (errors_of(margins), margins.values());
            let by_chance =
                rows - each.clone().map(|m| m.labels * m.predictions / rows).sum::<f64>();
            Agreement {
                errors: errors as u64,
                error_rate: ratio(errors, rows),
                macro_f1: ratio(
                    each.map(|m| 2.0 * m.hits / (m.labels + m.predictions)).sum(),
                    margins.len() as f64,
                ),
                kappa: saved_against(errors, by_chance),
                temporal_kappa: saved_against(errors, errors_of(&self.margins[1])),
            }
        });
        let scores = |(&class, m): (&Class, &Margins)| ClassScores {
            class,
            rows: m.labels as u64,
            precision: ratio(m.hits, m.predictions),
            recall: ratio(m.hits, m.labels),
        };
        MultiSummary {
            rows: self.course.scored,
            unlabelled_rows: self.course.unlabelled(),
            model,
            no_change,
            majority,
            log_loss: ratio(self.losses, rows),
            classes: self.margins[0].iter().map(scores).collect(),
            confusion: self
                .confusion
                .iter()
                .map(|(&(label, said), &count)| (label, said, count))
                .collect(),
            drifts: self.course.drifts.clone(),
            arrivals: self.course.arrivals,
        }
    }
}

impl Metrics<Multiclass> for MultiScorecard {
    follows_course!();

    fn score(&mut self, Answer { distribution, rivals }: &Answer, label: Class, rows_ago: u64) {
        self.course.score(rows_ago);
        self.losses -= ln(distribution.probability(label).max(LEAST_LIKELIHOOD));
        for (margins, said) in
            self.margins.iter_mut().zip([distribution.prediction, rivals[0], rivals[1]])
        {
            margins.entry(label).or_default().labels += 1.0;
            if let Some(said) = said {
                let own = margins.entry(said).or_default();
                own.predictions += 1.0;
                own.hits += f64::from(said == label);
            }
        }
        if let Some(said) = distribution.prediction {
            *self.confusion.entry((label, said)).or_default() += 1;
        }
    }
}
