//! The loop and its scorecard, for a caller that finds out the task as it runs.

use drift_detect::ChangeWatch;
use serde::{Deserialize, Serialize};
use stream_core::{
    Event, Gauge, Persist, Row, RowBuf, StateError, StateReader, StateWriter, Task, Time,
};

use crate::{
    Answer, DriftLog, MultiPrequential, MultiScorecard, OperatingPoint, Outturn, Policy,
    Prequential, RegressionPrequential, RegressionScorecard, Reply, Scorecard, Scoring, Summary,
    Timing,
};

/// The loop of any task. A label is a target here: 0 or 1, the number of a class, or a number.
///
/// A method that takes a scorecard panics at one of another task.
pub enum AnyPrequential {
    /// A yes or a no.
    Binary(Box<Prequential>),
    /// One of many classes.
    Multiclass(Box<MultiPrequential>),
    /// A number.
    Regression(Box<RegressionPrequential>),
}

/// The running metrics of one run of any task.
#[derive(Serialize, Deserialize)]
pub struct AnyScorecard(Card);

/// Snapshots hold the fields of each scorecard by name, so one that is added needs a default.
#[derive(Serialize, Deserialize)]
enum Card {
    Binary(Box<Scorecard>),
    Multiclass(Box<MultiScorecard>),
    Regression(Box<RegressionScorecard>),
}

impl AnyScorecard {
    /// A scorecard with nothing on it.
    pub fn new(task: Task, scoring: Scoring) -> Self {
        Self(match task {
            Task::Binary => Card::Binary(Scorecard::new(scoring).into()),
            Task::Multiclass => Card::Multiclass(MultiScorecard::new(scoring).into()),
            Task::Regression => Card::Regression(RegressionScorecard::new(scoring).into()),
        })
    }

    /// The rows so far, with or without a label.
    pub fn rows(&self) -> u64 {
        match &self.0 {
            Card::Binary(card) => card.rows(),
            Card::Multiclass(card) => card.rows(),
            Card::Regression(card) => card.rows(),
        }
    }

    /// For a yes or no, what a spread of thresholds would have made of the run, falling.
    pub fn operating_points(&self) -> Vec<OperatingPoint> {
        if let Card::Binary(card) = &self.0 { card.operating_points() } else { Vec::new() }
    }

    /// The forecasts of the latest window, in the order in which their labels came.
    #[doc(hidden)]
    pub fn recent_forecasts(&self) -> Vec<Outturn> {
        let Card::Regression(card) = &self.0 else { return Vec::new() };
        card.recent().iter().copied().collect()
    }
}

/// The same expression, whichever loop it is.
macro_rules! each {
    ($any:expr, $own:ident => $body:expr) => {
        match $any {
            Self::Binary($own) => $body,
            Self::Multiclass($own) => $body,
            Self::Regression($own) => $body,
        }
    };
}

/// One expression for a yes or no and one for the other tasks, with their scorecards.
macro_rules! scored {
    ($any:expr, $own:ident, $($card:ident = $from:expr),+ => $binary:expr, $other:expr) => {
        match ($any, $($from),+) {
            (Self::Binary($own), $(Card::Binary($card)),+) => $binary,
            (Self::Multiclass($own), $(Card::Multiclass($card)),+) => $other,
            (Self::Regression($own), $(Card::Regression($card)),+) => $other,
            _ => panic!("the scorecard is of another task"),
        }
    };
}

impl AnyPrequential {
    /// What it predicts.
    #[inline]
    pub fn task(&self) -> Task {
        match self {
            Self::Binary(_) => Task::Binary,
            Self::Multiclass(_) => Task::Multiclass,
            Self::Regression(_) => Task::Regression,
        }
    }

