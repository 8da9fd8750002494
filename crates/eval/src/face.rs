//! The public face of the loop for a task whose labels are an event's `target`.
//!
//! It is a macro so that each task has a plain type of its own, and the generic loop stays private.

use crate::LabelFate;

/// What came of one event.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Response<'a, A> {
    /// It was a row, and this is the answer that was served.
    Answer(&'a A),
    /// It was a label for an id.
    Label(LabelFate),
}

macro_rules! face {
    (
        $(#[$doc:meta])*
        $name:ident($task:ty) {
            learner: $learner:ty,
            label: $label:ty = $label_of:expr,
            scorecard: $scorecard:ty,
            served: $served:ty = $field:ident,
        }
    ) => {
        $(#[$doc])*
        pub struct $name(pub(crate) crate::stream_loop::Loop<$task>);

        impl $name {
            fn of(task: $task) -> Self {
                Self(crate::stream_loop::Loop::new(task, crate::Timing::default()))
            }

            /// Predicts, scores and learns each event, and hands over what came of it. A `target`
            /// that cannot be a label of this task counts as none.
            pub fn run_events<'a>(
                &mut self,
                events: impl IntoIterator<Item = stream_core::Event<'a>>,
                scorecard: &mut $scorecard,
                mut respond: impl FnMut(crate::Response<'_, $served>),
            ) {
                for event in events {
                    match self.handle(event, scorecard) {
                        Ok(served) => respond(crate::Response::Answer(&served)),
                        Err(fate) => respond(crate::Response::Label(fate)),
                    }
                }
            }

            /// The answer to a row, or else the fate of a label.
            #[inline]
            pub(crate) fn handle(
                &mut self,
                event: stream_core::Event<'_>,
                metrics: &mut impl crate::task::Metrics<$task>,
            ) -> Result<$served, crate::LabelFate> {
                self.0.handle(Self::incoming(event), metrics).map(|answer| answer.$field)
            }

            pub(crate) fn score_frozen(&mut self, event: stream_core::Event<'_>, scorecard: &mut $scorecard) -> crate::Reply {
                crate::Reply::of(self.0.score_frozen(Self::incoming(event), scorecard).map(|answer| answer.$field))
            }

            /// The answer for one of many rows that are scored with no label in between.
            pub fn predict_frozen(&self, row: stream_core::Row<'_>) -> $served {
                crate::task::Task::predict_frozen(&self.0.task, row).$field
            }

            #[inline]
            fn incoming(event: stream_core::Event<'_>) -> crate::stream_loop::Incoming<'_, $label> {
                crate::stream_loop::Incoming::of(event, event.target.and_then(Self::label_of))
            }

            #[inline]
            pub(crate) fn label_of(target: f64) -> Option<$label> {
                let label_of: fn(f64) -> Option<$label> = $label_of;
                label_of(target)
            }

            pub(crate) fn predict_next(&self, row: stream_core::Row<'_>) -> $served {
                crate::task::Task::predict(&self.0.task, row).$field
            }

            pub(crate) fn predict_unnamed(&mut self, cells: &[u8], row: stream_core::Row<'_>) -> $served {
                self.0.predict_unnamed(cells, row).$field
            }

            pub(crate) fn learn_unnamed(&mut self, cells: &[u8], event: stream_core::Event<'_>, scorecard: &mut $scorecard) {
                self.0.learn_unnamed(cells, Self::incoming(event), scorecard);
            }

            /// Moves the clock on with no event, so that labels fall due and waits end.
            pub fn advance(&mut self, time: stream_core::Time, scorecard: &mut $scorecard) {
                self.0.advance(time, scorecard);
            }

            /// The learner.
            pub fn learner(&self) -> &$learner {
                &*self.0.task.learner
            }

            /// When labels come, and how long they are waited for.
            pub fn timing(&self) -> crate::Timing<$label> {
                self.0.timing
            }

            /// Changes that, for the rows that are waiting too.
            pub fn set_timing(&mut self, timing: crate::Timing<$label>) {
                self.0.timing = timing;
            }

            /// The latest time of any event.
            pub fn clock(&self) -> Option<stream_core::Time> {
                self.0.clock
            }

            /// The rows predicted so far, with or without a label.
            pub fn rows_seen(&self) -> u64 {
                self.0.rows
            }

            /// The rows learned so far.
            pub fn rows_learned(&self) -> u64 {
                self.0.task.history.learned
            }

            /// Where the learner signalled drift, counting every row that it has seen.
            pub fn drifts(&self) -> &crate::DriftLog {
                &self.0.drifts
            }

            /// The rows whose labels have not yet arrived.
            pub fn rows_pending(&self) -> usize {
                self.0.rows_waiting()
            }
        }

        impl stream_core::Persist for $name {
            fn save(&self, out: &mut stream_core::StateWriter) {
                self.0.save(out);
            }

            fn restore(&mut self, input: &mut stream_core::StateReader<'_>) -> Result<(), stream_core::StateError> {
                self.0.restore_without_migrating(input)
            }
        }
    };
}
pub(crate) use face;
