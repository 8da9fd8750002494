//! `auto` for regression.

mod auto;
mod bank;
mod experts;
mod label_scale;

pub(crate) use auto::AutoRegressor;
