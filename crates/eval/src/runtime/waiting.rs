//! How a wait ends, and what is learned while it lasts.

use stream_core::{Censored, Delay, Example, Label, Record, Task, TaskKind, Time};

use super::Loop;
use super::Observer;
use super::clock::micros;
use super::predictors::{LabelOf, Predictor};
use super::tickets::Ticket;

/// The waiting rows that are looked at for each row that is predicted.
const VISITS_PER_ROW: usize = 4;
/// A smaller change in a row's evidence is not worth a step of learning.
const LEAST_NEWS: f32 = 0.1;
/// Fitting reads every ticket, so it waits for as many rows as a share of them, and at least this.
const LEAST_ROWS_BETWEEN_FITS: u64 = 128;

impl<P: Predictor> Loop<P> {
    /// Learns the labels that are held back, as far as they have been handed over by `now`.
    pub(super) fn release_due(&mut self, now: i64, observer: &mut impl Observer<P>) {
        let Some(now) = self.delivered_by(now) else { return };
        let is_periodic = self.timing.labels_every.is_some_and(Delay::is_time);
        while let Some(&number) = self.tickets.delayed.front() {
            let issued = self.tickets.waiting.get(number).map(|ticket| ticket.issued);
            match (self.timing.delay, issued) {
                (_, None) => {}
                (_, Some(at)) if is_periodic && at >= now => break,
                (Delay::Rows(rows), _) if number.saturating_add(rows) <= self.rows => {}
                (Delay::Time(time), Some(at)) if at.saturating_add(micros(time)) <= now => {}
                _ => break,
            }
            self.tickets.delayed.pop_front();
            self.redeem(number, None, observer);
        }
        while let Some(&(time, number)) = self.tickets.scheduled.first().filter(|due| due.0 <= now)
        {
            self.tickets.scheduled.pop_first();
            self.expire_by_clock(time, observer);
            let promised = self.join.promised.remove(&number);
            self.redeem(number, promised, observer);
        }
    }

    /// Learns a waiting row, with a label and weight that have been `given` or with its own.
    pub(super) fn redeem(
        &mut self,
        number: u64,
        given: Option<(LabelOf<P>, f64)>,
        observer: &mut impl Observer<P>,
    ) {
        match self.tickets.remove(number) {
            Some(ticket) => self.close(number, &ticket, given, false, observer),
            None => observer.count(|arrivals| arrivals.late_labels += 1),
        }
    }

    fn close(
        &mut self,
        number: u64,
        ticket: &Ticket,
        given: Option<(LabelOf<P>, f64)>,
        is_expired: bool,
        observer: &mut impl Observer<P>,
    ) {
        let contents = ticket.contents::<P>();
        let own_label = contents.label.filter(|_| !is_expired);
        let label = given.map(|(label, _)| label).or(own_label);
        if let Some(label) = label {
            if contents.label.is_none() || self.timing.labels_every.is_some() {
                self.monitor.look_for_leaks(P::Task::TASK, contents.row.as_row(), label.into());
            }
            if contents.label.is_none() {
                observer.score(contents.row.as_row(), &contents.answer, label, self.rows - number);
            }
            let weight = given.map(|(_, weight)| weight).filter(|&weight| weight != 1.0);
            let (row, weight) = (contents.row.as_row(), weight.unwrap_or(contents.weight));
            let record = Record::new(row, Some(label.into()), weight);
            self.censoring.heard_at = Some((self.rows, self.row_clock));
            self.unnamed.shelve_latest();
            self.enrol(label);
            let kept = self.predictor.learner().kept_labels();
            let signal = self.predictor.learn_late(
                record,
                label,
                (&contents.answer, &contents.trace),
                ticket.prior_evidence.into(),
            );
            self.ledger.note_place(number, kept..self.predictor.learner().kept_labels());
            self.heed(signal, observer);
            if let Some(watch) = self.monitor.watch.as_mut().filter(|_| contents.label.is_none()) {
                let time = self.clock.and_then(|clock| clock.moved_to(ticket.issued));
                watch.see_label(row, label.into(), (number, time), self.rows);
            }
        }
        if self.timing.delay == Delay::NONE && contents.weight > 0.0 {
            // Only two classes are compared by how long they wait.
            let is_positive =
                label.filter(|_| P::Task::TASK == Task::Binary).map(|it| it.into() == 1.0);
            let age = self.age(number, ticket);
            self.censoring.record(
                contents.row.as_row(),
                self.predictor.codes(),
                ticket.stratum,
                age,
                is_positive,
            );
        }
        contents.key.into_iter().for_each(|key| self.join.waiting.remove(key, number));
        if is_expired {
            self.ledger.expire(number);
        }
    }

    /// A label as the learner is to be given it. After a fixed delay, labels keep their rows' order.
    pub(super) fn enrol(&mut self, label: LabelOf<P>) -> LabelOf<P> {
        self.predictor.enrol(label, self.timing.delay != Delay::NONE)
    }

    fn age(&self, number: u64, ticket: &Ticket) -> u64 {
        match self.clock {
            Some(_) => self.row_clock.abs_diff(ticket.issued),
            None => self.rows - number,
        }
    }

