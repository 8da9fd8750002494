//! Running standardisation that keeps sparse rows sparse.

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;
use stream_core::{FeatureTable, Row};

/// Scaled values are clipped here.
const CLIP: f64 = 6.0;
/// The statistics follow about this many values.
const HORIZON: u16 = 2048;
/// After this many rows, a sample of one in four is as good and much cheaper.
const EVERY_ROW_UNTIL: u64 = 1024;
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
/// Until a feature has this many values, none of them counts as wild.
const SETTLED: u16 = 8;
/// So many values in a row that are far too large or small mean that the units have changed.
const MAX_MISFITS: u8 = 24;
/// A value below this share of the usual magnitude is far too small.
const TINY: f64 = 0.02;
/// Magnitudes in single precision are held within this and its inverse.
const MAX_MAGNITUDE: f64 = 1e30;
/// So are those of centred columns within this, so that their squares stay normal numbers.
const MAX_CENTRED_MAGNITUDE: f64 = 1e140;
/// Single precision blurs a column whose mean is this many deviations from zero.
const MAX_OFFSET: f64 = 1e6;
const MAX_CENTRED: usize = 1024;

/// What is known of any feature.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Unit {
    /// One over the root mean square of its values; 0 while they have all been 1.
    gain: f32,
    /// Rises with each row that has the feature and falls with each that lacks it.
    standing: u8,
    misfits: u8,
    count: u16,
    last_row: u16,
    /// One more than its position among the centred columns; 0 if it is not one.
    seat: u16,
}

/// What is known of a feature that most rows have.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Column {
    index: u32,
    mean: f64,
    variance: f64,
    gain: f64,
    count: u16,
    misfits: u8,
    /// The recent share of rows in which it was zero.
    absence: f32,
    last_row: u16,
}

/// Centres and scales the features that most rows have, divides rarer ones by their root mean
/// square, and leaves indicators alone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Scaler {
    #[serde(with = "bulk")]
    units: FeatureTable<Unit>,
    #[serde(with = "bulk")]
    columns: Vec<Column>,
    offered: u64,
    /// The rows that were sampled.
    rows: u64,
}

/// One feature of a row, before and after scaling.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scaled {
    pub index: u32,
    /// The scaled value stands in where single precision would blur the column.
    pub raw: f32,
    pub value: f32,
}

impl Scaler {
    /// Replaces the contents of `out` with the scaled row. A centred feature that is absent is
    /// there as the zero that it stands for; one that is missing is left out, and so is average.
    #[inline(always)]
    pub fn scale(&self, row: Row<'_>, out: &mut Vec<Scaled>) {
        self.units.prefetch(row);
        let mut seats = [0_u64; MAX_CENTRED / 64];
        let mut take = |seat: usize| seats[seat / 64 % seats.len()] |= 1 << (seat % 64);
        out.resize(row.features().len(), Scaled::default());
        for (out, feature) in out.iter_mut().zip(row.features()) {
            let (index, raw) = (feature.index(), feature.value());
            let unit = self.units.get(index).copied().unwrap_or_default();
            if let Some(seat) = unit.seat() {
                take(seat);
                *out = self.columns[seat].scale(raw);
                continue;
            }
            let value = if unit.gain == 0.0 {
                raw.signum()
            } else {
                clip(raw * f64::from(unit.gain), CLIP)
            };
            *out = Scaled { index, raw: clip(raw, MAX_MAGNITUDE) as f32, value: value as f32 };
        }
        row.missing().iter().filter_map(|&index| self.units.get(index)?.seat()).for_each(take);
        for (columns, taken) in self.columns.chunks(64).zip(seats) {
            let mut absent = !taken & (u64::MAX >> (64 - columns.len()));
            while absent != 0 {
                out.push(columns[absent.trailing_zeros() as usize].scale(0.0));
                absent &= absent - 1;
            }
        }
    }

    #[inline(always)]
    pub fn learn(&mut self, row: Row<'_>) {
        self.offered = self.offered.wrapping_add(1);
        // Multiples of the golden ratio fall into step with no period in the stream.
        if self.offered > EVERY_ROW_UNTIL && self.offered.wrapping_mul(GOLDEN) >> 62 != 0 {
            return;
        }
        self.rows = self.rows.wrapping_add(1);
        let now = self.rows as u16;
        let mut seen = 0;
        for feature in row.features() {
            let (index, raw) = (feature.index(), clip(feature.value(), MAX_CENTRED_MAGNITUDE));
            // Indicators need no unit, so the table ends with the last feature that is a number.
            let is_indicator = |unit: &Unit| unit.seat == 0 && unit.gain == 0.0;
            if raw == 1.0 && self.units.get(index).is_none_or(is_indicator) {
                continue;
            }
            let unit = self.units.slot(index);
            if unit.seat == 0 {
                unit.learn(raw);
                unit.attend(now);
                let is_usual = u64::from(unit.standing) >= (self.rows / 2).min(128);
                if !is_usual || self.columns.len() == MAX_CENTRED {
                    continue;
                }
                self.columns.push(Column::new(index));
                unit.seat = self.columns.len() as u16;
            }
            self.columns[usize::from(unit.seat) - 1].learn(raw, now);
            seen += 1;
        }
        for &index in row.missing() {
            let unit = self.units.slot(index);
            match unit.seat() {
                Some(seat) => self.columns[seat].last_row = now,
                None => unit.attend(now),
            }
        }
        if seen != self.columns.len() {
            self.learn_zeros(now);
        }
    }

