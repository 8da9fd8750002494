//! Label history and boosted trees on top of the cheap experts' probability of a yes.

mod rest;
mod veto;

use std::cell::RefCell;

use serde::{Deserialize, Serialize};
use stream_core::math::{ln, sigmoid};
use stream_core::{Example, Row};

use self::{rest::Rest, veto::Veto};
use crate::lateness::Lateness;
use crate::lesson::Lesson;
use crate::model::EASY;
use crate::part::Parts;
use crate::table::{Base, Evidence, Link, Table, Work};

/// The labels over which the usual weight is averaged, and for which a silence is remembered.
const MEMORY: u64 = 1024;
/// The most that the usual wait may be of the stream so far, for trees to be fitted on biased labels.
const BIASED_SHARE: f32 = 0.02;

thread_local!(static WORK: RefCell<Work> = RefCell::default());

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct BinaryTable {
    table: Table,
    labels: u64,
    usual_weight: f32,
    lateness: Lateness,
    /// Whether the latest label came without its notes, so that no history can be trusted.
    is_unjudged: bool,
    /// The labels that there had been at the latest silence.
    last_silence: Option<u64>,
    rest: Rest,
    veto: Veto,
}

/// Nothing for a row of which the cheap experts are sure.
fn base_of(probability: f64) -> Option<Base> {
    (probability.min(1.0 - probability) >= EASY.into()).then(|| {
        let margin = ln(probability / (1.0 - probability)) as f32;
        Base { live: margin, frozen: margin, unit: 1.0 }
    })
}

fn probability_of(margin: f32) -> f64 {
    if margin.is_nan() { 0.5 } else { sigmoid(margin.clamp(-15.0, 15.0).into()) }
}

impl BinaryTable {
    pub fn new(parts: Parts) -> Self {
        Self {
            table: Table::new(Link::Logit, parts),
            labels: 0,
            usual_weight: 1.0,
            lateness: Lateness::default(),
            is_unjudged: false,
            last_silence: None,
            rest: Rest::default(),
            veto: Veto::default(),
        }
    }

    /// Where one class is reported sooner, the latest rows of the window are a biased sample. The
    /// trees stand aside while those are much of it.
    fn is_resting(&self) -> bool {
        let is_biased =
            self.last_silence.is_some_and(|then| self.labels.saturating_sub(then) < MEMORY);
        self.rest.is_resting()
            || self.table.is_of_words_alone()
            || (is_biased && self.lateness.rows() > BIASED_SHARE * self.labels as f32)
    }

    pub fn predict(&self, row: Row<'_>, cheap: f64, notes: Option<&mut Vec<f64>>) -> f64 {
        let Some(base) = base_of(cheap) else { return cheap };
        WORK.with_borrow_mut(|work| {
            let probability = if self.is_resting() || self.is_unjudged {
                self.table.recall(row, base, work);
                cheap
            } else {
                probability_of(self.veto.apply(base.live, self.table.predict(row, base, work)))
            };
            notes.into_iter().for_each(|notes| work.served.write(notes));
            probability
        })
    }

    pub fn predict_in_batch(&self, row: Row<'_>, cheap: f64) -> f64 {
        let Some(base) = base_of(cheap).filter(|_| !self.is_resting()) else { return cheap };
        probability_of(WORK.with_borrow_mut(|work| self.table.predict_in_batch(row, base, work)))
    }

    /// Returns what was predicted just before.
    pub fn learn(&mut self, example: Example<'_>, cheap: f64) -> f64 {
        let probability = self.predict(example.row(), cheap, None);
        if base_of(cheap).is_some() {
            self.take(example.row(), Lesson::of_label(example, 0.0), 0);
        }
        self.is_unjudged = false;
        probability
    }

    /// Returns the notes that are not its own. The cheap experts have learned so many `labels`, and
    /// their first note is how many they had then.
    pub fn learn_late<'a>(
        &mut self,
        row: Row<'_>,
        lesson: Lesson,
        notes: &'a [f64],
        labels: u64,
    ) -> &'a [f64] {
        self.is_unjudged = notes.is_empty();
        let rest = WORK.with_borrow_mut(|work| work.served.read(notes));
        if let Some(&labels_then) = rest.and_then(<[f64]>::first) {
            self.take(row, lesson, labels.saturating_sub(labels_then as u64));
        }
        rest.unwrap_or(notes)
    }

    fn take(&mut self, row: Row<'_>, lesson: Lesson, late: u64) {
        if lesson.label().is_some() {
            self.labels += 1;
            self.lateness.record(late);
            self.usual_weight +=
                (lesson.weight - self.usual_weight) / self.labels.min(MEMORY) as f32;
        } else {
            self.last_silence = Some(self.labels);
        }
        let weight = (lesson.weight / self.usual_weight).clamp(1e-6, 1e3);
        let evidence = Evidence::YesOrNo(lesson.with_weight(weight));
        let verdict = evidence.with_weight(weight * self.lateness.discount(late));
        WORK.with_borrow_mut(|work| {
            if let Some(margin) = self.table.answer_from(&work.served) {
                self.veto.learn(work.served.base, margin, lesson.with_weight(weight));
                self.rest.record(work.served.base, margin, evidence);
            }
            self.table.learn(row, 1.0, evidence, verdict, work);
        });
        if lesson.label().is_some() {
            self.rest.tick(self.table.is_fitting());
            self.table.set_resting(self.is_resting());
        }
    }

    pub fn row_served(&mut self) {
        self.table.row_served();
    }

    pub fn is_sound(&self) -> bool {
        self.table.is_sound()
            && self.lateness.is_sound()
            && self.labels < 1 << 56
            && self.usual_weight >= 0.0
    }
}
