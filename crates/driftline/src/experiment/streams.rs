//! The streams of an experiment: generated, or read from files.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use eval::Timing;
use sha2::{Digest, Sha256};
use stream_core::{Batch, Message, Spec, Task};
use stream_io::{Input, InputError, ReadOptions, Reader, Schema, parts_of};
use synth::toml_file::{TomlError, TomlFile};
use synth::{ChangePoint, Definition};
use toml::Spanned;

use super::definition::{StreamTable, TextOr, toml_key};
use crate::stream_file::load_definition;
use crate::timing_options::read_for;
use crate::{Error, TimingOptions};

const LATER_OPTIONS: [&str; 15] = [
    "outcomes: None",
    "task: None",
    "infers_task: false",
    "default_label: None",
    "text: []",
    "calendar: []",
    "cross: []",
    "time: None",
    "date_format: None",
    "label_time: None",
    "missing: None",
    "join: false",
    "sheet: None",
    "quotes: None",
    "deriving: Freely",
];

/// One stream of an experiment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StreamPlan {
    /// What results call it. The seeds of a generated stream derive from this.
    pub name: String,
    /// Where its rows come from.
    pub source: Source,
}

/// Where a stream's rows come from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Source {
    /// A generator, drawn afresh for each repeat.
    Generated(Definition),
    /// A file, which is run once because every repeat would be the same.
    #[non_exhaustive]
    File {
        /// Where it is.
        path: PathBuf,
        /// How it is read.
        options: Box<ReadOptions>,
        /// The SHA-256 of its bytes when the experiment was loaded, in hexadecimal.
        checksum: String,
    },
}

/// Finds a file that an experiment names; `None` leaves its stream out.
pub type Locate<'a> = &'a dyn Fn(&Path) -> Option<PathBuf>;

pub fn plan(
    file: TomlFile<'_>,
    entry: Spanned<TextOr<StreamTable>>,
    timing: &TimingOptions,
    locate: Locate<'_>,
) -> Result<Option<StreamPlan>, TomlError> {
    let span = entry.span();
    let table = match entry.into_inner() {
        TextOr::Table(table) => table,
        TextOr::Text(text) if names_a_data_file(&text) => StreamTable {
            file: Some(Spanned::new(span.clone(), text.into())),
            ..Default::default()
        },
        TextOr::Text(text) => {
            StreamTable { generator: Some(Spanned::new(span.clone(), text)), ..Default::default() }
        }
    };
    let (default_name, mut source) = match (table.generator, table.file, table.read) {
        (Some(spec), None, None) => {
            let source = generated(spec.get_ref(), locate)
                .map_err(|error| file.error(spec.span(), error))?;
            (spec.into_inner(), source)
        }
        (None, Some(path), options) => {
            let source =
                locate(path.get_ref()).map(|found| from_file(found, options.unwrap_or_default()));
            (
                path.get_ref().display().to_string(),
                source.transpose().map_err(|error| file.error(path.span(), error))?,
            )
        }
        _ => {
            return Err(
                file.error(span, "a stream has either `generator`, or `file` and perhaps `read`")
            );
        }
    };
    if let Some(Err(error)) = source.as_mut().map(|source| source.settle(timing)) {
        return Err(file.error(span, Message::from(error).worded(toml_key)));
    }
    Ok(source.map(|source| StreamPlan { name: table.name.unwrap_or(default_name), source }))
}

/// No generator's name has a dot or a slash, and a definition's file ends in `.toml`.
fn names_a_data_file(text: &str) -> bool {
    let name = text.split(':').next().unwrap_or(text);
    !Definition::is_file_name(name) && (name.contains(['.', '/']) || Path::new(text).is_absolute())
}

fn generated(spec: &str, locate: Locate<'_>) -> Result<Option<Source>, Box<dyn std::error::Error>> {
    let overrides: Spec = spec.parse()?;
    let name = overrides.name();
    if !Definition::is_file_name(name) {
        return Ok(Some(Source::Generated(Definition::builtin(spec)?)));
    }
    let Some(path) = locate(Path::new(name)) else { return Ok(None) };
    match load_definition(&path, &overrides) {
        Err(Error::File { cause, .. }) => Err(unreadable(&path, &cause).into()),
        loaded => Ok(Some(Source::Generated(loaded?))),
    }
}

