//! From a stream's TOML file to a checked generator.

use std::collections::BTreeMap;

use serde::Deserialize;
use stream_core::{Catalog, Recipe, Spec, SpecError, Task, suggest};
use toml::Spanned;

use crate::generator::ROWS;
use crate::toml_file::{Parameters, TomlError, TomlFile, apply};
use crate::{Generator, GeneratorEntry, Stream, generators_of};

/// The key of a spec that picks one of a definition's profiles.
const PROFILE: &str = "profile";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DefinitionFile {
    #[serde(default)]
    summary: String,
    generator: Spanned<String>,
    /// The profile to use when none is asked for.
    profile: Option<Spanned<String>>,
    #[serde(default)]
    parameters: Parameters,
    #[serde(default)]
    profiles: BTreeMap<String, Parameters>,
}

/// A generator with a value for each of its parameters.
#[derive(Clone, Debug)]
pub struct Definition {
    summary: String,
    profiles: Vec<String>,
    recipe: Recipe<dyn Generator>,
}

/// A stream that cannot be generated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DefinitionError {
    /// The fault is in the name or the settings asked for.
    #[error(transparent)]
    Spec(#[from] SpecError),
    /// The fault is in the definition's file.
    #[error(transparent)]
    File(#[from] TomlError),
}

impl Definition {
    /// The built-in streams of one task, with their names.
    pub fn builtins_of(task: Task) -> impl Iterator<Item = (&'static str, Self)> {
        let all = stream_names().filter_map(|name| Some((name, Self::builtin(name).ok()?)));
        all.filter(move |(_, definition)| definition.task() == task)
    }

    /// A built-in stream or a bare generator, by a spec such as `sea:profile=printed,rows=1000`.
    pub fn builtin(spec: &str) -> Result<Self, DefinitionError> {
        let spec: Spec = spec.parse()?;
        if let Some((name, text)) = data_gen::STREAMS.iter().find(|(name, _)| *name == spec.name())
        {
            return Self::from_toml(TomlFile { name, text }, &spec);
        }
        let Some(entry) = all_generators().into_iter().find(|entry| entry.name == spec.name())
        else {
            let remedy = suggest(spec.name(), stream_names());
            return Err(
                SpecError::new(format!("unknown stream `{}`; {remedy}", spec.name())).into()
            );
        };
        Ok(Self {
            summary: entry.summary.to_owned(),
            profiles: Vec::new(),
            recipe: resolve(&spec)?,
        })
    }

    /// Whether `name` is that of a definition's file: it ends in `.toml`, in any case.
    pub fn is_file_name(name: &str) -> bool {
        name.to_ascii_lowercase().ends_with(".toml")
    }

    /// A stream defined in a file. The settings of `overrides` replace the file's.
    pub fn from_toml(file: TomlFile<'_>, overrides: &Spec) -> Result<Self, DefinitionError> {
        let parsed: DefinitionFile = file.parse()?;
        let profile = |name: &str| {
            parsed.profiles.get(name).ok_or_else(|| {
                let remedy = suggest(name, parsed.profiles.keys().map(String::as_str));
                SpecError::new(format!("`{}` has no profile `{name}`; {remedy}", file.name))
            })
        };
        let profile = match (overrides.get(PROFILE), &parsed.profile) {
            (Some(name), _) => Some(profile(name)?),
            (None, Some(name)) => {
                Some(profile(name.get_ref()).map_err(|e| file.error(name.span(), e))?)
            }
            (None, None) => None,
        };
        let mut parameters = parsed.parameters;
        parameters.extend(profile.cloned().unwrap_or_default());

        let mut spec = Spec::named(parsed.generator.get_ref());
        apply(&parameters, &mut spec);
        resolve(&spec).map_err(|error| {
            let value = error.key().and_then(|key| parameters.get(key));
            file.error(value.map_or(parsed.generator.span(), Spanned::span), error)
        })?;
        for (key, value) in overrides.settings().filter(|(key, _)| *key != PROFILE) {
            spec.set(key, value);
        }
        let profiles = parsed.profiles.into_keys().collect();
        Ok(Self { summary: parsed.summary, profiles, recipe: resolve(&spec)? })
    }

    /// What the stream is, in a line.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// The profiles that it could have been given.
    pub fn profiles(&self) -> &[String] {
        &self.profiles
    }

    /// The generator and every parameter: with a seed, all that the rows depend on.
    pub fn spec(&self) -> Spec {
        self.recipe.spec()
    }

    /// The number of rows.
    pub fn rows(&self) -> u64 {
        self.recipe.settings().number(&ROWS) as u64
    }

    /// What is to be predicted.
    pub fn task(&self) -> Task {
        let draws =
            |task: &Task| generators_of(*task).iter().any(|entry| entry.name == self.recipe.name());
        Task::ALL.into_iter().find(draws).unwrap_or(Task::Binary)
    }

    /// The draw that `seed` gives.
    pub fn stream(&self, seed: u64) -> Stream {
        Stream::new(&self.recipe, self.task(), seed)
    }
}

fn stream_names() -> impl Iterator<Item = &'static str> {
    data_gen::STREAMS.iter().map(|(name, _)| *name)
}

fn all_generators() -> Vec<&'static GeneratorEntry> {
    Task::ALL.into_iter().flat_map(generators_of).collect()
}

fn resolve(spec: &Spec) -> Result<Recipe<dyn Generator>, SpecError> {
    Catalog::default().resolve("generator", &all_generators(), spec)
}
