//! The nearest neighbours of every stored row, kept exact as rows come and go.

use stream_core::{StateError, StateReader, StateWriter};

use super::store::{Neighbour, Store};
use super::vote::Vote;
use crate::geometry::Probe;

pub(super) struct Circles {
    k: usize,
    /// Whether a circle holds only rows of other classes.
    is_of_opponents: bool,
    by_slot: Vec<Vec<Neighbour>>,
    probe: Probe,
    stale: Vec<usize>,
}

impl Circles {
    pub fn of_nearest(k: usize) -> Self {
        let (by_slot, probe, stale) = Default::default();
        Self { k, is_of_opponents: false, by_slot, probe, stale }
    }

    pub fn of_nearest_opponent() -> Self {
        Self { is_of_opponents: true, ..Self::of_nearest(1) }
    }

    pub fn around(&self, slot: usize) -> &[Neighbour] {
        &self.by_slot[slot]
    }

    fn admits(&self, store: &Store<impl Vote>, centre: usize, other: usize) -> bool {
        let rows = store.slots();
        if self.is_of_opponents { rows[centre].label != rows[other].label } else { centre != other }
    }

    fn redraw(&mut self, store: &Store<impl Vote>, slot: usize) {
        let mut circle = std::mem::take(&mut self.by_slot[slot]);
        store.measure(store.slots()[slot].row.as_row(), &mut self.probe);
        store.select(&self.probe, self.k, |other| self.admits(store, slot, other), &mut circle);
        self.by_slot[slot] = circle;
    }

    /// Follows a change of every distance.
    pub fn redraw_all(&mut self, store: &Store<impl Vote>) {
        self.by_slot.resize_with(store.slots().len(), Vec::new);
        (0..self.by_slot.len()).for_each(|slot| self.redraw(store, slot));
    }

    /// Follows the arrival of a row in `slot`, and the departure of any that was there.
    pub fn update(&mut self, store: &Store<impl Vote>, slot: usize) {
        self.by_slot.resize_with(store.slots().len(), Vec::new);
        self.redraw(store, slot);
        for (other, &distance) in self.probe.distances.iter().enumerate() {
            if self.by_slot[other].iter().any(|neighbour| neighbour.slot == slot) {
                self.stale.push(other);
            } else if self.admits(store, other, slot) {
                store.offer(Neighbour { slot, distance }, self.k, &mut self.by_slot[other]);
            }
        }
        while let Some(other) = self.stale.pop() {
            self.redraw(store, other);
        }
    }

    pub fn save(&self, out: &mut StateWriter) {
        out.write(&self.by_slot);
    }

    pub fn restore(&mut self, input: &mut StateReader<'_>, rows: usize) -> Result<(), StateError> {
        self.by_slot = input.read()?;
        let fits = |circle: &Vec<Neighbour>| {
            circle.len() <= self.k && circle.iter().all(|neighbour| neighbour.slot < rows)
        };
        let sound = self.by_slot.len() == rows && self.by_slot.iter().all(fits);
        StateError::unless(sound, "a row's neighbours are not in the store")
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;
    use stream_core::{Catalog, RowBuf};

    use super::*;

    #[test]
    fn updated_circles_equal_circles_drawn_from_scratch() {
        let catalog = Catalog::default().with_learners(crate::LEARNERS);
        let makers: [fn() -> Circles; 2] =
            [|| Circles::of_nearest(4), Circles::of_nearest_opponent];
        for make in makers {
            let mut store = Store::new(catalog.learner("knn:size=30").unwrap().settings());
            let (mut updated, mut scratch) = (make(), make());
            let mut rng = ChaCha8Rng::seed_from_u64(2);
            for _ in 0..300 {
                if store.is_full() {
                    store.remove(rng.random_range(0..30));
                }
                let row = RowBuf::from_dense(&[(); 2].map(|()| f64::from(rng.random_range(1..9))));
                let slot = store.insert(row.as_row(), rng.random::<bool>(), 1.0);
                if store.rescale_if_due() {
                    updated.redraw_all(&store);
                } else {
                    updated.update(&store, slot);
                }
                scratch.redraw_all(&store);
                assert_eq!(updated.by_slot, scratch.by_slot);
            }
        }
    }
}
