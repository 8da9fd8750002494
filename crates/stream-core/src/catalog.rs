//! From a spec to a checked recipe that builds the thing it names.

use std::fmt;

use crate::param::Short;
use crate::{Detector, Domain, Learner, MultiLearner, Param, Regressor, Spec, SpecError, suggest};

/// Everything that the rest of driftline knows about one learner, detector or generator.
pub struct Entry<T: ?Sized> {
    /// Its name in a spec.
    pub name: &'static str,
    /// What it is, in a line.
    pub summary: &'static str,
    /// Its parameters.
    pub params: &'static [Param],
    /// Builds a fresh one from settings that are each within their domain. It fails only if they
    /// do not fit together, and gives the same result every time.
    pub build: fn(&Settings) -> Result<Box<T>, SpecError>,
}

/// The registration of a learner.
pub type LearnerEntry = Entry<dyn Learner>;
/// The registration of a learner of many classes.
pub type MultiLearnerEntry = Entry<dyn MultiLearner>;
/// The registration of a learner of numbers.
pub type RegressorEntry = Entry<dyn Regressor>;
/// The registration of a detector.
pub type DetectorEntry = Entry<dyn Detector>;

/// The learners and detectors that specs may name.
#[derive(Clone, Default)]
pub struct Catalog {
    learners: Vec<&'static LearnerEntry>,
    multi_learners: Vec<&'static MultiLearnerEntry>,
    regressors: Vec<&'static RegressorEntry>,
    detectors: Vec<&'static DetectorEntry>,
}

impl Catalog {
    /// Adds learners.
    pub fn with_learners(mut self, entries: &'static [LearnerEntry]) -> Self {
        self.learners.extend(entries);
        self
    }

    /// Adds learners of many classes.
    pub fn with_multi_learners(mut self, entries: &'static [MultiLearnerEntry]) -> Self {
        self.multi_learners.extend(entries);
        self
    }

    /// Adds learners of numbers.
    pub fn with_regressors(mut self, entries: &'static [RegressorEntry]) -> Self {
        self.regressors.extend(entries);
        self
    }

    /// Adds detectors.
    pub fn with_detectors(mut self, entries: &'static [DetectorEntry]) -> Self {
        self.detectors.extend(entries);
        self
    }

    /// Every learner, in the order added.
    pub fn learners(&self) -> &[&'static LearnerEntry] {
        &self.learners
    }

    /// Every learner that takes many classes by itself, in the order added.
    pub fn multi_learners(&self) -> &[&'static MultiLearnerEntry] {
        &self.multi_learners
    }

    /// Every learner of numbers, in the order added.
    pub fn regressors(&self) -> &[&'static RegressorEntry] {
        &self.regressors
    }

    /// Every detector, in the order added.
    pub fn detectors(&self) -> &[&'static DetectorEntry] {
        &self.detectors
    }

    /// Checks the spec of a learner.
    pub fn learner(&self, spec: &str) -> Result<Recipe<dyn Learner>, SpecError> {
        self.resolve("learner", &self.learners, &spec.parse()?)
    }

    /// Checks the spec of a learner of many classes. One that takes only two stands for
    /// `one-vs-rest` with it as the base.
    pub fn multi_learner(&self, spec: &str) -> Result<Recipe<dyn MultiLearner>, SpecError> {
        let mut parsed: Spec = spec.parse()?;
        if self.multi_learners.iter().all(|entry| entry.name != parsed.name()) {
            parsed = Spec::named("one-vs-rest");
            parsed.set("base", self.learner(spec)?);
        }
        self.resolve("learner", &self.multi_learners, &parsed)
    }

    /// Checks the spec of a learner of numbers.
    pub fn regressor(&self, spec: &str) -> Result<Recipe<dyn Regressor>, SpecError> {
        self.resolve("learner of numbers", &self.regressors, &spec.parse()?)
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
            Domain::Learner => self.learner(text).map(Value::Learner),
            Domain::MultiLearner => self.multi_learner(text).map(Value::MultiLearner),
            Domain::Regressor => self.regressor(text).map(Value::Regressor),
            Domain::DetectorOr(word) if word == text => Ok(Value::Word(word)),
            Domain::Detector | Domain::DetectorOr(_) => self.detector(text).map(Value::Detector),
            Domain::Numbers(..) => {
                text.split('/').map(number).collect::<Result<_, _>>().map(Value::Numbers)
            }
            Domain::Closed(..) | Domain::Open(..) | Domain::Above(..) | Domain::Count(..) => {
                number(text).map(Value::Number)
            }
        }
    }
}

/// A checked spec. It builds any number of fresh instances, and prints with every default filled
/// in, so that its text still means the same if a default changes.
pub struct Recipe<T: ?Sized + 'static> {
    entry: &'static Entry<T>,
    settings: Settings,
}

