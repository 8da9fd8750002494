use stream_core::{Domain, LearnerEntry, Param};

use super::{Cells, Rule, Step};

pub(super) const C: Param =
    Param::new("c", "1", Domain::Closed(1e-12, 1e12), "how far one row may move the weights");

/// `pa1`, passive-aggressive: the least change that gives a row a margin of 1, up to a cap.
///
/// # Equations
///
/// With the label `s = ±1` and `loss = max(0, 1 - s*w.x)`: `w += min(c, loss/‖x‖²) * s*x`.
///
/// # Parameters
///
/// `c` (1), which a row's weight multiplies.
///
/// # Example
///
/// ```
/// # use stream_core::{Example, RowBuf};
/// let mut model = baselines::catalog().learner("pa1:c=0.1")?.build();
/// let row = RowBuf::from_dense(&[2.0]);
/// model.learn(Example::new(row.as_row(), true));
/// assert_eq!(model.weights().unwrap().features, [0.2]);
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Crammer et al. 2006, PA-I.
pub const PA1: LearnerEntry = LearnerEntry {
    name: "pa1",
    summary: "passive-aggressive, with a cap on each step",
    params: &[C],
    build: |settings| PassiveAggressive::Capped(settings.number(&C)).into_learner(),
};

/// `pa2`, passive-aggressive: [`PA1`] with every step damped instead of capped.
///
/// # Equations
///
/// `w += loss/(‖x‖² + 1/(2c)) * s*x`.
///
/// # Parameters
///
/// `c` (1), which a row's weight multiplies.
///
/// # Example
///
/// ```
/// # use stream_core::{Example, RowBuf};
/// let mut model = baselines::catalog().learner("pa2:c=0.1")?.build();
/// let row = RowBuf::from_dense(&[2.0]);
/// model.learn(Example::new(row.as_row(), true));
/// assert_eq!(model.weights().unwrap().features, [0.2]);
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Crammer et al. 2006, PA-II.
pub const PA2: LearnerEntry = LearnerEntry {
    name: "pa2",
    summary: "passive-aggressive, with each step damped",
    params: &[C],
    build: |settings| PassiveAggressive::Damped(settings.number(&C)).into_learner(),
};

enum PassiveAggressive {
    Capped(f64),
    Damped(f64),
}

impl Rule for PassiveAggressive {
    type Cell = f64;
    type Shared = ();

    #[inline]
    fn weight(&self, _: &(), weight: &f64) -> f64 {
        *weight
    }

    #[inline]
    fn update(&self, _: &mut (), cells: &mut Cells<f64>, step: Step<'_>) {
        let (loss, example) = (1.0 - step.margin(), step.example);
        if loss <= 0.0 {
            return;
        }
        let size = match *self {
            Self::Capped(c) => (loss / step.squared_length()).min(c * example.weight()),
            Self::Damped(c) => loss / (step.squared_length() + 0.5 / (c * example.weight())),
        };
        cells.change(example.row(), |weight, x| *weight += size * example.sign() * x);
    }
}
