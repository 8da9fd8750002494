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
    refusals: u32,
}

impl Slot {
    fn empty(start: i64) -> Self {
        Self { start, latencies: [0; BINS], refusals: 0 }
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
    pub last_refusal: Option<String>,
}

fn start_of_slot() -> i64 {
    now().unix_micros() / 1_000_000 / SLOT_SECONDS * SLOT_SECONDS
}

impl Traffic {
    pub fn record(&mut self, latency: Duration, refusal: Option<&str>) {
        self.requests += 1;
        let start = start_of_slot();
        if self.recent.back().is_none_or(|latest| latest.start < start) {
            self.recent.retain(|slot| slot.start > start - SLOTS * SLOT_SECONDS);
            self.recent.push_back(Slot::empty(start));
        }
        let bin = (2.0 * (latency.as_secs_f64() * 1e6).log2()) as usize;
        let slot = self.recent.back_mut().expect("one has just been added if there was none");
        slot.latencies[bin.min(BINS - 1)] += 1;
        if let Some(error) = refusal {
            (slot.refusals, self.refusals) = (slot.refusals + 1, self.refusals + 1);
            self.last_refusal = Some(error.to_owned());
        }
    }

    /// The requests of the last minute that had any, within the last ten, and those that were refused.
    pub fn latest_refusals(&self) -> [u64; 2] {
        let oldest = start_of_slot() - SLOTS * SLOT_SECONDS;
        let since = self.recent.back().map_or(oldest, |last| oldest.max(last.start - 60));
        let slots = self.recent.iter().filter(|slot| slot.start > since);
        slots.fold([0; 2], |[all, refused], slot| {
            [all + slot.requests() as u64, refused + u64::from(slot.refusals)]
        })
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
