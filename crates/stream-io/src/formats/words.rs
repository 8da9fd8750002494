//! The lines and words of a text.

use memchr::memchr;

#[inline]
pub(super) fn line_length(text: &[u8]) -> Option<usize> {
    memchr(b'\n', text).map(|at| at + 1)
}

pub(super) fn words(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> + Clone {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

pub(super) fn split_once(text: &[u8], mark: u8) -> Option<(&[u8], &[u8])> {
    text.iter().position(|&byte| byte == mark).map(|at| (&text[..at], &text[at + 1..]))
}

pub(super) fn without_line_end(mut record: &[u8]) -> &[u8] {
    while let [rest @ .., b'\n' | b'\r'] = record {
        record = rest;
    }
    record
}
