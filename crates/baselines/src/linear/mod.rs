//! What the linear learners share: a cell of state per feature, and the margin.

pub(crate) mod alma;
pub(crate) mod confidence;
pub(crate) mod gradient;
pub(crate) mod passive_aggressive;
pub(crate) mod proximal;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use stream_core::math::sigmoid;
use stream_core::{
    Example, FeatureTable, Learner, Outcome, Persist, Row, SpecError, StateError, StateReader,
    StateWriter, Weights,
};

/// A piece of a linear learner's state.
trait Part: Copy + Default + Serialize + DeserializeOwned + Send + Sync {
    /// Whether learning can have produced it.
    fn is_sound(&self) -> bool;
}

impl Part for () {
    fn is_sound(&self) -> bool {
        true
    }
}

impl Part for f64 {
    fn is_sound(&self) -> bool {
        self.is_finite()
    }
}

/// The parameters and the update of one linear learner.
trait Rule: Send + Sync + Sized + 'static {
    /// What it keeps for each feature.
    type Cell: Part;
    /// What it keeps once.
    type Shared: Part;

    fn weight(&self, shared: &Self::Shared, cell: &Self::Cell) -> f64;

    fn update(&self, shared: &mut Self::Shared, cells: &mut Cells<Self::Cell>, step: Step<'_>);

    fn into_learner(self) -> Result<Box<dyn Learner>, SpecError> {
        Ok(Box::new(Linear { rule: self, shared: Default::default(), cells: Cells::default() }))
    }
}

/// An example, and what the model made of it.
#[derive(Clone, Copy)]
struct Step<'a> {
    example: Example<'a>,
    /// `w.x`
    activation: f64,
    probability: f64,
}

impl Step<'_> {
    /// Positive when the prediction was right.
    #[inline]
    fn margin(self) -> f64 {
        self.example.sign() * self.activation
    }

    /// The derivative of the weighted logistic loss by `w.x`.
    #[inline]
    fn margin_gradient(self) -> f64 {
        (self.probability - self.example.target()) * self.example.weight()
    }

    /// `‖x‖²`, the bias included.
    #[inline]
    fn squared_length(self) -> f64 {
        self.example.row().tame().fold(1.0, |sum, f| sum + f.value() * f.value())
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Cells<T> {
    bias: T,
    features: FeatureTable<T>,
}

impl<T: Part> Cells<T> {
    /// Adds up `term(cell, x)` over the bias and the features of a row.
    #[inline]
    fn sum(&self, row: Row<'_>, term: impl Fn(&T, f64) -> f64) -> f64 {
        let unseen = T::default();
        row.tame().fold(term(&self.bias, 1.0), |sum, feature| {
            sum + term(self.features.get(feature.index()).unwrap_or(&unseen), feature.value())
        })
    }

    /// Calls `change(cell, x)` on the bias and the features of a row.
    #[inline]
    fn change(&mut self, row: Row<'_>, change: impl Fn(&mut T, f64)) {
        change(&mut self.bias, 1.0);
        for feature in row.tame() {
            change(self.features.slot(feature.index()), feature.value());
        }
    }
}

struct Linear<R: Rule> {
    rule: R,
    shared: R::Shared,
    cells: Cells<R::Cell>,
}

impl<R: Rule> Linear<R> {
    #[inline]
    fn activation(&self, row: Row<'_>) -> f64 {
        self.cells.sum(row, |cell, x| self.rule.weight(&self.shared, cell) * x)
    }
}

/// The sigmoid, kept above 0.5 for any positive activation. On a noisy stream CW's weights shrink
/// until the sigmoid would round every answer to a no.
#[inline]
fn score(activation: f64) -> f64 {
    let probability = sigmoid(activation);
    if probability == 0.5 && activation > 0.0 { probability.next_up() } else { probability }
}

impl<R: Rule> Learner for Linear<R> {
    fn predict(&self, row: Row<'_>) -> f64 {
        score(self.activation(row))
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        let activation = self.activation(example.row());
        let probability = score(activation);
        let step = Step { example, activation, probability };
        self.rule.update(&mut self.shared, &mut self.cells, step);
        Outcome::stable(probability)
    }

    fn weights(&self) -> Option<Weights> {
        let weight = |cell| self.rule.weight(&self.shared, cell);
        let features = self.cells.features.as_slice().iter().map(weight).collect();
        Some(Weights { bias: weight(&self.cells.bias), features })
    }
}

impl<R: Rule> Persist for Linear<R> {
    fn save(&self, out: &mut StateWriter) {
        out.write(&(&self.shared, &self.cells));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        (self.shared, self.cells) = input.read()?;
        let mut cells = self.cells.features.as_slice().iter().chain([&self.cells.bias]);
        StateError::unless(
            self.shared.is_sound() && cells.all(Part::is_sound),
            "a weight is out of range",
        )
    }
}
