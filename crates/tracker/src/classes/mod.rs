//! `auto` for many classes.
//!
//! The experts share one scaler and one window. Together they draw up a shortlist of classes, and a
//! judge weighs their clues about each, as they were when the row was served.

mod clues;
mod judge;
mod metric;
mod neighbours;
mod recency;
mod shortlist;
mod softmax;
mod sorted;
mod trees;

use std::cell::RefCell;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use stream_core::{
    Class, Example, Learner, Multiclass, Outcome, Persist, Row, Signal, StateError, StateReader,
    StateWriter, Weights,
};

use self::clues::Opinions;
use self::judge::Judge;
use self::neighbours::Neighbours;
use self::recency::Recency;
use self::shortlist::Shortlist;
use self::softmax::Softmax;
use self::sorted::Sorted;
use self::trees::Trees;
use crate::alarm::Alarm;
use crate::boosting::Window;
use crate::lesson::KeptLabel;
use crate::part::{Part, Parts};
use crate::scaler::{Scaled, Scaler};
use crate::table::{Keys, Layout, Pace};

const WINDOW_ROWS: usize = 32_768;
/// The labels over which the usual weight is averaged.
const WEIGHT_MEMORY: u64 = 1024;

thread_local!(static WORK: RefCell<Work> = RefCell::default());

#[derive(Clone, Debug, Default)]
struct Work {
    row: Vec<Scaled>,
    values: Vec<f32>,
    groups: Vec<u64>,
    opinions: Opinions,
    shortlist: Shortlist,
    inputs: Vec<f32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct AutoClassifier {
    parts: Parts,
    /// Whether the latest label came without its notes, so that nothing fleeting can be trusted.
    is_unjudged: bool,
    scaler: Scaler,
    layout: Layout,
    keys: Keys,
    window: Window,
    linear: Softmax,
    recency: Recency,
    neighbours: Neighbours,
    trees: Trees,
    judge: Judge,
    frozen_judge: Judge,
    pace: Pace,
    alarm: Alarm,
    usual_weight: f32,
    sorted: Sorted,
    /// Made by the first frozen prediction since anything was learned.
    #[serde(skip)]
    refit: OnceLock<Option<Box<Self>>>,
}

impl AutoClassifier {
    pub fn new(parts: Parts) -> Self {
        Self { parts, frozen_judge: Judge::frozen(), ..Self::default() }
    }

    fn reads_columns(&self) -> bool {
        (self.parts.has(Part::BoostedTrees) || self.parts.has(Part::Neighbours))
            && !self.layout.is_of_words_alone()
    }

    fn lay_out(&self, row: Row<'_>, Work { values, groups, .. }: &mut Work) {
        values.clear();
        self.layout.lay_out(row, values);
        groups.clear();
        groups.extend(self.keys.groups(&self.layout, values));
        let last = self.recency.favourites(groups[0]).latest();
        groups.insert(1, u64::MAX - u64::from(last.unwrap_or(0)));
    }

    fn ask_linear(&self, row: Row<'_>, classes: usize, work: &mut Work) {
        self.scaler.scale(row, &mut work.row);
        self.linear.predict(&work.row, classes, &mut work.opinions.linear);
    }

    fn answer(&self, row: Row<'_>, judge: &Judge, work: &mut Work) -> Vec<f64> {
        let classes = self.recency.class_count();
        self.ask_linear(row, classes, work);
        self.lay_out(row, work);
        let Work { values, groups, opinions, shortlist, .. } = work;
        opinions.favourites.clear();
        opinions.favourites.extend(groups.iter().map(|&group| self.recency.favourites(group)));
        opinions.tree_classes.clear();
        opinions.tree_chances.clear();
        opinions.nearness.voters.clear();
        if self.reads_columns() {
            opinions.tree_classes.extend(self.trees.predict(values, &mut opinions.tree_chances));
            self.neighbours.measure(values, classes, &mut opinions.nearness);
        }
        opinions.draw_up(&self.recency, shortlist);

        // The rest is shared out as the linear model would have it.
        let chances = judge.weigh(shortlist).0.map(f64::from);
        let mut probabilities: Vec<f64> =
            opinions.linear.iter().map(|&chance| f64::from(chance) + 1e-9).collect();
        shortlist.classes.iter().for_each(|&class| probabilities[class as usize] = 0.0);
        let total: f64 = chances.iter().sum();
        if shortlist.has_rest {
            let factor =
                chances[shortlist.classes.len()] / total / probabilities.iter().sum::<f64>();
            probabilities.iter_mut().for_each(|probability| *probability *= factor);
        }
        shortlist
            .classes
            .iter()
            .zip(chances)
            .for_each(|(&class, chance)| probabilities[class as usize] = chance / total);
        probabilities
    }

