//! A folder of part files, as Spark and Dask write, read as one input.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{fs, io};

use stream_core::{Batch, message};

use crate::context::Context;
use crate::error::{InputError, Result, list};
use crate::formats::{self, Opened, Rows, Stop};
use crate::label_survey::LabelSurvey;
use crate::source::Source;
use crate::{Input, ReadOptions, Schema};

/// Deeper than any partitioning, and an end to a loop of links.
const MAX_DEPTH: usize = 8;

struct Parts {
    current: Box<dyn Rows>,
    name: String,
    rest: std::vec::IntoIter<PathBuf>,
    options: ReadOptions,
    done: Arc<AtomicU64>,
}

/// Writers keep their own records in files that start with a dot or an underscore.
fn find_files(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        match entry.path() {
            _ if entry.file_name().to_string_lossy().starts_with(['.', '_']) => {}
            path if !path.is_dir() => files.push(path),
            path if depth < MAX_DEPTH => find_files(&path, depth + 1, files)?,
            _ => {}
        }
    }
    Ok(())
}

/// Sorts `part.9` before `part.10`.
fn natural_order(path: &Path) -> Vec<(usize, Vec<u8>)> {
    let runs = path
        .as_os_str()
        .as_encoded_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.to_vec())).collect()
}

fn open_part(path: PathBuf, context: &mut Context<'_>) -> Result<(Opened, String)> {
    let name = path.display().to_string();
    let opened = Source::open(&Input::Path(path))
        .and_then(|source| formats::open(source, &name, context, &Arc::default()));
    Ok((opened.map_err(|error| error.in_input(&name))?, name))
}

pub(crate) fn open(
    folder: &Path,
    context: &mut Context<'_>,
    done: &Arc<AtomicU64>,
) -> Result<Opened> {
    let mut files = Vec::new();
    find_files(folder, 0, &mut files).map_err(|cause| InputError::io("cannot list it", &cause))?;
    files.sort_by_cached_key(|path| natural_order(path));
    if files.is_empty() || files.iter().any(|file| file.extension() != files[0].extension()) {
        let message = "this is a folder, and not one of part files that all have one ending; \
                       name one of its files";
        return Err(InputError::new(message));
    }
    let inner = files[0].strip_prefix(folder).ok().and_then(Path::parent).into_iter().flatten();
    let keys = list(inner.filter_map(|name| Some(name.to_str()?.split_once('=')?.0)));
    if !keys.is_empty() {
        context.schema.warnings.push(message!(
            "the rows are read folder by folder, and without {}, which only the folders' names \
             hold",
            keys
        ));
    }
    let (count, mut rest) = (files.len() as u64, files.into_iter());
    let (first, name) = open_part(rest.next().unwrap_or_default(), context)?;
    let (options, done) = (context.options.clone(), Arc::clone(done));
    let parts = Parts { current: first.rows, name, rest, options, done };
    Ok(Opened {
        rows: Box::new(parts),
        format: format!("{}, in {count} parts", first.format),
        total: Some(count),
    })
}

impl Rows for Parts {
    fn parse(&mut self, schema: &mut Schema, batch: &mut Batch) -> Result<Stop> {
        loop {
            let stop =
                self.current.parse(schema, batch).map_err(|error| error.in_input(&self.name))?;
            let Some(path) = matches!(stop, Stop::Ended).then(|| self.rest.next()).flatten() else {
                return Ok(stop);
            };
            self.done.fetch_add(1, Ordering::Relaxed);
            let (next, name) = open_part(path, &mut Context { options: &self.options, schema })?;
            (self.current, self.name) = (next.rows, name);
        }
    }

    fn survey_labels(&mut self, schema: &Schema, survey: &mut LabelSurvey) {
        self.current.survey_labels(schema, survey);
    }

    fn wait(&mut self) -> Result<()> {
        self.current.wait().map_err(|error| error.in_input(&self.name))
    }
}
