//! Parameters and the values that they may take.

use std::fmt;

use crate::{SpecError, Task};

/// One parameter of a learner, detector or generator.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Param {
    /// Its name in a spec.
    pub key: &'static str,
    /// Its value when none is given, as it would be typed.
    pub default: &'static str,
    /// The values that it may take.
    pub domain: Domain,
    /// What it does, in a phrase.
    pub help: &'static str,
}

/// The values that a parameter may take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Domain {
    /// A number from the first to the second, both included.
    Closed(f64, f64),
    /// A number strictly between the two.
    Open(f64, f64),
    /// A number above the first, up to and including the second.
    Above(f64, f64),
    /// A whole number from the first to the second, both included.
    Count(u64, u64),
    /// One or more numbers from the first to the second, written `7/13/6`.
    Numbers(f64, f64),
    /// One of these words.
    Choice(&'static [&'static str]),
    /// The spec of a learner for this task.
    Learner(Task),
    /// The spec of a detector.
    Detector,
    /// The spec of a detector, or this word.
    DetectorOr(&'static str),
}

impl Param {
    /// A parameter.
    pub const fn new(
        key: &'static str,
        default: &'static str,
        domain: Domain,
        help: &'static str,
    ) -> Self {
        Self { key, default, domain, help }
    }

    /// The same parameter with another default.
    pub const fn with_default(self, default: &'static str) -> Self {
        Self { default, ..self }
    }

    /// Hands back a number that is within the domain, for constructors that take plain numbers.
    pub fn check(&self, value: f64) -> Result<f64, SpecError> {
        if self.domain.contains(value) { Ok(value) } else { Err(self.refuse(&value.to_string())) }
    }

    pub(crate) fn refuse(&self, value: &str) -> SpecError {
        SpecError::new(format!("`{}` must be {}, not `{value}`", self.key, self.domain))
            .at_key(self.key)
    }
}

impl Domain {
    pub(crate) fn contains(self, value: f64) -> bool {
        value.is_finite()
            && match self {
                Self::Closed(low, high) | Self::Numbers(low, high) => low <= value && value <= high,
                Self::Open(low, high) => low < value && value < high,
                Self::Above(low, high) => low < value && value <= high,
                Self::Count(low, high) => {
                    value.fract() == 0.0 && low as f64 <= value && value <= high as f64
                }
                Self::Choice(_) | Self::Detector | Self::DetectorOr(_) | Self::Learner(_) => false,
            }
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Closed(low, high) => write!(f, "a number from {} to {}", Short(low), Short(high)),
            Self::Open(low, high) => {
                write!(f, "a number above {} and below {}", Short(low), Short(high))
            }
            Self::Above(low, high) => {
                write!(f, "a number above {} and at most {}", Short(low), Short(high))
            }
            Self::Count(low, high) => {
                write!(f, "a whole number from {low} to {}", Short(high as f64))
            }
            Self::Numbers(low, high) => {
                write!(f, "numbers from {} to {}, separated by /", Short(low), Short(high))
            }
            Self::Choice(words) => write!(f, "one of {}", words.join(", ")),
            Self::Learner(Task::Regression) => f.write_str("a regressor"),
            Self::Learner(_) => f.write_str("a learner"),
            Self::Detector => f.write_str("a detector"),
            Self::DetectorOr(word) => write!(f, "a detector or `{word}`"),
        }
    }
}

/// A number in its shorter spelling, plain or with an exponent; either reads back exactly.
pub(crate) struct Short(pub f64);

impl fmt::Display for Short {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (plain, exponent) = (self.0.to_string(), format!("{:e}", self.0));
        f.write_str(if plain.len() > exponent.len() + 2 { &exponent } else { &plain })
    }
}
