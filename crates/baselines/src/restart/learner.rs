//! The model in charge and its successor.

use stream_core::{
    Censored, Class, Derivations, Derived, Detector, Example, Gauge, Learner, Outcome, Persist,
    Row, Signal, StateError, StateReader, StateWriter, TaskKind, Waiting, WaitingRow, WaitingView,
    Weights,
};

use super::misses::Misses;

type Model<M> = Box<dyn Learner<<M as Misses>::Task>>;

pub(super) struct Restart<M: Misses> {
    fresh: Box<dyn Fn() -> Model<M> + Send + Sync>,
    detector: Box<dyn Detector>,
    misses: M,
    current: Model<M>,
    background: Option<Model<M>>,
    restarts: u32,
}

/// A trace: the base's own, then whether it can be judged (if the task asks), the count of restarts,
/// and what was served.
struct Trace<'a> {
    /// Nothing if it is a predecessor's, as the current model has no use for what that believed.
    base: Option<&'a [f64]>,
    served: Option<f64>,
}

impl<'a> Trace<'a> {
    fn read<M: Misses>(trace: &'a [f64], misses: &M, restarts: u32) -> Option<Self> {
        let (rest, &[restarts_then, served]) = trace.split_last_chunk()?;
        let (&can_judge, base) =
            if misses.can_judge().is_some() { rest.split_last()? } else { (&1.0, rest) };
        let is_own = restarts_then == f64::from(restarts);
        let is_judged = can_judge > 0.0 && (is_own || M::COUNTS_PREDECESSOR);
        Some(Self { base: is_own.then_some(base), served: is_judged.then_some(served) })
    }
}

impl<T: TaskKind, M: Misses<Task = T>> Restart<M> {
    pub fn boxed(
        fresh: impl Fn() -> Model<M> + Send + Sync + 'static,
        detector: Box<dyn Detector>,
    ) -> Model<M> {
        let (current, fresh, misses) = (fresh(), Box::new(fresh), M::default());
        Box::new(Self { fresh, detector, misses, current, background: None, restarts: 0 })
    }

    /// Acts on an example that the current model has learned.
    fn review(&mut self, example: Example<'_, T::Label>, served: Option<f64>) -> Signal {
        let Some(is_miss) = self.misses.judge(example.label(), served) else {
            return Signal::Stable;
        };
        let signal = self.detector.record(is_miss);
        if signal == Signal::Stable {
            self.background = None;
            return signal;
        }
        let mut successor = self.background.take().unwrap_or_else(&self.fresh);
        successor.learn(example);
        if signal == Signal::Drift {
            self.current = successor;
            self.restarts = self.restarts.wrapping_add(1);
            self.misses.after_restart();
        } else {
            self.background = Some(successor);
        }
        signal
    }

    fn serve(&self, mut prediction: T::Prediction) -> T::Prediction {
        self.misses.serve(&mut prediction);
        prediction
    }

    fn read<'a>(&self, trace: &'a [f64]) -> Option<Trace<'a>> {
        Trace::read(trace, &self.misses, self.restarts)
    }
}

impl<T: TaskKind, M: Misses<Task = T>> Learner<T> for Restart<M> {
    fn predict(&self, row: Row<'_>) -> T::Prediction {
        self.serve(self.current.predict(row))
    }

    fn predict_in_batch(&self, row: Row<'_>) -> T::Prediction {
        self.serve(self.current.predict_in_batch(row))
    }

    fn estimate_in_batch(&self, row: Row<'_>) -> T::Prediction {
        self.serve(self.current.estimate_in_batch(row))
    }

    fn predict_traced(&self, row: Row<'_>, trace: &mut Vec<f64>) -> T::Prediction {
        let mut prediction = self.current.predict_traced(row, trace);
        trace.extend(self.misses.can_judge().map(f64::from));
        trace.extend([f64::from(self.restarts), self.misses.serve(&mut prediction)]);
        prediction
    }

    fn learn(&mut self, example: Example<'_, T::Label>) -> Outcome<T::Prediction> {
        let mut prediction = self.current.learn(example).prediction;
        let served = self.misses.serve(&mut prediction);
        let served = self.misses.can_judge().unwrap_or(true).then_some(served);
        Outcome::new(prediction, self.review(example, served))
    }

    fn learn_late(
        &mut self,
        example: Example<'_, T::Label>,
        trace: &[f64],
        evidence: f64,
    ) -> Signal {
        let Trace { base, served } = match self.read(trace) {
            Some(trace) => trace,
            None if M::COUNTS_PREDECESSOR => {
                let served = self.misses.serve(&mut self.current.predict(example.row()));
                Trace { base: Some(&[]), served: Some(served) }
            }
            None => return self.learn(example).signal,
        };
        match base {
            Some(trace) => self.current.learn_late(example, trace, evidence),
            None if M::COUNTS_PREDECESSOR => self.current.learn(example).signal,
            None => self.current.learn_late(example, &[], 0.0),
        };
        self.review(example, served)
    }

    fn learn_censored(&mut self, row: Row<'_>, trace: &[f64], censored: Censored) {
        if let Some(Trace { base: Some(trace), .. }) = self.read(trace) {
            self.current.learn_censored(row, trace, censored);
        }
    }

    fn row_served(&mut self, trace: &[f64]) {
        if let Some(Trace { base: Some(trace), .. }) = self.read(trace) {
            self.current.row_served(trace);
        }
    }

    fn review_waiting(&mut self, outer: &dyn Waiting) {
        let translate = |it: WaitingRow<'_>, visit: &mut dyn FnMut(WaitingRow<'_>)| {
            let own = Trace::read(it.trace, &self.misses, self.restarts).and_then(|own| own.base);
            own.into_iter().for_each(|trace| visit(WaitingRow { trace, ..it }));
        };
        let default_label = outer.default_label();
        self.current.review_waiting(&WaitingView { outer, default_label, translate });
    }

    fn weights(&self) -> Option<Weights> {
        self.current.weights()
    }

    fn weights_for(&self, class: Class) -> Option<Weights> {
        self.current.weights_for(class)
    }

    fn derivations(&self) -> Option<&Derivations> {
        self.current.derivations()
    }

    fn derived_weights(&self, class: Option<Class>) -> Vec<(Derived, f64)> {
        self.current.derived_weights(class)
    }

    fn gauges(&self) -> Vec<Gauge> {
        let own = Gauge::new("restarts", f64::from(self.restarts));
        let inner = self.current.gauges().into_iter().filter(|gauge| gauge.name != own.name);
        [own].into_iter().chain(inner).collect()
    }
}

impl<M: Misses> Persist for Restart<M> {
    fn save(&self, out: &mut StateWriter) {
        out.write(&(&self.misses, self.restarts, self.background.is_some()));
        self.detector.save(out);
        [&self.current].into_iter().chain(&self.background).for_each(|model| model.save(out));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        let is_warned: bool;
        (self.misses, self.restarts, is_warned) = input.read()?;
        StateError::unless(self.misses.is_sound(), "its record of misses is impossible")?;
        self.background = is_warned.then(&self.fresh);
        self.detector.restore(input)?;
        let mut models = [&mut self.current].into_iter().chain(&mut self.background);
        models.try_for_each(|model| model.restore(input))
    }
}
