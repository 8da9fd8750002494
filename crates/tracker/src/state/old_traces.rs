//! Traces from model formats 1 and 2, which have no header, rewritten as version 1.
//!
//! Each function hands back any other trace as it is.

use std::borrow::Cow;

fn header(fields: u64) -> f64 {
    f64::from_bits(0xBFF01 << 44 | fields)
}

/// An old trace starts with a count, and a header is negative.
#[inline(always)]
fn upgraded(words: &[f64], upgrade: fn(&[f64]) -> Option<Vec<f64>>) -> Cow<'_, [f64]> {
    let is_old = words.first().is_some_and(|&first| first >= 0.0);
    if is_old && let Some(words) = upgrade(words) {
        Cow::Owned(words)
    } else {
        Cow::Borrowed(words)
    }
}

/// The words before the tabular experts', and those anew. They ended in one negative word with
/// their number, whether the trees were asked, and the base.
fn split_tabular(words: &[f64]) -> Option<(&[f64], Vec<f64>)> {
    let (&last, words) = words.split_last().filter(|(last, _)| **last < 0.0)?;
    let bits = (-1.0 - last) as u64;
    let (before, own) = words.split_at(words.len().checked_sub((bits >> 33) as usize)?);
    Some((before, [&[header(bits % (1 << 33))], own].concat()))
}

/// The length gave the tier. A panel had eight words in format 1, and two in format 2.
#[inline(always)]
pub fn binary(words: &[f64]) -> Cow<'_, [f64]> {
    upgraded(words, |words| {
        let (online, tabular) = split_tabular(words).unwrap_or((words, Vec::new()));
        let (&[rows, last_label], panels) = online.split_first_chunk()?;
        let shape = [2, 6, 14, 8, 24, 56].iter().position(|&length| length == panels.len())? as u64;
        let (tier, is_exact) = (shape % 3, shape / 3);
        let fields = is_exact << 34 | tier << 32 | u64::from((last_label as f32).to_bits());
        Some([&[header(fields), rows], panels, &tabular].concat())
    })
}

/// The first word was the number of classes, and a half more if there were others.
#[inline(always)]
pub fn multiclass(words: &[f64]) -> Cow<'_, [f64]> {
    upgraded(words, |words| {
        let (count, rest) = words.split_first()?;
        Some([&[header(u64::from((2.0 * count) as u32))], rest].concat())
    })
}

/// The first word was the number of the label scale.
#[inline(always)]
pub fn regression(words: &[f64]) -> Cow<'_, [f64]> {
    upgraded(words, |words| {
        let (before, tabular) = split_tabular(words)?;
        let (&scale, rest) = before.split_first()?;
        Some([&[header(u64::from(scale as u32))], rest, &tabular].concat())
    })
}
