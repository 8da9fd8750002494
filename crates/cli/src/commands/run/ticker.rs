//! When `--every` falls due.

use std::time::{Duration, Instant};

use driftline::{Delay, Event, Time};

/// By the rows of the input, by its clock, or by the machine's if it has none.
pub enum Ticker {
    Rows {
        every: u64,
        rows: u64,
    },
    /// Periods are counted from midnight as the input writes it, so hours are whole hours.
    Clock {
        micros: i64,
        period: Option<i64>,
    },
    Wall {
        every: Duration,
        since: Instant,
    },
}

pub fn interval(text: &str) -> Result<Delay, String> {
    match text.parse::<Delay>().map_err(|why| why.to_string())? {
        Delay::Rows(0) => Err("it must be at least 1 row".to_owned()),
        Delay::Time(time) if time.as_millis() == 0 => Err("it must be at least 1ms".to_owned()),
        interval => Ok(interval),
    }
}

impl Ticker {
    pub fn new(every: Delay, has_clock: bool) -> Self {
        match every {
            Delay::Rows(every) => Self::Rows { every, rows: 0 },
            Delay::Time(every) if has_clock => Self::Clock {
                micros: every.as_micros().try_into().unwrap_or(i64::MAX),
                period: None,
            },
            Delay::Time(every) => Self::Wall { every, since: Instant::now() },
        }
    }

    /// How many of the next `events` come before a tick, if one falls among or right after them.
    pub fn next<'a>(
        &mut self,
        mut events: impl ExactSizeIterator<Item = Event<'a>>,
    ) -> Option<usize> {
        match self {
            Self::Rows { every, rows } => {
                let last = events.position(|event| {
                    *rows += u64::from(!event.is_label());
                    rows == every
                })?;
                *rows = 0;
                Some(last + 1)
            }
            Self::Clock { micros, period } => events.position(|event| {
                let (before, own) =
                    (*period, event.time.map(|t| as_written(t).div_euclid(*micros)));
                *period = before.max(own);
                before.is_some() && own > before
            }),
            Self::Wall { every, since } => (since.elapsed() >= *every).then(|| {
                *since = Instant::now();
                events.len()
            }),
        }
    }
}

fn as_written(time: Time) -> i64 {
    time.unix_micros() + 1_000_000 * i64::from(time.offset_seconds().unwrap_or(0))
}
