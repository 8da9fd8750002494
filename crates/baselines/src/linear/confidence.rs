use serde::{Deserialize, Serialize};
use stream_core::{Domain, Learner, LearnerEntry, Param, Settings, SpecError};

use super::passive_aggressive::C;
use super::{Cells, Part, Rule, Step};

const PHI: Param = Param::new(
    "phi",
    "1",
    Domain::Closed(1e-6, 1e3),
    "standard deviations by which each row should be right",
);

/// On a noisy stream the variances shrink geometrically, and would reach 0.
const MIN_VARIANCE: f64 = 1e-100;

/// `cw`, confidence-weighted: each weight has a variance, and the less certain ones move most.
///
/// # Equations
///
/// The variances `Σ` start at 1. With `m = s*w.x`, `V = sum(Σ*x²)`, `ψ = 1 + φ²/2` and
/// `ξ = 1 + φ²`, if `m < φ*sqrt(V)`:
///
/// ```text
/// a = (-m*ψ + sqrt(m²φ⁴/4 + V*φ²*ξ)) / (V*ξ)
/// sqrt(U) = 2V / (a*V*φ + sqrt(a²V²φ² + 4V))
/// w += a*s*Σ*x        1/Σ += a*φ*x² / sqrt(U)
/// ```
///
/// A row's weight below 1 multiplies `a`. One above 1 adds nothing: the full step already gives the
/// row the margin that it asks for.
///
/// # Parameters
///
/// `phi` (1) is φ.
///
/// # Example
///
/// ```
/// # use stream_core::{Example, RowBuf};
/// let mut model = baselines::catalog().learner("cw:phi=0.5")?.build();
/// let row = RowBuf::from_dense(&[2.0]);
/// model.learn(Example::new(row.as_row(), true));
/// assert!(model.predict(row.as_row()) > 0.5);
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Crammer, Dredze and Pereira 2008, with a diagonal covariance.
pub const CW: LearnerEntry = LearnerEntry {
    name: "cw",
    summary: "confidence-weighted: the least certain weights move most",
    params: &[PHI],
    build: |settings| build(settings, Softness::Hard),
};

/// `scw1`, soft confidence-weighted: [`CW`] with a cap on each step, to withstand noise.
///
/// # Equations
///
/// Those of [`CW`], with `a` at most `c`.
///
/// # Parameters
///
/// `phi` (1), and `c` (1), which a row's weight multiplies.
///
/// # Example
///
/// ```
/// # use stream_core::{Example, RowBuf};
/// let mut model = baselines::catalog().learner("scw1:c=0.1")?.build();
/// let row = RowBuf::from_dense(&[2.0]);
/// model.learn(Example::new(row.as_row(), true));
/// assert_eq!(model.weights().unwrap().features, [0.2]);
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Wang et al. 2012, SCW-I.
pub const SCW1: LearnerEntry = LearnerEntry {
    name: "scw1",
    summary: "soft confidence-weighted, with a cap on each step",
    params: &[PHI, C],
    build: |settings| build(settings, Softness::Capped(settings.number(&C))),
};

/// `scw2`, soft confidence-weighted: [`CW`] with every step damped, to withstand noise.
///
/// # Equations
///
/// Those of [`CW`], with `n = V + 1/(2c)` and
///
/// ```text
/// a = (-(2mn + φ²mV) + φ*sqrt(φ²m²V² + 4nV(n + Vφ²))) / (2(n² + nVφ²))
/// ```
///
/// # Parameters
///
/// `phi` (1), and `c` (1), which a row's weight multiplies.
///
/// # Example
///
/// ```
/// # use stream_core::{Example, RowBuf};
/// let mut model = baselines::catalog().learner("scw2:c=0.1")?.build();
/// let row = RowBuf::from_dense(&[2.0]);
/// model.learn(Example::new(row.as_row(), true));
/// assert!(model.predict(row.as_row()) > 0.5);
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Wang et al. 2012, SCW-II.
pub const SCW2: LearnerEntry = LearnerEntry {
    name: "scw2",
    summary: "soft confidence-weighted, with each step damped",
    params: &[PHI, C],
    build: |settings| build(settings, Softness::Damped(settings.number(&C))),
};

fn build(settings: &Settings, softness: Softness) -> Result<Box<dyn Learner>, SpecError> {
    ConfidenceWeighted { phi: settings.number(&PHI), softness }.into_learner()
}

enum Softness {
    Hard,
    Capped(f64),
    Damped(f64),
}

struct ConfidenceWeighted {
    phi: f64,
    softness: Softness,
}

impl ConfidenceWeighted {
    /// SCW-II's `a`. With `n = V` it is CW's.
    #[inline]
    fn step_size(&self, m: f64, v: f64, n: f64) -> f64 {
        let spread = v * self.phi * self.phi;
        let root = (spread * m * m * v + 4.0 * n * v * (n + spread)).sqrt();
        (self.phi * root - m * (2.0 * n + spread)) / (2.0 * n * (n + spread))
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Belief {
    mean: f64,
    variance: f64,
}

impl Default for Belief {
    fn default() -> Self {
        Self { mean: 0.0, variance: 1.0 }
    }
}

impl Part for Belief {
    fn is_sound(&self) -> bool {
        self.mean.is_finite() && (MIN_VARIANCE..=1.0).contains(&self.variance)
    }
}

impl Rule for ConfidenceWeighted {
    type Cell = Belief;
    type Shared = ();

    #[inline]
    fn weight(&self, _: &(), belief: &Belief) -> f64 {
        belief.mean
    }

    #[inline]
    fn update(&self, _: &mut (), cells: &mut Cells<Belief>, step: Step<'_>) {
        let (example, m) = (step.example, step.margin());
        let v = cells.sum(example.row(), |belief, x| belief.variance * x * x);
        if m >= self.phi * v.sqrt() {
            return;
        }
        let size = match self.softness {
            Softness::Hard => self.step_size(m, v, v) * example.weight().min(1.0),
            Softness::Capped(c) => self.step_size(m, v, v).min(c * example.weight()),
            Softness::Damped(c) => self.step_size(m, v, v + 0.5 / (c * example.weight())),
        };
        if size <= 0.0 {
            return;
        }
        let reach = size * v * self.phi;
        let gain = size * self.phi * (reach + (reach * reach + 4.0 * v).sqrt()) / (2.0 * v);
        cells.change(example.row(), |belief, x| {
            let lever = belief.variance * x;
            belief.mean += size * example.sign() * lever;
            belief.variance = (belief.variance / (1.0 + gain * lever * x)).max(MIN_VARIANCE);
        });
    }
}
