//! How a wait ends, and what is learned while it lasts.

use std::time::Duration;

use stream_core::{Delay, Silence, Time};

use super::Loop;
use super::censoring::Censoring;
use super::join::Key;
use super::tickets::Ticket;
use crate::LabelFate;
use crate::task::{Labelled, Metrics, Task};

/// The waiting rows that are looked at for each row that is predicted.
const VISITS_PER_ROW: usize = 4;
/// A smaller change in a row's evidence is not worth a step of learning.
const LEAST_NEWS: f32 = 0.1;
/// Fitting reads every ticket, so it waits for as many rows as a share of them, and at least this.
const LEAST_ROWS_BETWEEN_FITS: u64 = 128;

fn micros(time: Duration) -> i64 {
    i64::try_from(time.as_micros()).unwrap_or(i64::MAX)
}

impl<T: Task> Loop<T> {
    /// Moves the clock on to `time`, through the labels and the expiries that come before it.
    pub fn advance(&mut self, time: Time, metrics: &mut impl Metrics<T>) {
        let now = time.unix_micros();
        match self.clock {
            Some(clock) if now < clock.unix_micros() => {
                return metrics.count(|arrivals| arrivals.out_of_order += 1);
            }
            Some(_) => {}
            None => self.start_clock(now),
        }
        self.clock = Some(time);
        self.release_due(now, metrics);
        self.expire_by_clock(now, metrics);
    }

    /// Rows from before there was a clock begin their wait now, and waits are no longer in rows.
    fn start_clock(&mut self, now: i64) {
        self.tickets.waiting.values_mut().for_each(|ticket| ticket.issued = now);
        self.join.start_clock(now);
        self.row_clock = now;
        self.censoring = Censoring::default();
    }

    /// Learns the labels that rows came with, as far as they have arrived by `now`.
    pub(super) fn release_due(&mut self, now: i64, metrics: &mut impl Metrics<T>) {
        while let Some(&number) = self.tickets.delayed.front() {
            let issued = self.tickets.waiting.get(number).map(|ticket| ticket.issued);
            match (self.timing.delay, issued) {
                (_, None) => {}
                (Delay::Rows(rows), _) if number.saturating_add(rows) <= self.rows => {}
                (Delay::Time(time), Some(at)) if at.saturating_add(micros(time)) <= now => {}
                _ => break,
            }
            self.tickets.delayed.pop_front();
            self.redeem(number, None, metrics);
        }
        while let Some(&(time, number)) = self.tickets.scheduled.first().filter(|due| due.0 <= now)
        {
            self.tickets.scheduled.pop_first();
            self.expire_by_clock(time, metrics);
            self.redeem(number, None, metrics);
        }
    }

    /// Learns a waiting row, with a label and weight that have been `given` or with its own.
    pub(super) fn redeem(
        &mut self,
        number: u64,
        given: Option<(T::Label, f64)>,
        metrics: &mut impl Metrics<T>,
    ) {
        match self.tickets.waiting.remove(number) {
            Some(ticket) => self.close(number, &ticket, given, LabelFate::Duplicate, metrics),
            None => metrics.count(|arrivals| arrivals.late_labels += 1),
        }
    }

    fn close(
        &mut self,
        number: u64,
        ticket: &Ticket,
        given: Option<(T::Label, f64)>,
        next_label: LabelFate,
        metrics: &mut impl Metrics<T>,
    ) {
        let contents = ticket.contents::<T>();
        let own_label = contents.label.filter(|_| next_label != LabelFate::Expired);
        let label = given.map(|(label, _)| label).or(own_label);
        if let Some(label) = label {
            if contents.label.is_none() {
                metrics.score(&contents.answer, label, self.rows - number);
            }
            let weight = given.map(|(_, weight)| weight).filter(|&weight| weight != 1.0);
            let (row, weight) = (contents.row.as_row(), weight.unwrap_or(contents.weight));
            let labelled = Labelled { row, label, weight };
            self.unnamed.shelve_latest();
            let signal = self.task.learn_late(labelled, &contents.notes, ticket.taught.into());
            self.heed(signal, metrics);
            if let Some(watch) = &mut self.witness.watch {
                let time = self.clock.and_then(|clock| clock.moved_to(ticket.issued));
                watch.see_label(row, label.into(), (number, time), self.rows);
            }
        }
        if self.timing.delay == Delay::NONE {
            let (age, is_positive) = (self.age(number, ticket), label.and_then(T::is_positive));
            self.censoring.record(contents.row.as_row(), ticket.stratum, age, is_positive);
        }
        if let Some(key) = contents.key {
            self.join.settle(key, contents.answer, next_label);
        }
    }

