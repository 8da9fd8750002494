//! Tells dates from other text, so that they do not become one category a row.

use crate::date_spelling::{is_month, is_weekday, without_zone_name};

/// Whether `text` is what databases write for no date, or for one that has yet to come:
/// `0000-00-00`, a day of the year 9999, or `infinity`.
pub(crate) fn is_no_date(text: &[u8]) -> bool {
    let runs = || text.split(|byte| !byte.is_ascii_digit()).filter(|run| !run.is_empty());
    let is_zero = |run: &[u8]| run.iter().all(|&digit| digit == b'0');
    let is_last_year = |run: &[u8]| run == b"9999" || (run.len() == 8 && run.starts_with(b"9999"));
    match text {
        b"infinity" | b"-infinity" => true,
        // The last moment of 9999, as a zone further east shows it.
        _ if text.strip_prefix(b"+").unwrap_or(text).starts_with(b"10000-01-01") => true,
        _ if runs().take(3).all(is_zero) => {
            let separators = text.iter().take(10).filter(|byte| b"-/.".contains(byte));
            separators.count() == 2 && runs().take(3).map(<[u8]>::len).sum::<usize>() == 8
        }
        _ => runs().take(3).any(is_last_year) && is_date(text),
    }
}

/// Whether `text` is a calendar date or a time of day, in any of the common spellings.
pub(crate) fn is_date(text: &[u8]) -> bool {
    if !(4..=160).contains(&text.len()) {
        return false;
    }
    let text = without_zone_name(&String::from_utf8_lossy(text)).to_ascii_lowercase();
    if text.len() > 56 {
        return false;
    }
    let numbers: Vec<&str> =
        text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).collect();
    let mut names_month = false;
    for word in text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
        if is_month(word) {
            names_month = true;
        } else if !is_date_filler(word) {
            return false;
        }
    }
    let lengths: Vec<usize> = numbers.iter().map(|run| run.len()).collect();
    let count = |mark: char| text.matches(mark).count();
    let within = |at: usize, most: u32| numbers[at].parse().is_ok_and(|n| (1..=most).contains(&n));
    let has_clock = count(':') > 0;
    let day_alone = lengths.len() == 3 && ['-', '/', '.'].iter().any(|&mark| count(mark) >= 2);
    match lengths[..] {
        [1 | 2 | 4, 1 | 2 | 4, ..] if names_month => true,
        [4, 1 | 2, 1 | 2, ..] if day_alone || has_clock => within(1, 12) && within(2, 31),
        [1 | 2, 1 | 2, 2 | 4, ..] if day_alone => within(0, 31) && within(1, 31),
        [1 | 2, 1 | 2, 2 | 4, _, ..] | [1 | 2, 2, ..] => has_clock,
        [8, 4 | 6, ..] => text.as_bytes().get(8) == Some(&b't'),
        _ => false,
    }
}

fn is_date_filler(word: &str) -> bool {
    const MARKS: &str = "t z am pm st nd rd th of at utc gmt cet cest bst est edt cst cdt mst mdt \
                         pst pdt ist jst 年 月 日";
    MARKS.split(' ').any(|mark| mark == word) || is_weekday(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_told_from_other_text() {
        let dates = "2024-01-31|31/01/2024|1/31/24|31.01.2024|2024-01-31T10:00:00.5+01:00|\
                     Jan 31, 2024|31-Jan-24|Wednesday, 31st January 2024|1/31/2024 9:05 PM|09:05|\
                     20240131T100000Z";
        for text in dates.split('|') {
            assert!(is_date(text.as_bytes()), "{text}");
        }
        for text in "may|mon|10.0.0.12|1.2.3|18-24|555-12-3456|basic.4y|12.5|mar1".split('|') {
            assert!(!is_date(text.as_bytes()), "{text}");
        }
    }
}
