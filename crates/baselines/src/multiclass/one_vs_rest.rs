//! Any learner of two classes, once for each of many.

use stream_core::{
    Case, Class, Domain, Learner, MAX_CLASSES, MultiLearner, MultiLearnerEntry, Param, Persist,
    Recipe, Row, Signal, StateError, StateReader, StateWriter, Weights,
};

use super::normalise;

const BASE: Param =
    Param::new("base", "ftrl-proximal", Domain::Learner, "the learner of each class");

/// The probabilities of the members are divided by their sum. A class's member starts with its first
/// row, and a row costs as much as all the members together.
pub(super) const ENTRY: MultiLearnerEntry = MultiLearnerEntry {
    name: "one-vs-rest",
    summary: "a learner of two classes for each class, against all the others",
    params: &[BASE],
    build: |settings| {
        Ok(Box::new(OneVsRest { base: settings.learner(&BASE).clone(), members: Vec::new() }))
    },
};

struct OneVsRest {
    base: Recipe<dyn Learner>,
    members: Vec<Box<dyn Learner>>,
}

impl OneVsRest {
    fn ask(&self, probabilities: &mut Vec<f64>, ask: impl FnMut(&Box<dyn Learner>) -> f64) {
        probabilities.clear();
        probabilities.extend(self.members.iter().map(ask));
        normalise(probabilities);
    }

    fn grow_to(&mut self, classes: usize) {
        self.members.resize_with(classes.max(self.members.len()), || self.base.build());
    }
}

impl MultiLearner for OneVsRest {
    fn predict(&self, row: Row<'_>, probabilities: &mut Vec<f64>) {
        self.ask(probabilities, |member| member.predict(row));
    }

    fn predict_frozen(&self, row: Row<'_>, probabilities: &mut Vec<f64>) {
        self.ask(probabilities, |member| member.predict_frozen(row));
    }

    fn weights(&self, class: Class) -> Option<Weights> {
        self.members.get(class as usize)?.weights()
    }

    /// Each member's notes follow their count.
    fn predict_noting(&self, row: Row<'_>, probabilities: &mut Vec<f64>, notes: &mut Vec<f64>) {
        self.ask(probabilities, |member| {
            let start = notes.len();
            notes.push(0.0);
            let probability = member.predict_noting(row, notes);
            notes[start] = (notes.len() - start - 1) as f64;
            probability
        });
    }

    fn learn(&mut self, case: Case<'_, Class>, probabilities: &mut Vec<f64>) -> Signal {
        let (known, mut signal) = (self.members.len(), Signal::Stable);
        self.grow_to(case.label() as usize + 1);
        probabilities.clear();
        for (class, member) in (0..).zip(&mut self.members) {
            let outcome = member.learn(case.against_rest(class));
            probabilities.push(outcome.probability);
            signal = signal.max(outcome.signal);
        }
        probabilities.truncate(known);
        normalise(probabilities);
        signal
    }

    fn learn_late(&mut self, case: Case<'_, Class>, mut notes: &[f64]) -> Signal {
        self.grow_to(case.label() as usize + 1);
        let mut signal = Signal::Stable;
        for (class, member) in (0..).zip(&mut self.members) {
            let example = case.against_rest(class);
            let noted = notes
                .split_first()
                .and_then(|(&count, rest)| rest.split_at_checked(count as usize));
            let own;
            (own, notes) = noted.unwrap_or_default();
            signal = signal.max(member.learn_late(example, own));
        }
        signal
    }
}

impl Persist for OneVsRest {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.members.len());
        self.members.iter().for_each(|member| out.section("member", |out| member.save(out)));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        let classes: usize = input.read()?;
        StateError::unless(classes <= MAX_CLASSES, "it has too many classes")?;
        self.members.clear();
        for _ in 0..classes {
            let mut member = self.base.build();
            input.required_section("member", |input| member.restore(input))?;
            self.members.push(member);
        }
        Ok(())
    }
}
