//! From a row to what the experts read: scaled values, columns, groups and their target statistics.

pub(crate) mod advice;
mod class_statistics;
mod keys;
mod layout;
mod lenses;
mod scale;
mod scaler;
mod selection;
mod target_statistics;

pub(crate) use class_statistics::{ClassStatistics, TopClasses};
pub(crate) use keys::{Keys, MAX_KEYS};
pub(crate) use layout::{Layout, MAX_SOURCES, Source};
pub use scale::Scale;
pub(crate) use scaler::{Scaled, Scaler};
pub(crate) use selection::Selection;
pub(crate) use target_statistics::{
    LABEL_SPANS, PER_KEY, SLOW_LABEL, SLOW_RESIDUAL, TargetStatistics,
};
