//! Linear learners that step along the row.

use serde::{Deserialize, Serialize};
use stream_core::{
    Domain, Example, FeatureTable, Learner, LearnerEntry, Outcome, Param, Persist, Regression, Row,
    StateError, StateReader, StateWriter, Weights,
};

use super::range::within_range;

const RATE: Param =
    Param::new("rate", "0.1", Domain::Above(0.0, 1.0), "share of a residual that one step removes");
const C: Param =
    Param::new("c", "0.1", Domain::Above(0.0, 1e6), "largest step, in usual residuals");
const EPSILON: Param = Param::new(
    "epsilon",
    "0.1",
    Domain::Closed(0.0, 10.0),
    "residual that is left alone, in usual residuals",
);

/// A residual counts as at most so many usual ones, so that a wild label is soon forgotten.
const MAX_RESIDUAL: f64 = 10.0;
/// The rows over which the usual residual is averaged.
const MEMORY: f64 = 100.0;

/// Normalised least mean squares: `w += rate * r * x / |x|²`, where `r` is the residual and `x` has
/// a constant 1. A row's weight multiplies the rate, up to 1.
pub(crate) const SGD: LearnerEntry<Regression> = LearnerEntry {
    name: "sgd",
    summary: "gradient steps on the squared error, divided by the row's squared length",
    params: &[RATE],
    build: |settings| {
        Ok(Box::new(Linear {
            rule: Rule::Gradient(settings.number(&RATE)),
            state: State::default(),
        }))
    },
};

/// PA-I (Crammer et al. 2006): `w += sign(r) * min(c * s, max(|r| - epsilon * s, 0) / |x|²) * x`,
/// where `s` is the usual size of a residual. A row's weight multiplies `c`.
pub(crate) const PA1: LearnerEntry<Regression> = LearnerEntry {
    name: "pa1",
    summary: "passive-aggressive: the least step that fits the row, up to a cap",
    params: &[C, EPSILON],
    build: |settings| {
        let rule =
            Rule::PassiveAggressive { c: settings.number(&C), epsilon: settings.number(&EPSILON) };
        Ok(Box::new(Linear { rule, state: State::default() }))
    },
};

enum Rule {
    Gradient(f64),
    PassiveAggressive { c: f64, epsilon: f64 },
}

struct Linear {
    rule: Rule,
    state: State,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    /// It starts as the first label.
    bias: Option<f64>,
    weights: FeatureTable<f64>,
    usual_residual: f64,
    residuals: f64,
}

impl Learner<Regression> for Linear {
    fn predict(&self, row: Row<'_>) -> f64 {
        let State { bias, weights, .. } = &self.state;
        let terms =
            row.tame().map(|f| weights.get(f.index()).map_or(0.0, |weight| weight * f.value()));
        within_range(bias.unwrap_or(0.0) + terms.sum::<f64>())
    }

    fn weights(&self) -> Option<Weights> {
        let State { bias, weights, .. } = &self.state;
        Some(Weights { bias: bias.unwrap_or(0.0), features: weights.as_slice().to_vec() })
    }

    fn learn(&mut self, example: Example<'_, f64>) -> Outcome {
        let prediction = self.predict(example.row());
        let State { bias, weights, usual_residual: usual, residuals } = &mut self.state;
        let residual = if bias.is_some() { example.label() - prediction } else { 0.0 };
        let size =
            if *usual > 0.0 { residual.abs().min(MAX_RESIDUAL * *usual) } else { residual.abs() };
        // Exact fits say nothing of the size of a miss.
        if size > 0.0 {
            *residuals = MEMORY.min(*residuals + 1.0);
            *usual += (size - *usual) / *residuals;
        }
        let length = 1.0 + example.row().tame().map(|f| f.value() * f.value()).sum::<f64>();
        let step = match self.rule {
            Rule::Gradient(rate) => (rate * example.weight()).min(1.0) * size / length,
            Rule::PassiveAggressive { c, epsilon } => {
                ((size - epsilon * *usual).max(0.0) / length).min(c * example.weight() * *usual)
            }
        };
        let step = step.copysign(residual);
        *bias.get_or_insert(example.label()) += step;
        example.row().tame().for_each(|f| *weights.slot(f.index()) += step * f.value());
        Outcome::stable(prediction)
    }
}

impl Persist for Linear {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.state);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.state = input.read()?;
        let State { bias, weights, usual_residual, residuals } = &self.state;
        let is_finite = bias
            .iter()
            .chain(weights.as_slice())
            .chain([usual_residual])
            .all(|value| value.is_finite());
        StateError::unless(is_finite && *residuals >= 0.0, "a weight is out of range")
    }
}
