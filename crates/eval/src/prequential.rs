//! The test-then-train loop of any task, with its metrics.

use drift_detect::ChangeWatch;
use featurizer::{ActivityLog, BatchActivity, Leak};
use quantiles::{Level, Levels};
use stream_core::{
    Batch, Class, Derivations, Derived, Event, Gauge, Learner, Multiclass, Persist, Regression,
    Row, RowBuf, StateError, StateReader, StateWriter, Task, Time, Weights, map_on_every_core,
};

use crate::metrics::{Measured, TaskMetrics};
use crate::runtime::Loop;
use crate::runtime::batch_scoring::ROWS_OF_A_THREAD;
use crate::runtime::predictors::Predictor;
use crate::runtime::predictors::binary::BinaryPredictor;
use crate::runtime::predictors::multiclass::MulticlassPredictor;
use crate::runtime::predictors::regression::RegressionPredictor;
use crate::{Answer, DriftLog, OpenIds, Policy, Reply, Scorecard, Summary, Timing};

/// A learner that predicts each row before it learns it, at once or when its label comes. It is
/// made [`From`] a learner of any task.
///
/// A label that the task cannot have counts as none. A method that takes a scorecard panics at one
/// of another task.
pub struct Prequential(AnyLoop);

enum AnyLoop {
    Binary(Box<Loop<BinaryPredictor>>),
    Multiclass(Box<Loop<MulticlassPredictor>>),
    Regression(Box<Loop<RegressionPredictor>>),
}

/// The same expression, whichever loop it is.
macro_rules! each {
    ($any:expr, $own:ident => $body:expr) => {
        match $any {
            AnyLoop::Binary($own) => $body,
            AnyLoop::Multiclass($own) => $body,
            AnyLoop::Regression($own) => $body,
        }
    };
}

impl From<Box<dyn Learner>> for Prequential {
    fn from(learner: Box<dyn Learner>) -> Self {
        Self(AnyLoop::Binary(Loop::new(BinaryPredictor::new(learner)).into()))
    }
}

impl From<Box<dyn Learner<Multiclass>>> for Prequential {
    fn from(learner: Box<dyn Learner<Multiclass>>) -> Self {
        Self(AnyLoop::Multiclass(Loop::new(MulticlassPredictor::new(learner)).into()))
    }
}

impl From<Box<dyn Learner<Regression>>> for Prequential {
    fn from(learner: Box<dyn Learner<Regression>>) -> Self {
        Self(AnyLoop::Regression(Loop::new(RegressionPredictor::new(learner)).into()))
    }
}

/// Does some `work` with the loop, and scores it on each of the scorecards.
#[inline(always)]
fn scored<P: Measured, T, const N: usize>(
    own: &mut Loop<P>,
    scorecards: [&mut Scorecard; N],
    work: impl FnOnce(&mut Loop<P>, &mut [&mut P::Metrics; N]) -> T,
) -> T {
    let mut metrics = scorecards.map(P::metrics_mut);
    metrics.iter_mut().for_each(|metrics| metrics.follow(&own.predictor));
    let result = work(own, &mut metrics);
    metrics.into_iter().for_each(|metrics| metrics.settle());
    result
}

fn summary<P: Measured>(predictor: &P, scorecard: &Scorecard) -> Summary {
    P::metrics(scorecard).summary(predictor)
}

