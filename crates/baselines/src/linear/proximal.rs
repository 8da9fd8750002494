use serde::{Deserialize, Serialize};
use stream_core::math::soft_threshold;
use stream_core::{Domain, LearnerEntry, Param};

use super::{Cells, Part, Rule, Step};

const PENALTY: Domain = Domain::Closed(0.0, 1e12);
const ALPHA: Param = Param::new("alpha", "1", Domain::Closed(1e-12, 1e12), "learning rate");
const BETA: Param = Param::new("beta", "0", PENALTY, "damping of a feature's first steps");
const L1: Param = Param::new("l1", "1", PENALTY, "L1 penalty, which makes weights zero");
const L2: Param = Param::new("l2", "1", PENALTY, "L2 penalty, which keeps weights small");
const DECAY: Param = Param::new(
    "decay",
    "0.9",
    Domain::Above(0.0, 1.0),
    "share of the past weights' pull that outlasts a row",
);

/// Without `l2` or `beta`, the divisor of a weight can fade to nothing.
const MIN_DIVISOR: f64 = 1e-12;

/// `ftrl-proximal`: logistic regression with a learning rate for each feature, and sparse weights.
///
/// # Equations
///
/// Those of [`TDAP`], with a decay of 1 and the divisor `l2 + beta/alpha + d`.
///
/// # Parameters
///
/// `alpha` (1), `beta` (0), `l1` (1) and `l2` (1).
///
/// # Example
///
/// ```
/// # use stream_core::{Example, RowBuf};
/// let mut model = baselines::catalog().learner("ftrl-proximal")?.build();
/// let row = RowBuf::from_dense(&[4.0]);
/// model.learn(Example::new(row.as_row(), true));
/// assert_eq!(model.weights().unwrap().features, [1.0 / 3.0]);
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// McMahan et al. 2013, Algorithm 1.
pub const FTRL_PROXIMAL: LearnerEntry = LearnerEntry {
    name: "ftrl-proximal",
    summary: "logistic regression with a learning rate per feature and sparse weights",
    params: &[ALPHA, BETA, L1, L2],
    build: |settings| {
        let [alpha, beta, l1, l2] = [ALPHA, BETA, L1, L2].map(|param| settings.number(&param));
        Proximal { stiffness: 1.0 / alpha, decay: 1.0, l1, l2: l2 + beta / alpha }.into_learner()
    },
};

/// `tdap`, the time-decaying adaptive prediction: FTRL-Proximal whose past weights fade.
///
/// # Equations
///
/// For each feature of a row, with `u`, `v`, `d` and `h` starting at 0:
///
/// ```text
/// z = v - h        w = 0 if |z| <= l1, else -(z - l1*sign(z)) / (l2 + d)
/// g = (p - y)*x    σ = (sqrt(u + g²) - sqrt(u)) / alpha
/// u += g²    v += g    d = decay*(d + σ)    h = decay*(h + σ*w)
/// ```
///
/// A row's weight multiplies `g`.
///
/// # Parameters
///
/// `alpha` (1), `decay` (0.9), `l1` (1) and `l2` (1).
///
/// # Example
///
/// ```
/// # use stream_core::{Example, RowBuf};
/// let mut model = baselines::catalog().learner("tdap:decay=0.5")?.build();
/// let row = RowBuf::from_dense(&[4.0]);
/// model.learn(Example::new(row.as_row(), true));
/// assert_eq!(model.weights().unwrap().features, [0.5]);
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Tan et al. 2016.
pub const TDAP: LearnerEntry = LearnerEntry {
    name: "tdap",
    summary: "FTRL-Proximal whose past weights fade at a fixed rate",
    params: &[ALPHA, DECAY, L1, L2],
    build: |settings| {
        let [alpha, decay, l1, l2] = [ALPHA, DECAY, L1, L2].map(|param| settings.number(&param));
        Proximal { stiffness: 1.0 / alpha, decay, l1, l2 }.into_learner()
    },
};

struct Proximal {
    /// `1/alpha`
    stiffness: f64,
    decay: f64,
    l1: f64,
    l2: f64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Cell {
    /// Follows from the rest, and is kept so that predicting divides nothing.
    weight: f64,
    /// `sqrt(u)`
    gradient_length: f64,
    /// `v`
    gradients: f64,
    /// `d`
    pull: f64,
    /// `h`
    past_weights: f64,
}

impl Part for Cell {
    fn is_sound(&self) -> bool {
        let Self { weight, gradient_length, gradients, pull, past_weights } = *self;
        [weight, gradient_length, gradients, pull, past_weights].iter().all(Part::is_sound)
    }
}

impl Rule for Proximal {
    type Cell = Cell;
    type Shared = ();

    #[inline]
    fn weight(&self, _: &(), cell: &Cell) -> f64 {
        cell.weight
    }

    #[inline]
    fn update(&self, _: &mut (), cells: &mut Cells<Cell>, step: Step<'_>) {
        let margin_gradient = step.margin_gradient();
        cells.change(step.example.row(), |cell, x| {
            let (gradient, before) = (margin_gradient * x, cell.gradient_length);
            cell.gradient_length = (before * before + gradient * gradient).sqrt();
            let sigma = (cell.gradient_length - before) * self.stiffness;
            cell.gradients += gradient;
            cell.pull = self.decay * (cell.pull + sigma);
            cell.past_weights = self.decay * (cell.past_weights + sigma * cell.weight);
            cell.weight = soft_threshold(cell.past_weights - cell.gradients, self.l1)
                / (self.l2 + cell.pull).max(MIN_DIVISOR);
        });
    }
}
