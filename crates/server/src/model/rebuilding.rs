//! A model as it would be had some events never come, or had it begun with other settings.
//!
//! The log is learned beside the model, which stands still only for the last few events.

use std::sync::Arc;
use std::time::{Duration, Instant};

use driftline::Time;
use serde::Deserialize;
use utoipa::ToSchema;

use super::entries::{Cause, Part, REPLACEMENT, Span};
use super::keeper::Keeper;
use super::loading::replay;
use super::queue::Model;
use super::state::State;
use crate::refusal::{Refusal, Result};
use crate::store::{LogRow, Store};
use crate::wire::{fields_of, object_in};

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

impl Omission {
    pub fn parse(body: &[u8]) -> Result<Self> {
        fields_of(object_in(body)?.into())
    }
}

/// Rebuilds `model`, and returns how many events have lost something. It blocks.
pub fn rebuild(model: &Arc<Model>, Omission { leave_out, since, until }: Omission) -> Result<u64> {
    let span = Span { leave_out, since: since.unix_micros(), until: until.unix_micros() };
    let log = model.wait_for(|keeper| keeper.state().map(drop).map(|()| keeper.log()))?;
    let rebuilt = Rebuilt::of(log, Cause::Rebuild(span))?;
    model.wait_for(|keeper| rebuilt.finish(keeper))
}

/// Gives `model` the settings in `body`. If they contradict what it has made of its events, it
/// learns those again. It blocks.
pub fn change_settings(model: &Arc<Model>, body: bytes::Bytes) -> Result<()> {
    let contradiction = model.wait_for(move |keeper| {
        let own = keeper.state()?;
        let settings = own.settings.changed_by(&body)?;
        let mut copy = State::from_snapshot(&own.draft_snapshot().into_bytes())
            .map_err(Refusal::unavailable)?;
        match copy.configure(settings.clone()) {
            Ok(()) => keeper.replace(copy, &Cause::Change(settings)).map(|_| None),
            Err(refusal) => Ok(Some((refusal, settings, keeper.log()))),
        }
    })?;
    let Some((mut refusal, settings, log)) = contradiction else { return Ok(()) };
    settings.clone().start()?;
    let relearned = Rebuilt::of(log, Cause::Relearning(settings))
        .and_then(|rebuilt| model.wait_for(|keeper| rebuilt.finish(keeper)));
    relearned.map(drop).map_err(|obstacle| {
        refusal.error += &format!(". Its events cannot be learned again, as {}", obstacle.error);
        if obstacle.is_temporary() { obstacle } else { refusal }
    })
}

pub struct Log {
    store: Arc<Store>,
    key: i64,
    first_settings: String,
}

impl Keeper {
    pub fn log(&self) -> Log {
        let (store, first_settings) = (Arc::clone(&self.store), self.first_settings.clone());
        Log { store, key: self.key, first_settings }
    }
}

