//! One model's requests over the last minutes.

use std::collections::VecDeque;
use std::time::Duration;

use crate::process::now;

const SLOT_SECONDS: i64 = 5;
const SLOTS: i64 = 120;
/// Two bins to each doubling of the microseconds, up to a minute.
const BINS: usize = 52;

#[derive(Clone, Copy)]
pub struct Slot {
    /// Its start in Unix seconds.
    pub start: i64,
    latencies: [u32; BINS],
}

impl Slot {
    fn empty(start: i64) -> Self {
        Self { start, latencies: [0; BINS] }
    }

    fn requests(&self) -> f64 {
        self.latencies.iter().copied().map(f64::from).sum()
    }

    pub fn requests_a_second(&self) -> f64 {
        self.requests() / SLOT_SECONDS as f64
    }

    /// The latency in milliseconds that this share of the requests stayed under, to within a fifth.
    pub fn latency(&self, share: f64) -> Option<f64> {
        let mut wanted = share * self.requests();
        let bin = self.latencies.iter().position(|&count| {
            wanted -= f64::from(count);
            count > 0 && wanted <= 0.0
        })?;
        Some(((bin as f64 + 0.5) / 2.0).exp2() / 1000.0)
    }
}

#[derive(Default)]
pub struct Traffic {
    recent: VecDeque<Slot>,
    /// The requests of events since the server started, and those that were refused.
    pub requests: u64,
    pub refusals: u64,
}

fn start_of_slot() -> i64 {
    now().unix_micros() / 1_000_000 / SLOT_SECONDS * SLOT_SECONDS
}

impl Traffic {
    pub fn record(&mut self, latency: Duration, is_refused: bool) {
        self.requests += 1;
        self.refusals += u64::from(is_refused);
        let start = start_of_slot();
        if self.recent.back().is_none_or(|latest| latest.start < start) {
            self.recent.retain(|slot| slot.start > start - SLOTS * SLOT_SECONDS);
            self.recent.push_back(Slot::empty(start));
        }
        let bin = (2.0 * (latency.as_secs_f64() * 1e6).log2()) as usize;
        self.recent.back_mut().into_iter().for_each(|slot| slot.latencies[bin.min(BINS - 1)] += 1);
    }

    /// Each slot that is over, from the first that had a request.
    pub fn slots(&self) -> Vec<Slot> {
        let now = start_of_slot();
        let first =
            self.recent.front().map_or(now, |slot| slot.start).max(now - SLOTS * SLOT_SECONDS);
        let slot = |start| self.recent.iter().find(|slot| slot.start == start).copied();
        let starts = (first..now).step_by(SLOT_SECONDS as usize);
        starts.map(|start| slot(start).unwrap_or(Slot::empty(start))).collect()
    }
}
