//! What `driftline serve` and `driftline replay` run. `docs/guides/serving.md` is their manual.
//!
//! A request goes from `http` to the queue of its model in `model`, whose engine takes it. It is
//! then committed to `store` with its answer, and only then answered.

mod dashboard;
mod http;
mod limits;
mod model;
mod refusal;
mod registry;
mod replay;
mod settings;
mod store;
mod token;
mod wire;

use std::fmt::Display;
use std::io::Write;
use std::time::SystemTime;

use driftline::Time;

pub use self::{http::Serve, replay::Replay};

/// Why a command could not start or go on.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn of(cause: impl Display) -> Self {
        Self(cause.to_string())
    }
}

fn now() -> Time {
    let micros = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
    Time::from_unix_micros(micros as i64).expect("it is not yet the year 10000")
}

/// Writes to standard error, which may be a file on the very disk that is full.
fn note(text: impl Display) {
    writeln!(std::io::stderr(), "{text}").ok();
}
