//! Multiclass classification.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use stream_core::{
    Class, Learner, MAX_CLASSES, Multiclass, Persist, Section, StateError, StateReader, StateWriter,
};

use super::Predictor;
use super::class_order::ClassOrder;
use crate::runtime::old_formats::format_2;
use crate::{Answer, Distribution};

const LABELS: Section = Section::new("labels", 1);
const CLASS_ORDER: Section = Section::new("class order", 1);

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

/// An old answer keeps the probabilities of so many classes.
const KEPT_CLASSES: usize = 8;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct KeptAnswer {
    answer: MulticlassAnswer,
    /// Once it is abridged: how many classes there were, and those whose probabilities it has.
    abridged: Option<(u16, [u16; KEPT_CLASSES])>,
}

impl From<MulticlassAnswer> for KeptAnswer {
    fn from(answer: MulticlassAnswer) -> Self {
        Self { answer, abridged: None }
    }
}

impl From<KeptAnswer> for MulticlassAnswer {
    /// The classes that were left out share what is left evenly.
    fn from(KeptAnswer { mut answer, abridged }: KeptAnswer) -> Self {
        let Some((count, classes)) = abridged else { return answer };
        let (count, kept) = (usize::from(count), &answer.distribution.probabilities);
        let left = (1.0 - kept.iter().sum::<f32>()).max(0.0);
        let mut all = vec![left / count.saturating_sub(KEPT_CLASSES).max(1) as f32; count];
        for (class, probability) in classes.into_iter().zip(kept) {
            all.get_mut(usize::from(class)).into_iter().for_each(|own| *own = *probability);
        }
        answer.distribution.probabilities = all.into();
        answer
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
    /// The learner of a model from before there was any goes by the stream's numbers.
    order: Option<ClassOrder>,
}

impl MulticlassPredictor {
    pub fn new(learner: Box<dyn Learner<Multiclass>>) -> Self {
        Self { learner, labels: Labels::default(), order: Some(ClassOrder::default()) }
    }
}

impl Predictor for MulticlassPredictor {
    type Task = Multiclass;
    type Answer = MulticlassAnswer;
    type Kept = KeptAnswer;

    fn learner(&self) -> &dyn Learner<Multiclass> {
        &*self.learner
    }

    fn learner_mut(&mut self) -> &mut dyn Learner<Multiclass> {
        &mut *self.learner
    }

    fn rows_learned(&self) -> u64 {
        self.labels.learned
    }

    fn answer(&self, _: stream_core::Row<'_>, probabilities: Vec<f64>) -> MulticlassAnswer {
        let baselines = [self.labels.last, self.labels.commonest];
        let distribution = match &self.order {
            Some(order) => order.distribution(&probabilities),
            None => Distribution::of(&probabilities),
        };
        MulticlassAnswer { distribution, baselines }
    }

    fn enrol(&mut self, label: Class, is_in_turn: bool) -> Class {
        self.order.as_mut().map_or(label, |order| order.enrol(label, is_in_turn))
    }

    fn learners_class(&self, class: Class) -> Option<Class> {
        self.order.as_ref().map_or(Some(class), |order| order.find(class))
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

    fn renumbered(answer: MulticlassAnswer, classes: &[Class]) -> MulticlassAnswer {
        let MulticlassAnswer { distribution, baselines } = answer;
        let new = |class: Option<Class>| classes.get(class? as usize).copied();
        let mut probabilities = Vec::new();
        for (&class, &probability) in classes.iter().zip(distribution.probabilities()) {
            probabilities.resize(probabilities.len().max(class as usize + 1), 0.0);
            probabilities[class as usize] = probability;
        }
        let (probabilities, prediction) = (probabilities.into(), new(distribution.prediction));
        let distribution = Distribution { probabilities, prediction };
        MulticlassAnswer { distribution, baselines: baselines.map(new) }
    }

    fn abridge(KeptAnswer { answer, abridged }: &mut KeptAnswer) {
        let Distribution { probabilities: all, prediction } = &mut answer.distribution;
        if all.len() > KEPT_CLASSES {
            let mut classes: Vec<u16> = (0..all.len() as u16).collect();
            classes.select_nth_unstable_by_key(KEPT_CLASSES, |&class| {
                let is_predicted = Some(class.into()) == *prediction;
                Reverse((is_predicted, all[usize::from(class)].to_bits(), class))
            });
            let likeliest = std::array::from_fn(|rank| classes[rank]);
            *abridged = Some((all.len() as u16, likeliest));
            *all = likeliest.map(|class| all[usize::from(class)]).into();
        }
    }

    fn is_sound(MulticlassAnswer { distribution, baselines }: &MulticlassAnswer) -> bool {
        distribution.probabilities.iter().all(|p| (0.0..=1.0).contains(p))
            && baselines.iter().chain([&distribution.prediction]).all(|class| is_possible(*class))
    }

    #[inline]
    fn gist(answer: &MulticlassAnswer) -> f64 {
        answer.baselines[1].map_or(f64::NAN, |commonest| answer.distribution.probability(commonest))
    }
}

fn is_possible(class: Option<Class>) -> bool {
    class.is_none_or(|class| (class as usize) < MAX_CLASSES)
}

impl Persist for MulticlassPredictor {
    fn save(&self, out: &mut StateWriter) {
        out.record(LABELS, &self.labels);
        self.order.iter().for_each(|order| out.record(CLASS_ORDER, order));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.labels = input.record_or::<format_2::MulticlassLabels, _>(LABELS)?;
        self.order = input.section(CLASS_ORDER, StateReader::read_record)?;
        let is_sound = self.order.iter().all(ClassOrder::is_sound)
            && is_possible(self.labels.last)
            && is_possible(self.labels.commonest);
        StateError::unless(is_sound, "its record of labels is impossible")
    }
}
