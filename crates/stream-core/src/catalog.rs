//! From a spec to a checked recipe that builds the thing it names.

use std::any::Any;

use crate::recipe::Value;
use crate::{
    Binary, Detector, DetectorEntry, Domain, Entry, Learner, LearnerEntry, Multiclass, Param,
    Recipe, Regression, Settings, Spec, SpecError, Task, TaskKind, suggest,
};

/// What the help says of a learner, detector or generator.
#[derive(Clone, Copy)]
pub struct Listing {
    /// Its name in a spec.
    pub name: &'static str,
    /// What it is, in a line.
    pub summary: &'static str,
    /// Its parameters.
    pub params: &'static [Param],
}

impl<T: ?Sized> From<&Entry<T>> for Listing {
    fn from(&Entry { name, summary, params, .. }: &Entry<T>) -> Self {
        Self { name, summary, params }
    }
}

/// The learners and detectors that specs may name.
#[derive(Clone, Default)]
pub struct Catalog {
    /// Each with its [`LearnerEntry`].
    learners: Vec<(Task, Listing, &'static (dyn Any + Send + Sync))>,
    detectors: Vec<&'static DetectorEntry>,
}

impl Catalog {
    /// Adds learners.
    pub fn with_learners<T: TaskKind>(mut self, entries: &'static [LearnerEntry<T>]) -> Self {
        self.learners.extend(entries.iter().map(|entry| (T::TASK, entry.into(), entry as _)));
        self
    }

    /// Adds detectors.
    pub fn with_detectors(mut self, entries: &'static [DetectorEntry]) -> Self {
        self.detectors.extend(entries);
        self
    }

    /// Every learner that is registered for a task, in the order added.
    pub fn learners(&self, task: Task) -> impl Iterator<Item = Listing> {
        self.learners.iter().filter(move |(own, ..)| *own == task).map(|&(_, listing, _)| listing)
    }

    /// Every detector, in the order added.
    pub fn detectors(&self) -> &[&'static DetectorEntry] {
        &self.detectors
    }

    /// Checks the spec of a binary classifier.
    pub fn learner(&self, spec: &str) -> Result<Recipe<dyn Learner>, SpecError> {
        self.learner_for::<Binary>(spec)
    }

    /// Checks the spec of a learner. In a multiclass task, a binary classifier stands for
    /// `one-vs-rest` with it as the base.
    pub fn learner_for<T: TaskKind>(
        &self,
        spec: &str,
    ) -> Result<Recipe<dyn Learner<T>>, SpecError> {
        let entries: Vec<&LearnerEntry<T>> =
            self.learners.iter().filter_map(|&(.., entry)| entry.downcast_ref()).collect();
        let mut parsed: Spec = spec.parse()?;
        if T::TASK == Task::Multiclass && entries.iter().all(|entry| entry.name != parsed.name()) {
            parsed = Spec::named("one-vs-rest");
            parsed.set("base", self.learner(spec)?);
        }
        let kind = if T::TASK == Task::Regression { "regressor" } else { "learner" };
        self.resolve(kind, &entries, &parsed)
    }

    /// Checks the spec of a detector.
    pub fn detector(&self, spec: &str) -> Result<Recipe<dyn Detector>, SpecError> {
        self.resolve("detector", &self.detectors, &spec.parse()?)
    }

    /// Checks a spec against `entries`, which error messages call a `kind`.
    pub fn resolve<T: ?Sized>(
        &self,
        kind: &str,
        entries: &[&'static Entry<T>],
        spec: &Spec,
    ) -> Result<Recipe<T>, SpecError> {
        let Some(&entry) = entries.iter().find(|entry| entry.name == spec.name()) else {
            let remedy = suggest(spec.name(), entries.iter().map(|entry| entry.name));
            return Err(SpecError::new(format!("unknown {kind} `{}`; {remedy}", spec.name())));
        };
        let checked = self.settings(entry.params, spec).and_then(|settings| {
            (entry.build)(&settings)?;
            Ok(Recipe { entry, settings })
        });
        checked.map_err(|error| error.within(entry.name))
    }

    fn settings(&self, params: &[Param], spec: &Spec) -> Result<Settings, SpecError> {
        let keys = || params.iter().map(|param| param.key);
        if let Some((key, _)) = spec.settings().find(|(key, _)| !keys().any(|known| known == *key))
        {
            let message = format!("unknown parameter `{key}`; {}", suggest(key, keys()));
            return Err(SpecError::new(message).at_key(key));
        }
        let values = params.iter().map(|param| {
            let value = self.value(param, spec.get(param.key).unwrap_or(param.default));
            Ok((param.key, value.map_err(|error| error.at_key(param.key))?))
        });
        values.collect::<Result<_, _>>().map(Settings)
    }

    fn value(&self, param: &Param, text: &str) -> Result<Value, SpecError> {
        let number = |part: &str| {
            let parsed = part.trim().parse().ok().filter(|&value| param.domain.contains(value));
            parsed.ok_or_else(|| param.refuse(text))
        };
        match param.domain {
            Domain::Choice(words) => {
                let word = words.iter().find(|&&word| word == text);
                word.map(|word| Value::Word(word)).ok_or_else(|| param.refuse(text))
            }
            Domain::Learner(Task::Binary) => self.learner(text).map(Value::from),
            Domain::Learner(Task::Multiclass) => {
                self.learner_for::<Multiclass>(text).map(Value::from)
            }
            Domain::Learner(Task::Regression) => {
                self.learner_for::<Regression>(text).map(Value::from)
            }
            Domain::DetectorOr(word) if word == text => Ok(Value::Word(word)),
            Domain::Detector | Domain::DetectorOr(_) => self.detector(text).map(Value::from),
            Domain::Numbers(..) => {
                text.split('/').map(number).collect::<Result<_, _>>().map(Value::Numbers)
            }
            Domain::Closed(..) | Domain::Open(..) | Domain::Above(..) | Domain::Count(..) => {
                number(text).map(Value::Number)
            }
        }
    }
}
