//! A regressor's answer, as tickets and the ledger hold it.

use std::fmt;

use quantiles::Shape;
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Answer, Forecast};

/// Comes first in an answer that has a distribution. One from a release that had none starts with
/// its prediction, which is never infinite.
const HAS_SHAPE: f64 = f64::INFINITY;

#[derive(Clone, Copy)]
pub(crate) struct RegressionAnswer {
    pub forecast: Forecast,
    /// The last label that had arrived, and the mean of all.
    pub baselines: [f64; 2],
}

impl From<RegressionAnswer> for Answer {
    #[inline]
    fn from(answer: RegressionAnswer) -> Self {
        Self::Forecast(answer.forecast)
    }
}

impl Serialize for RegressionAnswer {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Forecast { prediction, lower, upper, shape } = self.forecast;
        (HAS_SHAPE, (prediction, shape), ([lower, upper], self.baselines)).serialize(out)
    }
}

impl<'de> Deserialize<'de> for RegressionAnswer {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_tuple(3, ByPosition)
    }
}

struct ByPosition;

impl<'de> Visitor<'de> for ByPosition {
    type Value = RegressionAnswer;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a regressor's answer")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<Self::Value, A::Error> {
        let is_cut = || A::Error::custom("an answer is cut short");
        let first: f64 = parts.next_element()?.ok_or_else(is_cut)?;
        let whole: Option<(f64, Shape)> =
            if first == HAS_SHAPE { parts.next_element()? } else { None };
        let ([lower, upper], baselines): ([f64; 2], _) =
            parts.next_element()?.ok_or_else(is_cut)?;
        let (prediction, shape) =
            whole.unwrap_or_else(|| (first, Shape::of_interval(first, lower, upper)));
        Ok(RegressionAnswer { forecast: Forecast { prediction, lower, upper, shape }, baselines })
    }
}
