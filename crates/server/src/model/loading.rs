//! A model from its newest sound snapshot and the events after it.

use std::fmt;
use std::time::{Duration, Instant};

use driftline::frontend::live::Message;

use super::entries::{EVICTION, EXPIRY, OFFSETS, REFUSED, REPLACEMENT};
use super::state::{State, Unloadable};
use crate::process::note;
use crate::refusal::Refusal;
use crate::store::{LogRow, RECOVERY, Snapshot, Snapshots, Store};
use crate::wire::Event;

pub struct Damaged {
    snapshot: Snapshot,
    cause: String,
}

impl fmt::Display for Damaged {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "snapshot after event {} is damaged ({})", self.snapshot.event, self.cause)
    }
}

/// With the damaged ones that are newer.
type Newest = (Option<(Snapshot, State)>, Vec<Damaged>);

/// One from a later version is an error: going on from an older one would lose what that has.
pub fn newest_sound_snapshot(snapshots: &Snapshots) -> Result<Newest, Unloadable> {
    let mut damaged = Vec::new();
    for snapshot in snapshots.list()? {
        match State::from_snapshot(&snapshots.read(snapshot)?) {
            Ok(state) => return Ok((Some((snapshot, state)), damaged)),
            Err(Unloadable::Broken(cause)) => damaged.push(Damaged { snapshot, cause }),
            Err(newer) => return Err(newer),
        }
    }
    Ok((None, damaged))
}

/// Also returns how long the replay took, if there was any. A failure leaves the disk as it was.
pub fn load(
    store: &Store,
    key: i64,
    name: &str,
    first_settings: &str,
) -> Result<(State, Option<Duration>), Unloadable> {
    let snapshots = store.snapshots(key);
    let (sound, damaged) = newest_sound_snapshot(&snapshots)?;
    let remedy = match &sound {
        Some((Snapshot { event, .. }, _)) => format!(
            "Go back to its newest sound snapshot with POST \
             /v1/models/{name}/snapshots/{event}/restore, or put a model file in its place"
        ),
        None => "It has no sound snapshot: put a model file in its place, or delete it".to_owned(),
    };
    let newest = damaged.first().map(|newest| format!("its {newest}, and ")).unwrap_or_default();
    let broken = |why: String| Unloadable::Broken(format!("{newest}{why}. {remedy}"));
    let (first, mut state) = match sound {
        Some((snapshot, state)) => (snapshot.event, state),
        None => (0, State::new(first_settings).map_err(|refusal| broken(refusal.error))?),
    };
    let (start, mut position) = (Instant::now(), first);
    let replayed = store.database.reader()?.read(key, first, |row| {
        replay(&mut state, position, &row, |message| Some(message))
            .map(|()| position = row.stamp.number)
    });
    replayed?.map_err(broken)?;
    for one in damaged {
        let kept = snapshots.set_aside(one.snapshot, "damaged")?;
        let kept = kept.display();
        note(format_args!(
            "warning: `{name}` has lost nothing, but its {one}, and is kept as {kept}"
        ));
    }
    Ok((state, (position > first).then(|| start.elapsed())))
}

/// Takes the entry that follows the event `position`, or as much of its event as `keep` leaves.
pub fn replay(
    state: &mut State,
    position: u64,
    row: &LogRow<'_>,
    keep: impl FnOnce(Message<'_>) -> Option<Message<'_>>,
) -> Result<(), String> {
    let (number, json) = (row.stamp.number, row.event.unwrap_or_default());
    let refused = |why: String| format!("event {number} of its log is refused: {why}");
    let needed = if row.kind == RECOVERY { json.parse().unwrap_or(number) } else { number - 1 };
    if position < needed {
        return Err(format!(
            "event {} is no longer in the log, which goes on at {number}",
            position + 1
        ));
    }
    match row.kind {
        RECOVERY | REFUSED => {}
        OFFSETS => {
            state.position = serde_json::from_str(json).map_err(|it| refused(it.to_string()))?
        }
        EVICTION => {
            state.evict_down_to(json.parse().map_err(|_| refused("it has no size".into()))?)
        }
        REPLACEMENT => {
            return Err(format!("the snapshots of its replacement at event {number} are lost"));
        }
        _ if state.settings.shadow_of.is_some() => {
            state.follow_again(row, keep).map_err(refused)?
        }
        EXPIRY => state.live.advance(row.received()?),
        _ => {
            let event = Event::parse(json, None).map_err(|refusal| refused(refusal.error))?;
            if let Some(message) = keep(event.message()) {
                let taken = state.live.take_again(&message, row.received()?);
                taken.map_err(|fault| refused(Refusal::worded(fault.cause).error))?;
            }
        }
    }
    Ok(())
}
