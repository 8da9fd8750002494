//! The latest rows as points, laid out so that many are measured at once.

use serde::{Deserialize, Serialize};
use stream_core::Class;

use super::metric::{MAX_AXES, Point};
use crate::simd::{BLOCK, Octet, distance, distances};

pub(crate) const MOST_POINTS: usize = 4096;
/// The oldest are moved out so many at a time.
const SPARE: usize = 32 * BLOCK;

/// As they are saved: in halves, with their classes, the latest first.
type Saved = Vec<([[u8; MAX_AXES / 2]; 2], Class)>;

/// The oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
pub(crate) struct Points {
    /// Every point is at 0 on the axes beyond so many octets.
    octets: usize,
    /// As [`distances`] reads them.
    blocks: Vec<[Octet; BLOCK]>,
    classes: Vec<u16>,
}

impl Points {
    pub fn len(&self) -> usize {
        self.classes.len().min(MOST_POINTS)
    }

    /// The classes of the latest so many.
    #[inline]
    pub fn classes(&self, latest: usize) -> &[u16] {
        &self.classes[self.classes.len() - latest..]
    }

    /// The point that so many have come after.
    pub fn get(&self, age: usize) -> Point {
        let (at, mut point) = (self.classes.len() - 1 - age, [0; MAX_AXES]);
        let block = &self.blocks[at / BLOCK * self.octets..][..self.octets];
        point.as_chunks_mut().0.iter_mut().zip(block).for_each(|(to, from)| *to = from[at % BLOCK]);
        point
    }

    /// Makes room for so many axes.
    fn widen(&mut self, axes: usize) {
        let (before, octets) = (self.octets, axes.div_ceil(size_of::<Octet>()).max(1));
        if octets > before {
            let padded = |block: &[_]| [block, &vec![Default::default(); octets - before]].concat();
            self.blocks = self.blocks.chunks(before.max(1)).flat_map(padded).collect();
            self.octets = octets;
        }
    }

    pub fn push(&mut self, point: &Point, class: Class) {
        self.widen(point.iter().rposition(|&place| place > 0).map_or(0, |axis| axis + 1));
        if self.classes.len() == MOST_POINTS + SPARE {
            self.classes.drain(..SPARE);
            self.blocks.drain(..SPARE / BLOCK * self.octets);
        }
        let (at, octets) = (self.classes.len(), self.octets);
        self.classes.push(class.try_into().unwrap_or(u16::MAX));
        self.blocks.resize((at / BLOCK + 1) * octets, Default::default());
        let block = &mut self.blocks[at / BLOCK * octets..];
        block.iter_mut().zip(point.as_chunks().0).for_each(|(to, from)| to[at % BLOCK] = *from);
    }

    /// Gives the latest points these places on an axis.
    pub fn move_along(&mut self, axis: usize, places: &[u8]) {
        self.widen(axis + 1);
        let (octet, within) = (axis / size_of::<Octet>(), axis % size_of::<Octet>());
        for (at, &place) in (self.classes.len() - places.len()..).zip(places) {
            self.blocks[at / BLOCK * self.octets + octet][at % BLOCK][within] = place;
        }
    }

    /// The distances to the latest so many, at the end of `found`.
    pub fn measure(&self, point: &Point, latest: usize, found: &mut Vec<u16>) {
        let first = (self.classes.len() - latest) / BLOCK;
        let count = self.classes.len() - first * BLOCK;
        found.resize(count.next_multiple_of(BLOCK), 0);
        let (point, beyond) = point.as_chunks().0.split_at(self.octets.max(1));
        distances(point, &self.blocks[first * self.octets..], found.as_chunks_mut().0);
        found.truncate(count);
        // Points that were loaded may all be at 0 on the last axes.
        if let more @ 1.. = distance(beyond.as_flattened(), &[0; MAX_AXES]) {
            found.iter_mut().for_each(|distance| *distance += more);
        }
    }
}

impl From<Saved> for Points {
    fn from(saved: Saved) -> Self {
        let mut points = Self::default();
        for (halves, class) in saved.into_iter().rev() {
            points.push(halves.as_flattened().try_into().expect("two halves make a point"), class);
        }
        points
    }
}

impl From<Points> for Saved {
    fn from(points: Points) -> Self {
        let saved = |(age, &class)| (pulp::cast(points.get(age)), Class::from(class));
        points.classes(points.len()).iter().rev().enumerate().map(saved).collect()
    }
}
