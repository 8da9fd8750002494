//! `--every`: the running metrics as JSON Lines, and a report that is kept fresh.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use driftline::frontend::WholeFile;
use driftline::{Batch, Delay, Reading};

use super::ticker::Ticker;
use crate::console;
use crate::feed::Feed;
use crate::outlet::Outlet;

/// A replayed file ticks far more often than anyone reloads a page.
const LEAST_BETWEEN_PAGES: Duration = Duration::from_secs(1);

pub struct Watch {
    ticker: Ticker,
    /// Standard output, unless the predictions have it.
    outlet: Option<Outlet>,
    last_line: String,
    page: Option<PathBuf>,
    is_page_stale: bool,
    next_page: Instant,
}

impl Watch {
    pub fn new(
        every: Delay,
        page: Option<PathBuf>,
        has_stdout: bool,
        feed: &Feed<Reading<'_>>,
    ) -> Result<Self> {
        let has_clock = feed.schema().time_column().is_some();
        if every.is_time() {
            let whose =
                if has_clock { "the input's" } else { "this machine's, as the input has none" };
            console::note(format_args!("clock for --every: {whose}"));
        }
        let stdout = || Outlet::open(Path::new("-"), 0, &feed.interrupts);
        Ok(Self {
            ticker: Ticker::new(every, has_clock),
            outlet: has_stdout.then(stdout).transpose()?,
            last_line: String::new(),
            page,
            is_page_stale: false,
            next_page: Instant::now(),
        })
    }

    /// Has `run` do a batch in parts, and reports at each tick between them.
    pub fn follow(
        &mut self,
        batch: &Batch,
        reading: &mut Reading<'_>,
        mut run: impl FnMut(&Batch, Range<usize>, &mut Reading<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut done = 0;
        loop {
            let tick = self.ticker.next(batch.events().skip(done));
            let end = tick.map_or(batch.len(), |events| done + events);
            run(batch, done..end, reading)?;
            if tick.is_some() {
                self.tick(reading)?;
            }
            done = end;
            if done == batch.len() {
                self.refresh_page(reading);
                return Ok(());
            }
        }
    }

    fn tick(&mut self, reading: &mut Reading<'_>) -> Result<()> {
        let report = reading.engine().report();
        // A resumed run first passes over the rows that it had done.
        if report.summary.rows + report.summary.unlabelled_rows == 0 {
            return Ok(());
        }
        self.is_page_stale = true;
        self.print(serde_json::to_string(&report)?)
    }

    /// A page that cannot be written is no reason to stop serving.
    fn refresh_page(&mut self, reading: &mut Reading<'_>) {
        let is_due = self.is_page_stale && Instant::now() >= self.next_page;
        if let Some(path) = self.page.as_ref().filter(|_| is_due) {
            let page = reading.engine().report_page();
            WholeFile::open(path).and_then(|file| file.write(page)).unwrap_or_else(console::warn);
            (self.is_page_stale, self.next_page) = (false, Instant::now() + LEAST_BETWEEN_PAGES);
        }
    }

    /// Prints the final summary, unless the last tick has.
    pub fn end_with(&mut self, line: String) -> Result<()> {
        if line == self.last_line { Ok(()) } else { self.print(line) }
    }

    fn print(&mut self, line: String) -> Result<()> {
        self.last_line = line;
        match &mut self.outlet {
            Some(outlet) => outlet.write(format!("{}\n", self.last_line).into_bytes())?,
            None => console::note(&self.last_line),
        }
        Ok(())
    }
}
