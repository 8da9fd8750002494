//! What the loop keeps of the stream itself, to explain answers, name leaks and say what changed.

use drift_detect::ChangeWatch;
use featurizer::LeakWatch;
use stream_core::{Row, Section, StateError, StateReader, StateWriter, Task, Time};

use super::recent_rows::RecentRows;
use super::salient_rows::SalientRows;

/// Statistics of each column, which are bulk and go by position.
const CHANGES: Section = Section::new("changes", 1);
const EVIDENCE: Section = Section::derived("evidence of changes", 1);
const LEAKS: Section = Section::derived("leaks", 1);

#[derive(Default)]
pub(crate) struct Monitor {
    pub recent: RecentRows,
    pub salient: SalientRows,
    pub leaks: LeakWatch,
    pub watch: Option<Box<ChangeWatch>>,
    /// Whether it keeps no rows, for a loop that is only scored.
    pub is_idle: bool,
}

impl Monitor {
    /// Takes a row, with the `gist` of its answer.
    #[inline]
    pub fn see_row(&mut self, row: Row<'_>, number: u64, time: Option<Time>, gist: f64) {
        if !self.is_idle {
            self.recent.offer(row, number);
            self.salient.offer(row, gist);
        }
        if let Some(watch) = &mut self.watch {
            watch.see_row(row, number, time);
        }
    }

    #[inline]
    pub fn look_for_leaks(&mut self, task: Task, row: Row<'_>, label: f64) {
        if !self.is_idle {
            self.leaks.see(task, row, label);
        }
    }

    pub fn set_watching(&mut self, is_watching: bool, task: Task) {
        let kept = self.watch.take();
        self.watch = is_watching.then(|| kept.unwrap_or_else(|| ChangeWatch::new(task).into()));
    }

    pub fn save(&self, out: &mut StateWriter) {
        self.recent.save(out);
        out.record(LEAKS, &self.leaks);
        if let Some(watch) = &self.watch {
            out.section(CHANGES, |out| out.write(watch));
            out.section(EVIDENCE, |out| out.write(&watch.evidence()));
        }
        self.salient.save(out);
    }

    pub fn restore(input: &mut StateReader<'_>) -> Result<Self, StateError> {
        let recent = RecentRows::restore(input)?;
        let leaks = input.section(LEAKS, StateReader::read_record)?.unwrap_or_default();
        let mut watch: Option<Box<ChangeWatch>> = input.section(CHANGES, StateReader::read)?;
        if let Some((watch, own)) = watch.as_mut().zip(input.section(EVIDENCE, StateReader::read)?)
        {
            watch.restore_evidence(own);
        }
        let salient = SalientRows::restore(input)?;
        let is_sound = watch.as_ref().is_none_or(|watch| watch.is_sound());
        StateError::unless(is_sound, "its watch for changes is malformed")?;
        Ok(Self { recent, salient, leaks, watch, is_idle: false })
    }
}
