//! The real tables in a folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use driftline::io::{Fetched, Input};
use driftline::{Batch, Engine, Options, Task};
use flate2::read::MultiGzDecoder;

const CLOCK: &str = "time";
const LABEL_CLOCK: &str = "known";
const TEXT_COLUMNS: [&str; 2] = ["message", "text"];

/// A table in `<task>/<name>.csv.gz`. It has `label`, and if labels are late, `time` and `known`.
pub struct TableFile {
    pub name: String,
    pub task: Task,
    pub path: PathBuf,
    pub rows: u64,
    /// Whether it has a column of free text, which the peers' scripts know by its name.
    pub is_text: bool,
    pub has_clock: bool,
}

impl TableFile {
    /// Every table under `folder`, by task and then by name.
    pub fn all_in(folder: &Path) -> Result<Vec<Self>> {
        let mut tables = Vec::new();
        for task in Task::ALL {
            let entries = fs::read_dir(folder.join(task.name())).into_iter().flatten();
            let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
            paths.retain(|path| name_of(path).is_some());
            paths.sort();
            for path in paths {
                tables.push(Self::open(&path)?);
            }
        }
        ensure!(
            !tables.is_empty(),
            "{} has no .csv.gz in binary/, multiclass/ or regression/",
            folder.display()
        );
        Ok(tables)
    }

    pub fn open(path: &Path) -> Result<Self> {
        let read = || {
            let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
            let mut reader = csv::Reader::from_reader(MultiGzDecoder::new(File::open(path)?));
            anyhow::Ok(Self {
                name: name_of(path).context("its name must end in .csv.gz")?.to_owned(),
                task: folder.to_string_lossy().parse()?,
                path: path.to_owned(),
                is_text: reader.headers()?.iter().any(|name| TEXT_COLUMNS.contains(&name)),
                has_clock: reader.headers()?.iter().any(|column| column == CLOCK),
                rows: reader.byte_records().try_fold(0, |rows, record| record.map(|_| rows + 1))?,
            })
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    /// All that `driftline run` is told about it.
    pub fn flags(&self) -> Vec<&str> {
        let clock = ["--time", CLOCK, "--label-time", LABEL_CLOCK];
        ["--task", self.task.name()]
            .into_iter()
            .chain(clock.into_iter().filter(|_| self.has_clock))
            .collect()
    }

    /// A fresh `learner`, with the same options.
    pub fn engine(&self, learner: &str) -> Result<Engine> {
        let mut options = Options::default();
        options.read.task = Some(self.task);
        options.read.time = self.has_clock.then(|| CLOCK.to_owned());
        options.read.label_time = self.has_clock.then(|| LABEL_CLOCK.to_owned());
        Ok(Engine::start(learner, options)?)
    }

    /// All its rows, as `engine` reads them.
    pub fn batches(&self, engine: &mut Engine) -> Result<Vec<Batch>> {
        let mut reading = engine.open(&Input::Path(self.path.clone()))?;
        let (mut batch, mut batches) = (Batch::default(), Vec::new());
        while reading.next(&mut batch, Duration::MAX)? != Fetched::End {
            batches.push(std::mem::take(&mut batch));
        }
        Ok(batches)
    }
}

fn name_of(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.strip_suffix(".csv.gz")
}
