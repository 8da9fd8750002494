use serde::{Deserialize, Serialize};
use stream_core::math::{pow, soft_threshold};
use stream_core::{Domain, LearnerEntry, Param};

use super::{Cells, Part, Rule, Step};

const POSITIVE: Domain = Domain::Closed(1e-12, 1e12);
const RATE: Param = Param::new("rate", "0.1", POSITIVE, "learning rate");
const POWER: Param = Param::new(
    "power",
    "0",
    Domain::Closed(0.0, 1.0),
    "the rate is divided by the row's number to this power",
);
const L1: Param =
    Param::new("l1", "0.0001", Domain::Closed(0.0, 1e12), "L1 penalty, which makes weights zero");
const GAMMA: Param = Param::new("gamma", "1", POSITIVE, "the larger, the smaller the steps");

/// `sgd`: logistic regression by stochastic gradient descent.
///
/// # Equations
///
/// At row `t`, `w -= rate/t^power * (p - y)*x`. A row's weight multiplies `p - y`.
///
/// # Parameters
///
/// `rate` (0.1) and `power` (0, a constant rate, which can follow a drift).
///
/// # Example
///
/// ```
/// # use stream_core::{Example, RowBuf};
/// let mut model = baselines::catalog().learner("sgd:rate=0.5")?.build();
/// let row = RowBuf::from_dense(&[2.0]);
/// model.learn(Example::new(row.as_row(), true));
/// assert_eq!(model.weights().unwrap().features, [0.5]);
/// # Ok::<(), stream_core::SpecError>(())
/// ```
pub const SGD: LearnerEntry = LearnerEntry {
    name: "sgd",
    summary: "logistic regression by stochastic gradient descent",
    params: &[RATE, POWER],
    build: |settings| {
        Sgd { rate: settings.number(&RATE), power: settings.number(&POWER) }.into_learner()
    },
};

/// `rda`, regularised dual averaging: sparse logistic regression from the mean of all gradients.
///
/// # Equations
///
/// After `t` rows, with `g` the mean of `(p - y)*x`: `w = 0` if `|g| <= l1`, else
/// `-sqrt(t)/gamma * (g - l1*sign(g))`. A row's weight multiplies `p - y`.
///
/// # Parameters
///
/// `l1` (0.0001) and `gamma` (1).
///
/// # Example
///
/// ```
/// # use stream_core::{Example, RowBuf};
/// let mut model = baselines::catalog().learner("rda:l1=0.75")?.build();
/// let row = RowBuf::from_dense(&[2.0]);
/// model.learn(Example::new(row.as_row(), true));
/// assert_eq!(model.weights().unwrap().features, [0.25]);
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Xiao 2010.
pub const RDA: LearnerEntry = LearnerEntry {
    name: "rda",
    summary: "sparse logistic regression by regularised dual averaging",
    params: &[L1, GAMMA],
    build: |settings| {
        Rda { l1: settings.number(&L1), gamma: settings.number(&GAMMA) }.into_learner()
    },
};

/// The number of rows so far, and the step size that follows from it.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Clock {
    rows: f64,
    rate: f64,
}

impl Part for Clock {
    fn is_sound(&self) -> bool {
        [self.rows, self.rate].iter().all(|value| (0.0..1e30).contains(value))
    }
}

struct Sgd {
    rate: f64,
    power: f64,
}

impl Rule for Sgd {
    type Cell = f64;
    type Shared = Clock;

    #[inline]
    fn weight(&self, _: &Clock, weight: &f64) -> f64 {
        *weight
    }

    #[inline]
    fn update(&self, clock: &mut Clock, cells: &mut Cells<f64>, step: Step<'_>) {
        clock.rows += 1.0;
        clock.rate = self.rate * pow(clock.rows, -self.power);
        let size = clock.rate * step.margin_gradient();
        cells.change(step.example.row(), |weight, x| *weight -= size * x);
    }
}

struct Rda {
    l1: f64,
    gamma: f64,
}

impl Rule for Rda {
    type Cell = f64;
    type Shared = Clock;

    #[inline]
    fn weight(&self, clock: &Clock, descent: &f64) -> f64 {
        clock.rate * soft_threshold(*descent, self.l1 * clock.rows)
    }

    #[inline]
    fn update(&self, clock: &mut Clock, cells: &mut Cells<f64>, step: Step<'_>) {
        clock.rows += 1.0;
        clock.rate = 1.0 / (self.gamma * clock.rows.sqrt());
        let margin_gradient = step.margin_gradient();
        cells.change(step.example.row(), |descent, x| *descent -= margin_gradient * x);
    }
}