/// Serving and learning.
impl Prequential {
    /// Predicts, scores and learns each event, and hands over what came of it. There may be several
    /// scorecards, such as a whole run's and that of a part.
    #[inline]
    pub fn run<'a, const N: usize>(
        &mut self,
        events: impl IntoIterator<Item = Event<'a>>,
        scorecards: [&mut Scorecard; N],
        mut reply: impl FnMut(Reply),
    ) {
        each!(&mut self.0, own => scored(own, scorecards, |own, metrics| {
            for event in events {
                reply(own.handle(event, metrics));
            }
        }));
    }

    /// Moves the clock on with no event, so that labels fall due and waits end.
    pub fn advance(&mut self, time: Time, scorecard: &mut Scorecard) {
        each!(&mut self.0, own => scored(own, [scorecard], |own, metrics| own.advance(time, metrics)));
    }

    /// The same for the time of an event, which the clock follows only if it is no stray.
    pub fn follow(&mut self, event: &Event<'_>, scorecard: &mut Scorecard) -> Option<Time> {
        each!(&mut self.0, own => scored(own, [scorecard], |own, metrics| own.follow(event, metrics)))
    }

    /// Ends the oldest waits, until the rest take no more than so many `bytes`.
    pub fn evict_down_to(&mut self, bytes: usize, scorecard: &mut Scorecard) {
        each!(&mut self.0, own => {
            scored(own, [scorecard], |own, metrics| own.evict_down_to(bytes, metrics))
        });
    }

    /// Gives each row that waits here too the answer that it was `served` by a loop of the same
    /// task. `classes` are this one's numbers for that one's. Returns how many of that one's
    /// waiting rows this one has never had.
    pub fn stand_by_answers_of(&mut self, served: &Self, classes: &[Class]) -> usize {
        use AnyLoop::{Binary, Multiclass, Regression};
        match (&mut self.0, &served.0) {
            (Binary(own), Binary(other)) => own.stand_by_answers_of(other, classes),
            (Multiclass(own), Multiclass(other)) => own.stand_by_answers_of(other, classes),
            (Regression(own), Regression(other)) => own.stand_by_answers_of(other, classes),
            _ => served.rows_pending(),
        }
    }

    /// Says that the next events are those of a new table.
    pub fn begin_input(&mut self) {
        each!(&mut self.0, own => own.begin_input());
    }

    /// Says that all the events of a table have been given.
    pub fn end_input<const N: usize>(&mut self, scorecards: [&mut Scorecard; N]) {
        each!(&mut self.0, own => scored(own, scorecards, |own, metrics| own.end_input(metrics)));
    }

    /// Predicts a row that has no id, and keeps the answer under `cells`, which are any bytes that
    /// tell this row from others. The model has so many `known` features without it.
    #[inline]
    pub fn predict_unnamed(
        &mut self,
        cells: &[u8],
        row: Row<'_>,
        time: Option<Time>,
        known: usize,
    ) -> Answer {
        each!(&mut self.0, own => own.predict_unnamed(cells, row, time, known).into())
    }

    /// Learns an event, and scores the answer that was kept under `cells`, if there is one.
    #[inline]
    pub fn learn_unnamed(&mut self, cells: &[u8], event: Event<'_>, scorecard: &mut Scorecard) {
        each!(&mut self.0, own => {
            scored(own, [scorecard], |own, metrics| own.learn_unnamed(cells, event, metrics))
        });
    }

    /// The answer that a row would get if it came next. Nothing is kept.
    pub fn predict_next(&self, row: Row<'_>) -> Answer {
        each!(&self.0, own => own.predictor.predict(row).into())
    }

    /// The answer for one of many rows that are scored with no label in between. Nothing is kept,
    /// so a decision goes by the present [`threshold`](Self::threshold).
    #[inline]
    pub fn predict_in_batch(&self, row: Row<'_>) -> Answer {
        match &self.0 {
            AnyLoop::Binary(own) => own.predictor.decide_alone(row).into(),
            other => each!(other, own => own.predictor.predict_in_batch(row).into()),
        }
    }

    /// The same for many rows, on every core.
    pub fn predict_each_in_batch(&self, events: &[Event<'_>]) -> Vec<Answer> {
        map_on_every_core(events, ROWS_OF_A_THREAD, |it| self.predict_in_batch(it.record.row))
    }

    /// The events of one part of an input, with the `activity` of their rows.
    pub fn with_batch_activity<'a>(
        &self,
        batch: &'a Batch,
        activity: &'a mut BatchActivity,
    ) -> Vec<Event<'a>> {
        let measures = self.derivations().map_or(&[][..], |found| &found.measures);
        activity.add_to(batch, self.activity(), measures)
    }

    /// Answers rows in that way, and scores their labels, whether those come with them or later by id.
    /// Nothing is learned, but an alert rate counts the rows.
    pub fn score_in_batch(
        &mut self,
        events: &[Event<'_>],
        scorecard: &mut Scorecard,
    ) -> Vec<Reply> {
        each!(&mut self.0, own => {
            scored(own, [scorecard], |own, metrics| own.score_in_batch(events, metrics))
        })
    }

    /// The results so far on a scorecard that it has been run with.
    pub fn summary(&self, scorecard: &Scorecard) -> Summary {
        each!(&self.0, own => summary(&own.predictor, scorecard))
    }
}

