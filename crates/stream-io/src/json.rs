//! The cells of a JSON object. What is nested gets names such as `user.age` and `x.0`.

use std::fmt;
use std::io::Write;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use crate::cell::{Cell, MAX_CELLS};
use crate::error::printable;

pub(crate) fn reason_of(cause: &serde_json::Error) -> String {
    let text = cause.to_string();
    let reason = text.rsplit_once(" at line ").map_or(&*text, |(reason, _)| reason);
    printable(reason.as_bytes())
}

pub(crate) fn flatten(
    line: &[u8],
    path: &mut Vec<u8>,
    emit: &mut impl FnMut(&[u8], Cell<'_>),
) -> serde_json::Result<()> {
    path.clear();
    let mut json = serde_json::Deserializer::from_slice(line);
    de::Deserializer::deserialize_map(
        &mut json,
        &mut Flatten { path, emit, count: 0, name_bytes: 0 },
    )?;
    json.end()
}

/// Lends the cell of a value that is no array or object.
#[inline(never)]
pub(crate) fn with_scalar(json: &[u8], mut take: impl FnMut(Cell<'_>) -> Option<()>) -> Option<()> {
    if let [b'[' | b'{', ..] = json {
        return None;
    }
    let mut taken = None;
    let emit = &mut |_: &[u8], cell: Cell<'_>| taken = take(cell);
    let mut parser = serde_json::Deserializer::from_slice(json);
    Flatten { path: &mut Vec::new(), emit, count: 0, name_bytes: 0 }
        .deserialize(&mut parser)
        .ok()?;
    parser.end().ok().and(taken)
}

struct Flatten<'a, F> {
    path: &'a mut Vec<u8>,
    emit: &'a mut F,
    count: usize,
    name_bytes: usize,
}

impl<F: FnMut(&[u8], Cell<'_>)> Flatten<'_, F> {
    #[inline]
    fn leaf<E: de::Error>(&mut self, cell: Cell<'_>) -> Result<(), E> {
        // A long key above a long array is repeated in every name.
        const MAX_NAME_BYTES: usize = 64 << 20;
        self.count += 1;
        self.name_bytes += self.path.len();
        if self.count > MAX_CELLS || self.name_bytes > MAX_NAME_BYTES {
            return Err(E::custom("more values than a row can hold"));
        }
        (self.emit)(self.path, cell);
        Ok(())
    }
}

impl<'de, F: FnMut(&[u8], Cell<'_>)> DeserializeSeed<'de> for &mut Flatten<'_, F> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de, F: FnMut(&[u8], Cell<'_>)> Visitor<'de> for &mut Flatten<'_, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.leaf(Cell::Missing)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        self.leaf(Cell::Flag(value))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        Cell::with_whole(value.into(), |cell| self.leaf(cell))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        Cell::with_whole(value.into(), |cell| self.leaf(cell))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        self.leaf(Cell::Number(value))
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<(), E> {
        self.leaf(Cell::written(value.trim().as_bytes()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let parent = self.path.len();
        for position in 0.. {
            self.path.truncate(parent);
            write!(self.path, ".{position}").map_err(de::Error::custom)?;
            if items.next_element_seed(&mut *self)?.is_none() {
                break;
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        if !self.path.is_empty() {
            self.path.push(b'.');
        }
        let parent = self.path.len();
        while members.next_key_seed(AppendKey(self.path))?.is_some() {
            members.next_value_seed(&mut *self)?;
            self.path.truncate(parent);
        }
        Ok(())
    }
}

struct AppendKey<'a>(&'a mut Vec<u8>);

impl<'de> DeserializeSeed<'de> for AppendKey<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_str(self)
    }
}

impl Visitor<'_> for AppendKey<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<(), E> {
        self.0.extend_from_slice(key.trim().as_bytes());
        Ok(())
    }
}
