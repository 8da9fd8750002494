//! The test-then-train loop for a yes or a no.

use stream_core::{
    Delay, Event, Label, Learner, Persist, Record, Row, Signal, StateError, StateReader,
    StateWriter, Time,
};

use crate::binary::{Binary, LabelHistory};
use crate::decision::Decider;
use crate::stream_loop::{Incoming, Loop};
use crate::task::{Metrics, Task};
use crate::{Decision, DriftLog, Policy, Reply, Scorecard, Summary, Timing};

/// A learner that predicts each row before it learns it, at once or when its label comes.
pub struct Prequential(pub(crate) Loop<Binary>);

/// What was said about one row before its label was known.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The learner's probability of the positive class.
    pub probability: f64,
    /// The last label that had arrived; negative before any.
    pub no_change: Label,
    /// The commonest label that had arrived; negative at a tie.
    pub majority: Label,
    /// The learner's verdict on whatever it learned during this step.
    pub signal: Signal,
}

impl<'a> From<Event<'a>> for Incoming<'a, Label> {
    #[inline]
    fn from(event: Event<'a>) -> Self {
        Self::of(event, event.record.label)
    }
}

impl Prequential {
    /// A loop in which each label arrives `delay` rows after its row.
    pub fn new(learner: Box<dyn Learner>, delay: u64) -> Self {
        let timing = Timing { delay: Delay::Rows(delay), ..Timing::default() };
        Self(Loop::new(Binary { learner, labels: LabelHistory::default(), decider: None }, timing))
    }

