//! Reference rows that serve for many explanations.

use stream_core::{RowBuf, Time};

use super::reference::Reference;
use super::scorer::Scorer;

/// Whether answers are those of batch scoring and have activity, and the counts that move whenever the model does.
type Standing = ([bool; 2], u64, u64, usize, Option<Time>);

/// The reference rows, which cost several explanations and serve until the model moves.
#[derive(Default)]
pub(crate) struct KeptReference(Option<(Standing, Reference)>);

impl KeptReference {
    pub fn of(&mut self, scorer: Scorer<'_>, sample: &[RowBuf]) -> &Reference {
        let Scorer { model, is_batch, has_activity, .. } = scorer;
        let now = (
            [is_batch, has_activity],
            model.rows_seen(),
            model.rows_learned(),
            model.rows_pending(),
            model.clock(),
        );
        self.0.take_if(|(then, _)| *then != now);
        &self.0.get_or_insert_with(|| (now, Reference::new(scorer, sample))).1
    }
}
