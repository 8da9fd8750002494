//! The levels of quantiles: those that are learned, and those that are asked for.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use stream_core::math::ln;

/// How many quantiles of a distribution are learned.
pub const KNOT_COUNT: usize = 11;
/// Their levels.
pub const KNOTS: [f32; KNOT_COUNT] = [0.01, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.99];
const MOST_LEVELS: usize = 99;

/// The level of a quantile, with its place among the knots.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    share: f64,
    below: usize,
    /// From that knot to the next, in log odds. It is beyond 0 to 1 in the tails.
    way: f64,
}

impl Level {
    /// That of the median.
    pub const MEDIAN: Self = Self { share: 0.5, below: KNOT_COUNT / 2, way: 0.0 };

    /// Nothing unless `share` is above 0 and below 1.
    pub fn new(share: f64) -> Option<Self> {
        (share > 0.0 && share < 1.0).then(|| {
            let log_odds = |share: f64| ln(share / (1.0 - share));
            let knots = KNOTS.map(|knot| (f64::from(knot) * 100.0).round() / 100.0);
            let below = knots[1..KNOT_COUNT - 1].partition_point(|&knot| knot <= share);
            let [from, to] = [knots[below], knots[below + 1]].map(log_odds);
            Self { share, below, way: (log_odds(share) - from) / (to - from) }
        })
    }

    /// The lower end, the median and the upper end of a central interval that holds `coverage`.
    pub fn of_interval(coverage: f64) -> Option<[Self; 3]> {
        // Rounded, so that the ends for 0.9 are the very quantiles 0.05 and 0.95.
        let end =
            |side: f64| (((1.0 + side * coverage) * 0.5e12).round()).clamp(1.0, 1e12 - 1.0) / 1e12;
        Self::new(coverage)?;
        Some([Self::new(end(-1.0))?, Self::MEDIAN, Self::new(end(1.0))?])
    }

    /// The share of labels that are to be at or below its quantile.
    pub fn share(self) -> f64 {
        self.share
    }

    /// The name of its column, such as `q0.1`.
    pub fn column(self) -> String {
        format!("q{}", self.share)
    }

    /// Its quantile among ascending `knots`. Those of higher levels are never lower.
    #[inline]
    pub fn among(self, knots: &[f32; KNOT_COUNT]) -> f64 {
        let [from, to] = [knots[self.below], knots[self.below + 1]].map(f64::from);
        let between = from + self.way * (to - from);
        if self.way <= 1.0 { between.min(to) } else { between.max(to) }
    }
}

/// The loss that a quantile at the level `share` minimises.
#[inline]
pub fn pinball_loss(share: f64, quantile: f64, label: f64) -> f64 {
    (label - quantile) * (share - f64::from(label < quantile))
}

/// The levels of the quantiles that are asked for, ascending. As text they are `0.1,0.5,0.9`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<f64>", into = "Vec<f64>")]
pub struct Levels(Vec<Level>);

impl std::ops::Deref for Levels {
    type Target = [Level];

    fn deref(&self) -> &[Level] {
        &self.0
    }
}

impl FromIterator<Level> for Levels {
    fn from_iter<I: IntoIterator<Item = Level>>(levels: I) -> Self {
        let mut levels: Vec<_> = levels.into_iter().collect();
        levels.sort_by(|a, b| a.share.total_cmp(&b.share));
        levels.dedup();
        Self(levels)
    }
}

impl TryFrom<Vec<f64>> for Levels {
    type Error = String;

    fn try_from(shares: Vec<f64>) -> Result<Self, String> {
        if shares.len() > MOST_LEVELS {
            return Err(format!(
                "there can be {MOST_LEVELS} quantiles at most, not {}",
                shares.len()
            ));
        }
        let level = |share| {
            Level::new(share).ok_or(format!(
                "a quantile's level must be above 0 and below 1, such as 0.9, not {share}"
            ))
        };
        shares.into_iter().map(level).collect()
    }
}

impl From<Levels> for Vec<f64> {
    fn from(levels: Levels) -> Self {
        levels.iter().map(|level| level.share).collect()
    }
}

impl FromStr for Levels {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.split(',').map(str::trim).filter(|part| !part.is_empty());
        let share = |part: &str| {
            part.parse()
                .map_err(|_| format!("`{part}` is no number; give levels such as 0.1,0.5,0.9"))
        };
        parts.map(share).collect::<Result<Vec<f64>, _>>()?.try_into()
    }
}

impl fmt::Display for Levels {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shares: Vec<_> = self.iter().map(|level| level.share.to_string()).collect();
        out.write_str(&shares.join(", "))
    }
}

impl fmt::Debug for Levels {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "[{self}]")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_are_sorted_and_checked() {
        assert_eq!("0.9, .1,0.5,0.9".parse::<Levels>().unwrap().to_string(), "0.1, 0.5, 0.9");
        for wrong in ["0", "1", "90", "nan", "0.1;0.5", "-0.1"] {
            assert!(wrong.parse::<Levels>().is_err(), "{wrong}");
        }
        assert_eq!(Level::of_interval(0.9).unwrap().map(Level::share), [0.05, 0.5, 0.95]);
    }

    #[test]
    fn quantiles_pass_through_the_knots_and_never_cross() {
        let knots = [-9.0, -3.0, -3.0, -1.0, 0.1, 0.3, 0.7, 2.0, 2.0, 5.0, 40.0];
        let at =
            |thousandths: u32| Level::new(f64::from(thousandths) / 1000.0).unwrap().among(&knots);
        assert_eq!([10, 200, 950, 990].map(at), [-9.0, -1.0, 5.0, 40.0]);
        assert!((1..1000).map(at).is_sorted() && at(1) < -9.0 && at(999) > 40.0);
    }
}
