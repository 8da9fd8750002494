//! The test-then-train loop, for any task and however the labels come.
//!
//! A row whose label is not there at once is issued a ticket, and its label redeems it. A delay, a
//! label time and a join by id differ only in what says that the label has come.

mod censoring;
mod frozen;
mod join;
mod packed_row;
mod queue;
mod recent_rows;
mod saved;
mod strata;
mod tickets;
mod unnamed;
mod waiting;
mod witness;

use stream_core::{Arrival, Delay, Event, Record, Row, Signal, Time};

use self::censoring::Censoring;
use self::frozen::FrozenAnswers;
use self::join::{EarlyLabel, Join, Key};
use self::tickets::{Contents, Ticket, Tickets};
use self::unnamed::{Recognised, Served, Unnamed};
pub(crate) use self::witness::Witness;
use crate::task::{Labelled, Metrics, Task};
use crate::{DriftLog, LabelFate, Timing};

/// An [`Event`] with a label of any kind.
#[derive(Clone, Copy)]
pub(crate) struct Incoming<'a, L> {
    pub row: Row<'a>,
    pub label: Option<L>,
    pub weight: f64,
    pub arrival: Arrival,
    pub id: &'a str,
    pub time: Option<Time>,
    pub label_time: Option<Time>,
}

impl<'a, L> Incoming<'a, L> {
    #[inline]
    pub fn of(event: Event<'a>, label: Option<L>) -> Self {
        let Event { record: Record { row, weight, .. }, arrival, id, time, label_time, .. } = event;
        Self { row, label, weight, arrival, id, time, label_time }
    }
}

pub(crate) enum Handled<A> {
    Row(A),
    Label(LabelFate),
}

impl<A> Handled<A> {
    /// What is `served` of a row's answer, or else the fate of a label.
    #[inline]
    pub fn map<S>(self, served: impl FnOnce(A) -> S) -> Result<S, LabelFate> {
        match self {
            Self::Row(answer) => Ok(served(answer)),
            Self::Label(fate) => Err(fate),
        }
    }
}

pub(crate) struct Loop<T: Task> {
    pub task: T,
    pub timing: Timing<T::Label>,
    pub rows: u64,
    /// The latest time of any event.
    pub clock: Option<Time>,
    /// The clock when the latest row was predicted. Waits are measured by it, so that they are the
    /// same whether or not labels carry times.
    row_clock: i64,
    pub drifts: DriftLog,
    /// The strongest signal since a caller last took it.
    pub signal: Signal,
    pub witness: Witness,
    tickets: Tickets,
    join: Join<T>,
    unnamed: Unnamed<T>,
    frozen: FrozenAnswers<T::Answer>,
    censoring: Censoring,
    packing_buffer: Vec<u8>,
}

impl<T: Task> Loop<T> {
    pub fn new(task: T, timing: Timing<T::Label>) -> Self {
        Self {
            task,
            timing,
            rows: 0,
            clock: None,
            row_clock: 0,
            drifts: DriftLog::default(),
            signal: Signal::Stable,
            witness: Witness::default(),
            tickets: Tickets::default(),
            join: Join::default(),
            unnamed: Unnamed::default(),
            frozen: FrozenAnswers::default(),
            censoring: Censoring::default(),
            packing_buffer: Vec::new(),
        }
    }

    pub fn rows_waiting(&self) -> usize {
        self.tickets.waiting.len()
    }

    #[inline(always)]
    pub fn handle(
        &mut self,
        event: Incoming<'_, T::Label>,
        metrics: &mut impl Metrics<T>,
    ) -> Handled<T::Answer> {
        if let Some(time) = event.time {
            self.advance(time, metrics);
        }
        match (event.arrival, event.label) {
            (Arrival::ById, Some(label)) => {
                Handled::Label(self.label(event.id, label, event.weight, metrics))
            }
            _ => Handled::Row(self.predict(event, metrics)),
        }
    }

