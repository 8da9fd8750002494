//! The streaming ensemble algorithm.

use stream_core::{
    Example, Gauge, Learner, LearnerEntry, Outcome, Persist, Row, Settings, StateError,
    StateReader, StateWriter,
};

use super::EXPERTS;
use crate::base::{
    BASE, BATCH, Base, Member, Model, flip_example, hedged, position_of_least, save_members,
};

/// `sea-ensemble`: a plain majority of models fitted on one batch each. A new model takes the place
/// of a member that did worse on the following batch.
///
/// # Equations
///
/// With `s` the share of members that say yes to a row, each model's quality rises by
/// `weight * (1 - |2s - 1|)` if it is right and falls by as much if it is wrong: close votes count
/// most. That is what the paper's three cases come to with two classes. Of `n` members,
/// `p = (n*s + 1/2)/(n + 1)`. During the first batch, the model that is being fitted answers.
///
/// A unanimous vote counts for nothing, even when it is wrong. A large ensemble is therefore slow
/// to notice that all its members are out of date.
///
/// # Parameters
///
/// `base`, the rows in a `batch`, and the number of `experts`.
///
/// # Example
///
#[doc = flip_example!("sea-ensemble:batch=20,experts=4")]
///
/// # Paper
///
/// Street and Kim 2001.
pub const SEA_ENSEMBLE: LearnerEntry = LearnerEntry {
    name: "sea-ensemble",
    summary: "a majority of models fitted on one batch each, the weakest replaced",
    params: &[BASE, BATCH.with_default("50"), EXPERTS.with_default("7")],
    build: |settings| Ok(Box::new(Sea::new(settings))),
};

struct Sea {
    base: Base,
    batch: usize,
    limit: usize,
    /// The rows of the open batch, which `trainee` learns.
    rows: usize,
    trainee: Model,
    /// The members and then the model of the last batch, each with its quality on the open batch.
    models: Vec<Member<f64>>,
    /// The answers of `models` to the row being learned.
    answers: Vec<bool>,
}

impl Sea {
    fn new(settings: &Settings) -> Self {
        let [batch, limit] = [BATCH, EXPERTS].map(|param| settings.count(&param));
        let (base, (rows, models, answers)) = (Base::new(settings), Default::default());
        Self { trainee: base.fresh(), base, batch, limit, rows, models, answers }
    }

    /// While there is room, a new model is a member at once.
    fn members(&self) -> usize {
        self.models.len().min(self.limit)
    }

    fn share(&self, answers: impl Iterator<Item = bool>) -> f64 {
        answers.take(self.members()).filter(|&yes| yes).count() as f64 / self.members() as f64
    }

    fn close_batch(&mut self) {
        if self.models.len() > self.limit {
            // The challenger is last, so it wins a tie.
            let worst = position_of_least(self.models.iter().map(|member| member.record));
            self.models.remove(worst.unwrap_or(0));
        }
        self.models.iter_mut().for_each(|member| member.record = 0.0);
        let model = std::mem::replace(&mut self.trainee, self.base.fresh());
        self.models.push(Member { model, record: 0.0 });
        self.rows = 0;
    }
}

impl Learner for Sea {
    fn predict(&self, row: Row<'_>) -> f64 {
        if self.models.is_empty() {
            return self.trainee.predict(row);
        }
        let answers = self.models.iter().map(|member| member.model.predict(row) > 0.5);
        hedged(self.share(answers), self.members())
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        let mut probability = self.trainee.learn(example).prediction;
        if !self.models.is_empty() {
            self.answers.clear();
            let answers = self.models.iter().map(|m| m.model.predict(example.row()) > 0.5);
            self.answers.extend(answers);
            let share = self.share(self.answers.iter().copied());
            let stake = example.weight() * (1.0 - (2.0 * share - 1.0).abs());
            for (member, &answer) in self.models.iter_mut().zip(&self.answers) {
                member.record += if answer == example.label() { stake } else { -stake };
            }
            probability = hedged(share, self.members());
        }
        self.rows += 1;
        if self.rows == self.batch {
            self.close_batch();
        }
        Outcome::stable(probability)
    }

    fn gauges(&self) -> Vec<Gauge> {
        vec![Gauge::new("experts", self.members() as f64)]
    }
}

impl Persist for Sea {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.rows);
        self.trainee.save(out);
        save_members(&self.models, out);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.rows = input.read()?;
        self.trainee.restore(input)?;
        self.models = self.base.restore_members(input, self.limit + 1)?;
        StateError::unless(self.rows < self.batch, "the open batch is too long")
    }
}