/// Settings.
impl Prequential {
    /// What it predicts.
    #[inline]
    pub fn task(&self) -> Task {
        match self.0 {
            AnyLoop::Binary(_) => Task::Binary,
            AnyLoop::Multiclass(_) => Task::Multiclass,
            AnyLoop::Regression(_) => Task::Regression,
        }
    }

    /// When labels come, and how long they are waited for.
    #[inline]
    pub fn timing(&self) -> Timing {
        each!(&self.0, own => own.timing)
    }

    /// Changes that, for the rows that are waiting too.
    pub fn set_timing(&mut self, timing: Timing) {
        each!(&mut self.0, own => own.set_timing(timing));
    }

    fn binary(&self) -> Option<&BinaryPredictor> {
        if let AnyLoop::Binary(own) = &self.0 { Some(&own.predictor) } else { None }
    }

    /// When a binary classifier says yes, if that has been chosen.
    pub fn policy(&self) -> Option<Policy> {
        self.binary()?.policy()
    }

    /// Has a binary classifier decide by `policy`, which must [be sound](Policy::is_sound). Rows
    /// that are waiting keep the answers that they got.
    pub fn set_policy(&mut self, policy: Policy) {
        if let AnyLoop::Binary(own) = &mut self.0 {
            own.predictor.set_policy(policy);
        }
    }

    /// The probability above which a binary classifier says yes. Under an alert rate, that moves.
    pub fn threshold(&self) -> Option<f64> {
        self.binary().map(BinaryPredictor::threshold)
    }

    /// The decisions that a binary classifier would give these probabilities if they were served
    /// next, in order.
    pub fn would_decide(&self, probabilities: impl Iterator<Item = f64>) -> Option<Vec<bool>> {
        self.binary().map(|own| own.would_decide(probabilities))
    }

    /// The share of labels that a regressor's prediction intervals are to hold.
    pub fn coverage(&self) -> Option<f64> {
        if let AnyLoop::Regression(own) = &self.0 { Some(own.predictor.coverage()) } else { None }
    }

    /// Has a regressor aim at another share, which must be strictly between 0 and 1.
    pub fn set_coverage(&mut self, coverage: f64) {
        if let AnyLoop::Regression(own) = &mut self.0 {
            own.predictor.set_coverage(coverage);
        }
    }

    /// The levels of the quantiles that a regressor's answers are given with. Another task has none.
    pub fn quantiles(&self) -> &[Level] {
        if let AnyLoop::Regression(own) = &self.0 { own.predictor.levels() } else { &[] }
    }

    /// Has a regressor give others.
    pub fn set_quantiles(&mut self, levels: Levels) {
        if let AnyLoop::Regression(own) = &mut self.0 {
            own.predictor.set_levels(levels);
        }
    }

    /// Stops keeping the rows that explanations and the search for leaks need. No score changes.
    pub fn keep_scores_only(&mut self) {
        each!(&mut self.0, own => own.monitor.is_idle = true);
    }

    /// Starts a watch for changes unless there is one, or drops it.
    pub fn set_watching(&mut self, is_watching: bool) {
        let task = self.task();
        each!(&mut self.0, own => own.monitor.set_watching(is_watching, task));
    }
}

/// How it stands.
impl Prequential {
    /// The latest time of any event.
    #[inline]
    pub fn clock(&self) -> Option<Time> {
        each!(&self.0, own => own.clock)
    }

    /// The rows predicted so far, with or without a label.
    pub fn rows_seen(&self) -> u64 {
        each!(&self.0, own => own.rows)
    }

    /// The rows learned so far.
    pub fn rows_learned(&self) -> u64 {
        each!(&self.0, own => own.predictor.rows_learned())
    }