    /// Answers a row at the clock's time, and learns whatever is then due.
    #[inline(always)]
    pub fn predict(
        &mut self,
        event: Incoming<'_, T::Label>,
        metrics: &mut impl Metrics<T>,
    ) -> T::Answer {
        self.unnamed.shelve_latest();
        if event.arrival != Arrival::AfterDelay || !self.is_prompt() {
            return self.predict_and_hold(event, metrics);
        }
        let Incoming { row, weight, .. } = event;
        let (answer, signal) = match event.label {
            Some(label) => self.task.learn(Labelled { row, label, weight }),
            None => (self.task.predict(row), Signal::Stable),
        };
        self.task.answer_served(&answer);
        self.conclude(row, &answer, event.label, signal, metrics);
        answer
    }

    #[inline]
    fn is_prompt(&self) -> bool {
        self.timing.delay == Delay::NONE
            && self.tickets.waiting.is_empty()
            && self.timing.default_label.is_none()
    }

    /// Books a row that needs no ticket.
    #[inline(always)]
    fn conclude(
        &mut self,
        row: Row<'_>,
        answer: &T::Answer,
        label: Option<T::Label>,
        signal: Signal,
        metrics: &mut impl Metrics<T>,
    ) {
        self.open_row(row, answer, label, metrics);
        if let Some((watch, label)) = self.witness.watch.as_mut().zip(label) {
            watch.see_label(row, label.into(), (self.rows, self.clock), self.rows);
        }
        self.heed(signal, metrics);
        metrics.close_row(&self.task);
    }

    #[inline(always)]
    fn open_row(
        &mut self,
        row: Row<'_>,
        answer: &T::Answer,
        label: Option<T::Label>,
        metrics: &mut impl Metrics<T>,
    ) {
        self.rows += 1;
        self.row_clock = self.now();
        self.witness.see_row(row, self.rows, self.clock);
        book(answer, label, self.clock, metrics);
    }

    #[inline]
    fn heed(&mut self, signal: Signal, metrics: &mut impl Metrics<T>) {
        self.signal = self.signal.max(signal);
        if signal == Signal::Drift {
            self.drifts.push(self.rows, self.clock);
            metrics.drift(self.clock);
        }
    }

    #[inline]
    fn now(&self) -> i64 {
        self.clock.map_or(0, Time::unix_micros)
    }

    #[inline(never)]
    fn predict_and_hold(
        &mut self,
        event: Incoming<'_, T::Label>,
        metrics: &mut impl Metrics<T>,
    ) -> T::Answer {
        let mut key =
            (event.label.is_none() && !event.id.is_empty()).then(|| Key::of(event.id.as_bytes()));
        if let Some(answer) = key.and_then(|key| self.answer_given_to(key)) {
            if event.arrival == Arrival::ById {
                metrics.count(|arrivals| arrivals.repeated_rows += 1);
                return answer;
            }
            key = None;
        }
        self.release_due(self.now(), metrics);
        self.expire_by_rows(metrics);

        let mut notes = Vec::new();
        let answer = self.task.predict_noting(event.row, &mut notes);
        self.task.answer_served(&answer);
        self.open_row(event.row, &answer, event.label, metrics);
        let Incoming { label, weight, .. } = event;
        if label.is_some()
            || event.arrival != Arrival::AfterDelay
            || self.timing.default_label.is_some()
        {
            let (answer, row) = (answer.clone(), event.row.into());
            self.issue(&Contents { key, answer, label, weight, row, notes });
            self.schedule(&event, metrics);
        }
        self.task.row_served();
        self.learn_from_silences();
        if let Some(early) = key.and_then(|key| self.join.take_early_label(key)) {
            metrics.count(|n| n.unmatched_labels = n.unmatched_labels.saturating_sub(1));
            self.redeem(self.rows, Some((early.label, early.weight)), metrics);
        }
        self.release_due(self.now(), metrics);
        self.evict_excess(metrics);
        metrics.close_row(&self.task);
        answer
    }

    fn answer_given_to(&self, key: Key) -> Option<T::Answer> {
        match self.join.waiting.get(key) {
            Some(number) => Some(self.tickets.waiting.get(number)?.contents::<T>().answer),
            None => Some(self.join.settled(key)?.answer.clone()),
        }
    }