    /// Predicts, scores and learns each record, and hands each probability to `answer`.
    pub fn run<'a>(
        &mut self,
        records: impl IntoIterator<Item = Record<'a>>,
        scorecard: &mut Scorecard,
        mut answer: impl FnMut(f64),
    ) {
        for record in records {
            answer(self.0.predict(Event::from(record).into(), scorecard).probability);
        }
        scorecard.settle();
    }

    /// The same for events, which have times and ids and may be labels for earlier rows.
    pub fn run_events<'a>(
        &mut self,
        events: impl IntoIterator<Item = Event<'a>>,
        scorecard: &mut Scorecard,
        reply: impl FnMut(Reply),
    ) {
        self.handle_each(events, scorecard, reply);
        scorecard.settle();
    }

    /// The same, scored on two cards at once, such as a whole run's and that of a part.
    pub(crate) fn run_events_on_both<'a>(
        &mut self,
        events: impl IntoIterator<Item = Event<'a>>,
        mut scorecards: [&mut Scorecard; 2],
        reply: impl FnMut(Reply),
    ) {
        self.handle_each(events, &mut scorecards, reply);
        scorecards.into_iter().for_each(Scorecard::settle);
    }

    #[inline]
    fn handle_each<'a>(
        &mut self,
        events: impl IntoIterator<Item = Event<'a>>,
        metrics: &mut impl Metrics<Binary>,
        mut reply: impl FnMut(Reply),
    ) {
        for event in events {
            reply(Reply::of(self.0.handle(event.into(), metrics).map(|answer| answer.decision())));
        }
    }

    pub(crate) fn score_frozen(&mut self, event: Event<'_>, scorecard: &mut Scorecard) -> Reply {
        let handled = self.0.score_frozen(event.into(), scorecard);
        scorecard.settle();
        Reply::of(handled.map(|answer| answer.decision()))
    }

    pub(crate) fn predict_next(&self, row: Row<'_>) -> Decision {
        self.0.task.predict(row).decision()
    }

    /// The answer for a row whose label is not coming, at the present [`threshold`](Self::threshold).
    pub fn predict_frozen(&self, row: Row<'_>) -> Decision {
        let probability = self.learner().predict_frozen(row);
        Decision { probability, is_yes: probability > self.threshold() }
    }

    /// The yeses and noes that these probabilities would get if they were served next, in order.
    #[doc(hidden)]
    pub fn would_decide(&self, probabilities: &[f64]) -> Vec<bool> {
        let usual = || Decider::new(Policy::Threshold(0.5), None);
        let mut decider = self.0.task.decider.clone().unwrap_or_else(usual);
        let decide = |&probability: &f64| {
            let is_yes = decider.says_yes(probability);
            decider.record(probability, is_yes);
            is_yes
        };
        probabilities.iter().map(decide).collect()
    }

    /// When it says yes, if that has been chosen.
    pub fn policy(&self) -> Option<Policy> {
        self.0.task.decider.as_ref().map(|decider| decider.policy)
    }

    /// Decides by `policy` from now on, if that [is sound](Policy::is_sound), and says whether it
    /// is. Rows that are waiting keep the answers that they got.
    #[must_use]
    pub fn set_policy(&mut self, policy: Policy) -> bool {
        if policy.is_sound() {
            self.0.task.decider = Some(Decider::new(policy, self.0.task.decider.take()));
        }
        policy.is_sound()
    }

    /// The probability above which it says yes. Under an alert rate, that moves.
    pub fn threshold(&self) -> f64 {
        self.0.task.decider.as_ref().map_or(0.5, Decider::threshold)
    }

    /// The results so far on a scorecard that it has been run with, and the policy behind them.
    pub fn summary(&self, scorecard: &Scorecard) -> Summary {
        let mut summary = scorecard.summary(self.learner());
        if let Some((decisions, policy)) = summary.decisions.as_mut().zip(self.policy()) {
            (decisions.policy, summary.threshold) = (Some(policy), self.threshold());
        }
        summary
    }

    /// Predicts one record, then learns whatever is due.
    #[inline]
    pub fn step(&mut self, record: Record<'_>) -> Step {
        self.0.signal = Signal::Stable;
        let answer = self.0.predict(Event::from(record).into(), &mut ());
        Step {
            probability: answer.probability,
            no_change: answer.no_change,
            majority: answer.majority,
            signal: self.0.signal,
        }
    }

    /// Moves the clock on with no event, so that labels fall due and waits end.
    pub fn advance(&mut self, time: Time, scorecard: &mut Scorecard) {
        self.0.advance(time, scorecard);
        scorecard.settle();
    }

    /// Predicts a row that has no id, and keeps the answer under `cells`, which are any bytes that
    /// tell this row from others.
    #[doc(hidden)]
    pub fn predict_unnamed(&mut self, cells: &[u8], row: Row<'_>) -> Decision {
        self.0.predict_unnamed(cells, row).decision()
    }

    /// Learns a record, and scores the answer that was kept under `cells`, if there is one.
    #[doc(hidden)]
    pub fn learn_unnamed(
        &mut self,
        cells: &[u8],
        record: Record<'_>,
        scorecard: &mut Scorecard,
    ) -> f64 {
        let answer = self.0.learn_unnamed(cells, Event::from(record).into(), scorecard);
        scorecard.settle();
        answer.probability
    }

    /// The learner.
    pub fn learner(&self) -> &dyn Learner {
        &*self.0.task.learner
    }

    /// How many rows late each label arrives; 0 if the delay is a time.
    pub fn delay(&self) -> u64 {
        match self.0.timing.delay {
            Delay::Rows(rows) => rows,
            Delay::Time(_) => 0,
        }
    }

    /// Changes the delay, for the rows that are waiting too.
    pub fn set_delay(&mut self, delay: u64) {
        self.0.timing.delay = Delay::Rows(delay);
    }

    /// When labels come, and how long they are waited for.
    pub fn timing(&self) -> Timing {
        self.0.timing
    }

    /// Changes that, for the rows that are waiting too.
    pub fn set_timing(&mut self, timing: Timing) {
        self.0.timing = timing;
    }

    /// The latest time of any event.
    pub fn clock(&self) -> Option<Time> {
        self.0.clock
    }

    /// The rows predicted so far, with or without a label.
    pub fn rows_seen(&self) -> u64 {
        self.0.rows
    }

    /// The rows learned so far.
    pub fn rows_learned(&self) -> u64 {
        self.0.task.labels.learned
    }

    /// The rows whose labels have not yet arrived.
    pub fn rows_pending(&self) -> usize {
        self.0.rows_waiting()
    }

    /// Where the learner signalled drift, counting every row that it has seen.
    pub fn drifts(&self) -> &DriftLog {
        &self.0.drifts
    }
}

impl Persist for Prequential {
    fn save(&self, out: &mut StateWriter) {
        self.0.save(out);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.0.restore(input)
    }
}