impl Log {
    /// Hands over the entries after a number, until `take` fails. The outer error is the disk's.
    pub fn read<E>(
        &self,
        after: u64,
        take: impl FnMut(LogRow<'_>) -> Result<(), E>,
    ) -> Result<Result<(), E>> {
        let reader = self.store.database.reader();
        reader.and_then(|reader| reader.read(self.key, after, take)).map_err(Refusal::unavailable)
    }

    /// The number of the first event that came at this microsecond or later.
    fn first_since(&self, micros: i64) -> Result<u64> {
        let ends = self.store.database.reader().and_then(|reader| {
            Ok((reader.first_since(self.key, micros)?, reader.logged(self.key)?))
        });
        let (first, logged) = ends.map_err(Refusal::unavailable)?;
        let first = first.ok_or_else(nothing_to_leave_out)?;
        if first > 1 && first <= *logged.start() {
            return Err(impossible("the log no longer reaches back to the start of that span"));
        }
        Ok(first)
    }

    /// The newest sound state from before an event, and its own last event.
    fn state_before(&self, event: u64) -> Result<(u64, State)> {
        let snapshots = self.store.snapshots(self.key);
        let mut earlier = snapshots.list().map_err(Refusal::unavailable)?;
        earlier.retain(|snapshot| snapshot.event < event);
        let sound = earlier.into_iter().find_map(|snapshot| {
            Some((snapshot.event, State::from_snapshot(&snapshots.read(snapshot).ok()?).ok()?))
        });
        sound.map_or_else(|| Ok((0, State::new(&self.first_settings)?)), Ok)
    }
}

/// Makes passes over a log that is still growing.
pub fn until_caught_up(mut pass: impl FnMut() -> Result<()>) -> Result<()> {
    for _ in 0..MOST_PASSES {
        let start = Instant::now();
        pass()?;
        if start.elapsed() < SHORT_PASS {
            break;
        }
    }
    Ok(())
}

/// Where the replacement that is under way stands among those in the log.
const NOT_YET_LOGGED: u64 = u64::MAX;

struct Rebuilt {
    log: Log,
    /// The replacements that it repeats, by their numbers, and last its own.
    causes: Vec<(u64, Cause)>,
    state: State,
    /// The last event that it has taken or left out.
    position: u64,
    left_out: u64,
}

fn impossible(why: impl std::fmt::Display) -> Refusal {
    Refusal::conflict(format!("{why}; give a later `since`, or restore a snapshot"))
}

fn nothing_to_leave_out() -> Refusal {
    Refusal::invalid(
        "the model has no such event from that span; give the times at which the server received \
         them, in UTC or with an offset, and not their own",
    )
}

fn impassable(number: u64) -> String {
    format!("the model was replaced at event {number}, which cannot be done again")
}

impl Rebuilt {
    fn of(log: Log, own: Cause) -> Result<Self> {
        let reader = log.store.database.reader();
        let logged = reader.and_then(|reader| reader.entries_of_kind(log.key, REPLACEMENT));
        let logged = logged.map_err(Refusal::unavailable)?.into_iter();
        let logged =
            logged.map(|(at, json)| (at, json.and_then(|it| serde_json::from_str(&it).ok())));
        let (mut causes, mut start) = (Vec::new(), None::<(u64, State)>);
        // Each that comes after the start may move the start back.
        for (number, cause) in logged.chain([(NOT_YET_LOGGED, Some(own))]).rev() {
            let position = start.as_ref().map_or(NOT_YET_LOGGED - 1, |(position, _)| *position);
            let is_relearned = causes.iter().any(|(_, it)| matches!(it, Cause::Relearning(_)));
            match &cause {
                _ if number <= position => break,
                Some(Cause::Relearning(settings)) if !is_relearned => {
                    start = Some((0, settings.clone().start()?.into()));
                }
                Some(Cause::Rebuild(span)) if position > 0 => {
                    let first = log.first_since(span.since)?;
                    if first <= position {
                        start = Some(log.state_before(first)?);
                    }
                }
                _ => {}
            }
            causes.splice(..0, cause.map(|cause| (number, cause)));
        }
        let (position, state) = start.expect("its own cause gives it a start");
        let mut rebuilt = Self { log, causes, state, position, left_out: 0 };
        until_caught_up(|| rebuilt.catch_up()).map(|()| rebuilt)
    }

    fn catch_up(&mut self) -> Result<()> {
        let Self { log, causes, state, position, left_out } = self;
        let replayed = log.read(*position, |row| {
            let number = row.stamp.number;
            let later = &causes[causes.partition_point(|(at, _)| *at < number)..];
            if row.kind == REPLACEMENT && number == *position + 1 {
                let is_relearned = later.iter().any(|(_, it)| matches!(it, Cause::Relearning(_)));
                match later.first().filter(|(at, _)| *at == number) {
                    Some((_, Cause::Change(settings))) if !is_relearned => {
                        state.configure(settings.clone()).map_err(|refusal| refusal.error)?;
                    }
                    Some((_, Cause::Change(_) | Cause::Relearning(_) | Cause::Rebuild(_))) => {}
                    _ => return Err(impassable(number)),
                }
            } else {
                replay(state, *position, &row, |message| {
                    later.iter().try_fold(message, |message, (at, cause)| match cause {
                        Cause::Rebuild(span) if span.covers(&message, row.stamp.received) => {
                            *left_out += u64::from(*at == NOT_YET_LOGGED);
                            span.remainder(message)
                        }
                        _ => Some(message),
                    })
                })?;
            }
            *position = number;
            Ok(())
        });
        replayed?.map_err(|why| match causes.last() {
            Some((_, Cause::Rebuild(_))) => impossible(why),
            _ => Refusal::conflict(why),
        })
    }

    /// Puts it in the model's place, and returns how many events have lost something.
    fn finish(mut self, keeper: &mut Keeper) -> Result<u64> {
        keeper.check_exists()?;
        self.catch_up()?;
        let (_, cause) = self.causes.pop().expect("its own is the last");
        if matches!(cause, Cause::Rebuild(_)) && self.left_out == 0 {
            return Err(nothing_to_leave_out());
        }
        keeper.replace(self.state, &cause).map(|_| self.left_out)
    }
}
