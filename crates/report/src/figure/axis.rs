//! From values to positions, and round numbers to mark.

use libm::{exp10, log10};

use super::calendar;
use crate::words::count;

/// A date's label is this many times as wide as a number's.
const DATE_WIDTH: f64 = 1.5;

/// The name, kind and range of an axis. The range follows the data unless it is set.
#[derive(Clone, Debug)]
pub struct Axis {
    pub(super) label: String,
    log: bool,
    is_time: bool,
    range: Option<[f64; 2]>,
    included: Option<f64>,
}

impl Axis {
    /// A linear axis.
    pub fn new(label: &str) -> Self {
        Self { label: label.to_owned(), log: false, is_time: false, range: None, included: None }
    }

    /// Makes it logarithmic. Values of 0 and below are then left out.
    #[must_use]
    pub fn log(self) -> Self {
        Self { log: true, ..self }
    }

    /// Marks it with dates and times. Its values are then Unix seconds.
    #[must_use]
    pub fn time(self) -> Self {
        Self { is_time: true, ..self }
    }

    /// Shows exactly this range, and clips what lies outside.
    #[must_use]
    pub fn range(self, low: f64, high: f64) -> Self {
        Self { range: Some([low, high]), ..self }
    }

    /// Stretches the range of the data to take in `value`, such as 0.
    #[must_use]
    pub fn including(self, value: f64) -> Self {
        Self { included: Some(value), ..self }
    }

    /// A value in full, as a readout has it.
    pub(super) fn spell(&self, value: f64) -> String {
        let moment = jiff::Timestamp::from_second(value as i64).ok().filter(|_| self.is_time);
        match moment {
            Some(moment) => moment.strftime("%Y-%m-%d %H:%M:%S").to_string(),
            None if value.fract() == 0.0 && (0.0..1e15).contains(&value) => count(value as u64),
            None => short_number(value, 4),
        }
    }

    /// Fits the axis to `values`, with `padding` of their span to spare at each end.
    pub(super) fn fit(&self, values: impl Iterator<Item = f64>, padding: f64) -> Scale {
        let (values, padding): (Vec<_>, _) = match self.range {
            Some(range) => (range.to_vec(), 0.0),
            None => (values.chain(self.included).collect(), padding),
        };
        let mut scale =
            Scale { log: self.log, is_time: self.is_time && !self.log, low: 0.0, high: 1.0 };
        let values = values.iter().filter_map(|&value| scale.straighten(value));
        let ends = values.clone().reduce(f64::min).zip(values.reduce(f64::max));
        if let Some((low, high)) = ends {
            let size = low.abs().max(high.abs());
            let spare = match high - low {
                span if span > 1e-9 * size.max(1e-200) => span * padding,
                _ if size > 1e-200 => 0.1 * size,
                _ => 1.0,
            };
            let stays_positive = !self.log && low >= 0.0;
            scale.low = if stays_positive { (low - spare).max(0.0) } else { low - spare };
            scale.high = high + spare;
        }
        scale
    }
}

/// An axis fitted to its data. On a logarithmic one, `low` and `high` are exponents.
pub(super) struct Scale {
    log: bool,
    is_time: bool,
    low: f64,
    high: f64,
}

impl Scale {
    /// Where `value` lies, from 0 at the low end to 1 at the high end, if it can be shown.
    pub fn share(&self, value: f64) -> Option<f64> {
        self.straighten(value).map(|value| (value - self.low) / (self.high - self.low))
    }

    /// About `wanted` round values, as shares with their labels.
    pub fn ticks(&self, wanted: f64) -> Vec<(f64, String)> {
        let ticks = if self.is_time {
            calendar::ticks(self.low, self.high, wanted / DATE_WIDTH)
        } else {
            self.round_numbers(wanted).into_iter().map(|n| (n, short_number(n, 11))).collect()
        };
        let shares = ticks.into_iter().filter_map(|(value, text)| Some((self.share(value)?, text)));
        shares.filter(|(share, _)| (-1e-6..=1.0 + 1e-6).contains(share)).collect()
    }

    fn round_numbers(&self, wanted: f64) -> Vec<f64> {
        match (self.log, self.high - self.low) {
            (false, _) => round_values(self.low, self.high, wanted, 0.0),
            (true, ..0.8) => round_values(exp10(self.low), exp10(self.high), wanted, 0.0),
            (true, decades) if decades * 2.5 <= wanted || decades < 2.0 => {
                let exponents = round_values(self.low.floor(), self.high, f64::INFINITY, 1.0);
                exponents.iter().flat_map(|&e| [1.0, 2.0, 5.0].map(|m| m * exp10(e))).collect()
            }
            (true, _) => {
                round_values(self.low, self.high, wanted, 1.0).into_iter().map(exp10).collect()
            }
        }
    }

    fn straighten(&self, value: f64) -> Option<f64> {
        let value = if self.log { log10(value) } else { value };
        // The clamp keeps the span between any two values finite.
        value.is_finite().then(|| value.clamp(-1e300, 1e300))
    }
}

/// The multiples, from `low` to `high`, of a step of 1, 2 or 5 times a power of ten.
fn round_values(low: f64, high: f64, wanted: f64, least_step: f64) -> Vec<f64> {
    let rough = ((high - low) / wanted.max(3.0)).max(least_step);
    let unit = exp10(log10(rough).floor());
    let step = unit * [1.0, 2.0, 5.0].into_iter().find(|m| m * unit * 1.2 >= rough).unwrap_or(10.0);
    let first = (low / step - 1e-9).ceil();
    let multiples = (0..50).map(|count| (first + f64::from(count)) * step);
    multiples.take_while(|&value| value <= high + step * 1e-9).collect()
}

/// At most `digits` significant digits, with k and M for thousands and millions.
pub(super) fn short_number(value: f64, digits: usize) -> String {
    let round = |value: f64| {
        let rounded = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
        rounded.clamp(f64::MIN, f64::MAX) + 0.0
    };
    let value = round(value);
    match value.abs() {
        1e6..1e10 => format!("{}M", round(value / 1e6)),
        1e3..1e6 if value % 100.0 == 0.0 => format!("{}k", round(value / 1e3)),
        0.0 | 1e-4..1e6 => value.to_string(),
        _ => format!("{value:e}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, values: [f64; 2]) -> String {
        let ticks = axis.fit(values.into_iter(), 0.0).ticks(5.0);
        ticks.into_iter().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_numbers() {
        assert_eq!(labels(Axis::new(""), [0.0, 70_000.0]), "0 20k 40k 60k");
        assert_eq!(labels(Axis::new(""), [-0.1, 0.3]), "-0.1 0 0.1 0.2 0.3");
        assert_eq!(labels(Axis::new("").log(), [0.01, 100.0]), "0.01 0.1 1 10 100");
        assert_eq!(labels(Axis::new("").log(), [1.5, 30.0]), "2 5 10 20");
        assert_eq!(labels(Axis::new("").including(0.0), [4e6, 4e6]), "0 1M 2M 3M 4M");
    }

    #[test]
    fn ticks_of_time_are_round_moments() {
        let from_new_year = |hours: f64| {
            labels(Axis::new("").time(), [1_704_067_200.0, 1_704_067_200.0 + hours * 3600.0])
        };
        assert_eq!(from_new_year(2.5), "1 Jan 00:00 1 Jan 01:00 1 Jan 02:00");
        assert_eq!(from_new_year(24.0 * 200.0), "Jan 2024 Mar 2024 May 2024 Jul 2024");
        assert_eq!(from_new_year(24.0 * 900.0), "2024 2025 2026");
        assert_eq!(from_new_year(1e200), "");
    }
}
