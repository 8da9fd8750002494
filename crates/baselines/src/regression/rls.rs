//! Recursive least squares.

use serde::{Deserialize, Serialize};
use stream_core::{
    Domain, Example, Learner, LearnerEntry, Outcome, Param, Persist, Regression, Row, StateError,
    StateReader, StateWriter, Weights,
};

use super::range::within_range;

const FORGETTING: Param = Param::new(
    "forgetting",
    "0.999",
    Domain::Closed(0.5, 1.0),
    "weight of a row relative to the next",
);
const L2: Param = Param::new(
    "l2",
    "1e-6",
    Domain::Closed(1e-12, 1e12),
    "ridge penalty, which is forgotten as a row is",
);
const FEATURES: Param = Param::new(
    "features",
    "256",
    Domain::Count(1, 4096),
    "first features, which are the only ones used",
);

/// The weights that minimise the squared errors of all rows so far, each row counting `forgetting`
/// times as much as the next. With `P` the inverse of the weighted sum of `x x'`:
///
/// ```text
/// k = P x / (forgetting / weight + x'P x)      w += k (y - w·x)      P = (P - k x'P) / forgetting
/// ```
///
/// `P` is kept as Bierman's factors `U D U'`, which stay positive whatever the columns' scales. No
/// entry of `D` grows past `1 / l2`, so a feature that falls silent cannot wind it up. A row costs
/// the square of the number of features. Being least squares, it is thrown by a wild label.
pub(crate) const ENTRY: LearnerEntry<Regression> = LearnerEntry {
    name: "rls",
    summary: "recursive least squares with a forgetting factor",
    params: &[FORGETTING, L2, FEATURES],
    build: |settings| {
        let (forgetting, prior) = (settings.number(&FORGETTING), 1.0 / settings.number(&L2));
        Ok(Box::new(Rls {
            forgetting,
            prior,
            features: settings.count(&FEATURES),
            state: State::default(),
        }))
    },
};

struct Rls {
    forgetting: f64,
    prior: f64,
    features: usize,
    state: State,
}

/// The first input is a constant, whose weight starts as the first label.
#[derive(Default, Serialize, Deserialize)]
struct State {
    weights: Vec<f64>,
    /// Column `j` of `U` down to its diagonal, where `D` stands in place of the 1.
    factors: Vec<Vec<f64>>,
}

impl Rls {
    fn inputs<'a>(&self, row: Row<'a>) -> impl Iterator<Item = (usize, f64)> + Clone + use<'a> {
        let features = self.features;
        let used = row.tame().filter(move |feature| (feature.index() as usize) < features);
        [(0, 1.0)]
            .into_iter()
            .chain(used.map(|feature| (feature.index() as usize + 1, feature.value())))
    }
}

impl Learner<Regression> for Rls {
    fn predict(&self, row: Row<'_>) -> f64 {
        let term = |(input, value): (usize, f64)| {
            self.state.weights.get(input).map_or(0.0, |weight| weight * value)
        };
        within_range(self.inputs(row).map(term).sum())
    }

    fn weights(&self) -> Option<Weights> {
        let (&bias, features) = self.state.weights.split_first().unwrap_or((&0.0, &[]));
        Some(Weights { bias, features: features.to_vec() })
    }

    fn learn(&mut self, example: Example<'_, f64>) -> Outcome {
        let (prediction, inputs) = (self.predict(example.row()), self.inputs(example.row()));
        let State { weights, factors } = &mut self.state;
        let residual = if weights.is_empty() { 0.0 } else { example.label() - prediction };
        for input in weights.len()..=inputs.clone().map(|(input, _)| input).max().unwrap_or(0) {
            weights.push(if input == 0 { example.label() } else { 0.0 });
            factors.push([vec![0.0; input], vec![self.prior]].concat());
        }
        let (mut gain, mut variance) =
            (Vec::with_capacity(weights.len()), self.forgetting / example.weight());
        for (j, column) in factors.iter_mut().enumerate() {
            let along = |(input, value): (usize, f64)| {
                if input < j { column[input] * value } else { f64::from(input == j) * value }
            };
            let projection: f64 = inputs.clone().map(along).sum();
            let (reach, before) = (column[j] * projection, variance);
            variance += reach * projection;
            column[j] = (column[j] * (before / variance) / self.forgetting).min(self.prior);
            for (entry, gain) in column.iter_mut().zip(&mut gain) {
                (*entry, *gain) = (*entry - *gain * (projection / before), *gain + *entry * reach);
            }
            gain.push(reach);
        }
        weights
            .iter_mut()
            .zip(gain)
            .for_each(|(weight, gain)| *weight += gain / variance * residual);
        if !self.state.is_sound() {
            self.state = State::default();
        }
        Outcome::stable(prediction)
    }
}

impl State {
    fn is_sound(&self) -> bool {
        let has_shape = |(j, column): (usize, &Vec<f64>)| column.len() == j + 1 && column[j] >= 0.0;
        self.weights.len() == self.factors.len()
            && self.weights.iter().all(|weight| weight.is_finite())
            && self.factors.iter().enumerate().all(has_shape)
    }
}

impl Persist for Rls {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.state);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.state = input.read()?;
        StateError::unless(self.state.is_sound(), "its covariance is malformed")
    }
}
