//! `restart` for many classes.

use stream_core::{
    Case, Class, Domain, Gauge, MAX_CLASSES, MultiLearner, MultiLearnerEntry, Param, Persist, Row,
    Signal, SpecError, StateError, StateReader, StateWriter, likeliest,
};

use super::{DETECTOR, Restart, base};
use crate::multiclass::fresh_tree;

const BASE: Param = base("naive-bayes", Domain::MultiLearner);

/// As [`RESTART`](crate::RESTART), but that a model does not answer for its predecessor's errors
/// when labels are late.
pub const ENTRY: MultiLearnerEntry = MultiLearnerEntry {
    name: crate::RESTART.name,
    summary: crate::RESTART.summary,
    params: &[BASE, DETECTOR],
    build: |settings| {
        let base = settings.multi_learner(&BASE).clone();
        boxed(Restart::new(move || base.build(), settings.detector(&DETECTOR).build()))
    },
};

pub const DDM_HT: MultiLearnerEntry = MultiLearnerEntry {
    name: crate::DDM_HT.name,
    summary: crate::DDM_HT.summary,
    params: crate::DDM_HT.params,
    build: |settings| {
        let (settings, ddm) = (settings.clone(), drift_detect::catalog().detector("ddm")?);
        boxed(Restart::new(move || fresh_tree(&settings), ddm.build()))
    },
};

fn boxed(restart: Restart<dyn MultiLearner>) -> Result<Box<dyn MultiLearner>, SpecError> {
    Ok(Box::new(OfClasses { restart, classes: 0 }))
}

struct OfClasses {
    restart: Restart<dyn MultiLearner>,
    /// All that have been learned. The current model may know fewer, and gives the rest no chance.
    classes: usize,
}

impl OfClasses {
    fn pad(&self, probabilities: &mut Vec<f64>) {
        probabilities.resize(self.classes, 0.0);
    }

    fn judge(&mut self, case: Case<'_, Class>, issued: Option<f64>) -> Signal {
        self.classes = self.classes.max(case.label() as usize + 1);
        issued.map_or(Signal::Stable, |issued| {
            let teach = |successor: &mut (dyn MultiLearner + 'static)| {
                successor.learn(case, &mut Vec::new());
            };
            self.restart.review(issued != f64::from(case.label()), teach)
        })
    }
}

/// The class predicted, as a note. No prediction is a miss.
fn issued(probabilities: &[f64]) -> f64 {
    likeliest(probabilities).map_or(-1.0, f64::from)
}

impl MultiLearner for OfClasses {
    fn predict(&self, row: Row<'_>, probabilities: &mut Vec<f64>) {
        self.restart.current.predict(row, probabilities);
        self.pad(probabilities);
    }

    fn learn(&mut self, case: Case<'_, Class>, probabilities: &mut Vec<f64>) -> Signal {
        self.restart.current.learn(case, probabilities);
        self.pad(probabilities);
        self.judge(case, Some(issued(probabilities)))
    }

    fn predict_noting(&self, row: Row<'_>, probabilities: &mut Vec<f64>, notes: &mut Vec<f64>) {
        self.restart.current.predict_noting(row, probabilities, notes);
        self.pad(probabilities);
        self.restart.sign(notes, issued(probabilities));
    }

    fn learn_late(&mut self, case: Case<'_, Class>, notes: &[f64]) -> Signal {
        if notes.is_empty() {
            return self.learn(case, &mut Vec::new());
        }
        let (own_notes, issued) = self.restart.own(notes).unzip();
        self.restart.current.learn_late(case, own_notes.unwrap_or_default());
        self.judge(case, issued)
    }

    fn predict_frozen(&self, row: Row<'_>, probabilities: &mut Vec<f64>) {
        self.restart.current.predict_frozen(row, probabilities);
        self.pad(probabilities);
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.restart.gauges_with(self.restart.current.gauges())
    }
}

impl Persist for OfClasses {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.classes);
        self.restart.save(out);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.classes = input.read()?;
        StateError::unless(self.classes <= MAX_CLASSES, "it has too many classes")?;
        self.restart.restore(input)
    }
}
