//! The fast path of a line of numbered features, in LIBSVM or in Vowpal Wabbit text.

use stream_core::Batch;

use crate::cell::Cell;
use crate::number::{self, MAX_INDEX_DIGITS};
use crate::schema::Dictionary;
use crate::{Schema, scan};

/// Enough for a space, an index, a colon and a short number, so that one check of bounds serves.
const WINDOW: usize = 40;
/// There are too few shorter indices to make a run.
const LEAST_RUN_DIGITS: usize = 3;

/// A line is parsed whole before its indices are looked up, so that those of a wide model are
/// fetched from memory together.
#[derive(Default)]
pub(super) struct NumberedRows {
    pairs: Vec<(u64, f64)>,
}

impl NumberedRows {
    /// Adds the first line of `text` and returns its length, if `label` is known and from `at` on
    /// there are ascending indices with finite values, separated by spaces.
    #[inline(always)]
    pub(super) fn row<const IS_VW: bool>(
        &mut self,
        (label, text, at): (&[u8], &[u8], usize),
        schema: &mut Schema,
        batch: &mut Batch,
    ) -> Option<usize> {
        let label = match schema.labels.shortcut(label) {
            Some(label) => f64::from(label),
            None if label.iter().any(|byte| b":#|'".contains(byte)) => return None,
            None => schema.known_label(Cell::of_word(label))?,
        };
        let mut at = self.read_pairs::<IS_VW>(text, at, &schema.dictionary)?;
        at += usize::from(text.get(at) == Some(&b'\r'));
        if *text.get(at)? != b'\n' {
            return None;
        }
        schema.dictionary.intern_numbers(&self.pairs, batch).ok()?;
        batch.finish_row(Some(label), 1.0);
        Some(at + 1)
    }

    /// Keeps the pairs whose values are not zero, and returns where they end.
    #[inline(never)]
    fn read_pairs<const IS_VW: bool>(
        &mut self,
        text: &[u8],
        at: usize,
        dictionary: &Dictionary,
    ) -> Option<usize> {
        // A vector that is a local has its length in a register.
        let mut pairs = std::mem::take(&mut self.pairs);
        pairs.clear();
        let (mut rest, mut lowest, mut padded) = (text.get(at..)?, 0, [0; WINDOW]);
        let is_sound = loop {
            let window = rest.first_chunk().unwrap_or_else(|| {
                padded = scan::padded(rest);
                &padded
            });
            if window[0] != b' ' {
                break true;
            }
            let (number, colon) = number::whole(window, 1);
            if colon == 1 {
                rest = &rest[1..];
                continue;
            }
            // To Vowpal Wabbit, `07` is a name of its own.
            let is_name = IS_VW && window[1] == b'0' && colon > 2;
            if colon > 1 + MAX_INDEX_DIGITS || number < lowest || is_name {
                break false;
            }
            lowest = number + 1;
            // Most values of most sparse files are 1.
            let (value, end) = match window[colon..colon + 3] {
                [b' ', ..] if IS_VW => (1.0, colon),
                [b':', b'1', b' '] if !IS_VW => (1.0, colon + 2),
                [b':', ..] => {
                    let short = number::short(window, colon + 1, b'.');
                    match short.or_else(|| number::leading_long(rest, colon + 1)) {
                        Some((0.0, end)) => {
                            rest = &rest[end..];
                            continue;
                        }
                        Some(found) => found,
                        None => break false,
                    }
                }
                _ if IS_VW => (1.0, colon),
                _ => break false,
            };
            dictionary.prefetch_number(number);
            pairs.push((number, value));
            rest = &rest[end..];
            if end == colon + one::<IS_VW>().len() - 1 && colon > LEAST_RUN_DIGITS {
                let digits = colon - 1;
                rest = read_ones::<IS_VW>(rest, digits, &mut lowest, |number| {
                    dictionary.prefetch_number(number);
                    pairs.push((number, 1.0));
                });
            }
        };
        self.pairs = pairs;
        is_sound.then_some(text.len() - rest.len())
    }
}

/// What follows the index of a feature whose value is 1.
const fn one<const IS_VW: bool>() -> &'static [u8] {
    if IS_VW { b" " } else { b":1 " }
}

/// Takes the ones whose indices have so many `digits`. Ascending indices seldom change their
/// length, and knowing it lets the processor start on each before it has read the last.
#[inline(always)]
fn read_ones<'a, const IS_VW: bool>(
    mut rest: &'a [u8],
    digits: usize,
    lowest: &mut u64,
    mut take: impl FnMut(u64),
) -> &'a [u8] {
    let one = one::<IS_VW>();
    if !(1..=8).contains(&digits) || rest.first() != Some(&b' ') {
        return rest;
    }
    while let Some([_space, word @ ..]) = rest.first_chunk::<16>()
        && word[digits..].starts_with(one)
        && let Some(number) = word.first_chunk().and_then(|word| number::of_length(word, digits))
        && number >= *lowest
    {
        take(number);
        (rest, *lowest) = (&rest[digits + one.len()..], number + 1);
    }
    rest
}
