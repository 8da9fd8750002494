//! The test-then-train loop, for any task and however the labels come.
//!
//! A row whose label is not there at once is issued a ticket, and its label redeems it. A delay, a
//! label time and a join by id differ only in what says that the label has come.

use foldhash::HashMap;
use stream_core::{Activity, Arrival, Delay, Event, Label, Record, Row, Signal, TaskKind, Time};

use super::activity::Entities;
use super::censoring::Censoring;
use super::input::Input;
use super::join::{Join, Key};
use super::leaps::Leaps;
use super::ledger::{Ledger, Print};
use super::monitor::Monitor;
use super::predictors::{LabelOf, Predictor};
use super::tickets::{Contents, Ticket, Tickets};
use super::unnamed::{Recognised, Served, Unnamed};
use super::{DriftLog, Observer, Timing};
use crate::Reply;

/// The words that a trace seldom goes beyond.
const USUAL_TRACE: usize = 96;

/// An event's label, if the task can have it.
#[inline(always)]
pub(super) fn label_of<L: Label>(event: &Event<'_>) -> Option<L> {
    event.record.label.and_then(L::from_number)
}

pub(crate) struct Loop<P: Predictor> {
    pub predictor: P,
    pub timing: Timing,
    pub rows: u64,
    /// The latest time of any event.
    pub clock: Option<Time>,
    /// The clock when the latest row was predicted. Waits are measured by it, so that they are the
    /// same whether or not labels carry times.
    pub(super) row_clock: i64,
    pub(super) leaps: Leaps,
    pub(super) input: Input,
    pub drifts: DriftLog,
    pub monitor: Monitor,
    pub entities: Entities,
    pub(super) tickets: Tickets,
    pub(super) join: Join<P>,
    pub(super) ledger: Ledger<P>,
    pub(super) unnamed: Unnamed<P>,
    pub(super) censoring: Censoring,
    pub(super) packing_buffer: Vec<u8>,
    /// The rows of batch scoring, and the answers whose labels may come by id, each with the number
    /// of its row. They are no part of the model, and are not saved.
    pub(super) batch_rows: u64,
    pub(super) batch_answers: HashMap<Key, (P::Answer, u64)>,
}

impl<P: Predictor> Loop<P> {
    pub fn new(predictor: P) -> Self {
        Self {
            predictor,
            timing: Timing::default(),
            rows: 0,
            clock: None,
            row_clock: 0,
            leaps: Leaps::default(),
            input: Input::default(),
            drifts: DriftLog::default(),
            monitor: Monitor::default(),
            entities: Entities::default(),
            tickets: Tickets::default(),
            join: Join::default(),
            ledger: Ledger::default(),
            unnamed: Unnamed::default(),
            batch_rows: 0,
            batch_answers: HashMap::default(),
            censoring: Censoring::default(),
            packing_buffer: Vec::new(),
        }
    }

    /// A default label that the task cannot have is none.
    pub fn set_timing(&mut self, timing: Timing) {
        let default_label =
            timing.default_label.and_then(LabelOf::<P>::from_number).map(Into::into);
        self.timing = Timing { default_label, ..timing };
    }

    pub fn rows_waiting(&self) -> usize {
        self.tickets.waiting.len()
    }

    #[inline(always)]
    pub fn handle(&mut self, mut event: Event<'_>, observer: &mut impl Observer<P>) -> Reply {
        if !event.id.is_empty() {
            return self.handle_named(event, observer);
        }
        if event.time.is_some() {
            event.time = self.follow(&event, observer);
        }
        Reply::Answer(self.predict(event, None, observer).into())
    }

    /// Answers a row at the clock's time, and learns whatever is then due.
    #[inline(always)]
    pub(super) fn predict(
        &mut self,
        event: Event<'_>,
        name: Option<(Key, Print)>,
        observer: &mut impl Observer<P>,
    ) -> P::Answer {
        self.unnamed.shelve_latest();
        let is_awaited = name.is_some() && event.record.label.is_none();
        if event.arrival != Arrival::AfterDelay || is_awaited || !self.is_prompt() {
            return self.predict_and_hold(event, name, observer);
        }
        let kept = name.map(|_| self.predictor.learner().kept_labels());
        let activity = self.take_activity(event.record.row, event.time);
        let (row, label) = (event.record.row.with_activity(&activity), label_of(&event));
        let (answer, signal) = match label {
            Some(label) => self.predictor.learn(Record { row, ..event.record }, label),
            None => (self.predictor.predict(row), Signal::Stable),
        };
        self.predictor.answer_served(&answer);
        self.conclude(row, &answer, label, signal, observer);
        if let Some((name, kept)) = name.zip(kept) {
            self.enter(name, &answer, label, None);
            self.ledger.note_place(self.rows, kept..self.predictor.learner().kept_labels());
        }
        answer
    }

