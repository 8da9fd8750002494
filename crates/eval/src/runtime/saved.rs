//! The loop in a model file.

use serde::{Deserialize, Serialize};
use stream_core::{Persist, Section, StateError, StateReader, StateWriter, Time};

use super::activity::Entities;
use super::leaps::Leaps;
use super::monitor::Monitor;
use super::old_formats::format_2;
use super::predictors::{LabelOf, Predictor};
use super::{DriftLog, Loop, Timing};

const LOOP: Section = Section::new("loop", 2);
/// These three are bulk, and go by position.
const TICKETS: Section = Section::new("tickets", 2);
const IDS: Section = Section::new("ids", 2);
const LEDGER: Section = Section::new("ledger", 2);
const UNNAMED: Section = Section::new("unnamed", 2);
const CENSORING: Section = Section::new("waits", 3);
const LEARNER: Section = Section::new("learner", 1);

#[derive(Serialize, Deserialize)]
struct SavedLoop {
    rows: u64,
    clock: Option<Time>,
    row_clock: i64,
    timing: Timing,
    drifts: DriftLog,
    #[serde(default)]
    leaps: Leaps,
}

impl<P: Predictor> Persist for Loop<P> {
    fn save(&self, out: &mut StateWriter) {
        let Self { rows, clock, row_clock, timing, leaps, .. } = *self;
        out.record(
            LOOP,
            &SavedLoop { rows, clock, row_clock, timing, drifts: self.drifts.clone(), leaps },
        );
        out.section(TICKETS, |out| out.write(&self.tickets));
        out.section(IDS, |out| out.write(&self.join));
        out.section(LEDGER, |out| self.ledger.save(out));
        out.record(UNNAMED, &self.unnamed);
        out.record(CENSORING, &self.censoring);
        self.entities.save(out);
        self.monitor.save(out);
        self.predictor.save(out);
        out.section(LEARNER, |out| self.predictor.learner().save(out));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        let SavedLoop { rows, clock, row_clock, timing, drifts, leaps } =
            input.record_or::<format_2::Loop<LabelOf<P>>, _>(LOOP)?;
        (self.rows, self.clock, self.row_clock, self.drifts) = (rows, clock, row_clock, drifts);
        self.leaps = leaps;
        self.set_timing(timing);
        self.tickets = input.required_section(TICKETS, StateReader::read)?;
        input.required_section(IDS, |input| match input.version() {
            0 | 1 => self.restore_settled_ids(input),
            _ => input.read().map(|join| self.join = join),
        })?;
        if let Some(ledger) = input.section(LEDGER, StateReader::read)? {
            self.ledger = ledger;
            StateError::unless(self.ledger.reindex(rows), "a remembered row is malformed")?;
        }
        self.unnamed = input.record_or::<format_2::Unnamed<P::Answer>, _>(UNNAMED)?;
        self.censoring = input.record_or::<format_2::Censoring, _>(CENSORING)?;
        self.entities = Entities::restore(input)?;
        self.monitor = Monitor::restore(input)?;
        self.predictor.restore(input)?;
        input.required_section(LEARNER, |input| self.predictor.learner_mut().restore(input))?;
        self.check_and_index(input)
    }
}

impl<P: Predictor> Loop<P> {
    pub(super) fn check_and_index(&mut self, input: &StateReader<'_>) -> Result<(), StateError> {
        StateError::unless(self.rows < u64::MAX / 2, "its row counts are impossible")?;
        let mut sound = self.join.reindex() && self.unnamed.reindex() && self.censoring.is_sound();
        for (number, ticket) in self.tickets.waiting.iter() {
            let contents = ticket.try_contents::<P>();
            sound &= number <= self.rows && ticket.prior_evidence.is_finite();
            sound &= contents.as_ref().is_some_and(|contents| P::is_sound(&contents.answer));
            if let Some(contents) = contents {
                input.check_row(contents.row.as_row())?;
                contents.key.into_iter().for_each(|key| self.join.waiting.insert(key, number));
            }
        }
        self.tickets.count_bytes();
        self.begin_input();
        StateError::unless(sound, "a waiting row is malformed")
    }
}
