//! How the clock moves, and which labels have been handed over by then.

use std::time::Duration;

use stream_core::{Arrival, Delay, Event, Time};

use super::censoring::Censoring;
use super::predictors::Predictor;
use super::{Loop, Observer};

/// The periods of a scheduled job count from this Monday, 5 January 1970.
const FIRST_MONDAY: i64 = 4 * 86_400_000_000;

pub(super) fn micros(time: Duration) -> i64 {
    i64::try_from(time.as_micros()).unwrap_or(i64::MAX)
}

impl<P: Predictor> Loop<P> {
    #[inline]
    pub(super) fn now(&self) -> i64 {
        self.clock.map_or(0, Time::unix_micros)
    }

    /// Moves the clock on to `time`, through the labels and the expiries that come before it.
    pub fn advance(&mut self, time: Time, observer: &mut impl Observer<P>) {
        self.move_clock(time, u8::MAX, observer);
        self.catch_up(Some(self.now()), observer);
    }

    /// The same for the time of an event, which may be wrong. Returns when it is taken to happen.
    pub fn follow(&mut self, event: &Event<'_>, observer: &mut impl Observer<P>) -> Option<Time> {
        let time = event.time?;
        if !self.move_clock(time, event.followers, observer) {
            return self.clock.filter(|_| time.unix_micros() > self.now()).or(event.time);
        }
        // A wait must not end while its label may be on the way, so it ends by the time of the
        // latest label where those come in lots.
        let heard_until = match self.timing.labels_every {
            Some(_) if event.arrival == Arrival::AfterDelay => self.delivered_by(self.now()),
            Some(_) => None,
            None if event.is_past_outcomes && !self.input.has_fresh_labels => {
                self.input.heard_until
            }
            None => Some(self.now()),
        };
        self.catch_up(heard_until, observer);
        event.time
    }

    fn catch_up(&mut self, heard_until: Option<i64>, observer: &mut impl Observer<P>) {
        self.release_due(self.now(), observer);
        heard_until.into_iter().for_each(|time| self.expire_by_clock(time, observer));
    }

    /// Says whether the clock now shows `time`.
    fn move_clock(&mut self, time: Time, followers: u8, observer: &mut impl Observer<P>) -> bool {
        let gap = time.unix_micros() - self.now();
        if self.clock.is_none() || (self.rows <= 1 && self.leaps.refutes_start(gap)) {
            self.start_clock(time.unix_micros());
        } else {
            match self.leaps.admit(gap, followers) {
                None => observer.count(|n| n.stray_times += 1),
                Some(_) if gap < 0 => observer.count(|n| n.out_of_order += 1),
                Some(0) => self.clock = Some(time),
                Some(borne_out) => {
                    observer.count(|n| n.stray_times -= n.stray_times.min(borne_out.into()));
                    self.clock = Some(time);
                }
            }
            return self.now() == time.unix_micros();
        }
        self.clock = Some(time);
        true
    }

    /// Rows from before there was a clock begin their wait now, and waits are no longer in rows.
    fn start_clock(&mut self, now: i64) {
        self.tickets.waiting.values_mut().for_each(|ticket| ticket.issued = now);
        self.join.start_clock(now);
        self.row_clock = now;
        self.censoring = Censoring::default();
    }

    /// The time up to which labels have been handed over by `now`, if any are at this row.
    #[inline]
    pub(super) fn delivered_by(&self, now: i64) -> Option<i64> {
        match self.timing.labels_every {
            None => Some(now),
            Some(Delay::Rows(rows)) => self.rows.is_multiple_of(rows).then_some(now),
            Some(Delay::Time(period)) => {
                let offset = self.clock.and_then(Time::offset_seconds).unwrap_or(0);
                let local = now + i64::from(offset) * 1_000_000;
                Some(now - (local - FIRST_MONDAY).rem_euclid(micros(period).max(1)))
            }
        }
    }
}