    /// Counts a row among its entities', and returns what they had done before.
    #[inline(always)]
    fn take_activity(&mut self, row: Row<'_>, time: Option<Time>) -> Vec<Activity> {
        let Some(time) = time else { return Vec::new() };
        match self.predictor.learner().derivations() {
            Some(found) => self.entities.take(row, time, &found.measures),
            None => Vec::new(),
        }
    }

    #[inline]
    fn is_prompt(&self) -> bool {
        self.timing.delay == Delay::NONE
            && self.tickets.waiting.is_empty()
            && self.timing.default_label.is_none()
            && self.timing.labels_every.is_none()
    }

    /// Books a row that needs no ticket.
    #[inline(always)]
    fn conclude(
        &mut self,
        row: Row<'_>,
        answer: &P::Answer,
        label: Option<LabelOf<P>>,
        signal: Signal,
        observer: &mut impl Observer<P>,
    ) {
        self.open_row(row, answer, label, observer);
        self.heed(signal, observer);
        observer.close_row(&self.predictor);
    }

    #[inline(always)]
    fn open_row(
        &mut self,
        row: Row<'_>,
        answer: &P::Answer,
        label: Option<LabelOf<P>>,
        observer: &mut impl Observer<P>,
    ) {
        self.rows += 1;
        self.row_clock = self.now();
        self.monitor.see_row(row, self.rows, self.clock, P::gist(answer));
        observer.serve(row, answer, self.clock);
        if let Some(label) = label {
            if self.timing.labels_every.is_none() {
                self.monitor.look_for_leaks(P::Task::TASK, row, label.into());
            }
            // It only describes the data, so it need not wait for the label to be due.
            if let Some(watch) = &mut self.monitor.watch {
                watch.see_label(row, label.into(), (self.rows, self.clock), self.rows);
            }
            observer.score(row, answer, label, 0);
        }
    }

    #[inline]
    pub(super) fn heed(&mut self, signal: Signal, observer: &mut impl Observer<P>) {
        if signal == Signal::Drift {
            self.drifts.push(self.rows, self.clock);
            observer.drift(self.clock);
        }
    }

    #[inline(never)]
    fn predict_and_hold(
        &mut self,
        event: Event<'_>,
        name: Option<(Key, Print)>,
        observer: &mut impl Observer<P>,
    ) -> P::Answer {
        let (row, label, weight) = (event.record.row, label_of(&event), event.record.weight);
        let key = name.map(|(key, _)| key).filter(|_| label.is_none());
        // A row that is out of order must not be told what became known after it.
        let now = event.time.map_or(self.now(), Time::unix_micros);
        self.release_due(now, observer);
        self.expire_by_rows(observer);
        self.offer_waiting_rows();

        let (mut trace, activity) =
            (Vec::with_capacity(USUAL_TRACE), self.take_activity(row, event.time));
        let row = row.with_activity(&activity);
        let answer = self.predictor.predict_traced(row, &mut trace);
        self.predictor.answer_served(&answer);
        self.open_row(row, &answer, label, observer);
        name.into_iter().for_each(|name| self.enter(name, &answer, label, event.label_time));
        if label.is_some()
            || key.is_some()
            || event.arrival != Arrival::AfterDelay
            || self.timing.default_label.is_some()
        {
            let (answer, row) = (answer.clone(), row.into());
            let contents = Contents { key, answer, label, weight, row, trace };
            self.issue(&contents);
            trace = contents.trace;
            self.schedule(&event, observer);
        }
        self.predictor.learner_mut().row_served(P::learner_trace(&trace));
        self.learn_from_censored_rows();
        key.into_iter().for_each(|key| self.take_early_label(key, observer));
        self.release_due(now, observer);
        self.evict_excess(observer);
        observer.close_row(&self.predictor);
        answer
    }

