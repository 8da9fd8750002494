//! A trained model that takes the place of a served one, and keeps its waiting rows.
//!
//! Each model has its own features, so the successor reads those rows from the log. That is done
//! beside the served model, which stands still only for the last few events.

use std::sync::Arc;

use driftline::frontend::OpenIds;
use driftline::frontend::live::Message;

use super::entries::{Cause, EXPIRY, REPLACEMENT};
use super::following::Said;
use super::keeper::Keeper;
use super::queue::Model;
use super::rebuilding::{Log, until_caught_up};
use super::state::{Following, State};
use crate::refusal::{Refusal, Result};
use crate::settings::Settings;
use crate::store::LogRow;
use crate::wire::Event;

struct Successor {
    state: State,
    log: Log,
    /// The last event that it has had, or has no need of.
    position: u64,
    /// The served model's latest event when the succession began, and what then waited there.
    begun_at: u64,
    open_ids: OpenIds,
}

/// Puts a model file in the place of `model`, and returns how many waiting rows are lost. It blocks.
pub fn put_file(model: &Arc<Model>, file: driftline::Model, is_new: bool) -> Result<usize> {
    let successor = model.wait_for(move |keeper| {
        let (champion, latest) = (keeper.shadow_of.clone(), keeper.end_of_champion());
        let Some(served) = keeper.state().ok().filter(|_| !is_new) else {
            let settings = Settings { shadow_of: champion, ..Settings::default() };
            let mut state = State::from(settings.adopt(file)?);
            state.following = Following::after(latest);
            return keeper.replace(state, &Cause::Upload).map(|_| None);
        };
        check_meaning(served.live.engine().model(), &file, "the file")?;
        let state = served.settings.adopt(file)?.into();
        Successor::of(keeper, state, keeper.latest).map(Some)
    })?;
    let Some(mut successor) = successor else { return Ok(0) };
    successor.prepare()?;
    model.wait_for(|keeper| successor.finish(keeper, &Cause::Upload)).map(|(lost, _)| lost)
}

/// Exchanges a challenger and its champion, and returns how many waiting rows are lost. It blocks.
///
/// The champion changes first. A crash before the second step leaves both with the challenger's
/// state, and the other in the champion's snapshot from before.
pub fn promote(shadow: &Arc<Model>, champion: &Arc<Model>) -> Result<usize> {
    let _alone = (shadow.promotion.try_lock())
        .ok_or_else(|| Refusal::conflict("this model is being promoted; look at its status"))?;
    let copy = shadow.wait_for(|keeper| {
        keeper.state()?;
        keeper.catch_up()?;
        Ok(keeper.state()?.draft_snapshot())
    })?;
    let mut state = State::from_snapshot(&copy.into_bytes()).map_err(Refusal::unavailable)?;
    state.settings.shadow_of = None;
    let mut successor = champion.wait_for(|keeper| {
        let served = keeper.state()?.live.engine().model();
        check_meaning(served, state.live.engine().model(), "the challenger")?;
        let position = state.following.position;
        Successor::of(keeper, state, position)
    })?;
    successor.prepare()?;
    let (lost, demoted) = champion.wait_for(|keeper| {
        let (lost, mut demoted) = successor.finish(keeper, &Cause::Promotion)?;
        demoted.settings.shadow_of = Some(keeper.name.clone());
        demoted.following = Following::after(keeper.latest);
        Ok((lost, demoted))
    })?;
    let demotion = shadow.wait_for(|keeper| keeper.replace(demoted, &Cause::Promotion));
    demotion.map(|_| lost).map_err(|Refusal { error, .. }| {
        Refusal::conflict(format!(
            "it has been promoted, but the former champion could not be kept as a challenger \
             ({error}); to go back, restore the champion's snapshot from before"
        ))
    })
}

/// Refuses a successor whose answers would not mean what those of `own` do.
fn check_meaning(own: &driftline::Model, successor: &driftline::Model, name: &str) -> Result<()> {
    let (task, other) = (own.task(), successor.task());
    if task != other {
        return Err(Refusal::conflict(format!(
            "this model's task is {task}, and {name}'s is {other}; take another name"
        )));
    }
    let Some((class, is_positive)) = own.schema().class_inverted_by(successor.schema()) else {
        return Ok(());
    };
    let [here, there] =
        if is_positive { ["positive", "negative"] } else { ["negative", "positive"] };
    Err(Refusal::conflict(format!(
        "`{class}` is {here} in this model and {there} in {name}, so its probabilities would mean \
         something else; train {name} with this model's positive class, or take another name"
    )))
}

impl Successor {
    fn of(keeper: &mut Keeper, state: State, position: u64) -> Result<Self> {
        let open_ids = keeper.state()?.live.engine().model().prequential().open_ids();
        Ok(Self { state, log: keeper.log(), position, begun_at: keeper.latest, open_ids })
    }

    fn prepare(&mut self) -> Result<()> {
        if !self.open_ids.is_empty() {
            let Self { state, log, position, open_ids, .. } = self;
            let read = log.read(0, |row| {
                if row.stamp.number > *position {
                    return Err(());
                }
                take(state, &row, |state, message| {
                    let id = message.id.filter(|id| open_ids.contains(id))?;
                    let label = message.label.filter(|_| message.features.is_none());
                    let is_known = state.live.engine().model().prequential().knows_id(id);
                    (!is_known).then_some(Message { label, ..message })
                });
                Ok(())
            });
            read.map(drop)?;
        }
        until_caught_up(|| self.catch_up())
    }

    fn catch_up(&mut self) -> Result<()> {
        let Self { state, log, position, begun_at, .. } = self;
        log.read(*position, |row| {
            *position = row.stamp.number;
            match (row.kind, row.received()) {
                (REPLACEMENT, _) if position > begun_at => {
                    return Err(Refusal::conflict("the model was replaced meanwhile; try again"));
                }
                (EXPIRY, Ok(now)) if state.live.is_overdue(now) => state.live.advance(now),
                _ => take(state, &row, |state, message| {
                    (!Said::of(row.answer).is_beyond(&state.live, &message)).then_some(message)
                }),
            }
            Ok(())
        })?
    }

    /// Returns how many waiting rows are lost, and the state that it has replaced.
    fn finish(mut self, keeper: &mut Keeper, cause: &Cause) -> Result<(usize, State)> {
        self.catch_up()?;
        let served = keeper.state()?;
        let lost = self.state.live.succeed(&served.live);
        self.state.following = Following::after(served.following.position);
        let replaced = keeper.replace(self.state, cause)?;
        Ok((lost, replaced.expect("it had been loaded")))
    }
}

/// Takes what `keep` leaves of an entry's event. A row that is refused is counted as lost later.
fn take(
    state: &mut State,
    row: &LogRow<'_>,
    keep: impl for<'a> FnOnce(&State, Message<'a>) -> Option<Message<'a>>,
) {
    let event = row.event.and_then(|json| Event::parse(json, None).ok());
    let message = event.as_ref().and_then(|event| keep(state, event.message()));
    if let Some((message, now)) = message.zip(row.received().ok()) {
        state.live.take_again(&message, now).ok();
    }
}
