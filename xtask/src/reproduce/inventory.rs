//! Which of the outside files a run has.

use std::path::{Path, PathBuf};

use report::Table;

use super::Output;
use crate::data::{Source, Store, Unavailable, Unpacked};

pub struct Inventory(Vec<(Source, Result<Unpacked, Unavailable>)>);

impl Inventory {
    pub fn take(store: &mut Store, sources: &[Source]) -> Self {
        Self(sources.iter().map(|source| (source.clone(), store.get(source))).collect())
    }

    pub fn has_any(&self) -> bool {
        self.0.iter().any(|(_, found)| found.is_ok())
    }

    /// Where the unpacked file that an experiment names is.
    pub fn locate(&self, file: &Path) -> Option<PathBuf> {
        let mut paths = self.0.iter().filter_map(|(_, found)| Some(&found.as_ref().ok()?.path));
        paths.find(|path| path.file_name() == file.file_name()).cloned()
    }

    /// Each stream's name, and why it is not run if it is not. The reason names no folder and no
    /// network fault, so that the same files always give the same report.
    pub fn streams(&self) -> impl Iterator<Item = (&str, Option<String>)> {
        self.0.iter().map(|(source, found)| {
            let fault = |gap: &Unavailable| {
                if gap.damaged { "is not the published file" } else { "is absent" }
            };
            let reason =
                found.as_ref().err().map(|gap| format!("{} {}", source.file(), fault(gap)));
            (source.name.as_str(), reason)
        })
    }

    /// A sentence that lists the streams which are not run; empty if there are none.
    pub fn gaps(&self) -> String {
        let gaps =
            self.streams().filter_map(|(name, reason)| Some(format!("{name} ({})", reason?)));
        let gaps = gaps.collect::<Vec<_>>().join(", ");
        if gaps.is_empty() { gaps } else { format!("Not run: {gaps}.") }
    }

    pub fn damaged(&self) -> Vec<String> {
        let damaged =
            self.0.iter().filter(|(_, found)| found.as_ref().is_err_and(|gap| gap.damaged));
        damaged.map(|(source, _)| source.file().to_owned()).collect()
    }

    /// Tells the terminal what to fetch, and what became of `part` of the report.
    pub fn explain_gaps(&self, part: &str, output: &mut Output) {
        for (source, found) in &self.0 {
            if let Err(gap) = found {
                output.say(&format!("{} was not run: {gap}", source.name));
            }
        }
        if !self.has_any() {
            output.say(&format!(
                "{part} were NOT regenerated, for lack of data. The report keeps what it had."
            ));
        }
    }

    /// The files that were read, in Markdown.
    pub fn checksums(&self) -> String {
        let mut table = Table::new(["file", "data by", "rows", "checksum"]);
        for (source, found) in &self.0 {
            if let Ok(Unpacked { checksum, .. }) = found {
                table.push([
                    source.file(),
                    &source.credit,
                    &source.rows.to_string(),
                    &checksum.to_string(),
                ]);
            }
        }
        table.markdown()
    }
}