fn from_file(path: PathBuf, options: ReadOptions) -> Result<Source, Box<dyn std::error::Error>> {
    let checksum = checksum_of(&path).map_err(|error| unreadable(&path, &error))?;
    Ok(Source::File { path, options: Box::new(options), checksum })
}

fn checksum_of(path: &Path) -> io::Result<String> {
    let mut hasher = Sha256::new();
    if path.is_dir() {
        // The names of parts count, as they hold the partition columns.
        for part in parts_of(path).map_err(io::Error::other)? {
            let name = part.strip_prefix(path).unwrap_or(&part).display();
            hasher.update(format!("{name} {}\n", checksum_of(&part)?));
        }
    } else {
        io::copy(&mut File::open(path)?, &mut hasher)?;
    }
    Ok(format!("{:x}", hasher.finalize()))
}

fn unreadable(path: &Path, error: &io::Error) -> String {
    format!(
        "cannot read {}: {error}; a relative path starts at the experiment's folder",
        path.display()
    )
}

impl Source {
    /// What its labels are.
    pub fn task(&self) -> Task {
        match self {
            Self::Generated(definition) => definition.task(),
            Self::File { options, .. } => options.task.unwrap_or_default(),
        }
    }

    /// Hands each batch to `take` until that returns false, then gives the true change points.
    /// A file ignores the `seed`.
    pub fn pour(
        &self,
        seed: u64,
        take: impl FnMut(&Batch) -> bool,
    ) -> Result<Vec<ChangePoint>, InputError> {
        self.pour_for(Timing::default(), seed, take)
    }

    pub(super) fn pour_for(
        &self,
        timing: Timing,
        seed: u64,
        mut take: impl FnMut(&Batch) -> bool,
    ) -> Result<Vec<ChangePoint>, InputError> {
        let mut batch = Batch::default();
        match self {
            Self::Generated(definition) => {
                let mut stream = definition.stream(seed);
                while stream.fill(&mut batch) && take(&batch) {}
                Ok(stream.change_points())
            }
            Self::File { path, options, .. } => {
                let options = read_for(timing, (**options).clone());
                let mut reader = Reader::open(&Input::Path(path.clone()), &options, None)?;
                while reader.fill(&mut batch)? && take(&batch) {}
                Ok(Vec::new())
            }
        }
    }

    pub(super) fn timing(&self, options: &TimingOptions) -> Result<Timing, Error> {
        let read = match self {
            Self::Generated(_) => &ReadOptions::default(),
            Self::File { options, .. } => options,
        };
        options.for_new_model(self.task(), read)
    }

    /// Decides a file's task, and finds a wrong column name, format or timing before any run starts.
    fn settle(&mut self, timing: &TimingOptions) -> Result<(), Error> {
        let schema = match self {
            Self::Generated(_) => Schema::default(),
            Self::File { path, options, .. } => {
                let schema =
                    timing.open_for_new_model(&Input::Path(path.clone()), options)?.schema();
                if schema.task() != Task::Binary {
                    options.task = Some(schema.task());
                    options.default_label.clone_from(&timing.default_label);
                }
                schema
            }
        };
        timing.check_input(self.timing(timing)?, &schema)
    }

    /// Refuses a file that is no longer what it was when the experiment was loaded.
    pub(super) fn check_unchanged(&self) -> Result<(), String> {
        match self {
            Self::File { path, checksum, .. }
                if checksum_of(path).ok().as_ref() != Some(checksum) =>
            {
                Err(format!("{} changed during the experiment; run it again", path.display()))
            }
            _ => Ok(()),
        }
    }

    /// All that the rows depend on, but for the seed.
    pub(super) fn identity(&self) -> String {
        match self {
            Self::Generated(definition) => definition.spec().to_string(),
            // The name counts too, because its extension picks the format.
            Self::File { path, options, checksum } => {
                // An option that the first release lacked counts only if it is set, so that the
                // results of that release are still found.
                let text = format!("{checksum} {:?} {options:?}", path.file_name());
                LATER_OPTIONS
                    .iter()
                    .fold(text, |text, unset| text.replace(&format!(", {unset}"), ""))
            }
        }
    }
}
