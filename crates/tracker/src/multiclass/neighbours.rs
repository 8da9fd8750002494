//! How near a row lies to the recent rows of each class.

use serde::{Deserialize, Serialize};
use stream_core::Class;
use stream_core::state::bulk;

use super::metric::{Axis, MAX_AXES, Point, learn_stretches};
use super::points::{MOST_POINTS, Points};
use crate::features::{Layout, Source};
use crate::gbdt::Window;
use crate::simd::vectorised;

/// The nearest row of each class is found among the latest so many, for each of these.
const HORIZONS: [usize; 3] = [64, 768, MOST_POINTS];
/// One row in so many teaches the axes their stretch, from the latest so many rows.
const STRETCH_EVERY: u64 = 4;
const STRETCH_HORIZON: usize = 1024;
/// For each row, about this many places are worked out again.
const REVIEWS_PER_ROW: u64 = 128;
/// The nearest rows of any class, which vote.
const VOTERS: usize = 16;
/// The distance to a class that has no row.
pub(crate) const FAR: u16 = 1 << 15;
/// So many rows are passed over at once if none is near enough to vote.
const ABREAST: usize = 32;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Neighbours {
    #[serde(with = "bulk")]
    axes: Vec<Axis>,
    #[serde(with = "bulk")]
    rows: Points,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Nearness {
    /// It ends with the distance to each row, the latest last.
    distances: Vec<u16>,
    /// Distances and classes, the nearest first.
    pub voters: Vec<(u16, Class)>,
}

/// The least of the `distances` whose classes are wanted.
#[inline(always)]
fn least(distances: &[u16], classes: &[u16], is_wanted: impl Fn(u16) -> bool) -> u16 {
    let mut least = FAR;
    for (&distance, &class) in distances.iter().zip(classes) {
        least = least.min(distance | if is_wanted(class) { 0 } else { u16::MAX });
    }
    least
}

/// A distance that at least as many rows are below as there are voters, and not many more.
#[inline(always)]
fn bar_for_voters(distances: &[u16]) -> u16 {
    let mut least = [FAR; ABREAST];
    for found in distances.as_chunks::<ABREAST>().0 {
        for at in 0..ABREAST {
            least[at] = least[at].min(found[at]);
        }
    }
    *least.select_nth_unstable(VOTERS - 1).1 + 1
}

impl Neighbours {
    fn place(&self, values: &[f32]) -> Point {
        let mut point = [0; MAX_AXES];
        for (place, axis) in point.iter_mut().zip(&self.axes) {
            *place = axis.place(values[usize::from(axis.column)]);
        }
        point
    }

    pub fn measure(&self, values: &[f32], Nearness { distances, voters }: &mut Nearness) {
        let rows = self.rows.len();
        self.rows.measure(&self.place(values), rows, distances);
        let distances = &distances[distances.len() - rows..];
        // Each is a distance and then an age, so that the later of two equals comes first.
        let mut nearest = [u32::MAX; VOTERS];
        vectorised!({
            let mut bar = bar_for_voters(distances);
            for (chunk, found) in distances.rchunks(ABREAST).enumerate() {
                if let Some(found) = found.as_array::<ABREAST>()
                    && least(found, found, |_| true) >= bar
                {
                    continue;
                }
                let mut near = 0_u32;
                for (at, &found) in found.iter().enumerate() {
                    near |= u32::from(found < bar) << at;
                }
                while near > 0 {
                    let at = near.ilog2() as usize;
                    let new = u32::from(found[at]) << 16
                        | (chunk * ABREAST + found.len() - 1 - at) as u32;
                    let before = nearest;
                    nearest[0] = new.min(before[0]);
                    for rank in 1..VOTERS {
                        nearest[rank] = new.max(before[rank - 1]).min(before[rank]);
                    }
                    (bar, near) = (bar.min((nearest[VOTERS - 1] >> 16) as u16), near ^ 1 << at);
                }
            }
        });
        let class_at = |age: u16| self.rows.classes(usize::from(age) + 1)[0].into();
        voters.clear();
        voters
            .extend(nearest.iter().take(rows).map(|&it| ((it >> 16) as u16, class_at(it as u16))));
    }

    /// The distance to the nearest row of a class within each horizon, for the row that was measured.
    pub fn nearest(&self, class: Class, Nearness { distances, .. }: &Nearness) -> [u16; 3] {
        let (mut found, mut nearest, mut start) = ([FAR; 3], FAR, 0);
        vectorised!(for (found, end) in found.iter_mut().zip(HORIZONS) {
            let end = end.min(self.rows.len());
            let within = &distances[distances.len() - end..distances.len() - start];
            nearest = nearest.min(least(within, self.rows.classes(end), |it| it == class as u16));
            (*found, start) = (nearest, end);
        });
        found
    }

    /// Keeps the row that `window` has just been given.
    pub fn keep(&mut self, values: &[f32], class: Class, layout: &Layout, window: &Window) {
        let point = self.place(values);
        if window.end().is_multiple_of(STRETCH_EVERY) {
            let (rows, mut distances) = (self.rows.len().min(STRETCH_HORIZON), Vec::new());
            self.rows.measure(&point, rows, &mut distances);
            let (distances, classes) =
                (&distances[distances.len() - rows..], self.rows.classes(rows));
            let nearest = [false, true].map(|is_alike| {
                let is_wanted = |other| (other == class as u16) == is_alike;
                let least = vectorised!(least(distances, classes, is_wanted));
                let mut all = distances.iter().zip(classes).rev();
                all.position(|(&it, &other)| it == least && is_wanted(other))
                    .map(|age| self.rows.get(age))
            });
            if let [Some(miss), Some(hit)] = nearest {
                learn_stretches(&mut self.axes, &point, &hit, &miss);
            }
        }
        self.rows.push(&point, class);
        self.review(layout, window);
    }

    /// Fits the axes again in turn, as often as costs a few steps for each row.
    fn review(&mut self, layout: &Layout, window: &Window) {
        let known = self.axes.last().map_or(0, |axis| usize::from(axis.column) + 1);
        let columns = layout.sources().iter().zip(0..).skip(known);
        let ordered = columns.filter(|(source, _)| !matches!(source, Source::Category(_)));
        self.axes
            .extend(ordered.map(|(_, column)| Axis::new(column)).take(MAX_AXES - self.axes.len()));
        let (rows, every) =
            (self.rows.len(), (self.rows.len() as u64 / REVIEWS_PER_ROW).next_power_of_two());
        if self.axes.is_empty() || !window.end().is_multiple_of(every) {
            return;
        }
        let turns = (2 * REVIEWS_PER_ROW / rows as u64).clamp(1, self.axes.len() as u64);
        for turn in 0..turns {
            let at = ((window.end() / every * turns + turn) % self.axes.len() as u64) as usize;
            let values = window.column(self.axes[at].column.into(), window.end(), rows);
            self.axes[at].fit(&values);
            let places: Vec<_> = values.iter().map(|&value| self.axes[at].place(value)).collect();
            self.rows.move_along(at, &places);
        }
    }

    pub fn is_sound(&self, classes: usize, layout: &Layout) -> bool {
        self.axes.len() <= MAX_AXES
            && self.axes.iter().all(|axis| axis.is_sound(layout.sources().len()))
            && self.rows.classes(self.rows.len()).iter().all(|&class| usize::from(class) < classes)
    }
}
