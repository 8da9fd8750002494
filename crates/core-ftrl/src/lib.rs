//! Follow the Regularized Leader with a decaying proximal term: FTRL-P, FTRL-DP and FTRL-ADP.
//!
//! Online logistic regression that is pulled towards its own past weights, recent ones most. A
//! [`DecaySchedule`] says how fast the older ones fade.
//!
//! # Equations
//!
//! Each feature keeps `v` and `h`, from 0; the model keeps `r`, from 1. For the features of a row,
//! and a bias of value 1 that is penalised like any other:
//!
//! ```text
//! z = v - lp*h        w = 0 if |z| <= l1, else -(z - l1*sign(z)) / (l2 + lp*r)
//! p = sigmoid(w.x)    γ = the schedule's answer to this row
//! v += (p - y)*x      h = γ*h + w      r = γ*r + 1
//! ```
//!
//! As in the authors' code, absent features are not decayed. A row's weight multiplies `p - y`.
//!
//! # Parameters
//!
//! `l1`, `l2` and `lp` ([`Penalties`]) are 1 by default. `ftrl-p` has γ = 1, `ftrl-dp` a
//! [`FixedDecay`] of `decay`, and `ftrl-adp` an [`AdaptiveDecay`].
//!
//! # Example
//!
//! ```
//! use core_ftrl::{AdaptiveDecay, Ftrl, Penalties};
//! use stream_core::{Example, Learner, RowBuf};
//!
//! let mut model = Ftrl::new(Penalties::default(), AdaptiveDecay::published());
//! let (up, down) = (RowBuf::from_dense(&[1.0]), RowBuf::from_dense(&[-1.0]));
//! for _ in 0..100 {
//!     model.learn(Example::new(up.as_row(), true));
//!     model.learn(Example::new(down.as_row(), false));
//! }
//! assert!(model.predict(up.as_row()) > 0.8);
//! assert!(model.weight(0) > 0.0 && model.decay() < 1.0);
//! ```
//!
//! # Paper
//!
//! The paper that proposes Follow-the-Regularized-Leader with Adaptive Decaying Proximal
//! (FTRL-ADP), Algorithms 2 and 3.
//!
//! This crate is internal. Programs use the `driftline` crate.

mod adaptive;
mod entries;
mod ftrl;
mod schedule;

pub use adaptive::AdaptiveDecay;
pub use entries::LEARNERS;
pub use ftrl::{Ftrl, Penalties};
pub use schedule::{DecaySchedule, FixedDecay};
