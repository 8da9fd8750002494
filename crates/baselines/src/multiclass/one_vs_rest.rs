//! Any binary classifier, once for each class.

use stream_core::{
    Class, Domain, Example, Learner, LearnerEntry, MAX_CLASSES, Multiclass, Outcome, Param,
    Persist, Recipe, Row, Section, Signal, StateError, StateReader, StateWriter, Waiting,
    WaitingRow, WaitingView, Weights,
};

use super::scores::normalised;

const BASE: Param = Param::new(
    "base",
    "ftrl-proximal",
    Domain::Learner(stream_core::Task::Binary),
    "the learner of each class",
);

/// The probabilities of the members are divided by their sum. A class's member starts with its first
/// row, and a row costs as much as all the members together.
pub(crate) const ENTRY: LearnerEntry<Multiclass> = LearnerEntry {
    name: "one-vs-rest",
    summary: "a binary classifier for each class, against all the others",
    params: &[BASE],
    build: |settings| {
        Ok(Box::new(OneVsRest { base: settings.learner(&BASE).clone(), members: Vec::new() }))
    },
};

const MEMBER: Section = Section::new("member", 1);

struct OneVsRest {
    base: Recipe<dyn Learner>,
    members: Vec<Box<dyn Learner>>,
}

impl OneVsRest {
    fn ask(&self, ask: impl FnMut(&Box<dyn Learner>) -> f64) -> Vec<f64> {
        normalised(self.members.iter().map(ask).collect())
    }

    fn grow_to(&mut self, classes: usize) {
        self.members.resize_with(classes.max(self.members.len()), || self.base.build());
    }
}

/// Each member's trace. Those of members that have come since are empty.
fn traces(mut all: &[f64]) -> impl Iterator<Item = &[f64]> {
    std::iter::repeat_with(move || {
        let split =
            all.split_first().and_then(|(&count, rest)| rest.split_at_checked(count as usize));
        let own;
        (own, all) = split.unwrap_or_default();
        own
    })
}

impl Learner<Multiclass> for OneVsRest {
    fn predict(&self, row: Row<'_>) -> Vec<f64> {
        self.ask(|member| member.predict(row))
    }

    fn predict_in_batch(&self, row: Row<'_>) -> Vec<f64> {
        self.ask(|member| member.predict_in_batch(row))
    }

    fn weights_for(&self, class: Class) -> Option<Weights> {
        self.members.get(class as usize)?.weights()
    }

    /// Each member's trace follows its length.
    fn predict_traced(&self, row: Row<'_>, trace: &mut Vec<f64>) -> Vec<f64> {
        self.ask(|member| {
            let start = trace.len();
            trace.push(0.0);
            let probability = member.predict_traced(row, trace);
            trace[start] = (trace.len() - start - 1) as f64;
            probability
        })
    }

    fn learn(&mut self, example: Example<'_, Class>) -> Outcome<Vec<f64>> {
        let (known, mut signal) = (self.members.len(), Signal::Stable);
        self.grow_to(example.label() as usize + 1);
        let mut probabilities = Vec::with_capacity(self.members.len());
        for (class, member) in (0..).zip(&mut self.members) {
            let outcome = member.learn(example.against_rest(class));
            probabilities.push(outcome.prediction);
            signal = signal.max(outcome.signal);
        }
        probabilities.truncate(known);
        Outcome::new(normalised(probabilities), signal)
    }

    fn learn_late(&mut self, example: Example<'_, Class>, trace: &[f64], _: f64) -> Signal {
        self.grow_to(example.label() as usize + 1);
        let members = (0..).zip(&mut self.members).zip(traces(trace));
        let signals =
            members.map(|((class, it), own)| it.learn_late(example.against_rest(class), own, 0.0));
        signals.max().unwrap_or_default()
    }

    fn row_served(&mut self, trace: &[f64]) {
        self.members.iter_mut().zip(traces(trace)).for_each(|(member, own)| member.row_served(own));
    }

    fn review_waiting(&mut self, outer: &dyn Waiting) {
        for (class, member) in self.members.iter_mut().enumerate() {
            let translate = |it: WaitingRow<'_>, visit: &mut dyn FnMut(WaitingRow<'_>)| {
                visit(WaitingRow { trace: traces(it.trace).nth(class).unwrap_or_default(), ..it });
            };
            let default_label = outer.default_label().map(|label| f64::from(label == class as f64));
            member.review_waiting(&WaitingView { outer, default_label, translate });
        }
    }
}

impl Persist for OneVsRest {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.members.len());
        self.members.iter().for_each(|member| out.section(MEMBER, |out| member.save(out)));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        let classes: usize = input.read()?;
        StateError::unless(classes <= MAX_CLASSES, "it has too many classes")?;
        self.members.clear();
        for _ in 0..classes {
            let mut member = self.base.build();
            input.required_section(MEMBER, |input| member.restore(input))?;
            self.members.push(member);
        }
        Ok(())
    }
}
