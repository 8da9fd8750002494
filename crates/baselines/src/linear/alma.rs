use serde::{Deserialize, Serialize};
use stream_core::{Domain, LearnerEntry, Param};

use super::{Cells, Part, Rule, Step};

const ALPHA: Param = Param::new(
    "alpha",
    "0.9",
    Domain::Above(0.0, 1.0),
    "share of the widest margin that it may give up",
);

/// Below this, the shared scale is multiplied into the weights before they can overflow.
const MIN_SCALE: f64 = 1e-100;

/// `alma`, the approximate large margin algorithm: a perceptron that also corrects narrow wins.
///
/// # Equations
///
/// With `x` scaled to unit length, the label `s = ±1` and `k` starting at 1: if
/// `s*w.x <= (1 - alpha)/(alpha*sqrt(k))`, then `w += sqrt(2/k) * s*x`, `w` is projected onto the
/// unit ball, and `k += 1`. A row's weight multiplies both additions.
///
/// # Parameters
///
/// `alpha` (0.9).
///
/// # Example
///
/// ```
/// # use stream_core::{Example, RowBuf};
/// let mut model = baselines::catalog().learner("alma:alpha=0.7")?.build();
/// let row = RowBuf::from_dense(&[2.0]);
/// model.learn(Example::new(row.as_row(), true));
/// assert!(model.predict(row.as_row()) > 0.5);
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Gentile 2001, with p = 2.
pub const ALMA: LearnerEntry = LearnerEntry {
    name: "alma",
    summary: "a perceptron that approximates the widest margin",
    params: &[ALPHA],
    build: |settings| {
        let alpha = settings.number(&ALPHA);
        Alma { first_margin: (1.0 - alpha) / alpha }.into_learner()
    },
};

struct Alma {
    first_margin: f64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Shared {
    /// `k`
    corrections: f64,
    /// Multiplies every cell, so that a projection need not visit them.
    scale: f64,
    /// `‖w‖²`
    squared_length: f64,
}

impl Default for Shared {
    fn default() -> Self {
        Self { corrections: 1.0, scale: 1.0, squared_length: 0.0 }
    }
}

impl Part for Shared {
    fn is_sound(&self) -> bool {
        self.corrections >= 1.0
            && (MIN_SCALE..=1.0).contains(&self.scale)
            && (0.0..=1.0).contains(&self.squared_length)
    }
}

impl Rule for Alma {
    type Cell = f64;
    type Shared = Shared;

    #[inline]
    fn weight(&self, shared: &Shared, cell: &f64) -> f64 {
        shared.scale * cell
    }

    #[inline]
    fn update(&self, shared: &mut Shared, cells: &mut Cells<f64>, step: Step<'_>) {
        let (length, root) = (step.squared_length().sqrt(), shared.corrections.sqrt());
        if step.margin() * root > self.first_margin * length {
            return;
        }
        let example = step.example;
        let rate = example.weight() * std::f64::consts::SQRT_2 / root;
        let size = rate * example.sign() / (length * shared.scale);
        cells.change(example.row(), |cell, x| *cell += size * x);
        shared.corrections += example.weight();

        let grown = shared.squared_length + rate * (2.0 * step.margin() / length + rate);
        shared.squared_length = grown.clamp(0.0, 1.0);
        if grown > 1.0 {
            shared.scale /= grown.sqrt();
        }
        if shared.scale < MIN_SCALE {
            for cell in cells.features.as_mut_slice().iter_mut().chain([&mut cells.bias]) {
                *cell *= shared.scale;
            }
            shared.scale = 1.0;
        }
    }
}
