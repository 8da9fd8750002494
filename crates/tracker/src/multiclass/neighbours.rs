//! How near a row lies to the recent rows of each class.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use stream_core::Class;
use stream_core::state::bulk;

use super::metric::{Axis, MAX_AXES, Point, learn_stretches};
use crate::features::{Layout, Source};
use crate::gbdt::Window;
use crate::simd::distance;

/// The nearest row of each class is found among the latest so many, for each of these.
const HORIZONS: [usize; 3] = [64, 768, 4096];
/// One row in so many teaches the axes their stretch, from the latest so many rows.
const STRETCH_EVERY: u64 = 4;
const STRETCH_HORIZON: usize = 1024;
/// For each row, about this many places are worked out again.
const REVIEWS_PER_ROW: u64 = 128;
/// The nearest rows of any class, which vote.
const VOTERS: usize = 16;
/// The distance to a class that has no row.
pub(crate) const FAR: u32 = 1 << 15;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Neighbours {
    #[serde(with = "bulk")]
    axes: Vec<Axis>,
    /// The latest first.
    #[serde(with = "bulk")]
    rows: VecDeque<([[u8; 32]; 2], Class)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Nearness {
    /// For each horizon, the distance to each class.
    pub distances: [Vec<u32>; 3],
    /// Distances and classes, the nearest first.
    pub voters: Vec<(u32, Class)>,
}

#[inline(always)]
fn point_of(halves: &[[u8; 32]; 2]) -> &Point {
    halves.as_flattened().try_into().expect("two halves make a point")
}

impl Neighbours {
    fn place(&self, values: &[f32]) -> Point {
        let mut point = [0; MAX_AXES];
        for (place, axis) in point.iter_mut().zip(&self.axes) {
            *place = axis.place(values[usize::from(axis.column)]);
        }
        point
    }

    pub fn measure(&self, values: &[f32], classes: usize, nearness: &mut Nearness) {
        let point = self.place(values);
        match self.axes.len() {
            0..=16 => self.search::<16>(&point, classes, nearness),
            17..=32 => self.search::<32>(&point, classes, nearness),
            33..=48 => self.search::<48>(&point, classes, nearness),
            _ => self.search::<MAX_AXES>(&point, classes, nearness),
        }
    }

    fn search<const AXES: usize>(
        &self,
        point: &Point,
        classes: usize,
        Nearness { distances, voters }: &mut Nearness,
    ) {
        let [.., nearest] = distances;
        nearest.clear();
        nearest.resize(classes, FAR);
        voters.clear();
        let (mut start, mut bar) = (0, FAR);
        for (horizon, end) in HORIZONS.map(|end| end.min(self.rows.len())).into_iter().enumerate() {
            let [earlier @ .., nearest] = distances;
            for (other, class) in self.rows.range(start..end) {
                let (found, own) =
                    (distance::<AXES>(point, point_of(other)), &mut nearest[*class as usize]);
                if found < *own {
                    std::hint::cold_path();
                    *own = found;
                }
                if found < bar {
                    std::hint::cold_path();
                    voters.truncate(VOTERS - 1);
                    voters
                        .insert(voters.partition_point(|voter| voter.0 <= found), (found, *class));
                    bar = voters.get(VOTERS - 1).map_or(FAR, |last| last.0);
                }
            }
            earlier.get_mut(horizon).into_iter().for_each(|earlier| earlier.clone_from(nearest));
            start = end;
        }
    }

    /// Keeps the row that `window` has just been given.
    pub fn keep(&mut self, values: &[f32], class: Class, layout: &Layout, window: &Window) {
        let point = self.place(values);
        if window.end().is_multiple_of(STRETCH_EVERY) {
            let mut nearest = [(u32::MAX, None); 2];
            for (other, of_class) in self.rows.iter().take(STRETCH_HORIZON) {
                let found = distance::<MAX_AXES>(&point, point_of(other));
                let side = &mut nearest[usize::from(*of_class == class)];
                if found < side.0 {
                    std::hint::cold_path();
                    *side = (found, Some(point_of(other)));
                }
            }
            if let [(_, Some(miss)), (_, Some(hit))] = nearest {
                learn_stretches(&mut self.axes, &point, hit, miss);
            }
        }
        self.rows.truncate(HORIZONS[2] - 1);
        self.rows.push_front(([0, 1].map(|half| point.as_chunks().0[half]), class));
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
            for ((point, _), &value) in self.rows.iter_mut().zip(values.iter().rev()) {
                point.as_flattened_mut()[at] = self.axes[at].place(value);
            }
        }
    }

    pub fn is_sound(&self, classes: usize, layout: &Layout) -> bool {
        self.axes.len() <= MAX_AXES
            && self.axes.iter().all(|axis| axis.is_sound(layout.sources().len()))
            && self.rows.iter().all(|(_, class)| (*class as usize) < classes)
    }
}
