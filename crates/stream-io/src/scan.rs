//! Finds the end of a short stretch of text, sixteen bytes at a time.

use wide::i8x16;

/// Sixteen bytes of text. Those beyond ASCII count as below every other.
#[derive(Clone, Copy)]
pub(crate) struct Window(i8x16);

impl Window {
    #[inline(always)]
    pub(crate) fn is(self, byte: u8) -> i8x16 {
        self.0.simd_eq(i8x16::splat(byte as i8))
    }

    #[inline(always)]
    pub(crate) fn is_below(self, byte: u8) -> i8x16 {
        self.0.simd_lt(i8x16::splat(byte as i8))
    }
}

/// The position of the first byte that `stops` marks.
#[inline(always)]
pub(crate) fn first(text: &[u8], stops: impl Fn(Window) -> i8x16) -> Option<usize> {
    let marks = |bytes: [u8; 16]| stops(Window(bytes.map(u8::cast_signed).into())).to_bitmask();
    let mut passed = 0;
    while let Some(&bytes) = text[passed..].first_chunk() {
        match marks(bytes) {
            0 => passed += 16,
            marks => return Some(passed + marks.trailing_zeros() as usize),
        }
    }
    let position = passed + marks(padded(&text[passed..])).trailing_zeros() as usize;
    (position < text.len()).then_some(position)
}

#[cold]
pub(crate) fn padded<const N: usize>(text: &[u8]) -> [u8; N] {
    std::array::from_fn(|at| text.get(at).copied().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stop_is_found_at_every_place_and_never_past_the_end() {
        for length in 0..40 {
            let plain = vec![b'a'; length];
            assert_eq!(first(&plain, |bytes| bytes.is_below(b' ')), None);
            for place in 0..length {
                let mut text = plain.clone();
                text[place] = 0xc3;
                assert_eq!(first(&text, |bytes| bytes.is_below(b' ')), Some(place));
            }
        }
    }
}
