//! What an experiment writes.

mod by_stream;
mod columns;
mod criterion;
mod figures;
mod findings;
#[cfg(feature = "polars")]
mod frame;
mod section;
mod significance;

use std::fs;
use std::path::Path;

pub use columns::Column;
pub use findings::Findings;
use report::Table;

use super::{Experiment, Results, Source};
use crate::Error;
use crate::whole_file::WholeFile;

const FILES: [&str; 6] =
    ["runs.csv", "timings.csv", "runs.parquet", "tables.md", "tables.tex", "report.html"];

impl Experiment {
    /// Refuses a folder of results in which one of them would replace a stream's file.
    pub(super) fn check_apart_from(&self, folder: &Path) -> Result<(), Error> {
        for stream in &self.streams {
            if let Source::File { path, .. } = &stream.source
                && FILES
                    .iter()
                    .any(|name| same_file::is_same_file(path, folder.join(name)).unwrap_or(false))
            {
                return Err(Error::Experiment(format!(
                    "the results would overwrite the stream {}; write them to another folder",
                    path.display()
                )));
            }
        }
        Ok(())
    }
}

impl Results {
    /// Writes `runs.csv`, `timings.csv`, `tables.md`, `tables.tex` and `report.html` into `folder`,
    /// and with the `parquet` feature `runs.parquet`. All but the timings are the same on every rerun.
    pub fn write(&self, experiment: &Experiment, folder: &Path) -> Result<Findings, Error> {
        let _span = tracing::info_span!("write results").entered();
        experiment.check_apart_from(folder)?;
        fs::create_dir_all(folder).map_err(Error::file("create", folder))?;
        let write =
            |name: &str, contents: &[u8]| WholeFile::open(&folder.join(name))?.write(contents);
        write("runs.csv", self.runs_csv().as_bytes())?;
        write("timings.csv", self.timings_csv().as_bytes())?;
        #[cfg(feature = "parquet")]
        write("runs.parquet", &self.runs_parquet().expect("it is written to memory"))?;
        let findings = Findings::new(experiment, self);
        write("tables.md", findings.markdown().as_bytes())?;
        write("tables.tex", findings.latex().as_bytes())?;
        let page = findings.page(|page| figures::add_to(page, experiment, self));
        write("report.html", page.html().as_bytes())?;
        Ok(findings)
    }

    #[cfg(feature = "parquet")]
    fn runs_parquet(&self) -> parquet::errors::Result<Vec<u8>> {
        use crate::parquet_table::{Cells, ParquetTable};

        let cells = |column| match column {
            Column::Text(cells) => Cells::Text(cells),
            Column::Whole(cells) => Cells::Whole(cells),
            Column::Real(cells) => Cells::Real(cells),
        };
        let (names, columns): (Vec<_>, Vec<_>) =
            self.columns().into_iter().map(|(name, column)| (name, cells(column))).unzip();
        let mut bytes = Vec::new();
        let mut table = ParquetTable::new(names.into_iter().zip(&columns), &mut bytes)?;
        table.add_rows(&columns)?;
        table.finish().map(|()| bytes)
    }

    fn timings_csv(&self) -> String {
        let mut table = Table::new(["stream", "learner", "repeat", "seconds"]);
        for run in self.runs() {
            table.push([
                &run.stream,
                &run.learner,
                &run.repeat.to_string(),
                &format!("{:.6}", run.seconds),
            ]);
        }
        table.csv()
    }
}
