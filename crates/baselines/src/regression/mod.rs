//! Regressors. Each gives the same answers whatever the unit and the origin of its labels.

pub(crate) mod blind;
pub(crate) mod linear;
mod range;
pub(crate) mod rls;