    /// Learns a case. `work` has its shortlist, and if it `is_prompt`, all else about its row.
    fn take(&mut self, case: Example<'_, Class>, is_prompt: bool, work: &mut Work) -> Signal {
        let (row, class) = (case.row(), case.label());
        self.refit.take();
        self.sorted.record(case);
        self.usual_weight += (case.weight() as f32 - self.usual_weight)
            / (self.recency.labels() + 1).min(WEIGHT_MEMORY) as f32;
        let weight = (case.weight() as f32 / self.usual_weight).clamp(1e-6, 1e3);
        let mut surprise = 1.0;
        if let Some(lane) = work.shortlist.lane_of(class) {
            surprise -= self.judge.weigh(&work.shortlist).0[lane];
            if !self.is_unjudged {
                self.judge.learn(&work.shortlist, lane, weight, &mut work.inputs);
            }
            self.frozen_judge.learn(&work.shortlist, lane, weight, &mut work.inputs);
        }
        let classes = self.recency.class_count().max(class as usize + 1);
        if !is_prompt || classes > work.opinions.linear.len() {
            self.ask_linear(row, classes, work);
        }
        self.linear.learn(&work.row, &work.opinions.linear, class, weight);
        self.scaler.learn(row);
        let has_grown = self.layout.admit(row);
        if has_grown {
            self.keys.extend(&self.layout);
        }
        if has_grown || !is_prompt {
            self.lay_out(row, work);
        }
        self.recency.learn(&work.groups, class);
        if self.reads_columns() {
            let label = KeptLabel { target: class as f32, weight };
            self.window.keep(&work.values, label, WINDOW_ROWS, self.trees.is_reading());
            if self.parts.has(Part::Neighbours) {
                self.neighbours.keep(&work.values, class, &self.layout, &self.window);
            }
            if self.parts.has(Part::BoostedTrees) && self.pace.after_label() {
                self.trees.advance(&self.window, &self.layout, classes);
            }
        }
        if self.alarm.sounds_at(surprise) { Signal::Drift } else { Signal::Stable }
    }

    fn refitted(&self) -> Option<Box<Self>> {
        let (cases, mut model) = (self.sorted.shuffled()?, Box::new(Self::new(self.parts)));
        for case in cases {
            model.learn(case);
        }
        Some(model)
    }

    fn is_sound(&self) -> bool {
        let classes = self.recency.class_count();
        self.scaler.is_sound()
            && self.layout.is_sound()
            && self.keys.is_sound(&self.layout)
            && self.window.is_sound()
            && self.linear.is_sound(classes)
            && self.recency.is_sound()
            && self.neighbours.is_sound(classes, &self.layout)
            && self.trees.is_sound(classes)
            && self.judge.is_sound()
            && self.frozen_judge.is_sound()
            && self.usual_weight >= 0.0
    }
}

impl Learner<Multiclass> for AutoClassifier {
    fn predict(&self, row: Row<'_>) -> Vec<f64> {
        let is_live = self.parts.has(Part::History) && !self.is_unjudged;
        let judge = if is_live { &self.judge } else { &self.frozen_judge };
        WORK.with_borrow_mut(|work| self.answer(row, judge, work))
    }

    fn predict_in_batch(&self, row: Row<'_>) -> Vec<f64> {
        let model = self.refit.get_or_init(|| self.refitted()).as_deref().unwrap_or(self);
        WORK.with_borrow_mut(|work| model.answer(row, &model.frozen_judge, work))
    }

    fn predict_traced(&self, row: Row<'_>, notes: &mut Vec<f64>) -> Vec<f64> {
        let probabilities = self.predict(row);
        WORK.with_borrow(|work| work.shortlist.write(notes));
        probabilities
    }

    fn learn(&mut self, case: Example<'_, Class>) -> Outcome<Vec<f64>> {
        let probabilities = self.predict(case.row());
        self.is_unjudged = false;
        Outcome::new(probabilities, WORK.with_borrow_mut(|work| self.take(case, true, work)))
    }

    fn learn_late(&mut self, case: Example<'_, Class>, notes: &[f64], _: f64) -> Signal {
        self.is_unjudged = WORK.with_borrow_mut(|work| work.shortlist.read(notes)).is_none();
        if self.is_unjudged {
            self.predict(case.row());
        }
        WORK.with_borrow_mut(|work| self.take(case, false, work))
    }

    fn weights_for(&self, class: Class) -> Option<Weights> {
        self.linear.weights_of(class).filter(|_| (class as usize) < self.recency.class_count())
    }

    fn row_served(&mut self) {
        if self.pace.after_row() {
            self.trees.advance(&self.window, &self.layout, self.recency.class_count());
        }
    }
}

impl Persist for AutoClassifier {
    fn save(&self, out: &mut StateWriter) {
        out.section(stream_core::Section::new("classes", 1), |out| out.write(self));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        let saved: Self =
            input.required_section(stream_core::Section::new("classes", 1), StateReader::read)?;
        StateError::unless(saved.is_sound(), "an expert of `auto` is malformed")?;
        saved.sorted.check(saved.recency.class_count(), input)?;
        *self = saved;
        Ok(())
    }
}
