//! `auto` for a number.

mod bank;
mod experts;
mod unit;

use std::cell::RefCell;
use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use stream_core::{
    Example, Learner, Outcome, Persist, Regression, Row, RowBuf, Signal, StateError, StateReader,
    StateWriter, Weights,
};

use self::experts::{Experts, Work};
use self::unit::Unit;
use crate::lesson::KeptLabel;
use crate::part::Parts;

/// The unit is chosen from this many labels.
const FIRST_LABELS: usize = 9;

thread_local!(static WORK: RefCell<Work> = RefCell::default());

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Stage {
    /// The latest rows with their labels and weights, until there are enough and they differ.
    Gathering(VecDeque<(RowBuf, f64, f64)>),
    Learning(Unit, Box<Experts>),
}

pub(crate) struct AutoRegressor {
    parts: Parts,
    /// Whether the latest label came without its notes, so that no history can be trusted.
    is_unjudged: bool,
    /// How many units there have been. Notes that were taken in an earlier one are of no use.
    units: u32,
    stage: Stage,
}

impl AutoRegressor {
    pub fn new(parts: Parts) -> Self {
        Self { parts, is_unjudged: false, units: 0, stage: Stage::Gathering(VecDeque::new()) }
    }

    fn answer(&self, margin: impl FnOnce(&Experts, &mut Work) -> f32) -> f64 {
        match &self.stage {
            Stage::Gathering(rows) => rows.back().map_or(0.0, |(_, label, _)| *label),
            Stage::Learning(unit, experts) => {
                unit.forecast(WORK.with_borrow_mut(|work| margin(experts, work)))
            }
        }
    }

    /// Learns a case. What was served for it is in the thread's work.
    fn take(&mut self, case: Example<'_, f64>) -> Signal {
        let Stage::Learning(unit, experts) = &mut self.stage else {
            self.gather(case);
            return Signal::Stable;
        };
        let target = unit.admit(case.label());
        if unit.is_outgrown() {
            self.stage = Stage::Gathering(VecDeque::new());
            self.gather(case);
            return Signal::Drift;
        }
        target.map_or(Signal::Stable, |target| {
            let label = KeptLabel { target, weight: case.weight() as f32 };
            WORK.with_borrow_mut(|work| experts.learn(case.row(), label, work))
        })
    }

    fn gather(&mut self, case: Example<'_, f64>) {
        let Stage::Gathering(rows) = &mut self.stage else { return };
        rows.drain(..rows.len().saturating_sub(FIRST_LABELS - 1));
        rows.push_back((case.row().into(), case.label(), case.weight()));
        let labels: Vec<f64> = rows.iter().map(|(_, label, _)| *label).collect();
        if let Some(unit) = Unit::of(&labels).filter(|_| labels.len() == FIRST_LABELS) {
            let rows = std::mem::take(rows);
            self.units = self.units.wrapping_add(1);
            self.stage = Stage::Learning(unit, Box::new(Experts::new(self.parts)));
            for case in rows
                .iter()
                .filter_map(|(row, label, weight)| Example::weighted(row.as_row(), *label, *weight))
            {
                self.learn(case);
            }
        }
    }
}

impl Learner<Regression> for AutoRegressor {
    fn predict(&self, row: Row<'_>) -> f64 {
        let live = self.answer(|experts, work| experts.predict(row, work));
        if self.is_unjudged {
            self.answer(|experts, _| experts.predict_in_batch(row, &mut Work::default()))
        } else {
            live
        }
    }

    fn predict_in_batch(&self, row: Row<'_>) -> f64 {
        self.answer(|experts, work| experts.predict_in_batch(row, work))
    }

    fn predict_traced(&self, row: Row<'_>, notes: &mut Vec<f64>) -> f64 {
        let prediction = self.predict(row);
        notes.push(self.units.into());
        if let Stage::Learning(..) = self.stage {
            WORK.with_borrow(|work| work.write(notes));
        }
        prediction
    }

    fn learn(&mut self, case: Example<'_, f64>) -> Outcome {
        let prediction = self.predict(case.row());
        self.is_unjudged = false;
        Outcome::new(prediction, self.take(case))
    }

    fn learn_late(&mut self, case: Example<'_, f64>, notes: &[f64], _: f64) -> Signal {
        self.is_unjudged = notes.is_empty();
        if let Stage::Learning(_, experts) = &self.stage {
            let own = notes.strip_prefix(&[f64::from(self.units)]);
            WORK.with_borrow_mut(|work| {
                if own.and_then(|notes| work.read(notes)).is_none() {
                    experts.replace_lost(case.row(), work);
                }
            });
        }
        self.take(case)
    }

    fn weights(&self) -> Option<Weights> {
        let Stage::Learning(unit, experts) = &self.stage else { return None };
        let (level, weights) = experts.linear_weights();
        let features = weights.map(|weight| unit.size() * f64::from(weight)).collect();
        Some(Weights { bias: unit.to_label(level), features })
    }

    fn row_served(&mut self) {
        if let Stage::Learning(_, experts) = &mut self.stage {
            experts.row_served();
        }
    }
}

impl Persist for AutoRegressor {
    fn save(&self, out: &mut StateWriter) {
        out.section(stream_core::Section::new("number", 1), |out| {
            out.write(&(self.is_unjudged, self.units, &self.stage))
        });
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        let (is_unjudged, units, stage) =
            input.required_section(stream_core::Section::new("number", 1), StateReader::read)?;
        let is_sound = match &stage {
            Stage::Gathering(rows) => {
                rows.iter().try_for_each(|(row, ..)| input.check_row(row.as_row()))?;
                rows.iter().all(|(_, label, _)| label.abs() <= stream_core::MAX_LABEL)
            }
            Stage::Learning(unit, experts) => unit.is_sound() && experts.is_sound(),
        };
        StateError::unless(is_sound, "an expert of `auto` is malformed")?;
        (self.is_unjudged, self.units, self.stage) = (is_unjudged, units, stage);
        Ok(())
    }
}
