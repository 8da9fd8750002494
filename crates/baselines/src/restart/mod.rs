//! Any learner under any detector.

pub mod binary;
pub mod classes;
pub mod numbers;

use stream_core::{
    Detector, Domain, Gauge, Param, Persist, Signal, StateError, StateReader, StateWriter,
};

const DETECTOR: Param =
    Param::new("detector", "ddm", Domain::Detector, "what watches the learner's errors");

const fn base(default: &'static str, domain: Domain) -> Param {
    Param::new("base", default, domain, "the learner that is restarted")
}

/// The model in charge and its successor, for any task.
struct Restart<M: ?Sized> {
    fresh: Box<dyn Fn() -> Box<M> + Send + Sync>,
    detector: Box<dyn Detector>,
    current: Box<M>,
    background: Option<Box<M>>,
    restarts: u32,
}

impl<M: ?Sized> Restart<M> {
    fn new(
        fresh: impl Fn() -> Box<M> + Send + Sync + 'static,
        detector: Box<dyn Detector>,
    ) -> Self {
        Self { current: fresh(), fresh: Box::new(fresh), detector, background: None, restarts: 0 }
    }

    /// Acts on a row that the current model has learned. `teach` gives that row to a successor.
    #[inline]
    fn review(&mut self, is_miss: bool, teach: impl FnOnce(&mut M)) -> Signal {
        let signal = self.detector.record(is_miss);
        if signal == Signal::Stable {
            self.background = None;
            return signal;
        }
        let mut successor = self.background.take().unwrap_or_else(&self.fresh);
        teach(&mut successor);
        if signal == Signal::Drift {
            self.current = successor;
            self.restarts = self.restarts.wrapping_add(1);
        } else {
            self.background = Some(successor);
        }
        signal
    }

    /// Marks the end of the current model's notes with what it `issued`.
    fn sign(&self, notes: &mut Vec<f64>, issued: f64) {
        notes.extend([f64::from(self.restarts), issued]);
    }

    /// The notes and the prediction, if they are the current model's. It has no use for what its
    /// predecessor believed.
    fn own<'a>(&self, notes: &'a [f64]) -> Option<(&'a [f64], f64)> {
        let (own, &[restarts, issued]) = notes.split_last_chunk()?;
        (restarts == f64::from(self.restarts)).then_some((own, issued))
    }

    fn gauges_with(&self, inner: Vec<Gauge>) -> Vec<Gauge> {
        let own = Gauge::new("restarts", f64::from(self.restarts));
        [own].into_iter().chain(inner.into_iter().filter(|gauge| gauge.name != own.name)).collect()
    }
}

impl<M: Persist + ?Sized> Persist for Restart<M> {
    fn save(&self, out: &mut StateWriter) {
        out.write(&(self.restarts, self.background.is_some()));
        self.detector.save(out);
        for model in [&self.current].into_iter().chain(&self.background) {
            model.save(out);
        }
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        let (restarts, warned): (u32, bool) = input.read()?;
        self.restarts = restarts;
        self.background = warned.then(&self.fresh);
        self.detector.restore(input)?;
        let mut models = [&mut self.current].into_iter().chain(&mut self.background);
        models.try_for_each(|model| model.restore(input))
    }
}
