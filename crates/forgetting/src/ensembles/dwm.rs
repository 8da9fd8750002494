//! Dynamic weighted majority.

use serde::{Deserialize, Serialize};
use stream_core::{
    Domain, Example, Gauge, Learner, LearnerEntry, Outcome, Param, Persist, Row, Settings,
    StateError, StateReader, StateWriter,
};

use super::EXPERTS;
use crate::base::{
    BASE, Base, Mean, Member, flip_example, is_miss, position_of_least, save_members,
};

const PERIOD: Param =
    Param::new("period", "20", Domain::Count(1, 1_000_000_000), "rows from one trial to the next");
const BETA: Param =
    Param::new("beta", "0.5", Domain::Open(0.0, 1.0), "what a miss leaves of an expert's weight");
const THETA: Param =
    Param::new("theta", "0.01", Domain::Open(0.0, 1.0), "weight below which an expert goes");
const VOTE: Param = Param::new(
    "vote",
    "probability",
    Domain::Choice(&["probability", "label"]),
    "what each expert contributes; `label` is as published",
);

/// `dwm`: experts that lose weight when they are wrong, joined by a new one when all together are.
///
/// # Equations
///
/// Every expert learns every row, and the prediction is their weighted mean. One row in `period` is
/// a trial: each expert that misses it has its weight multiplied by `beta`, the weights are scaled
/// so that the largest is 1, and those under `theta` go. If the vote under the new weights misses
/// too, an expert of weight 1 is added. A heavier row is proportionally more likely to be a trial.
///
/// # Parameters
///
/// `base`, `period`, `beta` and `theta`. At `experts` models the weakest makes room. `vote=label`
/// averages the experts' answers, as published, in place of their probabilities.
///
/// # Example
///
#[doc = flip_example!("dwm")]
///
/// # Paper
///
/// Kolter and Maloof, as described in the survey, section 4.4.
pub const DWM: LearnerEntry = LearnerEntry {
    name: "dwm",
    summary: "dynamic weighted majority: experts come and go with their mistakes",
    params: &[BASE, PERIOD, BETA, THETA, EXPERTS, VOTE],
    build: |settings| Ok(Box::new(Dwm::new(settings))),
};

/// Counts rows by their weight relative to the recent mean.
#[derive(Default, Serialize, Deserialize)]
struct Clock {
    mean_weight: Option<f64>,
    since_trial: f64,
}

impl Clock {
    fn strikes(&mut self, weight: f64, period: f64) -> bool {
        let mean = self.mean_weight.get_or_insert(weight);
        *mean = if period > 1.0 { *mean + (weight - *mean) / period } else { weight };
        self.since_trial += weight / *mean;
        let strikes = self.since_trial >= period;
        if strikes {
            self.since_trial %= period;
        }
        strikes
    }
}

struct Dwm {
    base: Base,
    period: f64,
    beta: f64,
    theta: f64,
    limit: usize,
    votes_by_label: bool,
    clock: Clock,
    /// Each with its weight.
    experts: Vec<Member<f64>>,
    /// The experts' votes on the row being learned.
    votes: Vec<f64>,
}

impl Dwm {
    fn new(settings: &Settings) -> Self {
        let [period, beta, theta] = [PERIOD, BETA, THETA].map(|param| settings.number(&param));
        let (base, limit) = (Base::new(settings), settings.count(&EXPERTS));
        let experts = vec![Member { model: base.fresh(), record: 1.0 }];
        let votes_by_label = settings.choice(&VOTE) == "label";
        let (clock, votes) = Default::default();
        Self { base, period, beta, theta, limit, votes_by_label, clock, experts, votes }
    }

    fn tally(&self, probabilities: impl Iterator<Item = f64>) -> f64 {
        let votes = probabilities.map(|p| if self.votes_by_label { f64::from(p > 0.5) } else { p });
        Mean::of(votes.zip(self.experts.iter().map(|expert| expert.record)))
    }

    fn hold_trial(&mut self, example: Example<'_>) {
        for (expert, &vote) in self.experts.iter_mut().zip(&self.votes) {
            expert.record *= if is_miss(vote, example) { self.beta } else { 1.0 };
        }
        let all_missed = is_miss(self.tally(self.votes.iter().copied()), example);
        let largest = self.experts.iter().map(|expert| expert.record).fold(0.0, f64::max);
        self.experts.retain_mut(|expert| {
            expert.record /= largest;
            expert.record >= self.theta
        });
        if all_missed {
            let weakest = position_of_least(self.experts.iter().map(|expert| expert.record));
            if let Some(weakest) = weakest.filter(|_| self.experts.len() == self.limit) {
                self.experts.remove(weakest);
            }
            self.experts.push(Member { model: self.base.fit([example].into_iter()), record: 1.0 });
        }
    }
}

impl Learner for Dwm {
    fn predict(&self, row: Row<'_>) -> f64 {
        self.tally(self.experts.iter().map(|expert| expert.model.predict(row)))
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        self.votes.clear();
        let outcomes = self.experts.iter_mut().map(|expert| expert.model.learn(example));
        self.votes.extend(outcomes.map(|outcome| outcome.prediction));
        let probability = self.tally(self.votes.iter().copied());
        if self.clock.strikes(example.weight(), self.period) {
            self.hold_trial(example);
        }
        Outcome::stable(probability)
    }

    fn gauges(&self) -> Vec<Gauge> {
        vec![Gauge::new("experts", self.experts.len() as f64)]
    }
}

impl Persist for Dwm {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.clock);
        save_members(&self.experts, out);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.clock = input.read()?;
        self.experts = self.base.restore_members(input, self.limit)?;
        let sound = self.experts.iter().all(|expert| (self.theta..=1.0).contains(&expert.record));
        StateError::unless(sound, "an expert's weight is out of range")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trials_fall_on_rows_in_proportion_to_their_weight() {
        let mut clock = Clock::default();
        let even: Vec<_> = (1..=12).filter(|_| clock.strikes(0.3, 5.0)).collect();
        assert_eq!(even, [5, 10]);
        let weights = [1.0, 9.0].into_iter().cycle().take(50_000);
        let trials: Vec<_> = weights.filter(|&weight| clock.strikes(weight, 51.0)).collect();
        let heavy = trials.iter().filter(|&&weight| weight == 9.0).count();
        assert!((950..1000).contains(&trials.len()) && (850..920).contains(&heavy), "{heavy}");
    }
}
