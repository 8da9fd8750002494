//! `#[serde(with = "packed_row")]`: a row in few bytes, as a number needs no column, a 1 no value, and a short
//! decimal few digits.

use std::fmt;

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Feature, RowBuf, Season};

#[derive(Serialize, Deserialize)]
enum Packed {
    Number(u32, f64),
    One(u32),
    Category(u32, u32),
    Missing(u32),
    Season(u32, Season),
    Millionths(u32, i64),
}

const MILLION: f64 = 1e6;

/// Nothing unless the value comes back exactly.
fn millionths(value: f64) -> Option<i64> {
    let count = (value * MILLION + 0.5_f64.copysign(value)) as i64;
    (count as f64 / MILLION == value).then_some(count)
}

/// Packs a row, without its activity.
pub fn serialize<S: Serializer>(row: &RowBuf, out: S) -> Result<S::Ok, S::Error> {
    let features = row.as_row().features().iter().map(|f| match f.category_of() {
        Some(column) => {
            Packed::Category(f.index(), Feature::tagged(column, (f.identity() >> 32) as u8))
        }
        None if let Some(season) = f.season() => Packed::Season(f.index(), season),
        None if f.value() == 1.0 => Packed::One(f.index()),
        None if let Some(count) = millionths(f.value()) => Packed::Millionths(f.index(), count),
        None => Packed::Number(f.index(), f.value()),
    });
    out.collect_seq(features.chain(row.as_row().missing().iter().copied().map(Packed::Missing)))
}

/// Unpacks a row.
pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<RowBuf, D::Error> {
    input.deserialize_seq(Unpacker)
}

/// A damaged record may claim any length.
const MOST_RESERVED: usize = 1 << 16;

struct Unpacker;

impl<'de> Visitor<'de> for Unpacker {
    type Value = RowBuf;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a packed row")
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, mut all: A) -> Result<RowBuf, A::Error> {
        let mut row = RowBuf::default();
        row.features.reserve_exact(all.size_hint().unwrap_or(0).min(MOST_RESERVED));
        while let Some(packed) = all.next_element()? {
            match packed {
                Packed::Number(index, value) => row.push_number(index, value),
                Packed::Millionths(index, count) => row.push_number(index, count as f64 / MILLION),
                Packed::One(index) => row.push_number(index, 1.0),
                Packed::Category(index, column) => row.push_category(index, column),
                Packed::Missing(index) => row.push_missing(index),
                Packed::Season(index, season) => row.push_season(index, season),
            }
        }
        Ok(row)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Deserialize)]
    struct Saved(#[serde(with = "super")] RowBuf);

    #[test]
    fn a_row_that_claims_more_features_than_it_has_is_an_error() {
        let read = |bytes: &[u8]| ciborium::from_reader(bytes).map(|Saved(row)| row.features.len());
        // The headers of CBOR arrays of 0 and of 2^63 - 1 items.
        assert_eq!(read(&[0x80]).unwrap(), 0);
        assert!(read(&[0x9b, 0x7f, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff]).is_err());
    }
}
