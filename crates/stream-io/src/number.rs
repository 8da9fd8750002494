//! Numbers, as programs write them and as people do.

use jiff::{Span, SpanRelativeTo};
use serde::{Deserialize, Serialize};

/// The mark between the whole and the fractional part of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

const POWERS_OF_TEN: [f64; 9] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8];

/// The most digits in a feature's number.
pub(crate) const MAX_INDEX_DIGITS: usize = 18;

const ONES: u64 = u64::MAX / 255;

/// Eight bytes in which digits have become 0 to 9.
#[inline(always)]
fn digit_values(text: &[u8; 8]) -> u64 {
    u64::from_le_bytes(*text) ^ (ONES * u64::from(b'0'))
}

/// Adding 0x76 sets the top bit of the first byte above 9.
#[inline(always)]
fn non_digits(values: u64) -> u64 {
    (values.wrapping_add(ONES * 0x76) | values) & (ONES << 7)
}

/// Joins eight digits into pairs, then fours, then the number.
#[inline(always)]
fn joined(digits: u64) -> u64 {
    let pairs = digits.wrapping_mul((10 << 8) + 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul((100 << 16) + 1) >> 16 & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul((10_000 << 32) + 1) >> 32
}

/// The whole number that the first `length` bytes spell, which are 1 to 8.
#[inline(always)]
pub(crate) fn of_length(text: &[u8; 8], length: usize) -> Option<u64> {
    let digits = digit_values(text) << (64 - 8 * length);
    (non_digits(digits) == 0).then(|| joined(digits))
}

/// The whole number at `start`, which wraps if it is very long, and where it ends.
#[inline(always)]
pub(crate) fn whole(text: &[u8], start: usize) -> (u64, usize) {
    if let Some(word) = text.get(start..start + 8).and_then(<[u8]>::first_chunk) {
        let values = digit_values(word);
        let count = non_digits(values).trailing_zeros() as usize / 8;
        if (1..8).contains(&count) {
            return (joined(values << (64 - 8 * count)), start + count);
        }
    }
    let digits = text[start..].iter().take_while(|byte| byte.is_ascii_digit());
    digits.fold((0, start), |(value, end), digit| {
        (value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0')), end + 1)
    })
}

/// Appends up to `MOST` digits to `value` and counts them. The fixed bound unrolls the loop.
#[inline(always)]
fn few_digits<const MOST: usize>(text: &[u8], value: &mut u64) -> usize {
    for (count, &byte) in text[..MOST].iter().enumerate() {
        let digit = u64::from(byte).wrapping_sub(u64::from(b'0'));
        if digit > 9 {
            return count;
        }
        *value = *value * 10 + digit;
    }
    MOST
}

/// The finite number that starts at `start`, and where it ends. With a `mark` other than the
/// point, only a short number is found.
#[inline(always)]
pub(crate) fn leading(text: &[u8], start: usize, mark: u8) -> Option<(f64, usize)> {
    short(text, start, mark).or_else(|| leading_long(text, start).filter(|_| mark == b'.'))
}

/// The same for a number of few digits, with at least 18 bytes from its start.
#[inline(always)]
pub(crate) fn short(text: &[u8], start: usize, mark: u8) -> Option<(f64, usize)> {
    let window = text.get(start..start + 18)?;
    if window[0] == b'-' {
        short_decimal(&window[1..], mark).map(|(value, length)| (-value, start + length + 1))
    } else {
        short_decimal(window, mark).map(|(value, length)| (value, start + length))
    }
}

/// A number of up to 7 digits and 8 decimals, and its length. `window` has at least 17 bytes.
#[inline(always)]
fn short_decimal(window: &[u8], mark: u8) -> Option<(f64, usize)> {
    let goes_on = |byte: u8| byte > b',' && matches!(byte, b'0'..=b'9' | b'e' | b'E');
    let mut mantissa = 0;
    let point = few_digits::<7>(window, &mut mantissa);
    if point == 0 {
        return None;
    }
    if window[point] != mark {
        return (!goes_on(window[point])).then_some((mantissa as i64 as f64, point));
    }
    let decimals = few_digits::<8>(&window[point + 1..], &mut mantissa);
    let end = point + 1 + decimals;
    // Both operands are exact, so the quotient is correctly rounded.
    (!goes_on(window[end])).then(|| (mantissa as i64 as f64 / POWERS_OF_TEN[decimals], end))
}

#[inline(never)]
pub(crate) fn leading_long(text: &[u8], start: usize) -> Option<(f64, usize)> {
    let (value, length) = fast_float2::parse_partial::<f64, _>(text.get(start..)?).ok()?;
    value.is_finite().then_some((value, start + length))
}

/// A number as programs write it, infinity and NaN included.
#[inline]
pub(crate) fn plain(text: &[u8]) -> Option<f64> {
    fast_float2::parse(text).ok()
}

/// The number of the feature called `name`, if that is a whole number in its one usual spelling.
#[inline]
pub(crate) fn index(name: &[u8]) -> Option<u64> {
    let usual = matches!(name, [b'1'..=b'9', ..] | [b'0']) && name.len() <= MAX_INDEX_DIGITS;
    let (value, end) = usual.then(|| whole(name, 0))?;
    (end == name.len()).then_some(value)
}

pub(crate) fn is_digits(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(u8::is_ascii_digit)
}

/// Whether `text`, which parses as `number`, is digits with an E among them. Programs give an
/// exponent a sign, a decimal point or a small e.
pub(crate) fn is_lettered(text: &[u8], number: f64) -> bool {
    let is_letter = |byte: &u8| *byte == b'E' || (*byte == b'e' && number.is_infinite());
    text.iter()
        .position(is_letter)
        .is_some_and(|at| is_digits(&text[..at]) && is_digits(&text[at + 1..]))
}

/// A number as a spreadsheet may show it: `1,234.5`, `−3`, `$12`, `(40)`, `7.5%`. Where the mark
/// is not known, either is taken as the decimal mark.
#[inline]
pub(crate) fn written(text: &[u8], mark: Option<Decimal>) -> Option<f64> {
    match mark {
        Some(Decimal::Point) => plain(text).or_else(|| dressed(text, '.', ',')),
        Some(Decimal::Comma) if text.contains(&b'.') => dressed(text, ',', '.'),
        Some(Decimal::Comma) => plain(text).or_else(|| dressed(text, ',', '.')),
        None => plain(text).or_else(|| dressed(text, ',', '.')).or_else(|| dressed(text, '.', ',')),
    }
}

/// The seconds in a length of time as pandas writes it: `1 days 02:30:00`, or `P1DT2H30M0S`.
fn duration(text: &str) -> Option<f64> {
    let seconds = |text: &str| {
        let span: Span = text.parse().ok()?;
        Some(span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.as_secs_f64())
    };
    if text.starts_with('P') && text.contains("DT") {
        return seconds(text);
    }
    let (days, rest) = text.split_once(" days")?;
    let rest = rest.trim_start_matches([' ', '+']);
    Some(
        f64::from(days.parse::<i32>().ok()?) * 86_400.0
            + rest.contains(':').then(|| seconds(rest))??,
    )
}

fn dressed(text: &[u8], mark: char, grouping: char) -> Option<f64> {
    let is_dress = |c: char| c.is_whitespace() || "$€£¥₹".contains(c);
    let whole = str::from_utf8(text).ok()?.trim();
    let mut text = whole.trim_matches(is_dress);
    if !text.contains(|c: char| c.is_ascii_digit()) {
        // Accounts show zero as a dash beside the currency.
        return (text != whole && ["-", "–", "—"].contains(&text)).then_some(0.0);
    }
    if let Some(seconds) = duration(text) {
        return Some(seconds);
    }
    let mut bare = String::new();
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let signed = text.strip_prefix(['-', '−', '–']).or_else(|| text.strip_suffix('-'));
    if let Some(magnitude) = bracketed.or(signed) {
        bare.push('-');
        text = magnitude;
    }
    let percent = text.strip_suffix('%');
    text = percent.unwrap_or(text).trim_matches(is_dress).trim_start_matches('+');
    if !text.starts_with(|c: char| c.is_ascii_digit() || c == mark) {
        return None;
    }
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    let groups: Vec<&str> = whole.split([grouping, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    if let [first, middle @ .., last] = &groups[..] {
        // Pairs in the middle are the Indian way: 12,34,567.
        let sizes_fit = (1..=3).contains(&first.len())
            && last.len() == 3
            && middle.iter().all(|group| group.len() == 3 || (group.len() == 2 && mark == '.'));
        if !sizes_fit || first.starts_with('0') {
            return None;
        }
    }
    bare.extend(groups);
    if !fraction.is_empty() {
        bare.extend([".", fraction]);
    }
    if percent.is_some() {
        bare.push_str("e-2");
    }
    fast_float2::parse(bare).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spreadsheet_numbers_have_their_value() {
        let point = |text: &str| written(text.as_bytes(), Some(Decimal::Point));
        let comma = |text: &str| written(text.as_bytes(), Some(Decimal::Comma));
        for text in ["-1,234.5", "−1234.5", "($1,234.50)", "-$1 234.5", "1'234.5-", "-123450%"] {
            assert_eq!(point(text), Some(-1234.5), "{text}");
        }
        for text in ["1.234,5", "1234,5 €", "1\u{a0}234,5", "1,2345E+03", "+1234,50"] {
            assert_eq!(comma(text), Some(1234.5), "{text}");
        }
        for text in ["1,5", "0,123", "1.2.3", "--1", "$", "-", ".", "1 2", "12a", "2024-01", ""] {
            assert_eq!(point(text), None, "{text}");
        }
        assert_eq!([comma("1.5"), comma("0.123"), comma("01.02.2024")], [None; 3]);
        assert_eq!([point("$-"), point("$ -  "), comma("- €")], [Some(0.0); 3]);
        let lengths = ["1 days 00:00:10.5", "-1 days +23:59:50", "P1DT0H0M10.5S", "30 days"];
        assert_eq!(lengths.map(point), [Some(86_410.5), Some(-10.0), Some(86_410.5), None]);
    }

    #[test]
    fn the_short_paths_agree_with_the_standard_library_at_every_length() {
        let digits = "9876543210987654321";
        for before in 1..=18 {
            let text = format!("{}:{digits}", &digits[..before]);
            assert_eq!(whole(text.as_bytes(), 0), (digits[..before].parse().unwrap(), before));
            for (after, end) in (0..12).flat_map(|after| ["", "e-3"].map(|end| (after, end))) {
                let number = format!("-{}.{}{end}", &digits[..before], &digits[..after]);
                let text = format!("{number} {digits}");
                let expected = (number.parse().unwrap(), number.len());
                assert_eq!(leading(text.as_bytes(), 0, b'.'), Some(expected));
            }
        }
    }

    #[test]
    fn only_the_usual_spelling_is_an_index() {
        let names = ["0", "4000000000", "07", "", "1.0", "-1", "9999999999999999999"];
        let expected = [Some(0), Some(4_000_000_000), None, None, None, None, None];
        assert_eq!(names.map(|name| index(name.as_bytes())), expected);
    }
}
