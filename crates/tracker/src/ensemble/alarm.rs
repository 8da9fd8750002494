//! A sign of drift from the losses of the answers that were served.

use serde::{Deserialize, Serialize};

/// The losses over which the usual share is averaged, and those that it needs first.
const MEMORY: u32 = 2048;
const SETTLED: u32 = 100;
/// A rise below this is allowed for, and the excess must add up to the limit.
const ALLOWANCE: f32 = 0.12;
const LIMIT: f32 = 32.0;

/// A cumulative sum (Page 1954) of how far a surprise, from 0 to 1, is above its usual value.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Alarm {
    usual: f32,
    count: u32,
    excess: f32,
}

impl Alarm {
    pub fn sounds_at(&mut self, surprise: f32) -> bool {
        if self.count >= SETTLED {
            self.excess = (self.excess + surprise - self.usual - ALLOWANCE).max(0.0);
        }
        self.count = self.count.min(MEMORY - 1) + 1;
        self.usual += (surprise - self.usual) / self.count as f32;
        let sounds = self.excess > LIMIT;
        if sounds {
            *self = Self::default();
        }
        sounds
    }
}
