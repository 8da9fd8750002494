//! A challenger beside its champion. It reads what has been committed and answered, so the champion
//! never waits for it.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::entries::Cause;
use super::keeper::Keeper;
use super::state::{Following, State};
use crate::refusal::{Refusal, Result};
use crate::store::{LogRow, Stamp};

/// So many events, or bytes of them, are committed together. Other models wait for that commit.
const BATCH_EVENTS: usize = 256;
const BATCH_BYTES: usize = 256 << 10;
/// How long a status or a promotion waits for a challenger that is behind.
const CATCHING_UP: Duration = Duration::from_secs(1);

impl Keeper {
    /// A challenger that will have every later event of this model.
    pub fn new_shadow(&mut self, body: &[u8]) -> Result<State> {
        let State { settings, live, .. } = self.state()?;
        if let Some(champion) = &settings.shadow_of {
            let error =
                format!("that model is a challenger itself; name its champion, `{champion}`");
            return Err(Refusal::conflict(error).in_field("shadow_of"));
        }
        let mut shadow = State::from(settings.start_shadow(body, live)?);
        shadow.following = Following::after(self.latest);
        Ok(shadow)
    }

    /// A challenger's first settings leave the rest to its champion, so they cannot start it.
    pub fn begin_as_shadow(&mut self, state: State) -> Result<()> {
        if self.has_begun()? {
            return Ok(());
        }
        self.write_replacement(state, &Cause::Start).map(drop)
    }

    fn has_begun(&mut self) -> Result<bool> {
        if self.latest == 0 {
            self.find_end_of_log().map_err(Refusal::unavailable)?;
        }
        Ok(self.latest > 0)
    }

    /// The entries of its champion's log that it has yet to take.
    pub(super) fn events_behind(&self) -> u64 {
        let position = self.state.as_ref().map_or(u64::MAX, |state| state.following.position);
        self.end_of_champion().saturating_sub(position)
    }

    /// Takes a batch of its champion's events, to be committed. Returns whether the batch was full.
    pub(super) fn follow(&mut self) -> Result<bool> {
        let Some(key) = self.champion.as_ref().map(|champion| champion.key) else {
            return Ok(false);
        };
        if !self.has_begun()? {
            return Ok(false);
        }
        let position = self.ready()?.following.position;
        // They are copied, as SQLite cannot fold its write-ahead log while a query is open.
        let (mut batch, mut bytes) = (Vec::<(Stamp, String, [Option<String>; 2])>::new(), 0);
        let reader = self.store.database.reader().map_err(Refusal::unavailable)?;
        let position = position.min(*reader.logged(key).map_err(Refusal::unavailable)?.end());
        let read = reader.read(key, position, |row| {
            let texts = [row.event, row.answer].map(|text| text.map(str::to_owned));
            batch.push((row.stamp, row.kind.to_owned(), texts));
            bytes += row.event.map_or(0, str::len);
            if batch.len() < BATCH_EVENTS && bytes < BATCH_BYTES { Ok(()) } else { Err(()) }
        });
        let is_full = read.map_err(Refusal::unavailable)?.is_err();
        let (start, state) = (Instant::now(), self.state.as_mut().expect("it is ready"));
        state.following.position = position;
        for (stamp, kind, [event, answer]) in &batch {
            let row =
                LogRow { stamp: *stamp, kind, event: event.as_deref(), answer: answer.as_deref() };
            match state.follow(&row) {
                Ok(entry) => self.uncommitted.extend(entry),
                Err(_) => state.following.missed += 1,
            }
        }
        if !self.uncommitted.is_empty() {
            self.snapshotter.count_work(start.elapsed());
        }
        Ok(is_full)
    }

    pub(super) fn catch_up(&mut self) -> Result<()> {
        let (start, mut is_behind) = (Instant::now(), self.events_behind() > 0);
        while is_behind && start.elapsed() < CATCHING_UP {
            is_behind = self.follow()?;
            self.keep_to_budget();
            self.commit()?;
        }
        Ok(())
    }

    /// How it stands against its champion, if it has one.
    pub(super) fn comparison(&self) -> Option<Value> {
        let state = self.state.as_ref()?;
        let mut comparison = json!(state.live.standing());
        comparison["champion"] = state.settings.shadow_of.as_deref()?.into();
        comparison["events_behind"] = self.events_behind().into();
        comparison["missed_events"] = state.following.missed.into();
        comparison["refused_events"] = state.following.refused.into();
        Some(comparison)
    }
}
