//! Boosting over a stream, by knowledge-based sampling.

use stream_core::{
    Domain, Example, Gauge, Learner, LearnerEntry, Outcome, Param, Persist, Row, Settings,
    StateError, StateReader, StateWriter,
};

use super::EXPERTS;
use super::lifts::{Booster, Ensemble};
use crate::base::{
    BASE, BATCH, Base, Member, flip_example, is_miss, position_of_least, save_members,
};
use crate::rows::History;

const BATCHES: Param = Param::new(
    "batches",
    "10",
    Domain::Count(1, 100_000),
    "the most batches on which the last model is refitted",
);

/// `kbs`: each new model learns what the earlier ones do not explain, so that a concept can be
/// learned while it is still mixed with the one before.
///
/// # Equations
///
/// After each batch, oldest model first, `lift(a, b) = P(h = a, y = b) / (P(h = a) P(y = b))` is
/// estimated under the current row weights, and each weight is divided by its row's lift. A model
/// whose lifts are all within 0.02 of 1 goes. The odds of a yes are the prior odds times each
/// model's `lift(h, 1) / lift(h, 0)`.
///
/// Two ensembles are made: one with a model added, and one with its last model refitted on all the
/// batches since that was added. During the next batch the one with fewer misses so far answers,
/// and at its end that one is kept.
///
/// # Parameters
///
/// `base`, the rows in a `batch`, and the most `batches` for a refit. At `experts` models, the one
/// with the weakest lifts makes room.
///
/// # Example
///
#[doc = flip_example!("kbs")]
///
/// # Paper
///
/// Scholz and Klinkenberg, as described in the survey, section 4.4 and Figure 5.
pub const KBS: LearnerEntry = LearnerEntry {
    name: "kbs",
    summary: "boosting over batches: each model learns what the earlier ones miss",
    params: &[BASE, BATCH, BATCHES, EXPERTS.with_default("4")],
    build: |settings| Ok(Box::new(Kbs::new(settings))),
};

const REFITTED: usize = 0;
const EXTENDED: usize = 1;

struct Kbs {
    base: Base,
    limit: usize,
    /// The batches since the last model was added.
    history: History,
    /// What the ensembles draw on; during the first batch, one model that learns row by row.
    models: Vec<Member<()>>,
    /// [`REFITTED`] and [`EXTENDED`].
    ensembles: [Ensemble; 2],
    /// The answers of `models` to the row being learned.
    answers: Vec<bool>,
    booster: Booster,
}

impl Kbs {
    fn new(settings: &Settings) -> Self {
        let (base, limit) = (Base::new(settings), settings.count(&EXPERTS));
        let history = History::new(settings.count(&BATCH), settings.count(&BATCHES));
        let models = vec![Member { model: base.fresh(), record: () }];
        let (ensembles, answers, booster) = Default::default();
        Self { base, limit, history, models, ensembles, answers, booster }
    }

    fn leader(&self) -> usize {
        let [refitted, extended] = &self.ensembles;
        if extended.misses < refitted.misses { EXTENDED } else { REFITTED }
    }

    fn close_batch(&mut self) {
        let leader = self.leader();
        let Self { base, history, models, booster, .. } = self;
        if leader == EXTENDED {
            // The added model was fitted on the batch before this one.
            history.keep_last(2);
        }
        let terms = std::mem::take(&mut self.ensembles[leader].terms);
        let mut is_kept = (0..).map(|position| terms.iter().any(|term| term.model == position));
        models.retain(|_| is_kept.next() == Some(true));

        let count = models.len();
        let strengths = terms.iter().map(|term| (term.evidence[1] - term.evidence[0]).abs());
        let spare = position_of_least(strengths).filter(|_| count >= self.limit);
        let staying = (0..count).filter(|&position| Some(position) != spare);
        self.ensembles = [
            booster.boost(base, models, 0..count.saturating_sub(1), &history.full),
            booster.boost(base, models, staying, &history.full[history.full.len() - 1..]),
        ];
    }
}

impl Learner for Kbs {
    fn predict(&self, row: Row<'_>) -> f64 {
        let predict = |position: usize| self.models[position].model.predict(row);
        if self.history.full.is_empty() {
            return predict(0);
        }
        self.ensembles[self.leader()].probability(|position| predict(position) > 0.5)
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        let probability = if self.history.full.is_empty() {
            self.models[0].model.learn(example).prediction
        } else {
            self.answers.clear();
            self.answers.extend(self.models.iter().map(|m| m.model.predict(example.row()) > 0.5));
            let leader = self.leader();
            self.ensembles.each_mut().map(|ensemble| {
                let probability = ensemble.probability(|position| self.answers[position]);
                ensemble.misses += example.weight() * f64::from(is_miss(probability, example));
                probability
            })[leader]
        };
        if self.history.push(example) {
            self.close_batch();
        }
        Outcome::stable(probability)
    }

    fn gauges(&self) -> Vec<Gauge> {
        vec![
            Gauge::new("experts", self.ensembles[self.leader()].terms.len() as f64),
            Gauge::new("window_rows", self.history.span(self.history.full.len())),
        ]
    }
}

impl Persist for Kbs {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.ensembles);
        self.history.save(out);
        save_members(&self.models, out);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.ensembles = input.read()?;
        self.history.restore(input)?;
        self.models = self.base.restore_members(input, self.limit + 2)?;
        let is_sound = |Ensemble { prior, terms, .. }: &Ensemble| {
            let mut numbers = terms.iter().flat_map(|term| term.evidence).chain([*prior]);
            numbers.all(|number| number.abs() < 1e3)
                && terms.iter().all(|term| term.model < self.models.len())
        };
        let sound = !self.models.is_empty() && self.ensembles.iter().all(is_sound);
        StateError::unless(sound, "an ensemble is inconsistent")
    }
}
