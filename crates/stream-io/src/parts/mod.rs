//! A folder of part files, as Spark, Dask and DuckDB write, read as one table.

mod listing;
mod opener;
mod table_format;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use stream_core::{Batch, Message, message};

pub use self::listing::parts_of;
use self::opener::Opener;
use crate::context::Context;
use crate::error::{Result, quote};
use crate::formats::{Opened, Rows, Stop};
use crate::label_survey::LabelSurvey;
use crate::partition::Partition;
use crate::{Labels, Schema};

/// The labels that decide the task come from no more parts than this.
const MOST_SURVEYED: usize = 1000;

struct Parts {
    opener: Opener,
    files: Vec<PathBuf>,
    /// The position of the next part to open.
    next: usize,
    /// The part that is being read, with its name.
    current: Option<(Box<dyn Rows>, String)>,
    /// What opening a part has warned of, which the other parts need not repeat.
    warned: Vec<Message>,
    done: Arc<AtomicU64>,
}

pub(crate) fn open(
    folder: &Path,
    Context { options, schema, .. }: &mut Context<'_>,
    done: &Arc<AtomicU64>,
) -> Result<Opened> {
    let files = parts_of(folder)?;
    let partition = Partition::new(folder, &files, options, schema);
    let opener = Opener { options: options.clone(), partition };
    let is_new = !schema.has_columns() && schema.feature_count() == 0;
    let deciding = match is_new {
        true => opener.deciding_part(&files, schema),
        false => files.iter().position(|file| !opener.is_empty(file)).unwrap_or(0),
    };
    let decided = opener.open(&files[deciding], schema)?;
    let count = files.len();
    let mut format = format!("{}, in {count} parts", decided.format);
    if !opener.partition.is_empty() {
        format += &format!(", read folder by folder: {}", opener.partition.names());
    }
    if let Some(label) =
        schema.label_column().filter(|name| opener.partition.column(name).is_some())
        && options.labels == Labels::Required
        && schema.named_clock().is_none()
    {
        schema.warnings.push(message!(
            "the folders are named by the label, {}, so the rows come sorted by it and scores look \
             better than they are; for a fair score, write them in the order of time",
            quote(label)
        ));
    }
    let current = (deciding == 0).then(|| (decided.rows, files[0].display().to_string()));
    let (next, warned, done) = (current.iter().len(), schema.warnings.clone(), Arc::clone(done));
    let parts = Parts { opener, files, next, current, warned, done };
    Ok(Opened { rows: Box::new(parts), format, total: Some(count as u64) })
}

impl Parts {
    fn open_next(&mut self, schema: &mut Schema) -> Result<()> {
        let (path, before) = (&self.files[self.next], schema.warnings.len());
        self.done.store(self.next as u64, Ordering::Relaxed);
        self.next += 1;
        // An empty part may have other columns, or none.
        if self.opener.is_empty(path) && self.opener.open(path, &mut schema.clone()).is_err() {
            return Ok(());
        }
        self.current = Some((self.opener.open(path, schema)?.rows, path.display().to_string()));
        let mut fresh = schema.warnings.split_off(before);
        fresh.retain(|warning| !self.warned.contains(warning));
        self.warned.extend(fresh.iter().cloned());
        schema.warnings.append(&mut fresh);
        Ok(())
    }
}

impl Rows for Parts {
    fn parse(&mut self, schema: &mut Schema, batch: &mut Batch) -> Result<Stop> {
        loop {
            if let Some((rows, name)) = &mut self.current {
                schema.raw_rows.enter(name);
                match rows.parse(schema, batch).map_err(|error| error.in_input(name))? {
                    Stop::Paused => return Ok(Stop::Paused),
                    Stop::Ended => self.current = None,
                }
                // Rows that are set aside fill no batch, and must not pile up.
                if schema.raw_rows.is_taking() {
                    return Ok(Stop::Paused);
                }
            }
            if self.next == self.files.len() {
                return Ok(Stop::Ended);
            }
            self.open_next(schema)?;
        }
    }

    fn survey_labels(&mut self, schema: &Schema, survey: &mut LabelSurvey) {
        let partition = &self.opener.partition;
        if let Some(labels) = schema.label_column().and_then(|name| partition.column(name)) {
            return labels.sample().for_each(|label| survey.add(label));
        }
        if let Some((rows, _)) = &mut self.current {
            rows.survey_labels(schema, survey);
        }
        let (mut trial, mut bytes) = (schema.clone(), 0);
        for (at, file) in self.files.iter().enumerate().take(MOST_SURVEYED) {
            if !survey.wants_more(bytes) {
                return;
            }
            // A part that cannot be opened is reported in its turn.
            if at >= self.next
                && let Ok(mut opened) = self.opener.open(file, &mut trial)
            {
                opened.rows.survey_labels(&trial, survey);
            }
            bytes += file.metadata().map_or(0, |file| file.len() as usize);
        }
    }

    fn wait(&mut self) -> Result<()> {
        let Some((rows, name)) = &mut self.current else { return Ok(()) };
        rows.wait().map_err(|error| error.in_input(name))
    }
}
