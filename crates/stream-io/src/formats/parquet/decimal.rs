//! The cell of a decimal number.

use std::fmt::Display;

use crate::cell::Cell;

/// Lends the cell of `units` times ten to the power of `-scale`. Databases keep identifiers in such
/// columns, so a whole number is as it would be in a column of integers, with all its digits.
pub(super) fn with_cell(units: impl Display, scale: i8, take: &mut dyn FnMut(Cell<'_>)) {
    let (digits, places) = (units.to_string(), usize::from(scale.unsigned_abs()));
    let zeros = digits.len() - digits.trim_end_matches('0').len();
    let whole = if digits == "0" {
        digits
    } else if scale <= 0 {
        digits + &"0".repeat(places)
    } else if zeros >= places {
        digits[..digits.len() - places].to_owned()
    } else {
        let number = fast_float2::parse(format!("{digits}e-{scale}"));
        return take(number.map_or(Cell::Missing, Cell::Number));
    };
    match whole.parse() {
        Ok(whole) => Cell::with_whole(whole, take),
        Err(_) => take(Cell::written(whole.as_bytes())),
    }
}
