//! How a model goes on from another state: a snapshot, a successor, a rebuild, or itself with other
//! settings.

use axum::http::StatusCode;

use super::entries::{Cause, REPLACEMENT};
use super::keeper::Keeper;
use super::state::{Following, State, Unloadable};
use crate::process::now;
use crate::refusal::{Refusal, Result};
use crate::store::{Reason, Snapshot};

impl Keeper {
    pub fn restore(&mut self, event: u64) -> Result<()> {
        let error = format!("no snapshot after event {event} is kept; list those that are");
        let mut refusal = Refusal::new(StatusCode::NOT_FOUND, error);
        for snapshot in self.kept_snapshots()?.into_iter().filter(|one| one.event == event) {
            let bytes = self.snapshots.read(snapshot).map_err(Refusal::unavailable)?;
            match State::from_snapshot(&bytes) {
                Ok(mut state) => {
                    state.following = Following::after(self.end_of_champion());
                    return self.replace(state, &Cause::Restore).map(drop);
                }
                Err(why) => {
                    let error = format!("that snapshot cannot be loaded: {why}");
                    refusal = Refusal::conflict(error);
                }
            }
        }
        Err(refusal)
    }

    /// Returns the state that it had, unless that could not be loaded.
    pub(super) fn replace(&mut self, state: State, cause: &Cause) -> Result<Option<State>> {
        self.check_exists()?;
        match self.load() {
            Ok(()) => _ = self.take_snapshot(Reason::BeforeReplacement)?,
            Err(newer @ Unloadable::Newer(_)) => return Err(Refusal::conflict(newer)),
            Err(Unloadable::Broken(_)) => self.find_end_of_log().map_err(Refusal::unavailable)?,
        }
        self.write_replacement(state, cause)
    }

    /// The log's entry is what commits it, and no replay can get past that entry, so the state is
    /// written twice.
    pub(super) fn write_replacement(
        &mut self,
        mut state: State,
        cause: &Cause,
    ) -> Result<Option<State>> {
        self.hand_over_topics(&mut state, cause)?;
        let bytes = state.draft_snapshot().into_bytes();
        self.is_replacing = true;
        for reason in [Reason::Replacement, Reason::Routine] {
            let written = self.snapshots.write(Snapshot::now(self.latest + 1, reason), &bytes);
            written.map_err(|cause| self.fail(&cause))?;
        }
        self.note(REPLACEMENT, now(), Some(serde_json::json!(cause).to_string()));
        self.commit()?;
        self.is_replacing = false;
        self.update_manifest();
        self.snapshotter.restart(self.snapshots.thin_out().unwrap_or_default(), None);
        Ok(self.state.replace(state))
    }
}
