//! The paper's Algorithm 3.

use serde::{Deserialize, Serialize};
use stream_core::math::ln;
use stream_core::{Detector, Signal, StateError, StateReader, StateWriter};

use crate::DecaySchedule;

/// Rows after a reset during which the error rate is not yet trusted.
const WARM_UP: u64 = 30;

/// A decay that rises towards 1 while the stream is calm, and falls back at a drift.
///
/// After `n` rows with an error rate of `q`, γ is `1 - ln(n)/2n`, and once `n` passes 30 it becomes
/// `0.99γ + 0.01q`. A drift cuts the counts back to the rows since the warning began.
pub struct AdaptiveDecay {
    state: State,
    /// Stands in for the paper's own test.
    detector: Option<Box<dyn Detector>>,
}

#[derive(Serialize, Deserialize)]
struct State {
    decay: f64,
    since_drift: Tally,
    since_warning: Tally,
    lowest: Lowest,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Tally {
    rows: u64,
    misses: u64,
}

impl Tally {
    #[inline]
    fn add(&mut self, miss: bool) {
        self.rows += 1;
        self.misses += u64::from(miss);
    }
}

/// The error rate and its standard deviation where their sum was least.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Lowest {
    rate: f64,
    deviation: f64,
}

impl Lowest {
    const UNSET: Self = Self { rate: 1.0, deviation: 1.0 };

    /// The paper's form of DDM. Unlike `ddm` it shares the schedule's counts, so it resumes from
    /// the warning rows after a drift.
    #[inline]
    fn test(&mut self, rate: f64, rows: f64) -> Signal {
        let deviation = (rate * (1.0 - rate) / rows).sqrt();
        let level = rate + deviation;
        if level < self.rate + self.deviation {
            *self = Self { rate, deviation };
        }
        if level < self.rate + 2.0 * self.deviation {
            Signal::Stable
        } else if level > self.rate + 3.0 * self.deviation {
            *self = Self::UNSET;
            Signal::Drift
        } else {
            Signal::Warning
        }
    }
}

impl AdaptiveDecay {
    /// The schedule as published.
    pub fn published() -> Self {
        let (since_drift, since_warning) = Default::default();
        let state = State { decay: 1.0, since_drift, since_warning, lowest: Lowest::UNSET };
        Self { state, detector: None }
    }

    /// The same schedule, reset by another detector.
    pub fn driven_by(detector: Box<dyn Detector>) -> Self {
        Self { detector: Some(detector), ..Self::published() }
    }
}

impl DecaySchedule for AdaptiveDecay {
    #[inline]
    fn decay(&self) -> f64 {
        self.state.decay
    }

    #[inline]
    fn observe(&mut self, probability: f64, label: bool) -> Signal {
        let state = &mut self.state;
        // The paper's rule, under which a probability of exactly 0.5 is never a miss.
        let miss = (probability - f64::from(label)).abs() > 0.5;
        state.since_drift.add(miss);
        let rows = state.since_drift.rows as f64;
        let rate = state.since_drift.misses as f64 / rows;
        let warmed_up = state.since_drift.rows > WARM_UP;

        state.decay = 1.0 - ln(rows) / (2.0 * rows);
        if warmed_up {
            state.decay = 0.99 * state.decay + 0.01 * rate;
        }

        let signal = match &mut self.detector {
            Some(detector) => detector.record(miss),
            None if warmed_up => state.lowest.test(rate, rows),
            None => return Signal::Stable,
        };
        match signal {
            Signal::Stable => state.since_warning = Tally::default(),
            Signal::Warning => state.since_warning.add(miss),
            Signal::Drift => {
                // As published, the warning counts outlive the drift.
                state.since_warning.add(miss);
                state.since_drift = state.since_warning;
            }
        }
        signal
    }

    fn save(&self, out: &mut StateWriter) {
        out.write(&self.state);
        if let Some(detector) = &self.detector {
            detector.save(out);
        }
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.state = input.read()?;
        let possible = |tally: Tally| tally.misses <= tally.rows && tally.rows < u64::MAX / 2;
        let sound = possible(self.state.since_drift) && possible(self.state.since_warning);
        StateError::unless(sound, "the decay's counts are impossible")?;
        self.detector.as_mut().map_or(Ok(()), |detector| detector.restore(input))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn feed(schedule: &mut AdaptiveDecay, miss: bool) -> Signal {
        schedule.observe(0.9, !miss)
    }

    #[test]
    fn decay_follows_the_regret_rule_and_then_the_error_rate() {
        let mut schedule = AdaptiveDecay::published();
        for row in 1..=40 {
            feed(&mut schedule, row % 4 == 0);
            if row == 2 {
                assert!((schedule.decay() - (1.0 - 2_f64.ln() / 4.0)).abs() < 1e-15);
            }
        }
        let expected = 0.99 * (1.0 - 40_f64.ln() / 80.0) + 0.01 * 0.25;
        assert!((schedule.decay() - expected).abs() < 1e-15);
    }

    #[test]
    fn a_drift_cuts_the_counts_back_to_the_warning_rows() {
        let mut schedule = AdaptiveDecay::published();
        for row in 0..1000 {
            assert_ne!(feed(&mut schedule, row % 10 == 0), Signal::Drift);
        }
        let signals = std::iter::repeat_with(|| feed(&mut schedule, true)).take(100);
        let warnings =
            signals.take_while(|&s| s != Signal::Drift).filter(|&s| s == Signal::Warning).count();
        assert!(warnings > 0);
        assert_eq!(schedule.state.since_drift.rows, warnings as u64 + 1);
    }
}
