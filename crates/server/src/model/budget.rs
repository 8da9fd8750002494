//! The memory that the waiting rows of all models may take.

use std::collections::HashMap;

use parking_lot::Mutex;

/// While it is not used up, any model may take what it needs. After that the largest give way, so
/// one model's flood costs a small one nothing.
pub struct Budget {
    pub bytes: usize,
    held: Mutex<Held>,
}

#[derive(Default)]
struct Held {
    by_model: HashMap<i64, usize>,
    total: usize,
}

impl Budget {
    pub fn new(bytes: usize) -> Self {
        Self { bytes, held: Mutex::default() }
    }

    /// Notes that a model holds so many `bytes`, and returns how many it may keep.
    pub fn allowance(&self, key: i64, bytes: usize) -> usize {
        let mut held = self.held.lock();
        let before =
            if bytes > 0 { held.by_model.insert(key, bytes) } else { held.by_model.remove(&key) };
        held.total = held.total - before.unwrap_or(0) + bytes;
        if held.total <= self.bytes {
            return self.bytes;
        }
        let mut sizes: Vec<_> = held.by_model.values().copied().collect();
        sizes.sort_unstable();
        let mut left = self.bytes;
        for (sharers, size) in (1..=sizes.len()).rev().zip(sizes) {
            if size > left / sharers {
                return left / sharers;
            }
            left -= size;
        }
        self.bytes
    }
}

#[test]
fn the_largest_share_what_the_small_leave() {
    let budget = Budget::new(100);
    assert_eq!(budget.allowance(1, 80), 100);
    assert_eq!(budget.allowance(2, 10), 100);
    assert_eq!(budget.allowance(3, 20), 70);
    assert_eq!(budget.allowance(3, 60), 45);
    assert_eq!(budget.allowance(1, 0), 100);
}
