//! A model from its newest sound snapshot and the events after it.

use std::time::Instant;

use driftline::{ModelError, Time};

use super::keeper::{EXPIRY, REPLACEMENT};
use super::{Keeper, State};
use crate::settings::Settings;
use crate::wire::Event;
use crate::{Error, note};

impl Keeper {
    pub(super) fn recover(&mut self) -> Result<State, Error> {
        self.find_end_of_log()?;
        let (event, mut state) = self.newest_sound_snapshot()?;
        let start = Instant::now();
        let replay = |received, kind: &str, json: &str| replay(&mut state, received, kind, json);
        self.store.database.read(self.key, event, replay)?;
        let fallback = self.snapshots.thin_out().map_err(Error::of)?;
        self.schedule.restart(fallback, (self.latest > event).then(|| start.elapsed()));
        Ok(state)
    }

    /// Also removes the snapshots of a replacement that was never committed.
    pub(super) fn find_end_of_log(&mut self) -> Result<(), Error> {
        self.await_snapshot();
        (self.oldest, self.latest) = self.store.database.logged(self.key)?.into_inner();
        let all = self.snapshots.list().map_err(Error::of)?;
        let mut void = all.into_iter().filter(|snapshot| snapshot.event > self.latest);
        void.try_for_each(|snapshot| self.snapshots.remove(snapshot)).map_err(Error::of)
    }

    fn newest_sound_snapshot(&self) -> Result<(u64, State), Error> {
        for snapshot in self.snapshots.list().map_err(Error::of)? {
            match State::from_snapshot(&self.snapshots.read(snapshot).map_err(Error::of)?) {
                Ok(state) => return Ok((snapshot.event, state)),
                Err(newer @ ModelError::Newer(_)) => return Err(Error::of(newer)),
                Err(_) => {
                    note(format_args!(
                        "warning: the snapshot of `{}` after event {} is damaged; using the one before",
                        self.name, snapshot.event
                    ));
                    self.snapshots.set_aside(snapshot).map_err(Error::of)?;
                }
            }
        }
        let new = Settings::parse(self.first_settings.as_bytes()).and_then(Settings::start);
        Ok((0, new.map_err(|refusal| Error(refusal.error))?.into()))
    }
}

fn replay(state: &mut State, received: i64, kind: &str, json: &str) -> Result<(), Error> {
    let refused = |why: String| Error(format!("an event of its log is refused: {why}"));
    let now = Time::from_unix_micros(received).ok_or_else(|| refused("it has no time".into()))?;
    match kind {
        EXPIRY => state.live.advance(now),
        REPLACEMENT => return Err(Error::of("the snapshots of its replacement are damaged")),
        _ => {
            let event = Event::parse(json, None).map_err(|refusal| refused(refusal.error))?;
            let taken = state.live.take(&[event.message()], now);
            taken.map_err(|fault| refused(fault.cause.to_string()))?;
        }
    }
    Ok(())
}
