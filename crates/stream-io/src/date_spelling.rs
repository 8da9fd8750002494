//! Brings the ways in which programs dress a date to the few that patterns read.

use std::borrow::Cow;

const MONTHS: &str =
    "january february march april may june july august september october november december";
const DAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

fn abbreviates(word: &str, names: &str) -> bool {
    let starts = |name: &str| name.get(..word.len()).is_some_and(|s| s.eq_ignore_ascii_case(word));
    word.len() >= 3 && names.split(' ').any(starts)
}

pub(crate) fn is_month(word: &str) -> bool {
    abbreviates(word, MONTHS)
}

pub(crate) fn is_weekday(word: &str) -> bool {
    abbreviates(word, DAYS)
}

/// Browsers and Java put a narrow no-break space before `PM`.
pub(crate) fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.replace(char::is_whitespace, " ").into() }
}

/// JavaScript and mail name the zone in brackets, after its offset.
pub(crate) fn without_zone_name(text: &str) -> &str {
    let Some((before, _)) = text.strip_suffix(')').and_then(|text| text.split_once(" (")) else {
        return text;
    };
    let sign = before.trim_end_matches(|c: char| c.is_ascii_digit());
    if sign.ends_with(['+', '-']) && before.len() == sign.len() + 4 { before } else { text }
}

/// The date and then any time and offset, with no weekday and no name of a zone.
pub(crate) fn plain(text: &str) -> Cow<'_, str> {
    if text.is_ascii() && !text.contains(char::is_alphabetic) {
        return text.into();
    }
    let mut words: Vec<&str> = without_zone_name(text).split_whitespace().collect();
    words.retain(|&word| word != "at" && !is_weekday(word.trim_end_matches(',')));
    // C, Java and `date` write the year last: Mar 13 21:05:00 UTC 2024.
    if let [month, _, time, .., year] = words[..]
        && is_month(month)
        && time.contains(':')
        && year.parse::<u16>().is_ok()
    {
        words[2..].rotate_right(1);
    }
    words.join(" ").into()
}
