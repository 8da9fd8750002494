//! What short values have lately stood for, which spares working that out again.

const ENTRIES: usize = 1 << 15;

/// A value of up to 15 bytes as one number. No two values of a source have the same.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Packed(pub(crate) u128);

impl Packed {
    /// Stands for a value that is empty or too long, and is never remembered.
    pub(crate) const NONE: Self = Self(0);

    /// The first `length` bytes of `text`. It is quickest if `text` has 16 or more.
    #[inline(always)]
    pub(crate) fn prefix(text: &[u8], length: usize) -> Self {
        const MASKS: [u128; 16] = {
            let (mut masks, mut length) = ([0; 16], 0);
            while length < 16 {
                masks[length] = (1 << (8 * length)) - 1;
                length += 1;
            }
            masks
        };
        match (text.first_chunk(), MASKS.get(length)) {
            (Some(&window), Some(mask)) => {
                Self(u128::from_le_bytes(window) & mask | (length as u128) << 120)
            }
            _ => Self::NONE,
        }
    }

    #[cfg(feature = "parquet")]
    #[inline(always)]
    pub(crate) fn number(value: f64) -> Self {
        Self(u128::from(value.to_bits()) | 1 << 127)
    }
}

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Entry {
    value: Packed,
    place: u32,
    meaning: (u32, u32),
}

/// Two numbers for each recent value in each place, such as a column.
pub(crate) struct Recent(Box<[Entry; ENTRIES]>);

impl Default for Recent {
    fn default() -> Self {
        Self(vec![Entry::default(); ENTRIES].try_into().ok().expect("the lengths agree"))
    }
}

impl Recent {
    #[inline(always)]
    pub(crate) fn get(&self, place: usize, value: Packed) -> Option<(u32, u32)> {
        let slot = slot(place, value);
        let holds = |entry: &&Entry| entry.value == value && entry.place == place as u32;
        let entry = [&self.0[slot], &self.0[slot ^ 1]].into_iter().find(holds)?;
        (value != Packed::NONE).then_some(entry.meaning)
    }

    /// What was in its slot moves to the one beside it.
    pub(crate) fn put(&mut self, place: usize, value: Packed, meaning: (u32, u32)) {
        if value != Packed::NONE {
            let (slot, place) = (slot(place, value), place as u32);
            let old = std::mem::replace(&mut self.0[slot], Entry { value, place, meaning });
            if old.value != Packed::NONE {
                self.0[slot ^ 1] = old;
            }
        }
    }
}

#[inline(always)]
fn slot(place: usize, Packed(value): Packed) -> usize {
    let folded = value as u64 ^ ((value >> 64) as u64).rotate_left(29) ^ (place as u64) << 44;
    ((folded ^ folded >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - ENTRIES.ilog2())) as usize
}
