//! The default learner of driftline, which has nothing to tune.
//!
//! No one memory length suits every stream, and no one kind of model, so `auto` runs many side by
//! side and lets the answers that were served choose among them. [`auto`] builds it for any task.
//!
//! | folder | job |
//! |---|---|
//! | `binary`, `multiclass`, `regression` | the learner of each task, and the experts that are its own |
//! | `tabular` | target statistics and boosted trees, on top of the online experts' margin; the batch model |
//! | `linear`, `gbdt` | Kalman filters and a softmax; gradient-boosted trees, fitted on another thread |
//! | `features` | the scaler, a row's columns and groups, and their target statistics |
//! | `delay` | the arbiter, which keeps answers safe under late, stale and biased labels |
//! | `ensemble` | mixing, gating, sample weights and the drift alarm |
//! | `loss`, `simd` | objectives and observations; arithmetic on many numbers at once |
//! | `trace` | what each expert said when a row was served |
//! | `state` | the sections of saved state, and the readers of old files |
//!
//! The `featurizer` crate stands in front, with codes and activity, and advises on keys and columns.
//!
//! # Equations
//!
//! Each online expert of binary classification is eight Kalman filters for logistic regression, the
//! *lanes*, which differ in their prior variance and in the variance `q` that a weight gains with
//! each row. With mean `μ` and covariance `S`, a lane answers a row `x` and learns its label `y`:
//!
//! ```text
//! m = μ·x      s = x'Sx      p = sigmoid(m / sqrt(1 + πs/8))      c = max(p(1-p), 1e-4)
//! μ += Sx (y-p) / (1+cs)     S += q I - Sx (Sx)' c / (1+cs)
//! ```
//!
//! A row's weight, relative to its class's, multiplies `y-p` and `c`. The experts differ in what `x` is:
//!
//! | expert | inputs | covariance |
//! |---|---|---|
//! | bank | every feature, scaled as by [`Scale`], and the last label | diagonal |
//! | joint | the 13 most relevant of those, and the bank's margin from the rest | full |
//! | forest | the leaves of 16 boosted trees, regrown in turn on recent rows | diagonal |
//! | stack | the margins of the other experts and of a gradient learner | full |
//!
//! A fifth expert compares the distances to the nearest recent positives and negatives. Lanes, and
//! then experts, are averaged by their posterior weights, with a small fixed share handed back
//! after each row. A row of which the bank is sure goes to no other of these, and the forest and the stack
//! are gated off between trials unless they lower the loss.
//!
//! # Parameters
//!
//! `auto` and `auto-fast` have none. `scale` has `base`, the learner that it stands in front of.
//!
//! # Example
//!
//! ```
//! use stream_core::{Example, Learner, RowBuf};
//! use tracker::Auto;
//!
//! // A band in one unscaled column, which no linear model can learn.
//! let mut model = Auto::default();
//! for t in 0..2000 {
//!     let price = f64::from(t * 7919 % 1000);
//!     let row = RowBuf::from_dense(&[price]);
//!     model.learn(Example::new(row.as_row(), (400.0..600.0).contains(&price)));
//! }
//! let yes = |price| model.predict(RowBuf::from_dense(&[price]).as_row()) > 0.5;
//! assert_eq!([200.0, 500.0, 800.0].map(yes), [false, true, false]);
//! ```
//!
//! # Paper
//!
//! `auto` is driftline's own. It takes the step that the FTRL-ADP paper leaves for later: a
//! forgetting factor that adapts in the manner of recursive least squares.

mod binary;
mod catalog;
mod delay;
mod ensemble;
mod features;
mod gbdt;
mod linear;
mod loss;
mod multiclass;
mod regression;
mod simd;
mod state;
mod tabular;
mod trace;

pub use binary::Auto;
pub use catalog::{AutoTask, LEARNERS, MULTICLASS_LEARNERS, REGRESSORS, auto};
pub use ensemble::{Part, Parts};
pub use features::Scale;
pub use gbdt::{Estimate, QuantileTrees, TrainingSet};