    /// Counts a zero for each centred column that the row lacked, and unseats those mostly absent.
    fn learn_zeros(&mut self, now: u16) {
        for seat in (0..self.columns.len()).rev() {
            let column = &mut self.columns[seat];
            if column.last_row == now {
                continue;
            }
            column.learn(0.0, now);
            if column.absence > 0.6 {
                let unit = self.units.slot(self.columns.swap_remove(seat).index);
                (unit.seat, unit.standing) = (0, 0);
                if let Some(moved) = self.columns.get(seat) {
                    self.units.slot(moved.index).seat = seat as u16 + 1;
                }
            }
        }
    }

    pub fn is_sound(&self) -> bool {
        let seated = |seat: usize| self.columns.get(seat).map(|column| column.index);
        let unit_is_sound = |(index, unit): (u32, &Unit)| {
            unit.gain.is_finite() && unit.seat().is_none_or(|seat| seated(seat) == Some(index))
        };
        let column_is_sound = |(seat, column): (usize, &Column)| {
            [column.mean, column.variance, column.gain].iter().all(|value| value.abs() < 1e290)
                && self.units.get(column.index).and_then(|unit| unit.seat()) == Some(seat)
        };
        self.columns.len() <= MAX_CENTRED
            && (0..).zip(self.units.as_slice()).all(unit_is_sound)
            && self.columns.iter().enumerate().all(column_is_sound)
    }
}

#[inline(always)]
fn clip(value: f64, limit: f64) -> f64 {
    let capped = if value < limit { value } else { limit };
    if capped > -limit { capped } else { -limit }
}

/// Counts a value, and returns its share in the running statistics: 1 if they start afresh.
#[inline(always)]
fn share_of_next(count: &mut u16, misfits: &mut u8, is_strange: bool) -> f64 {
    *misfits = if is_strange { misfits.saturating_add(1) } else { 0 };
    if *misfits >= MAX_MISFITS {
        (*count, *misfits) = (0, 0);
    }
    *count = (*count).min(HORIZON - 1) + 1;
    1.0 / f64::from(*count)
}

impl Unit {
    #[inline(always)]
    fn seat(self) -> Option<usize> {
        usize::from(self.seat).checked_sub(1)
    }

    #[inline(always)]
    fn attend(&mut self, now: u16) {
        let missed = now.wrapping_sub(self.last_row).wrapping_sub(1).min(100);
        self.standing = u16::from(self.standing).saturating_sub(2 * missed).min(254) as u8 + 1;
        self.last_row = now;
    }

    #[inline(always)]
    fn learn(&mut self, raw: f64) {
        let magnitude = raw.abs().clamp(1.0 / MAX_MAGNITUDE, MAX_MAGNITUDE);
        let size = magnitude * f64::from(self.gain);
        let share =
            share_of_next(&mut self.count, &mut self.misfits, !(TINY..CLIP).contains(&size));
        let size = if self.count > SETTLED { clip(size, CLIP) } else { size };
        self.gain = if self.count == 1 {
            1.0 / magnitude
        } else {
            f64::from(self.gain) / (1.0 + share * (size * size - 1.0)).sqrt()
        } as f32;
    }
}

impl Column {
    fn new(index: u32) -> Self {
        let (mean, variance, gain) = (0.0, 0.0, 0.0);
        Self { index, mean, variance, gain, count: 0, misfits: 0, absence: 0.0, last_row: 0 }
    }

    #[inline(always)]
    fn scale(&self, raw: f64) -> Scaled {
        let value = clip((clip(raw, MAX_CENTRED_MAGNITUDE) - self.mean) * self.gain, CLIP);
        let is_blurred = (self.mean.abs() * self.gain > MAX_OFFSET)
            | (self.gain > MAX_MAGNITUDE)
            | (self.variance > MAX_MAGNITUDE * MAX_MAGNITUDE);
        let raw = if is_blurred { value } else { clip(raw, MAX_MAGNITUDE) };
        Scaled { index: self.index, raw: raw as f32, value: value as f32 }
    }

    #[inline(always)]
    fn learn(&mut self, raw: f64, now: u16) {
        self.last_row = now;
        let mut deviation = raw - self.mean;
        let size = (deviation * self.gain).abs();
        let is_tiny = raw * raw < TINY * TINY * (self.mean * self.mean + self.variance);
        let is_strange = size > CLIP || (is_tiny && raw != 0.0);
        let share = share_of_next(&mut self.count, &mut self.misfits, is_strange);
        if size > CLIP && self.count > SETTLED {
            deviation *= CLIP / size;
        }
        self.mean = if self.count == 1 { raw } else { self.mean + share * deviation };
        let variance = (1.0 - share) * (self.variance + share * deviation * deviation);
        self.variance = if variance > 1e-280 { variance } else { 0.0 };
        // A few values may lie close together by chance, so the gain starts low.
        self.gain = if self.variance > 0.0 { (1.0 - share) / self.variance.sqrt() } else { 0.0 };
        let absent = f32::from(raw == 0.0) + 1e-9;
        self.absence += (absent - self.absence) * share as f32;
    }
}