    fn issue(&mut self, contents: &Contents<P>) {
        let mut ticket = Ticket::new(self.now(), contents, &mut self.packing_buffer);
        if self.timing.delay == Delay::NONE {
            ticket.stratum =
                self.censoring.strata.of(contents.row.as_row(), self.predictor.codes());
        }
        self.tickets.insert(self.rows, ticket);
        contents.key.into_iter().for_each(|key| self.join.waiting.insert(key, self.rows));
    }

    /// Says when the label that the latest row carries is to be learned.
    fn schedule(&mut self, event: &Event<'_>, observer: &mut impl Observer<P>) {
        match (label_of::<LabelOf<P>>(event), event.arrival, event.label_time) {
            (None, ..) => {}
            (_, Arrival::AtLabelTime, Some(time)) => {
                // A job scores all the rows of a period before it has the label of any.
                let least = self.timing.labels_every.map_or(i64::MIN, |_| self.now() + 1);
                self.tickets.scheduled.insert((time.unix_micros().max(least), self.rows));
            }
            (_, Arrival::AtLabelTime, None) => observer.count(|n| n.undated_labels += 1),
            _ => self.tickets.delayed.push_back(self.rows),
        }
    }

    /// Answers a row that may be shown again with its label. `cells` tells it from other rows,
    /// and the model has so many `known` features without it.
    pub fn predict_unnamed(
        &mut self,
        cells: &[u8],
        row: Row<'_>,
        time: Option<Time>,
        known: usize,
    ) -> P::Answer {
        if !self.is_prompt() {
            return self.predictor.predict(row.with_activity(&self.entities.log.peek(row, time)));
        }
        let (key, mut trace) = (Key::of(cells), Vec::new());
        if let Some(time) = time
            && let Some(found) = self.predictor.learner().derivations()
            && self.unnamed.just_given_to(key).is_none()
        {
            self.entities.count_held(&found.measures);
            self.entities.hold(row, time, known);
        }
        let activity = self.entities.log.peek(row, time);
        let row = row.with_activity(&activity);
        let mut answer = self.predictor.predict_traced(row, &mut trace);
        match self.unnamed.just_given_to(key) {
            Some(served) => P::stand_by(&mut answer, served),
            None => self.predictor.answer_served(&answer),
        }
        self.unnamed.keep(row, Served { key, answer: answer.clone(), trace });
        answer
    }

    /// Learns a row that [`predict_unnamed`](Self::predict_unnamed) may have answered, and scores
    /// that answer.
    pub fn learn_unnamed(
        &mut self,
        cells: &[u8],
        event: Event<'_>,
        observer: &mut impl Observer<P>,
    ) {
        let Some(label) = label_of(&event).filter(|_| self.is_prompt()) else {
            self.predict(event, None, observer);
            return;
        };
        let recognised = self.unnamed.recognise(Key::of(cells), event.record.row);
        if matches!(recognised, Recognised::Latest(_) | Recognised::Altered(_)) {
            self.entities.release_held();
        }
        let is_counted = matches!(recognised, Recognised::Earlier(_) | Recognised::Stray);
        let activity = self.take_activity(event.record.row, event.time.filter(|_| !is_counted));
        let record = Record { row: event.record.row.with_activity(&activity), ..event.record };
        let (answer, signal) = match recognised {
            Recognised::New => {
                let (answer, signal) = self.predictor.learn(record, label);
                self.predictor.answer_served(&answer);
                (answer, signal)
            }
            Recognised::Latest(served) => {
                let (mut answer, signal) = self.predictor.learn(record, label);
                P::stand_by(&mut answer, &served);
                (answer, signal)
            }
            Recognised::Altered(answer) => (answer, self.predictor.learn(record, label).1),
            Recognised::Earlier(served) => {
                let signal =
                    self.predictor.learn_late(record, label, (&served.answer, &served.trace), 0.0);
                (served.answer, signal)
            }
            Recognised::Stray => {
                let answer = self.predictor.predict(record.row);
                let signal = self.predictor.learn_late(record, label, (&answer, &[]), 0.0);
                (answer, signal)
            }
        };
        self.conclude(record.row, &answer, Some(label), signal, observer);
    }
}
