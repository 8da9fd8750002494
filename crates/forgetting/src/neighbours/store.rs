//! A bounded set of labelled rows that can be searched by distance.

use serde::{Deserialize, Serialize};
use stream_core::{
    Domain, Gauge, Param, Persist, Row, RowBuf, Settings, StateError, StateReader, StateWriter,
};

use super::vote::Vote;
use crate::base::{Mean, hedged};
use crate::geometry::{Axis, Points, Probe, Scale, Surveyor};
use crate::rows::check_weight;

pub(super) const K: Param = Param::new("k", "11", Domain::Count(1, 1000), "neighbours that vote");
pub(super) const SIZE: Param =
    Param::new("size", "1000", Domain::Count(1, 10_000_000), "the most rows that are stored");
pub(super) const SCALE: Param = Param::new(
    "scale",
    "range",
    Domain::Choice(&["range", "none"]),
    "whether each number is divided by its column's range",
);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Stored<L> {
    pub row: RowBuf,
    pub label: L,
    pub weight: f64,
    /// What forgetting has left of the row: 1 at first, and 0 in a vacant slot.
    pub strength: f64,
    /// How many rows came before this one.
    pub arrival: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Neighbour {
    pub slot: usize,
    /// Squared.
    pub distance: f32,
}

pub(super) struct Store<L = bool> {
    slots: Vec<Stored<L>>,
    vacant: Vec<usize>,
    seen: u64,
    size: usize,
    points: Points,
    surveyor: Surveyor,
}

impl<L: Vote> Store<L> {
    pub fn new(settings: &Settings) -> Self {
        let scale = if settings.choice(&SCALE) == "range" { Scale::Range } else { Scale::None };
        let (slots, vacant, seen, surveyor) = Default::default();
        let (size, points) = (settings.count(&SIZE), Points::new(scale));
        Self { slots, vacant, seen, size, points, surveyor }
    }

    pub fn slots(&self) -> &[Stored<L>] {
        &self.slots
    }

    pub fn len(&self) -> usize {
        self.slots.len() - self.vacant.len()
    }

    pub fn is_full(&self) -> bool {
        self.len() == self.size
    }

    pub fn seen(&self) -> u64 {
        self.seen
    }

    pub fn gauges(&self) -> Vec<Gauge> {
        let held = self.slots.iter().filter(|stored| stored.strength > 0.0);
        let ages: f64 = held.map(|stored| self.seen as f64 - stored.arrival as f64).sum();
        let rows = self.len() as f64;
        vec![Gauge::new("stored_rows", rows), Gauge::new("mean_age", ages / rows.max(1.0))]
    }

    /// The slot with the least key; the oldest, if several have it. None may be vacant.
    pub fn least_by(&self, key: impl Fn(usize) -> f64) -> usize {
        let mut least = (f64::INFINITY, u64::MAX, 0);
        for (slot, stored) in self.slots.iter().enumerate() {
            let key = key(slot);
            if key <= least.0 && (key < least.0 || stored.arrival < least.1) {
                least = (key, stored.arrival, slot);
            }
        }
        least.2
    }

    /// Multiplies a row's strength by `factor`, and removes the row if that is then below `floor`.
    pub fn weaken(&mut self, slot: usize, factor: f64, floor: f64) {
        self.slots[slot].strength *= factor;
        if self.slots[slot].strength < floor {
            self.remove(slot);
        }
    }

    pub fn remove(&mut self, slot: usize) {
        self.slots[slot].strength = 0.0;
        self.points.vacate(slot, self.slots[slot].row.as_row());
        self.vacant.push(slot);
    }

    /// Stores a row, for which there must be room, and returns its slot.
    pub fn insert(&mut self, row: Row<'_>, label: L, weight: f64) -> usize {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(Stored::default());
            self.slots.len() - 1
        });
        let stored = &mut self.slots[slot];
        stored.row.copy_from(row);
        (stored.label, stored.weight) = (label, weight);
        (stored.strength, stored.arrival) = (1.0, self.seen);
        self.points.put(slot, row);
        self.seen += 1;
        slot
    }

    /// Fits the axes to the stored rows if that is due, and says whether it was: often at first,
    /// then once for each storeful.
    pub fn rescale_if_due(&mut self) -> bool {
        let size = self.size as u64;
        let is_due =
            self.seen.is_multiple_of(size) || (self.seen < size && self.seen.is_power_of_two());
        if is_due {
            let rows = occupied(&self.slots).map(|(_, row)| row);
            self.points.reset(self.surveyor.axes(rows, self.points.scale()));
            self.place_all();
        }
        is_due
    }

    fn place_all(&mut self) {
        occupied(&self.slots).for_each(|(slot, row)| self.points.put(slot, row));
    }

    pub fn measure(&self, row: Row<'_>, probe: &mut Probe) {
        self.points.measure(row, probe);
    }

    /// The `k` nearest of the measured slots that `admit` accepts, nearest first.
    pub fn select(
        &self,
        probe: &Probe,
        k: usize,
        admit: impl Fn(usize) -> bool,
        nearest: &mut Vec<Neighbour>,
    ) {
        const LANES: usize = 8;
        nearest.clear();
        let mut reach = f32::MAX;
        for (group, distances) in probe.distances.chunks(LANES).enumerate() {
            // Without an early exit this test is vectorised, and most groups fail it.
            if !distances.iter().fold(false, |any, &distance| any | (distance <= reach)) {
                continue;
            }
            for (slot, &distance) in (group * LANES..).zip(distances) {
                if distance <= reach && admit(slot) {
                    self.offer(Neighbour { slot, distance }, k, nearest);
                    if nearest.len() == k {
                        reach = nearest[k - 1].distance;
                    }
                }
            }
        }
    }

    /// Adds `new` to a sorted list if it is among the `k` nearest. The newer row wins a tie.
    #[inline]
    pub fn offer(&self, new: Neighbour, k: usize, nearest: &mut Vec<Neighbour>) {
        let beats = |old: Neighbour| {
            new.distance < old.distance
                || (new.distance == old.distance
                    && self.slots[new.slot].arrival > self.slots[old.slot].arrival)
        };
        if nearest.len() < k {
            nearest.push(new);
        } else if !beats(nearest[k - 1]) {
            return;
        }
        let mut position = nearest.len() - 1;
        while position > 0 && beats(nearest[position - 1]) {
            nearest[position] = nearest[position - 1];
            position -= 1;
        }
        nearest[position] = new;
    }

    /// Finds the `count` rows nearest to `row`.
    pub fn search(&self, row: Row<'_>, count: usize, search: &mut Search) {
        self.measure(row, &mut search.probe);
        self.select(&search.probe, count, |_| true, &mut search.nearest);
    }

    /// The label of each of `voters`, and what it counts for.
    pub fn votes(&self, voters: &[Neighbour]) -> impl Iterator<Item = (L, f64)> {
        let stored = voters.iter().map(|voter| &self.slots[voter.slot]);
        stored.map(|row| (row.label, row.weight * row.strength))
    }
}

