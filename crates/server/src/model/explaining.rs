//! Explanations, which are worked out on a copy of the model if they would hold up its answers.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;

use super::keeper::Keeper;
use super::queue::Model;
use super::state::State;
use crate::process::at_lowest_priority;
use crate::refusal::{Refusal, Result};

/// About what it costs to explain one value of a row.
const PER_VALUE: Duration = Duration::from_micros(25);
/// Setting up the reference rows costs as much as explaining so many.
const SETTING_UP: usize = 4;
/// A model may stand still for this long, or for as long as copying it takes.
const SHORT: Duration = Duration::from_millis(5);

/// Each copy takes as much memory as its model.
static COPIES: Semaphore = Semaphore::const_new(1);

impl Keeper {
    fn is_quick_to_explain(&mut self, rows: usize, values: usize) -> Result<bool> {
        let recent = self.state()?.live.engine().model().prequential().recent_rows();
        let usual =
            recent.iter().map(|row| row.as_row().size()).sum::<usize>() / recent.len().max(1);
        let values = (usual * (SETTING_UP + rows)).max(values);
        Ok(PER_VALUE.mul_f64(values as f64) < SHORT.max(self.snapshotter.last_pause))
    }
}

impl Model {
    /// Does `work` that changes nothing, and explains so many `rows`, with at least so many `values`.
    pub async fn explain<T: Send + 'static>(
        self: &Arc<Self>,
        (rows, values): (usize, usize),
        work: impl Fn(&mut State) -> Result<T> + Clone + Send + Sync + 'static,
    ) -> Result<T> {
        let at_once = work.clone();
        let if_quick = move |keeper: &mut Keeper| {
            keeper.is_quick_to_explain(rows, values)?.then(|| at_once(keeper.state()?)).transpose()
        };
        if let Some(done) = self.visit(if_quick).await? {
            return Ok(done);
        }
        let turn = COPIES.acquire().await.expect("it is never closed");
        let draft = self.visit(|keeper| Ok(keeper.state()?.draft_snapshot())).await?;
        let on_copy = move || {
            let (_turn, bytes) = (turn, draft.into_bytes());
            at_lowest_priority(|| {
                work(&mut State::from_snapshot(&bytes).map_err(Refusal::unavailable)?)
            })
        };
        tokio::task::spawn_blocking(on_copy).await.map_err(Refusal::unavailable)?
    }
}
