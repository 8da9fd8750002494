//! The process's clock and its standard error.

use std::fmt::Display;
use std::io::Write;
use std::time::SystemTime;

use driftline::Time;

pub fn now() -> Time {
    let micros = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
    Time::from_unix_micros(micros as i64).expect("it is not yet the year 10000")
}

/// Writes to standard error, which may be a file on the very disk that is full.
pub fn note(text: impl Display) {
    writeln!(std::io::stderr(), "{text}").ok();
}