    fn age(&self, number: u64, ticket: &Ticket) -> u64 {
        match self.clock {
            Some(_) => self.row_clock.abs_diff(ticket.issued),
            None => self.rows - number,
        }
    }

    pub fn waiting_since(&self, id: &str) -> Option<Time> {
        let ticket = self.tickets.waiting.get(self.join.waiting.get(Key::of(id.as_bytes()))?)?;
        self.clock.and(Time::from_unix_micros(ticket.issued))
    }

    pub fn has_expiry_by(&self, time: Time) -> bool {
        let Some(Delay::Time(wait)) = self.timing.wait else { return false };
        let oldest = self.tickets.waiting.iter().next();
        oldest.is_some_and(|(_, row)| row.issued.saturating_add(micros(wait)) < time.unix_micros())
    }

    fn expire_by_clock(&mut self, now: i64, metrics: &mut impl Metrics<T>) {
        if let Some(Delay::Time(wait)) = self.timing.wait {
            let is_over = |since: i64| since.saturating_add(micros(wait)) < now;
            self.expire_while(|_, ticket| is_over(ticket.issued), metrics);
            self.join.drop_early_labels(|label| is_over(label.time));
        }
    }

    /// Ends the waits that the next row would make too long.
    pub(super) fn expire_by_rows(&mut self, metrics: &mut impl Metrics<T>) {
        if let Some(Delay::Rows(wait)) = self.timing.wait {
            let rows = self.rows;
            self.expire_while(|number, _| number.saturating_add(wait) <= rows, metrics);
            self.join.drop_early_labels(|label| label.rows.saturating_add(wait) < rows);
        }
    }

    pub(super) fn evict_excess(&mut self, metrics: &mut impl Metrics<T>) {
        let limit = match self.timing.delay {
            Delay::Rows(rows) => rows.max(self.timing.max_waiting),
            Delay::Time(_) => self.timing.max_waiting,
        };
        for _ in limit..self.rows_waiting() as u64 {
            metrics.count(|arrivals| arrivals.evicted_rows += 1);
            self.expire_oldest(metrics);
        }
    }

    fn expire_while(
        &mut self,
        is_over: impl Fn(u64, &Ticket) -> bool,
        metrics: &mut impl Metrics<T>,
    ) {
        while self.tickets.waiting.iter().next().is_some_and(|(n, ticket)| is_over(n, ticket)) {
            self.expire_oldest(metrics);
        }
    }

    fn expire_oldest(&mut self, metrics: &mut impl Metrics<T>) {
        let Some((number, _)) = self.tickets.waiting.iter().next() else { return };
        let Some(ticket) = self.tickets.waiting.remove(number) else { return };
        let default = self.timing.default_label.map(|label| (label, 1.0));
        metrics.count(|arrivals| {
            arrivals.expired_rows += 1;
            arrivals.defaulted_rows += u64::from(default.is_some());
        });
        self.close(number, &ticket, default, LabelFate::Expired, metrics);
    }

    /// Goes round the waiting rows, a few at a time, telling the learner what their silence says.
    pub(super) fn learn_from_silences(&mut self) {
        if self.rows >= self.censoring.next_fit {
            let mut censoring = std::mem::take(&mut self.censoring);
            let waiting = self.tickets.waiting.iter();
            censoring
                .fit(waiting.map(|(number, ticket)| (ticket.stratum, self.age(number, ticket))));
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
            let evidence = self.censoring.evidence_at(ticket.stratum, self.age(number, ticket));
            if (evidence - ticket.taught).abs() >= LEAST_NEWS {
                let contents = ticket.contents::<T>();
                let silence = Silence::new(ticket.taught.into(), evidence.into(), contents.weight);
                self.task.learn_from_silence(contents.row.as_row(), &contents.notes, silence);
                self.tickets
                    .waiting
                    .get_mut(number)
                    .into_iter()
                    .for_each(|ticket| ticket.taught = evidence);
            }
        }
    }
}
