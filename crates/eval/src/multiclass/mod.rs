//! The task of naming one of many classes.

mod scorecard;

use serde::{Deserialize, Serialize};
use stream_core::{
    Case, Class, MAX_CLASSES, MultiLearner, Persist, Row, Signal, Silence, StateError, StateReader,
    StateWriter, likeliest,
};

pub use self::scorecard::{Agreement, ClassScores, MultiScorecard, MultiSummary};
use crate::face::face;
use crate::task::{Labelled, Task};

/// The probability of each class that had been learned. They are kept to single precision, as many
/// may be waiting for their labels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Distribution {
    probabilities: Box<[f32]>,
    prediction: Option<Class>,
}

impl Distribution {
    fn of(probabilities: &[f64]) -> Self {
        Self {
            probabilities: probabilities.iter().map(|&p| p as f32).collect(),
            prediction: likeliest(probabilities),
        }
    }

    /// The likeliest class, unless none had been learned.
    pub fn prediction(&self) -> Option<Class> {
        self.prediction
    }

    /// The probability of each class that had been learned, by its number.
    pub fn probabilities(&self) -> &[f32] {
        &self.probabilities
    }

    /// The probability of a class, which is 0 if it had not been learned.
    pub fn probability(&self, class: Class) -> f64 {
        self.probabilities.get(class as usize).map_or(0.0, |&p| p.into())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Answer {
    distribution: Distribution,
    /// The last label that had arrived, and the commonest.
    rivals: [Option<Class>; 2],
}

#[derive(Default, Serialize, Deserialize)]
struct History {
    counts: Vec<u64>,
    last: Option<Class>,
    /// Of equals, the one that got there first.
    commonest: Option<Class>,
    /// The labels that had any weight.
    learned: u64,
}

pub(crate) struct Multiclass {
    learner: Box<dyn MultiLearner>,
    history: History,
}

impl Multiclass {
    /// Room for a probability for each class, and for one that is new.
    fn room(&self) -> Vec<f64> {
        Vec::with_capacity(self.history.counts.len() + 1)
    }

    fn answer(&self, probabilities: &[f64]) -> Answer {
        Answer {
            distribution: Distribution::of(probabilities),
            rivals: [self.history.last, self.history.commonest],
        }
    }

    fn receive(&mut self, label: Class, is_learned: bool) {
        let History { counts, last, commonest, learned } = &mut self.history;
        *learned = learned.saturating_add(is_learned.into());
        if (label as usize) < MAX_CLASSES {
            counts.resize(counts.len().max(label as usize + 1), 0);
            counts[label as usize] = counts[label as usize].saturating_add(1);
            let most = commonest.and_then(|class| counts.get(class as usize));
            *commonest =
                if Some(&counts[label as usize]) > most { Some(label) } else { *commonest };
            *last = Some(label);
        }
    }
}

impl Task for Multiclass {
    type Label = Class;
    type Answer = Answer;

    fn predict(&self, row: Row<'_>) -> Answer {
        let mut probabilities = Vec::new();
        self.learner.predict(row, &mut probabilities);
        self.answer(&probabilities)
    }

    fn predict_frozen(&self, row: Row<'_>) -> Answer {
        let mut probabilities = Vec::new();
        self.learner.predict_frozen(row, &mut probabilities);
        self.answer(&probabilities)
    }

    fn predict_noting(&self, row: Row<'_>, notes: &mut Vec<f64>) -> Answer {
        let mut probabilities = Vec::new();
        self.learner.predict_noting(row, &mut probabilities, notes);
        self.answer(&probabilities)
    }

    fn learn(&mut self, Labelled { row, label, weight }: Labelled<'_, Class>) -> (Answer, Signal) {
        let (mut probabilities, mut signal) = (self.room(), Signal::Stable);
        let case = Case::of_class(row, label, weight);
        match case {
            Some(case) => signal = self.learner.learn(case, &mut probabilities),
            None => self.learner.predict(row, &mut probabilities),
        }
        let answer = self.answer(&probabilities);
        self.receive(label, case.is_some());
        (answer, signal)
    }

    fn learn_late(
        &mut self,
        Labelled { row, label, weight }: Labelled<'_, Class>,
        notes: &[f64],
        _: f64,
    ) -> Signal {
        let case = Case::of_class(row, label, weight);
        self.receive(label, case.is_some());
        case.map_or(Signal::Stable, |case| self.learner.learn_late(case, notes))
    }

    fn row_served(&mut self) {
        self.learner.row_served();
    }

    fn learn_from_silence(&mut self, _: Row<'_>, _: &[f64], _: Silence) {}

    fn is_positive(_: Class) -> Option<bool> {
        None
    }

    fn is_sound(answer: &Answer) -> bool {
        let Answer { distribution: Distribution { probabilities, prediction }, rivals } = answer;
        probabilities.iter().all(|p| (0.0..=1.0).contains(p))
            && rivals.iter().chain([prediction]).all(|class| is_possible(*class))
    }
}

fn is_possible(class: Option<Class>) -> bool {
    class.is_none_or(|class| (class as usize) < MAX_CLASSES)
}

impl Persist for Multiclass {
    fn save(&self, out: &mut StateWriter) {
        out.section("labels", |out| out.write(&self.history));
        out.section("learner", |out| self.learner.save(out));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.history = input.required_section("labels", StateReader::read)?;
        let is_sound = is_possible(self.history.last) && is_possible(self.history.commonest);
        StateError::unless(is_sound, "its record of labels is impossible")?;
        input.required_section("learner", |input| self.learner.restore(input))
    }
}

face! {
    /// A learner of many classes that predicts each row before it learns it.
    MultiPrequential(Multiclass) {
        learner: dyn MultiLearner,
        label: Class = |target| (target.fract() == 0.0 && (0.0..MAX_CLASSES as f64).contains(&target)).then_some(target as Class),
        scorecard: MultiScorecard,
        served: Distribution = distribution,
    }
}

impl MultiPrequential {
    /// A loop in which each label is learned at once, until its timing is set.
    pub fn new(learner: Box<dyn MultiLearner>) -> Self {
        Self::of(Multiclass { learner, history: History::default() })
    }
}