    /// Its age at the latest label, unless it has come since.
    fn known_wait(&self, number: u64, ticket: &Ticket, (rows, clock): (u64, i64)) -> Option<u64> {
        let age = rows.checked_sub(number)?;
        Some(if self.clock.is_some() { clock.abs_diff(ticket.issued) } else { age })
    }

    pub fn waiting_since(&self, id: &str) -> Option<Time> {
        let ticket = self.tickets.waiting.get(self.join.waiting.get(self.join.key_of(id))?)?;
        self.clock.and(Time::from_unix_micros(ticket.issued))
    }

    pub fn has_expiry_by(&self, time: Time) -> bool {
        let Some(Delay::Time(wait)) = self.timing.wait else { return false };
        let oldest = self.tickets.waiting.iter().next();
        oldest.is_some_and(|(_, row)| row.issued.saturating_add(micros(wait)) < time.unix_micros())
    }

    pub(super) fn expire_by_clock(&mut self, now: i64, observer: &mut impl Observer<P>) {
        if let Some(Delay::Time(wait)) = self.timing.wait {
            let is_over = |since: i64| since.saturating_add(micros(wait)) < now;
            self.expire_while(|_, ticket| is_over(ticket.issued), observer);
            self.join.drop_early_labels(|label| is_over(label.time));
        }
    }

    /// Ends the waits that the next row would make too long.
    pub(super) fn expire_by_rows(&mut self, observer: &mut impl Observer<P>) {
        if let Some(Delay::Rows(wait)) = self.timing.wait {
            let rows = self.rows;
            self.expire_while(|number, _| number.saturating_add(wait) <= rows, observer);
            self.join.drop_early_labels(|label| label.rows.saturating_add(wait) < rows);
        }
    }

    pub(super) fn evict_excess(&mut self, observer: &mut impl Observer<P>) {
        let limit = match self.timing.delay {
            Delay::Rows(rows) => rows.max(self.timing.max_waiting),
            Delay::Time(_) => self.timing.max_waiting,
        };
        for _ in limit..self.rows_waiting() as u64 {
            observer.count(|arrivals| arrivals.evicted_rows += 1);
            self.expire_oldest(observer);
        }
    }

    pub fn waiting_bytes(&self) -> usize {
        self.tickets.bytes()
    }

    /// Ends the oldest waits, until the rest take no more than so many `bytes`.
    pub fn evict_down_to(&mut self, bytes: usize, observer: &mut impl Observer<P>) {
        while self.waiting_bytes() > bytes {
            observer.count(|arrivals| arrivals.evicted_rows += 1);
            self.expire_oldest(observer);
        }
    }

    fn expire_while(
        &mut self,
        is_over: impl Fn(u64, &Ticket) -> bool,
        observer: &mut impl Observer<P>,
    ) {
        while self.tickets.waiting.iter().next().is_some_and(|(n, ticket)| is_over(n, ticket)) {
            self.expire_oldest(observer);
        }
    }

    fn expire_oldest(&mut self, observer: &mut impl Observer<P>) {
        let Some((number, _)) = self.tickets.waiting.iter().next() else { return };
        let Some(ticket) = self.tickets.remove(number) else { return };
        let default =
            self.timing.default_label.and_then(Label::from_number).map(|label| (label, 1.0));
        observer.count(|arrivals| {
            arrivals.expired_rows += 1;
            arrivals.defaulted_rows += u64::from(default.is_some());
        });
        self.close(number, &ticket, default, true, observer);
    }

    /// Goes round the waiting rows, a few at a time, telling the learner what their waits say.
    pub(super) fn learn_from_censored_rows(&mut self) {
        let Some(heard_at) = self.censoring.heard_at else { return };
        if self.rows >= self.censoring.next_fit {
            let mut censoring = std::mem::take(&mut self.censoring);
            let waiting = self.tickets.waiting.iter();
            censoring.fit(waiting.filter_map(|(number, ticket)| {
                Some((ticket.stratum, self.known_wait(number, ticket, heard_at)?))
            }));
            let rest = (self.rows_waiting() as u64 / 16).max(LEAST_ROWS_BETWEEN_FITS);
            censoring.next_fit = self.rows + rest;
            self.censoring = censoring;
        }
        if !self.censoring.is_informative() {
            return;
        }
        for _ in 0..VISITS_PER_ROW {
            let Some((number, ticket)) = self.tickets.waiting.after(self.censoring.cursor) else {
                self.censoring.cursor = 0;
                return;
            };
            self.censoring.cursor = number;
            let Some(age) = self.known_wait(number, ticket, heard_at) else {
                self.censoring.cursor = 0;
                return;
            };
            let evidence = self.censoring.evidence_at(ticket.stratum, age);
            if (evidence - ticket.prior_evidence).abs() >= LEAST_NEWS {
                let contents = ticket.contents::<P>();
                if let Some(example) =
                    Example::weighted(contents.row.as_row(), true, contents.weight)
                {
                    let (prior_evidence, evidence) =
                        (ticket.prior_evidence.into(), evidence.into());
                    let censored = Censored { prior_evidence, evidence, weight: example.weight() };
                    self.predictor.learner_mut().learn_censored(
                        example.row(),
                        &contents.trace,
                        censored,
                    );
                }
                self.tickets
                    .waiting
                    .get_mut(number)
                    .into_iter()
                    .for_each(|ticket| ticket.prior_evidence = evidence);
            }
        }
    }
}
