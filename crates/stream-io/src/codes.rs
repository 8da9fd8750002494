//! Tells codes that parse as numbers, such as `01234` and `9E3538`, from quantities.

use crate::cell::Cell;
use crate::number::{is_digits, is_lettered};

fn is_padded(text: &[u8]) -> bool {
    matches!(text, [b'0', b'0'..=b'9', ..])
}

/// How the numbers of a column are written.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spellings {
    pub(crate) count: u32,
    /// Those that are digits with a leading zero.
    pub(crate) padded: u32,
    pub(crate) lettered: u32,
    /// The length of each, while all are text of nothing but that many digits.
    pub(crate) width: Option<usize>,
    /// Whether any has a fraction, or both a leading zero and a sign or a mark.
    pub(crate) has_quantity: bool,
}

impl Spellings {
    /// Adds a cell that stands for `number`.
    pub(crate) fn add(&mut self, cell: Cell<'_>, number: f64) {
        let text = match cell {
            Cell::Written(text, _) | Cell::Text(text) => text,
            _ => b"",
        };
        let width = is_digits(text).then_some(text.len());
        self.width = width.filter(|_| self.count == 0 || self.width == width);
        self.count = self.count.saturating_add(1);
        if width.is_some() {
            self.padded = self.padded.saturating_add(is_padded(text).into());
        } else if is_lettered(text, number) {
            self.lettered = self.lettered.saturating_add(1);
        } else {
            let unsigned = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
            self.has_quantity |= number.fract() != 0.0 || is_padded(unsigned);
        }
    }

    /// One leading zero is enough among numbers of one width. Among others it may be a slip.
    pub(crate) fn are_codes(self) -> bool {
        let is_no_slip = self.width.is_some() || self.padded >= self.count.div_ceil(100);
        !self.has_quantity && ((self.padded > 0 && is_no_slip) || self.lettered > self.count / 2)
    }

    /// Whether a word in the next would make them codes, as `SW1A 1AA` does after `10001`.
    pub(crate) fn may_have_letters(self) -> bool {
        self.width > Some(2)
    }

    /// Whether a leading zero in the next would make them codes, as `01234` does after `90210`.
    pub(crate) fn may_be_codes(self) -> bool {
        self.width > Some(1)
    }
}