    fn issue(&mut self, contents: &Contents<T>) {
        let mut ticket = Ticket::new(self.now(), contents, &mut self.packing_buffer);
        if self.timing.delay == Delay::NONE {
            ticket.stratum = self.censoring.strata.of(contents.row.as_row());
        }
        self.tickets.waiting.insert(self.rows, ticket);
        contents.key.into_iter().for_each(|key| self.join.waiting.insert(key, self.rows));
    }

    /// Says when the label that the latest row carries is to be learned.
    fn schedule(&mut self, event: &Incoming<'_, T::Label>, metrics: &mut impl Metrics<T>) {
        match (event.label, event.arrival, event.label_time) {
            (None, ..) => {}
            (_, Arrival::AtLabelTime, Some(time)) => {
                self.tickets.scheduled.insert((time.unix_micros(), self.rows));
            }
            (_, Arrival::AtLabelTime, None) => metrics.count(|n| n.undated_labels += 1),
            _ => self.tickets.delayed.push_back(self.rows),
        }
    }

    fn label(
        &mut self,
        id: &str,
        label: T::Label,
        weight: f64,
        metrics: &mut impl Metrics<T>,
    ) -> LabelFate {
        let key = Key::of(id.as_bytes());
        let fate = if let Some(number) = self.join.waiting.get(key) {
            self.redeem(number, Some((label, weight)), metrics);
            LabelFate::Learned
        } else if let Some(settled) = self.join.settled(key) {
            settled.next_label
        } else if self.join.has_early_label(key) {
            LabelFate::Duplicate
        } else {
            let (rows, time) = (self.rows, self.now());
            self.join.hold_early_label(EarlyLabel { key, label, weight, rows, time });
            LabelFate::Waiting
        };
        metrics.count(|arrivals| match fate {
            LabelFate::Learned => {}
            LabelFate::Duplicate => arrivals.duplicate_labels += 1,
            LabelFate::Expired => arrivals.late_labels += 1,
            LabelFate::Waiting => arrivals.unmatched_labels += 1,
        });
        fate
    }

    /// Answers a row that may be shown again with its label. `cells` tells it from other rows.
    pub fn predict_unnamed(&mut self, cells: &[u8], row: Row<'_>) -> T::Answer {
        if !self.is_prompt() {
            return self.task.predict(row);
        }
        let (key, mut notes) = (Key::of(cells), Vec::new());
        let mut answer = self.task.predict_noting(row, &mut notes);
        match self.unnamed.just_given_to(key) {
            Some(served) => T::stand_by(&mut answer, served),
            None => self.task.answer_served(&answer),
        }
        self.unnamed.keep(row, Served { key, answer: answer.clone(), notes });
        answer
    }

    /// Learns a row that [`predict_unnamed`](Self::predict_unnamed) may have answered, and scores
    /// that answer.
    pub fn learn_unnamed(
        &mut self,
        cells: &[u8],
        event: Incoming<'_, T::Label>,
        metrics: &mut impl Metrics<T>,
    ) -> T::Answer {
        let Some(label) = event.label.filter(|_| self.is_prompt()) else {
            return self.predict(event, metrics);
        };
        let labelled = Labelled { row: event.row, label, weight: event.weight };
        let (answer, signal) = match self.unnamed.recognise(Key::of(cells), event.row) {
            Recognised::New => {
                let (answer, signal) = self.task.learn(labelled);
                self.task.answer_served(&answer);
                (answer, signal)
            }
            Recognised::Latest(served) => {
                let (mut answer, signal) = self.task.learn(labelled);
                T::stand_by(&mut answer, &served);
                (answer, signal)
            }
            Recognised::Altered(answer) => (answer, self.task.learn(labelled).1),
            Recognised::Earlier(served) => {
                (served.answer, self.task.learn_late(labelled, &served.notes, 0.0))
            }
            Recognised::Stray => {
                (self.task.predict(event.row), self.task.learn_late(labelled, &[], 0.0))
            }
        };
        self.conclude(event.row, &answer, Some(label), signal, metrics);
        answer
    }
}

#[inline(always)]
fn book<T: Task>(
    answer: &T::Answer,
    label: Option<T::Label>,
    time: Option<Time>,
    metrics: &mut impl Metrics<T>,
) {
    metrics.open_row(time);
    metrics.serve(answer);
    if let Some(label) = label {
        metrics.score(answer, label, 0);
    }
}
