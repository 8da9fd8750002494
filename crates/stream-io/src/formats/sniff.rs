//! Which format an input has.

use stream_core::message;

use super::words::{split_once, words};
use crate::error::{InputError, Result};
use crate::{Format, number};

/// Refuses a sample that is no format's text.
pub(super) fn check_is_text(sample: &[u8]) -> Result<()> {
    let start = &sample[..sample.len().min(512)];
    let first_line = start.split(|&byte| byte == b'\n').next().unwrap_or(start);
    let lower = start.trim_ascii_start().to_ascii_lowercase();
    let fault = if start.get(257..262) == Some(b"ustar") && start.contains(&0) {
        "this is a tar archive; unpack it first".into()
    } else if first_line.contains(&0) {
        message!(
            "this is not text, or it is UTF-16 without a byte-order mark; if so, use \
             {--encoding utf-16le}"
        )
    } else if lower.starts_with(b"version https://git-lfs") {
        "this is a Git LFS pointer and not the data; fetch it with `git lfs pull`".into()
    } else if [&b"<!doctype"[..], b"<html", b"<?xml"].iter().any(|tag| lower.starts_with(tag)) {
        "this is a web page or XML and not rows of data; download the raw file, or export it as CSV"
            .into()
    } else {
        return Ok(());
    };
    Err(InputError::new(fault))
}

/// The format of the first lines, unless they are all blank or comments. Where labels are
/// expected, a lone column of numbers is LIBSVM rows without features.
pub(super) fn by_content(sample: &[u8], expects_labels: bool) -> Option<Format> {
    let is_content = |line: &&[u8]| !matches!(line.trim_ascii().first(), None | Some(b'#' | b'%'));
    let lines: Vec<&[u8]> =
        sample.split(|&byte| byte == b'\n').filter(is_content).take(100).collect();
    let first = lines.first()?.trim_ascii();
    let starts_with =
        |word: &[u8]| first.get(..word.len()).is_some_and(|s| s.eq_ignore_ascii_case(word));
    let count = |test: fn(&[u8]) -> bool| lines.iter().filter(|line| test(line)).count();
    let lone_numbers = count(|line| number::plain(line.trim_ascii()).is_some());
    let is_most = |found: usize| 2 * found >= (lines.len() - lone_numbers).max(1);
    Some(if starts_with(b"@relation") || starts_with(b"@attribute") {
        Format::Arff
    } else if first[0] == b'{' || first == b"[" || starts_with(b"[{") {
        Format::Jsonl
    } else if is_most(count(is_vw)) && is_vw(lines[0]) | (lone_numbers > 0) {
        Format::Vw
    } else if is_most(count(is_libsvm)) || (expects_labels && lone_numbers == lines.len()) {
        Format::Libsvm
    } else {
        Format::Csv
    })
}

fn is_vw(line: &[u8]) -> bool {
    let Some((head, body)) = split_once(line, b'|') else {
        return false;
    };
    let mut fields = words(head);
    let is_spaced = head.last().is_none_or(u8::is_ascii_whitespace);
    // A table separated by bars has one word to a cell.
    let has_features =
        body.contains(&b':') || body.split(|&b| b == b'|').any(|part| words(part).count() > 1);
    let is_head = match fields.next() {
        None => true,
        Some(first) if number::plain(first).is_some() => {
            is_spaced || fields.next().is_some() || has_features
        }
        Some(tag) => {
            fields.next().is_none()
                && (tag[0] == b'\'' || line[0] == b' ' || has_features && body.contains(&b':'))
        }
    };
    is_head && !head.iter().any(|byte| b",;\"".contains(byte))
}

fn is_libsvm(line: &[u8]) -> bool {
    let content = split_once(line, b'#').map_or(line, |(content, _)| content);
    let is_pair = |word: &[u8]| {
        split_once(word, b':').is_some_and(|(index, value)| {
            let is_index =
                index == b"qid" || (!index.is_empty() && index.iter().all(u8::is_ascii_digit));
            is_index && !value.iter().any(|byte| b":;,".contains(byte))
        })
    };
    let mut words = words(content).take(20).peekable();
    words.next_if(|word| !word.iter().any(|byte| b":;".contains(byte)));
    words.peek().is_some() && words.all(is_pair)
}
