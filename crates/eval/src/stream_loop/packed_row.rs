//! A row in few bytes, for a ticket: a number needs no column, and a 1 no value.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use stream_core::RowBuf;

#[derive(Serialize, Deserialize)]
enum Packed {
    Number(u32, f64),
    One(u32),
    Category(u32, u32),
    Missing(u32),
}

pub fn serialize<S: Serializer>(row: &RowBuf, out: S) -> Result<S::Ok, S::Error> {
    let features = row.as_row().features().iter().map(|f| match f.category_of() {
        Some(column) => Packed::Category(f.index(), column),
        None if f.value() == 1.0 => Packed::One(f.index()),
        None => Packed::Number(f.index(), f.value()),
    });
    out.collect_seq(features.chain(row.as_row().missing().iter().copied().map(Packed::Missing)))
}

pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<RowBuf, D::Error> {
    let mut row = RowBuf::default();
    for packed in Vec::deserialize(input)? {
        match packed {
            Packed::Number(index, value) => row.push_number(index, value),
            Packed::One(index) => row.push_number(index, 1.0),
            Packed::Category(index, column) => row.push_category(index, column),
            Packed::Missing(index) => row.push_missing(index),
        }
    }
    Ok(row)
}
