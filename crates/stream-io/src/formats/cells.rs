//! The unquoted cells of one record.

use crate::cell::MAX_CELLS;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Cells {
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Cells {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    /// Adds to the open cell.
    #[inline]
    pub(super) fn extend(&mut self, text: &[u8]) {
        self.text.extend_from_slice(text);
    }

    /// Closes the open cell. Counting stops one past [`MAX_CELLS`].
    #[inline]
    pub(super) fn close(&mut self) {
        if self.ends.len() <= MAX_CELLS {
            self.ends.push(self.text.len());
        }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    /// The cell at `position`; empty past the last.
    #[inline]
    pub(super) fn get(&self, position: usize) -> &[u8] {
        let Some(&end) = self.ends.get(position) else {
            return b"";
        };
        &self.text[position.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    pub(super) fn iter(
        &self,
    ) -> impl DoubleEndedIterator<Item = &[u8]> + ExactSizeIterator + Clone {
        (0..self.len()).map(|position| self.get(position))
    }

    /// The number of cells up to the last that is not empty.
    pub(super) fn filled_len(&self) -> usize {
        self.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}