impl Store<bool> {
    /// Finds the `count` rows nearest to `row`, and returns the vote of the first `k`.
    pub fn poll(&self, row: Row<'_>, k: usize, count: usize, search: &mut Search) -> f64 {
        self.search(row, count, search);
        let voters = &search.nearest[..k.min(search.nearest.len())];
        let share = Mean::of(self.votes(voters).map(|(label, weight)| (label.into(), weight)));
        hedged(share, voters.len())
    }
}

/// The working space and the result of a [`Store::search`].
#[derive(Default)]
pub(super) struct Search {
    pub probe: Probe,
    pub nearest: Vec<Neighbour>,
}

fn occupied<L>(slots: &[Stored<L>]) -> impl Iterator<Item = (usize, Row<'_>)> {
    let held = slots.iter().enumerate().filter(|(_, stored)| stored.strength > 0.0);
    held.map(|(slot, stored)| (slot, stored.row.as_row()))
}

impl<L: Vote> Persist for Store<L> {
    fn save(&self, out: &mut StateWriter) {
        out.write(&(&self.slots, &self.vacant, self.seen, self.points.axes()));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        let axes: Vec<Axis>;
        (self.slots, self.vacant, self.seen, axes) = input.read()?;
        for stored in &self.slots {
            input.check_row(stored.row.as_row())?;
            check_weight(stored.weight)?;
        }
        let mut listed = self.vacant.clone();
        listed.sort_unstable();
        let empty = (0..self.slots.len()).filter(|&slot| self.slots[slot].strength == 0.0);
        let sound = self.slots.len() <= self.size
            && self.seen < u64::MAX / 2
            && empty.eq(listed)
            && self.slots.iter().all(|stored| (0.0..=1.0).contains(&stored.strength))
            && self.slots.iter().all(|stored| stored.label.is_possible())
            && axes.iter().all(|axis| axis.is_sound());
        StateError::unless(sound, "the store of rows is inconsistent")?;
        self.points.reset(axes.into_iter());
        self.place_all();
        Ok(())
    }
}
