//! The accuracy-weighted ensemble.

use serde::{Deserialize, Serialize};
use stream_core::{
    Domain, Example, Gauge, Learner, LearnerEntry, Outcome, Param, Persist, Row, Settings, Signal,
    StateError, StateReader, StateWriter,
};

use super::EXPERTS;
use crate::base::{BASE, BATCH, Base, Mean, Member, Model, flip_example, save_members};
use crate::rows::Rows;

const FOLDS: Param = Param::new(
    "folds",
    "3",
    Domain::Count(2, 100),
    "folds of the cross-validation that scores a new model",
);

/// `awe`: one model per batch, each weighted by how far it beats a random guess on the last batch.
///
/// # Equations
///
/// With `q` the positive share of the last batch, a guess has a mean squared error of `q(1 - q)`. A
/// model's weight is that less its own `mean((p - y)²)`, or 0 if negative. The model fitted on the
/// batch itself is scored by cross-validation. The prediction is the weighted mean probability.
///
/// If no model beats the guess, the best one answers alone; during the first batch, the model that
/// is being fitted does. It is reported as a drift when models that held more than half of the
/// weight have twice the squared error of both the guess and the new model.
///
/// # Parameters
///
/// `base`, the rows in a `batch`, the `folds`, and how many of the best `experts` are kept.
///
/// # Example
///
#[doc = flip_example!("awe")]
///
/// # Paper
///
/// Wang et al. 2003.
pub const AWE: LearnerEntry = LearnerEntry {
    name: "awe",
    summary: "one model per batch, weighted by its accuracy on the last batch",
    params: &[BASE, BATCH.with_default("150"), EXPERTS, FOLDS],
    build: |settings| Ok(Box::new(Awe::new(settings))),
};

#[derive(Serialize, Deserialize)]
struct Standing {
    weight: f64,
    /// The weighted sum of squared errors on the open batch.
    loss: f64,
}

struct Awe {
    base: Base,
    batch: usize,
    limit: usize,
    folds: usize,
    rows: Rows,
    /// Learns the open batch.
    candidate: Model,
    experts: Vec<Member<Standing>>,
}

fn squared_error(probability: f64, example: Example<'_>) -> f64 {
    let error = probability - example.target();
    example.weight() * error * error
}

impl Awe {
    fn new(settings: &Settings) -> Self {
        let [batch, limit, folds] = [BATCH, EXPERTS, FOLDS].map(|param| settings.count(&param));
        let (base, rows) = (Base::new(settings), Rows::default());
        Self { candidate: base.fresh(), base, batch, limit, folds, rows, experts: Vec::new() }
    }

    fn cross_validated_loss(&self) -> f64 {
        let loss_on = |fold| {
            // Folds are stretches: interleaved ones would reward a model for remembering the rows
            // next to the one that it is tested on.
            let [start, end] = [fold, fold + 1].map(|fold| fold * self.rows.len() / self.folds);
            let model =
                self.base.fit(self.rows.iter().take(start).chain(self.rows.iter().skip(end)));
            let held_out = self.rows.iter().take(end).skip(start);
            held_out.map(|e| squared_error(model.predict(e.row()), e)).sum::<f64>()
        };
        (0..self.folds).map(loss_on).sum()
    }

    fn close_batch(&mut self) -> Signal {
        let total: f64 = self.rows.iter().map(Example::weight).sum();
        let share = Mean::of(self.rows.iter().map(|e| (e.target(), e.weight())));
        let guess = share * (1.0 - share);
        let record = Standing { weight: 0.0, loss: self.cross_validated_loss() };
        let failed = Mean::of(self.experts.iter().map(|Member { record: old, .. }| {
            (f64::from(old.loss > 2.0 * (guess * total).max(record.loss)), old.weight)
        }));

        let model = std::mem::replace(&mut self.candidate, self.base.fresh());
        self.experts.insert(0, Member { model, record });
        self.experts.sort_by(|a, b| a.record.loss.total_cmp(&b.record.loss));
        self.experts.truncate(self.limit);
        for Member { record, .. } in &mut self.experts {
            *record = Standing { weight: (guess - record.loss / total).max(0.0), loss: 0.0 };
        }
        if let Some(best) = self.experts.first_mut().filter(|best| best.record.weight == 0.0) {
            best.record.weight = 1.0;
        }
        self.rows.clear();
        if failed > 0.5 { Signal::Drift } else { Signal::Stable }
    }
}

impl Learner for Awe {
    fn predict(&self, row: Row<'_>) -> f64 {
        if self.experts.is_empty() {
            return self.candidate.predict(row);
        }
        let voters = self.experts.iter().filter(|expert| expert.record.weight > 0.0);
        Mean::of(voters.map(|expert| (expert.model.predict(row), expert.record.weight)))
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        let mut probability = self.candidate.learn(example).prediction;
        if !self.experts.is_empty() {
            probability = Mean::of(self.experts.iter_mut().map(|Member { model, record }| {
                let vote = model.predict(example.row());
                record.loss += squared_error(vote, example);
                (vote, record.weight)
            }));
        }
        self.rows.push(example);
        let signal = if self.rows.len() < self.batch { Signal::Stable } else { self.close_batch() };
        Outcome::new(probability, signal)
    }

    fn gauges(&self) -> Vec<Gauge> {
        let voters = self.experts.iter().filter(|expert| expert.record.weight > 0.0);
        vec![Gauge::new("experts", voters.count() as f64)]
    }
}

impl Persist for Awe {
    fn save(&self, out: &mut StateWriter) {
        self.rows.save(out);
        self.candidate.save(out);
        save_members(&self.experts, out);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.rows.restore(input)?;
        self.candidate.restore(input)?;
        self.experts = self.base.restore_members(input, self.limit)?;
        let sound = self.experts.iter().all(|Member { record, .. }| {
            (0.0..=1.0).contains(&record.weight) && record.loss >= 0.0
        });
        StateError::unless(sound, "an expert's weight is out of range")
    }
}
