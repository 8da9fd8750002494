//! What is registered under a name, and a checked spec that builds it.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use crate::param::Short;
use crate::{Binary, Detector, Learner, Param, Spec, SpecError, TaskKind};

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
pub type LearnerEntry<T = Binary> = Entry<dyn Learner<T>>;
/// The registration of a detector.
pub type DetectorEntry = Entry<dyn Detector>;

/// A checked spec. It builds any number of fresh instances, and prints with every default filled
/// in, so that its text still means the same if a default changes.
pub struct Recipe<T: ?Sized + 'static> {
    pub(crate) entry: &'static Entry<T>,
    pub(crate) settings: Settings,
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
pub(crate) enum Value {
    Number(f64),
    Numbers(Vec<f64>),
    Word(&'static str),
    /// A [`Recipe`] of any kind, with its spec.
    Recipe(Spec, Arc<dyn Any + Send + Sync>),
}

impl<T: ?Sized> From<Recipe<T>> for Value {
    fn from(recipe: Recipe<T>) -> Self {
        Self::Recipe(recipe.spec(), Arc::new(recipe))
    }
}

impl Value {
    fn recipe<T: ?Sized>(&self) -> Option<&Recipe<T>> {
        if let Self::Recipe(_, recipe) = self { recipe.downcast_ref() } else { None }
    }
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
            Self::Recipe(spec, _) => spec.fmt(f),
        }
    }
}

/// The checked value of each parameter of an [`Entry`].
///
/// Asking for a parameter that the entry does not list, or as the wrong type, is a bug and panics.
#[derive(Clone, Debug)]
pub struct Settings(pub(crate) Vec<(&'static str, Value)>);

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

    /// The value of a `Domain::Count`.
    pub fn count(&self, param: &Param) -> usize {
        self.number(param) as usize
    }

    /// The value of a `Domain::Numbers`.
    pub fn numbers(&self, param: &Param) -> &[f64] {
        self.get(
            param,
            |value| {
                if let Value::Numbers(numbers) = value { Some(numbers) } else { None }
            },
        )
    }

    /// The value of a `Domain::Choice`.
    pub fn choice(&self, param: &Param) -> &'static str {
        self.get(param, |value| if let Value::Word(word) = value { Some(*word) } else { None })
    }

    /// The value of a `Domain::Learner`.
    pub fn learner<T: TaskKind>(&self, param: &Param) -> &Recipe<dyn Learner<T>> {
        self.get(param, Value::recipe)
    }

    /// The value of a `Domain::Detector`.
    pub fn detector(&self, param: &Param) -> &Recipe<dyn Detector> {
        self.get(param, Value::recipe)
    }

    /// The value of a `Domain::DetectorOr`: `None` for its word.
    pub fn optional_detector(&self, param: &Param) -> Option<&Recipe<dyn Detector>> {
        self.get(param, Some).recipe()
    }
}
