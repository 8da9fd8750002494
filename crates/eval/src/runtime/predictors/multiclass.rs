//! Multiclass classification.

use serde::{Deserialize, Serialize};
use stream_core::{
    Class, Learner, MAX_CLASSES, Multiclass, Persist, Section, StateError, StateReader, StateWriter,
};

use super::Predictor;
use crate::runtime::old_formats::format_2;
use crate::{Answer, Distribution};

const LABELS: Section = Section::new("labels", 1);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct MulticlassAnswer {
    pub distribution: Distribution,
    /// The last label that had arrived, and the commonest.
    pub baselines: [Option<Class>; 2],
}

impl From<MulticlassAnswer> for Answer {
    #[inline]
    fn from(answer: MulticlassAnswer) -> Self {
        Self::Classes(answer.distribution)
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Labels {
    counts: Vec<u64>,
    last: Option<Class>,
    /// Of equals, the one that got there first.
    commonest: Option<Class>,
    /// The labels that had any weight.
    learned: u64,
}

pub(crate) struct MulticlassPredictor {
    learner: Box<dyn Learner<Multiclass>>,
    labels: Labels,
}

impl MulticlassPredictor {
    pub fn new(learner: Box<dyn Learner<Multiclass>>) -> Self {
        Self { learner, labels: Labels::default() }
    }
}

impl Predictor for MulticlassPredictor {
    type Task = Multiclass;
    type Answer = MulticlassAnswer;

    fn learner(&self) -> &dyn Learner<Multiclass> {
        &*self.learner
    }

    fn learner_mut(&mut self) -> &mut dyn Learner<Multiclass> {
        &mut *self.learner
    }

    fn rows_learned(&self) -> u64 {
        self.labels.learned
    }

    fn answer(&self, probabilities: Vec<f64>) -> MulticlassAnswer {
        let baselines = [self.labels.last, self.labels.commonest];
        MulticlassAnswer { distribution: Distribution::of(&probabilities), baselines }
    }

    fn receive(&mut self, label: Class) {
        let Labels { counts, last, commonest, learned } = &mut self.labels;
        *learned = learned.saturating_add(1);
        if (label as usize) < MAX_CLASSES {
            counts.resize(counts.len().max(label as usize + 1), 0);
            counts[label as usize] = counts[label as usize].saturating_add(1);
            let most = commonest.and_then(|class| counts.get(class as usize));
            *commonest =
                if Some(&counts[label as usize]) > most { Some(label) } else { *commonest };
            *last = Some(label);
        }
    }

    fn is_sound(MulticlassAnswer { distribution, baselines }: &MulticlassAnswer) -> bool {
        distribution.probabilities.iter().all(|p| (0.0..=1.0).contains(p))
            && baselines.iter().chain([&distribution.prediction]).all(|class| is_possible(*class))
    }
}

fn is_possible(class: Option<Class>) -> bool {
    class.is_none_or(|class| (class as usize) < MAX_CLASSES)
}

impl Persist for MulticlassPredictor {
    fn save(&self, out: &mut StateWriter) {
        out.record(LABELS, &self.labels);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.labels = input.record_or::<format_2::MulticlassLabels, _>(LABELS)?;
        let is_sound = is_possible(self.labels.last) && is_possible(self.labels.commonest);
        StateError::unless(is_sound, "its record of labels is impossible")
    }
}