impl<T: ?Sized> Recipe<T> {
    /// A fresh instance.
    pub fn build(&self) -> Box<T> {
        (self.entry.build)(&self.settings).expect("the recipe was built once when it was checked")
    }

    /// The name of what it builds.
    pub fn name(&self) -> &'static str {
        self.entry.name
    }

    /// The value of every parameter.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The spec with every default filled in.
    pub fn spec(&self) -> Spec {
        let mut spec = Spec::named(self.entry.name);
        for (key, value) in &self.settings.0 {
            spec.set(key, value);
        }
        spec
    }
}

impl<T: ?Sized> Clone for Recipe<T> {
    fn clone(&self) -> Self {
        Self { entry: self.entry, settings: self.settings.clone() }
    }
}

impl<T: ?Sized> fmt::Display for Recipe<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spec().fmt(f)
    }
}

impl<T: ?Sized> fmt::Debug for Recipe<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Recipe({self})")
    }
}

#[derive(Clone, Debug)]
enum Value {
    Number(f64),
    Numbers(Vec<f64>),
    Word(&'static str),
    Learner(Recipe<dyn Learner>),
    MultiLearner(Recipe<dyn MultiLearner>),
    Regressor(Recipe<dyn Regressor>),
    Detector(Recipe<dyn Detector>),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => Short(*number).fmt(f),
            Self::Numbers(numbers) => {
                let parts: Vec<_> =
                    numbers.iter().map(|&number| Short(number).to_string()).collect();
                f.write_str(&parts.join("/"))
            }
            Self::Word(word) => f.write_str(word),
            Self::Learner(recipe) => recipe.fmt(f),
            Self::MultiLearner(recipe) => recipe.fmt(f),
            Self::Regressor(recipe) => recipe.fmt(f),
            Self::Detector(recipe) => recipe.fmt(f),
        }
    }
}

/// The checked value of each parameter of an [`Entry`].
///
/// Asking for a parameter that the entry does not list, or as the wrong type, is a bug and panics.
#[derive(Clone, Debug)]
pub struct Settings(Vec<(&'static str, Value)>);

impl Settings {
    fn get<'a, T>(&'a self, param: &Param, pick: impl FnOnce(&'a Value) -> Option<T>) -> T {
        let value = self.0.iter().find(|(key, _)| *key == param.key);
        value
            .and_then(|(_, value)| pick(value))
            .unwrap_or_else(|| panic!("the entry has no parameter `{}` of this type", param.key))
    }

    /// The value of a numeric parameter.
    pub fn number(&self, param: &Param) -> f64 {
        self.get(
            param,
            |value| {
                if let Value::Number(number) = value { Some(*number) } else { None }
            },
        )
    }

    /// The value of a [`Domain::Count`].
    pub fn count(&self, param: &Param) -> usize {
        self.number(param) as usize
    }

    /// The value of a [`Domain::Numbers`].
    pub fn numbers(&self, param: &Param) -> &[f64] {
        self.get(
            param,
            |value| {
                if let Value::Numbers(numbers) = value { Some(numbers) } else { None }
            },
        )
    }

    /// The value of a [`Domain::Choice`].
    pub fn choice(&self, param: &Param) -> &'static str {
        self.get(param, |value| if let Value::Word(word) = value { Some(*word) } else { None })
    }

    /// The value of a [`Domain::Learner`].
    pub fn learner(&self, param: &Param) -> &Recipe<dyn Learner> {
        self.get(
            param,
            |value| {
                if let Value::Learner(recipe) = value { Some(recipe) } else { None }
            },
        )
    }

    /// The value of a [`Domain::MultiLearner`].
    pub fn multi_learner(&self, param: &Param) -> &Recipe<dyn MultiLearner> {
        self.get(param, |value| if let Value::MultiLearner(it) = value { Some(it) } else { None })
    }

    /// The value of a [`Domain::Regressor`].
    pub fn regressor(&self, param: &Param) -> &Recipe<dyn Regressor> {
        self.get(param, |value| if let Value::Regressor(it) = value { Some(it) } else { None })
    }

    /// The value of a [`Domain::Detector`].
    pub fn detector(&self, param: &Param) -> &Recipe<dyn Detector> {
        self.get(
            param,
            |value| {
                if let Value::Detector(recipe) = value { Some(recipe) } else { None }
            },
        )
    }

    /// The value of a [`Domain::DetectorOr`]: `None` for its word.
    pub fn optional_detector(&self, param: &Param) -> Option<&Recipe<dyn Detector>> {
        self.get(param, |value| match value {
            Value::Detector(recipe) => Some(Some(recipe)),
            Value::Word(_) => Some(None),
            _ => None,
        })
    }
}
