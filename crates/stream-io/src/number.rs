//! Numbers, as programs write them and as people do.

use crate::Decimal;

const POWERS_OF_TEN: [f64; 16] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// The most digits in a feature's number.
pub(crate) const MAX_INDEX_DIGITS: usize = 18;

/// Appends the digits at `at` to `value`, which wraps if they are many. Returns where they end.
#[inline(always)]
pub(crate) fn digits(text: &[u8], mut at: usize, value: &mut u64) -> usize {
    while let Some(digit) = text.get(at).map(|byte| byte.wrapping_sub(b'0'))
        && digit < 10
    {
        *value = value.wrapping_mul(10).wrapping_add(u64::from(digit));
        at += 1;
    }
    at
}

/// The finite number that starts at `start`, and where it ends.
#[inline(always)]
pub(crate) fn leading(text: &[u8], start: usize, mark: u8) -> Option<(f64, usize)> {
    let negative = *text.get(start)? == b'-';
    let first = start + usize::from(negative);
    let mut mantissa = 0;
    let mut end = digits(text, first, &mut mantissa);
    let mut count = end - first;
    let mut decimals = 0;
    if text.get(end) == Some(&mark) {
        let fraction = end + 1;
        end = digits(text, fraction, &mut mantissa);
        decimals = end - fraction;
        count += decimals;
    }
    if !(1..=15).contains(&count) || matches!(text.get(end), Some(b'e' | b'E')) {
        return leading_long(text, start).filter(|_| mark == b'.');
    }
    // Both operands are exact, so the quotient is correctly rounded.
    let value = mantissa as i64 as f64 / POWERS_OF_TEN[decimals & 15];
    Some((if negative { -value } else { value }, end))
}

#[inline(never)]
fn leading_long(text: &[u8], start: usize) -> Option<(f64, usize)> {
    let (value, length) = fast_float2::parse_partial::<f64, _>(&text[start..]).ok()?;
    value.is_finite().then_some((value, start + length))
}

/// A number as programs write it, infinity and NaN included.
#[inline]
pub(crate) fn plain(text: &[u8]) -> Option<f64> {
    match leading(text, 0, b'.') {
        Some((value, end)) if end == text.len() => Some(value),
        _ => fast_float2::parse(text).ok(),
    }
}

/// The number of the feature called `name`, if that is a whole number in its one usual spelling.
#[inline]
pub(crate) fn index(name: &[u8]) -> Option<u64> {
    let mut value = 0;
    let usual = matches!(name, [b'1'..=b'9', ..] | [b'0']) && name.len() <= MAX_INDEX_DIGITS;
    (usual && digits(name, 0, &mut value) == name.len()).then_some(value)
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

fn dressed(text: &[u8], mark: char, grouping: char) -> Option<f64> {
    let is_dress = |c: char| c.is_whitespace() || "$€£¥₹".contains(c);
    let mut text = str::from_utf8(text).ok()?.trim_matches(is_dress);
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
    }

    #[test]
    fn only_the_usual_spelling_is_an_index() {
        let names = ["0", "4000000000", "07", "", "1.0", "-1", "9999999999999999999"];
        let expected = [Some(0), Some(4_000_000_000), None, None, None, None, None];
        assert_eq!(names.map(|name| index(name.as_bytes())), expected);
    }
}
