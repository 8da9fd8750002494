//! What short values have lately stood for, which spares working that out again.

const ENTRIES: usize = 1 << 15;
const SLOTS: usize = 1 << 16;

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

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Entry {
    value: Packed,
    place: u32,
    meaning: (u32, u32),
}

/// Two numbers for each recent value in each place, such as a column.
pub(crate) struct Recent {
    /// Positions in `entries`, which lie close together so that more of them stay in the cache.
    slots: Box<[u16; SLOTS]>,
    entries: Vec<Entry>,
    /// The entries that have ever been put. Once they are many, each replaces the oldest.
    count: usize,
}

impl Default for Recent {
    fn default() -> Self {
        let slots = vec![0; SLOTS].try_into().expect("the lengths agree");
        Self { slots, entries: Vec::new(), count: 0 }
    }
}

impl Recent {
    #[inline(always)]
    pub(crate) fn get(&self, place: usize, value: Packed) -> Option<(u32, u32)> {
        let slot = slot(place, value);
        let find_in = |slot: usize| {
            let entry = self.entries.get(usize::from(self.slots[slot]))?;
            (entry.value == value && entry.place == place as u32).then_some(entry.meaning)
        };
        find_in(slot).or_else(|| find_in(slot ^ 1))
    }

    /// What was in its slot moves to the one beside it.
    pub(crate) fn put(&mut self, place: usize, value: Packed, meaning: (u32, u32)) {
        if value == Packed::NONE {
            return;
        }
        let (slot, position) = (slot(place, value), self.count % ENTRIES);
        let entry = Entry { value, place: place as u32, meaning };
        match self.entries.get_mut(position) {
            Some(oldest) => *oldest = entry,
            None => self.entries.push(entry),
        }
        let old = std::mem::replace(&mut self.slots[slot], position as u16);
        if old != 0 {
            self.slots[slot ^ 1] = old;
        }
        self.count += 1;
    }
}

#[inline(always)]
fn slot(place: usize, Packed(value): Packed) -> usize {
    let folded = value as u64 ^ ((value >> 64) as u64).rotate_left(29) ^ (place as u64) << 44;
    ((folded ^ folded >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOTS.ilog2())) as usize
}

#[test]
fn a_value_is_recalled_as_it_was_put_or_not_at_all() {
    let (mut recent, value) = (Recent::default(), |number: u32| Packed(u128::from(number) + 1));
    let count = 3 * ENTRIES as u32;
    (0..count).for_each(|number| recent.put(number as usize % 3, value(number), (number, 0)));
    let recall = |number: u32| recent.get(number as usize % 3, value(number));
    assert!((0..count).all(|number| recall(number).is_none_or(|found| found == (number, 0))));
    assert!((count - 1000..count).filter_map(recall).count() > 950);
    assert_eq!([recent.get(3, value(count - 1)), recent.get(0, Packed::NONE)], [None; 2]);
}