    /// Predicts, scores and learns each event, and hands over what came of it.
    #[inline]
    pub fn run_events<'a>(
        &mut self,
        events: impl IntoIterator<Item = Event<'a>>,
        scorecard: &mut AnyScorecard,
        mut reply: impl FnMut(Reply),
    ) {
        scored!(self, own, card = &mut scorecard.0 =>
            own.run_events(events, card, reply),
            events.into_iter().for_each(|event| reply(Reply::of(own.handle(event, &mut **card))))
        );
    }

    /// The same, scored on two cards at once, such as a whole run's and that of a part.
    #[doc(hidden)]
    pub fn run_events_on_both<'a>(
        &mut self,
        events: impl IntoIterator<Item = Event<'a>>,
        [whole, part]: [&mut AnyScorecard; 2],
        mut reply: impl FnMut(Reply),
    ) {
        scored!(self, own, whole = &mut whole.0, part = &mut part.0 =>
            own.run_events_on_both(events, [whole, part], reply),
            for event in events {
                reply(Reply::of(own.handle(event, &mut [&mut **whole, &mut **part])));
            }
        );
    }

    /// Moves the clock on with no event, so that labels fall due and waits end.
    pub fn advance(&mut self, time: Time, scorecard: &mut AnyScorecard) {
        scored!(self, own, card = &mut scorecard.0 => own.advance(time, card), own.advance(time, card));
    }

    /// Predicts a row that has no id, and keeps the answer under `cells`.
    #[doc(hidden)]
    #[inline]
    pub fn predict_unnamed(&mut self, cells: &[u8], row: Row<'_>) -> Answer {
        each!(self, own => own.predict_unnamed(cells, row).into())
    }

    /// Learns an event, and scores the answer that was kept under `cells`, if there is one.
    #[doc(hidden)]
    #[inline]
    pub fn learn_unnamed(&mut self, cells: &[u8], event: Event<'_>, scorecard: &mut AnyScorecard) {
        scored!(self, own, card = &mut scorecard.0 =>
            _ = own.learn_unnamed(cells, event.record, card),
            own.learn_unnamed(cells, event, card)
        );
    }

    /// The answer for one of many rows that are scored with no label in between.
    #[inline]
    pub fn predict_frozen(&self, row: Row<'_>) -> Answer {
        each!(self, own => own.predict_frozen(row).into())
    }

    /// Answers a row in that way, and scores its label, whether that comes with it or later by id.
    /// Nothing is learned, but an alert rate counts the row.
    pub fn score_frozen(&mut self, event: Event<'_>, scorecard: &mut AnyScorecard) -> Reply {
        scored!(self, own, card = &mut scorecard.0 =>
            own.score_frozen(event, card),
            own.score_frozen(event, card)
        )
    }

    /// When it says yes, if it says yes or no and that has been chosen.
    pub fn policy(&self) -> Option<Policy> {
        if let Self::Binary(own) = self { own.policy() } else { None }
    }

    /// The probability above which it says yes, if it says yes or no.
    pub fn threshold(&self) -> Option<f64> {
        if let Self::Binary(own) = self { Some(own.threshold()) } else { None }
    }

    /// The answer that a row would get if it came next. Nothing is kept.
    pub fn predict_next(&self, row: Row<'_>) -> Answer {
        each!(self, own => own.predict_next(row).into())
    }

    /// A small sample of the latest rows.
    #[doc(hidden)]
    pub fn recent_rows(&self) -> &[RowBuf] {
        each!(self, own => own.0.witness.recent.rows())
    }

    /// The watch for changes, if there is one.
    #[doc(hidden)]
    pub fn watch(&self) -> Option<&ChangeWatch> {
        each!(self, own => own.0.witness.watch.as_deref())
    }

    /// Starts a watch unless there is one, or drops it.
    #[doc(hidden)]
    pub fn set_watching(&mut self, is_watching: bool) {
        let task = self.task();
        each!(self, own => own.0.witness.set_watching(is_watching, task));
    }

    /// The results so far on a scorecard that it has been run with.
    pub fn summary(&self, scorecard: &AnyScorecard) -> Summary {
        scored!(self, own, card = &scorecard.0 =>
            own.summary(card),
            card.common_summary(&own.learner().gauges())
        )
    }

    /// The learner's readings.
    pub fn gauges(&self) -> Vec<Gauge> {
        each!(self, own => own.learner().gauges())
    }

    /// The size of the learner's saved state.
    pub fn learner_bytes(&self) -> u64 {
        each!(self, own => StateWriter::bytes_of(own.learner()).len() as u64)
    }

    /// The share of labels that its intervals are to hold, if it predicts numbers.
    pub fn coverage(&self) -> Option<f64> {
        if let Self::Regression(own) = self { Some(own.coverage()) } else { None }
    }

    /// When labels come, and how long they are waited for.
    #[inline]
    pub fn timing(&self) -> Timing<f64> {
        match self {
            Self::Binary(own) => own.timing().convert(|label| Some(label.into())),
            Self::Multiclass(own) => own.timing().convert(|class| Some(class.into())),
            Self::Regression(own) => own.timing(),
        }
    }

    /// Changes that, for the rows that are waiting too.
    pub fn set_timing(&mut self, timing: Timing<f64>) {
        match self {
            Self::Binary(own) => own.set_timing(timing.convert(|target| Some(target == 1.0))),
            Self::Multiclass(own) => own.set_timing(timing.convert(MultiPrequential::label_of)),
            Self::Regression(own) => {
                own.set_timing(timing.convert(RegressionPrequential::label_of))
            }
        }
    }

    /// The latest time of any event.
    #[inline]
    pub fn clock(&self) -> Option<Time> {
        each!(self, own => own.clock())
    }

    /// When the row with this id began to wait, if it is waiting and there is a clock.
    #[doc(hidden)]
    pub fn waiting_since(&self, id: &str) -> Option<Time> {
        each!(self, own => own.0.waiting_since(id))
    }

    /// Whether moving the clock on to `time` would end the wait of a row.
    #[doc(hidden)]
    pub fn has_expiry_by(&self, time: Time) -> bool {
        each!(self, own => own.0.has_expiry_by(time))
    }

    /// The rows predicted so far, with or without a label.
    pub fn rows_seen(&self) -> u64 {
        each!(self, own => own.rows_seen())
    }

    /// The rows learned so far.
    pub fn rows_learned(&self) -> u64 {
        each!(self, own => own.rows_learned())
    }

    /// The rows whose labels have not yet arrived.
    pub fn rows_pending(&self) -> usize {
        each!(self, own => own.rows_pending())
    }

    /// Where the learner signalled drift, counting every row that it has seen.
    pub fn drifts(&self) -> &DriftLog {
        each!(self, own => own.drifts())
    }
}

impl Persist for AnyPrequential {
    fn save(&self, out: &mut StateWriter) {
        each!(self, own => own.save(out));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        each!(self, own => own.restore(input))
    }
}
