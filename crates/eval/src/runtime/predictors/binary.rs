//! Binary classification.

use serde::{Deserialize, Serialize};
use stream_core::{Binary, Learner, Persist, Row, Section, StateError, StateReader, StateWriter};

use super::policy::Decider;
use super::{Policy, Predictor};
use crate::runtime::old_formats::format_2;
use crate::{Answer, Decision};

const LABELS: Section = Section::new("labels", 1);
const POLICY: Section = Section::new("policy", 1);

pub(crate) struct BinaryPredictor {
    learner: Box<dyn Learner>,
    pub labels: Labels,
    decider: Option<Decider>,
}

/// The labels that have arrived, which is all that the baselines go by.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Labels {
    learned: u64,
    last: bool,
    /// Negatives, then positives.
    counts: [u64; 2],
}

impl Labels {
    pub fn check(&self) -> Result<(), StateError> {
        let most = self.learned.max(self.counts[0]).max(self.counts[1]);
        StateError::unless(most < u64::MAX / 2, "its row counts are impossible")
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(from = "SavedAnswer", into = "SavedAnswer")]
pub(crate) struct BinaryAnswer {
    pub probability: f64,
    pub no_change: bool,
    pub majority: bool,
    /// What the policy said, if there was one.
    pub is_yes: Option<bool>,
}

/// The decision shares the last byte with `majority`, so that answers saved without one still read.
type SavedAnswer = (f64, bool, u8);

impl From<BinaryAnswer> for SavedAnswer {
    fn from(BinaryAnswer { probability, no_change, majority, is_yes }: BinaryAnswer) -> Self {
        let decision = is_yes.map_or(0, |is_yes| 2 | u8::from(is_yes) << 2);
        (probability, no_change, u8::from(majority) | decision)
    }
}

impl From<SavedAnswer> for BinaryAnswer {
    fn from((probability, no_change, bits): SavedAnswer) -> Self {
        let is_yes = (bits & 2 != 0).then_some(bits & 4 != 0);
        Self { probability, no_change, majority: bits & 1 != 0, is_yes }
    }
}

impl BinaryAnswer {
    /// `threshold` counts only if there was no policy.
    #[inline]
    pub fn says_yes(&self, threshold: f64) -> bool {
        self.is_yes.unwrap_or(self.probability > threshold)
    }
}

impl From<BinaryAnswer> for Answer {
    #[inline]
    fn from(answer: BinaryAnswer) -> Self {
        Self::Decision(Decision { probability: answer.probability, is_yes: answer.says_yes(0.5) })
    }
}

impl BinaryPredictor {
    pub fn new(learner: Box<dyn Learner>) -> Self {
        Self { learner, labels: Labels::default(), decider: None }
    }

    pub fn policy(&self) -> Option<Policy> {
        self.decider.as_ref().map(|decider| decider.policy)
    }

    pub fn set_policy(&mut self, policy: Policy) {
        assert!(policy.is_sound(), "the options have checked the policy");
        self.decider = Some(Decider::new(policy, self.decider.take()));
    }

    pub fn threshold(&self) -> f64 {
        self.decider.as_ref().map_or(0.5, Decider::threshold)
    }

    /// A batch prediction for a row that no alert rate will count.
    pub fn decide_alone(&self, row: Row<'_>) -> BinaryAnswer {
        let probability = self.learner.predict_in_batch(row);
        BinaryAnswer {
            is_yes: Some(probability > self.threshold()),
            ..self.answer(Row::default(), probability)
        }
    }

    pub fn would_decide(&self, probabilities: impl Iterator<Item = f64>) -> Vec<bool> {
        let usual = || Decider::new(Policy::Threshold(0.5), None);
        let mut decider = self.decider.clone().unwrap_or_else(usual);
        let decide = |probability| {
            let is_yes = decider.says_yes(probability);
            decider.record(probability, is_yes);
            is_yes
        };
        probabilities.map(decide).collect()
    }
}

impl Predictor for BinaryPredictor {
    type Task = Binary;
    type Answer = BinaryAnswer;
    type Kept = BinaryAnswer;

    fn learner(&self) -> &dyn Learner {
        &*self.learner
    }

    fn learner_mut(&mut self) -> &mut dyn Learner {
        &mut *self.learner
    }

    fn rows_learned(&self) -> u64 {
        self.labels.learned
    }

    #[inline]
    fn answer(&self, _: stream_core::Row<'_>, probability: f64) -> BinaryAnswer {
        let Labels { last, counts: [negatives, positives], .. } = self.labels;
        let is_yes = self.decider.as_ref().map(|decider| decider.says_yes(probability));
        BinaryAnswer { probability, no_change: last, majority: positives > negatives, is_yes }
    }

    #[inline]
    fn receive(&mut self, label: bool) {
        self.labels.last = label;
        self.labels.counts[usize::from(label)] += 1;
        self.labels.learned += 1;
    }

    fn is_sound(answer: &BinaryAnswer) -> bool {
        (0.0..=1.0).contains(&answer.probability)
    }

    #[inline]
    fn answer_served(&mut self, answer: &BinaryAnswer) {
        if let Some((decider, is_yes)) = self.decider.as_mut().zip(answer.is_yes) {
            decider.record(answer.probability, is_yes);
        }
    }

    fn decide_now(&self, answer: &mut BinaryAnswer) {
        *answer = self.answer(Row::default(), answer.probability);
    }

    fn stand_by(answer: &mut BinaryAnswer, served: &BinaryAnswer) {
        answer.is_yes = served.is_yes;
    }

    #[inline]
    fn gist(answer: &BinaryAnswer) -> f64 {
        answer.probability
    }
}

impl Persist for BinaryPredictor {
    fn save(&self, out: &mut StateWriter) {
        out.record(LABELS, &self.labels);
        self.decider.iter().for_each(|decider| out.record(POLICY, decider));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.labels = input.record_or::<format_2::BinaryLabels, _>(LABELS)?;
        self.labels.check()?;
        self.decider =
            input.section(POLICY, StateReader::read_record_or::<format_2::Decider, _>)?;
        StateError::unless(self.decider.iter().all(Decider::is_sound), "its policy is impossible")
    }
}
