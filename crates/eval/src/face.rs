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
            served: $served:ty = $served_of:expr,
        }
    ) => {
        $(#[$doc])*
        pub struct $name(crate::stream_loop::Loop<$task>);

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
                use crate::stream_loop::{Handled, Incoming};
                let label_of: fn(f64) -> Option<$label> = $label_of;
                let served_of: fn(&<$task as crate::task::Task>::Answer) -> &$served = $served_of;
                for event in events {
                    match self.0.handle(Incoming::of(event, event.target.and_then(label_of)), scorecard) {
                        Handled::Row(answer) => respond(crate::Response::Answer(served_of(&answer))),
                        Handled::Label(fate) => respond(crate::Response::Label(fate)),
                    }
                }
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
