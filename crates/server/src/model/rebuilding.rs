//! A model as it would be had some events never come: a snapshot from before them, and the log.
//!
//! The log is learned beside the model, which stands still only for the last few events.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use driftline::Time;
use driftline::frontend::live::Message;
use serde::Deserialize;
use utoipa::ToSchema;

use super::keeper::Keeper;
use super::loading::{REPLACEMENT, replay};
use super::state::State;
use crate::refusal::{Refusal, Result};
use crate::settings::{fields_of, object_in};
use crate::store::Store;

/// A pass over the log that is this short has all but caught up with the model.
const SHORT_PASS: Duration = Duration::from_millis(50);
/// A model that is kept fully busy is never caught up with, and has to wait.
const MOST_PASSES: usize = 20;

/// The events to leave out, by the time at which the server received them.
#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Omission {
    leave_out: Part,
    /// The first instant of the span, in ISO 8601. It is in UTC unless it has an offset.
    #[schema(value_type = String, example = "2025-03-01 00:00")]
    since: Time,
    /// The first instant after the span.
    #[schema(value_type = String, example = "2025-03-02 00:00")]
    until: Time,
}

/// A row that came with its label stays without it, or goes with it.
#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Part {
    Labels,
    Rows,
}

impl Omission {
    pub fn parse(body: &[u8]) -> Result<Self> {
        fields_of(object_in(body)?.into())
    }

    fn covers(self, message: &Message<'_>, received: i64) -> bool {
        let has_part = match self.leave_out {
            Part::Labels => message.label.is_some(),
            Part::Rows => message.features.is_some(),
        };
        has_part && (self.since.unix_micros()..self.until.unix_micros()).contains(&received)
    }

    /// What is left of a message that it covers.
    fn remainder(self, message: Message<'_>) -> Option<Message<'_>> {
        match self.leave_out {
            Part::Labels => message.features.map(|_| Message { label: None, ..message }),
            Part::Rows => None,
        }
    }
}

pub struct Log {
    store: Arc<Store>,
    key: i64,
    first_settings: String,
}

pub struct Rebuilt {
    log: Log,
    omission: Omission,
    state: State,
    /// The last event that it has taken or left out.
    position: u64,
    left_out: u64,
}

fn impossible(why: impl std::fmt::Display) -> Refusal {
    let error = format!("{why}; give a later `since`, or restore a snapshot");
    Refusal::new(StatusCode::CONFLICT, error)
}

fn nothing_to_leave_out() -> Refusal {
    Refusal::invalid(
        "the server received no such event in that span; give the times at which they came, in UTC \
         or with an offset, and not their own",
    )
}

impl Keeper {
    pub fn log_to_rebuild(&mut self) -> Result<Log> {
        self.state()?;
        let (store, first_settings) = (Arc::clone(&self.store), self.first_settings.clone());
        Ok(Log { store, key: self.key, first_settings })
    }
}

impl Log {
    pub fn rebuild(self, omission: Omission) -> Result<Rebuilt> {
        let (position, state) = self.state_before(omission.since)?;
        let mut rebuilt = Rebuilt { log: self, omission, state, position, left_out: 0 };
        for _ in 0..MOST_PASSES {
            let start = Instant::now();
            rebuilt.catch_up()?;
            if start.elapsed() < SHORT_PASS {
                break;
            }
        }
        Ok(rebuilt)
    }

    /// The newest sound state that has no event of that time or later, and its last event.
    fn state_before(&self, time: Time) -> Result<(u64, State)> {
        let ends = self.store.database.reader().and_then(|reader| {
            Ok((reader.first_since(self.key, time.unix_micros())?, reader.logged(self.key)?))
        });
        let (first, logged) = ends.map_err(Refusal::unavailable)?;
        let first = first.ok_or_else(nothing_to_leave_out)?;
        if first > 1 && first <= *logged.start() {
            return Err(impossible("the log no longer reaches back to the start of that span"));
        }
        let snapshots = self.store.snapshots(self.key);
        let mut earlier = snapshots.list().map_err(Refusal::unavailable)?;
        earlier.retain(|snapshot| snapshot.event < first);
        let sound = earlier.into_iter().find_map(|snapshot| {
            Some((snapshot.event, State::from_snapshot(&snapshots.read(snapshot).ok()?).ok()?))
        });
        sound.map_or_else(|| Ok((0, State::new(&self.first_settings)?)), Ok)
    }
}

impl Rebuilt {
    fn catch_up(&mut self) -> Result<()> {
        let Self { log, omission, state, position, left_out } = self;
        let reader = log.store.database.reader().map_err(Refusal::unavailable)?;
        let replayed = reader.read(log.key, *position, |row| {
            if row.kind == REPLACEMENT {
                let number = row.stamp.number;
                return Err(format!(
                    "a rebuild cannot pass event {number}, where the model was restored, uploaded, \
                     changed or rebuilt"
                ));
            }
            replay(state, *position, &row, |message| {
                if !omission.covers(&message, row.stamp.received) {
                    return Some(message);
                }
                *left_out += 1;
                omission.remainder(message)
            })?;
            *position = row.stamp.number;
            Ok(())
        });
        replayed.map_err(Refusal::unavailable)?.map_err(impossible)
    }

    /// Puts it in the model's place, and returns how many events have lost something.
    pub fn finish(mut self, keeper: &mut Keeper) -> Result<u64> {
        keeper.check_exists()?;
        self.catch_up()?;
        if self.left_out == 0 {
            return Err(nothing_to_leave_out());
        }
        keeper.replace(self.state).map(|()| self.left_out)
    }
}
