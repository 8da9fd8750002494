//! How a model goes on from another state: a snapshot, a model file, a rebuild, or itself with other
//! settings.

use axum::http::StatusCode;

use super::keeper::Keeper;
use super::loading::REPLACEMENT;
use super::state::{State, Unloadable};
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
                Ok(state) => return self.replace(state),
                Err(why) => {
                    let error = format!("that snapshot cannot be loaded: {why}");
                    refusal = Refusal::new(StatusCode::CONFLICT, error);
                }
            }
        }
        Err(refusal)
    }

    /// The log's entry is what commits it, and no replay can get past that entry, so the state is
    /// written twice.
    pub fn replace(&mut self, state: State) -> Result<()> {
        self.check_exists()?;
        match self.load() {
            Ok(()) => _ = self.take_snapshot(Reason::BeforeReplacement)?,
            Err(newer @ Unloadable::Newer(_)) => {
                return Err(Refusal::new(StatusCode::CONFLICT, newer));
            }
            Err(Unloadable::Broken(_)) => self.find_end_of_log().map_err(Refusal::unavailable)?,
        }
        let bytes = state.to_snapshot();
        self.is_replacing = true;
        for reason in [Reason::Replacement, Reason::Routine] {
            let written = self.snapshots.write(Snapshot::now(self.latest + 1, reason), &bytes);
            written.map_err(|cause| self.fail(&cause))?;
        }
        self.log(REPLACEMENT, now());
        self.commit()?;
        (self.state, self.is_replacing) = (Some(state), false);
        self.update_manifest();
        self.snapshotter.restart(self.snapshots.thin_out().unwrap_or_default(), None);
        Ok(())
    }
}
