//! The measures of activity, each in one byte: what a ticket keeps, and what the learner reads.

use stream_core::Activity;
use stream_core::math::pow;

use crate::Column;

/// The seconds over which rows are counted, with their names. A row fades by `e` in each.
pub(super) const SPANS: [(f64, &str); 4] =
    [(60.0, "minute"), (3600.0, "hour"), (86_400.0, "day"), (2_592_000.0, "month")];
pub(super) const AMOUNTS: usize = 3;

/// The places of the measures: the gap, a count for each span, and a deviation for each amount.
pub(super) const GAP: usize = 0;
pub(super) const FIRST_COUNT: usize = 1;
pub(super) const FIRST_AMOUNT: usize = FIRST_COUNT + SPANS.len();
const _: () = assert!(FIRST_AMOUNT + AMOUNTS == Activity::MEASURES);

/// The gap of an entity that has had no row.
pub(super) const NEVER: u8 = u8::MAX;
/// The levels for each doubling of a gap and of a count, and for each deviation.
const GAP_STEPS: f64 = 8.0;
const COUNT_STEPS: f64 = 12.0;
const DEVIATION_STEPS: f32 = 12.0;
const USUAL: f32 = 128.0;

/// A parabola through each doubling is within a tenth of a level of the logarithm, and far quicker.
#[inline]
fn logarithmic(value: f64, steps: f64) -> u8 {
    let bits = (1.0 + value as f32).to_bits();
    let (doublings, rest) = ((bits >> 23) as f32 - 127.0, (bits % (1 << 23)) as f32 / 8_388_608.0);
    let logarithm = doublings + rest * (1.3466 - 0.3466 * rest);
    (1.5 + steps as f32 * logarithm).min((NEVER - 1).into()) as u8
}

#[inline]
pub(super) fn of_gap(seconds: f64) -> u8 {
    logarithmic(seconds, GAP_STEPS)
}

#[inline]
pub(super) fn of_count(rows: f32) -> u8 {
    if rows < 0.01 { 1 } else { logarithmic(rows.into(), COUNT_STEPS) }
}

#[inline]
pub(super) fn of_deviation(deviations: f32) -> u8 {
    ((USUAL + 0.5 + DEVIATION_STEPS * deviations) as u8).max(1)
}

/// What a level says, to within its precision.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    /// The seconds since the entity's last row, if it has had one.
    Gap(Option<f64>),
    /// Its earlier rows in the span of this name.
    Rows(&'static str, f64),
    /// By how many of its own mean deviations this column is above its usual value.
    Amount(Column, f64),
}

impl Meaning {
    pub(super) fn of(place: usize, level: u8, amounts: &[u32]) -> Option<Self> {
        let value = |steps: f64| pow(2.0, f64::from(level.max(1) - 1) / steps) - 1.0;
        Some(match place {
            GAP => Self::Gap((level != NEVER).then(|| value(GAP_STEPS))),
            FIRST_COUNT..FIRST_AMOUNT => {
                Self::Rows(SPANS[place - FIRST_COUNT].1, value(COUNT_STEPS))
            }
            _ => Self::Amount(
                Column::Number(*amounts.get(place - FIRST_AMOUNT)?),
                ((f32::from(level) - USUAL) / DEVIATION_STEPS).into(),
            ),
        })
    }
}