    /// The rows whose labels have not yet arrived.
    pub fn rows_pending(&self) -> usize {
        each!(&self.0, own => own.rows_waiting())
    }

    /// The memory that they take.
    pub fn waiting_bytes(&self) -> usize {
        each!(&self.0, own => own.waiting_bytes())
    }

    /// How many rows before the latest the oldest of them came.
    pub fn oldest_wait_in_rows(&self) -> Option<u64> {
        each!(&self.0, own => own.oldest_wait_in_rows())
    }

    /// The ids of the rows that wait for their labels, and of the labels that wait for their rows.
    pub fn open_ids(&self) -> OpenIds {
        each!(&self.0, own => own.open_ids())
    }

    /// Whether it has had a row with this id, as far as it remembers.
    pub fn knows_id(&self, id: &str) -> bool {
        each!(&self.0, own => own.knows_id(id))
    }

    /// When the row with this id began to wait, if it is waiting and there is a clock.
    pub fn waiting_since(&self, id: &str) -> Option<Time> {
        each!(&self.0, own => own.waiting_since(id))
    }

    /// Whether moving the clock on to `time` would end the wait of a row.
    pub fn has_expiry_by(&self, time: Time) -> bool {
        each!(&self.0, own => own.has_expiry_by(time))
    }

    /// Where the learner signalled drift, counting every row that it has seen.
    pub fn drifts(&self) -> &DriftLog {
        each!(&self.0, own => &own.drifts)
    }

    /// A small sample of the latest rows.
    pub fn recent_rows(&self) -> &[RowBuf] {
        each!(&self.0, own => own.monitor.recent.rows())
    }

    /// Another sample, with weights, in which rare rows with unusual answers are not missed.
    pub fn salient_rows(&self) -> &[(RowBuf, f64)] {
        each!(&self.0, own => own.monitor.salient.rows())
    }

    /// What the learner derives from its rows, if it is one that does.
    pub fn derivations(&self) -> Option<&Derivations> {
        each!(&self.0, own => own.predictor.learner().derivations())
    }

    /// The weights of those features: their only ones, or those in favour of a `class`.
    pub fn derived_weights(&self, class: Option<Class>) -> Vec<(Derived, f64)> {
        each!(&self.0, own => match class.map(|class| own.predictor.learners_class(class)) {
            Some(None) => Vec::new(),
            class => own.predictor.learner().derived_weights(class.flatten()),
        })
    }

    /// What the entities of its rows have done.
    pub fn activity(&self) -> &ActivityLog {
        each!(&self.0, own => &own.entities.log)
    }

    /// The columns that may give the label away.
    pub fn leaks(&self) -> Vec<Leak> {
        each!(&self.0, own => own.monitor.leaks.leaks())
    }

    /// The watch for changes, if there is one.
    pub fn watch(&self) -> Option<&ChangeWatch> {
        each!(&self.0, own => own.monitor.watch.as_deref())
    }

    /// The learner's readings.
    pub fn gauges(&self) -> Vec<Gauge> {
        each!(&self.0, own => own.predictor.learner().gauges())
    }

    /// The learner's weights, if it is linear: its only ones, or those in favour of a `class`.
    pub fn weights(&self, class: Option<Class>) -> Option<Weights> {
        each!(&self.0, own => {
            let learner = own.predictor.learner();
            class.map_or_else(|| learner.weights(), |class| learner.weights_for(own.predictor.learners_class(class)?))
        })
    }

    /// The size of the learner's saved state.
    pub fn learner_bytes(&self) -> u64 {
        each!(&self.0, own => own.predictor.learner().saved_state().len() as u64)
    }

    /// Restores it from model format 1, which has no sections.
    pub fn restore_format_1(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        match &mut self.0 {
            AnyLoop::Binary(own) => own.restore_format_1(input),
            _ => StateError::unless(false, "format 1 has only binary classifiers"),
        }
    }
}

impl Persist for Prequential {
    fn save(&self, out: &mut StateWriter) {
        each!(&self.0, own => own.save(out));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        each!(&mut self.0, own => own.restore(input))
    }
}
