//! The few classes that a row may well be of, and the clues for and against each.
//!
//! Only these are weighed, so that the work and the ticket do not grow with the number of classes.

use stream_core::Class;

use crate::lanes::{LANES, Lanes, Portable};
use crate::table::notes::{pack, rounded, unpack};

/// What the weight of a clue starts at, and whether the clue goes stale within a few rows.
#[derive(Clone, Copy)]
pub(super) struct Clue {
    pub prior: f32,
    pub is_fleeting: bool,
}

impl Clue {
    pub const fn lasting(prior: f32) -> Self {
        Self { prior, is_fleeting: false }
    }

    pub const fn fleeting(prior: f32) -> Self {
        Self { prior, is_fleeting: true }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Shortlist {
    /// One class to a lane. If these are not all the classes, the next lane is for the rest.
    pub classes: Vec<Class>,
    pub has_rest: bool,
    pub clues: Vec<Portable>,
}

impl Shortlist {
    /// Takes the classes with the most `support`.
    pub fn choose(&mut self, support: &[f32]) {
        self.has_rest = support.len() > LANES;
        let room = LANES - usize::from(self.has_rest);
        self.classes.clear();
        self.clues.clear();
        let mut bar = f32::MIN;
        for (&own, class) in support.iter().zip(0..) {
            if own > bar {
                self.classes.truncate(room - 1);
                self.classes.insert(
                    self.classes.partition_point(|&other| support[other as usize] >= own),
                    class,
                );
                bar = self.classes.get(room - 1).map_or(f32::MIN, |&last| support[last as usize]);
            }
        }
    }

    /// A value for each listed class, and another for the rest.
    #[inline]
    pub fn lanes(&self, rest: f32, of_class: impl Fn(Class) -> f32) -> Portable {
        Lanes(std::array::from_fn(|lane| {
            self.classes.get(lane).map_or(rest, |&class| of_class(class))
        }))
    }

    pub fn add(&mut self, clue: Portable) {
        self.clues.push(clue.map(rounded));
    }

    pub fn lanes_in_use(&self) -> usize {
        self.classes.len() + usize::from(self.has_rest)
    }

    pub fn lane_of(&self, class: Class) -> Option<usize> {
        self.classes
            .iter()
            .position(|&listed| listed == class)
            .or(self.has_rest.then_some(self.classes.len()))
    }

    pub fn write(&self, notes: &mut Vec<f64>) {
        notes.push(self.classes.len() as f64 + if self.has_rest { 0.5 } else { 0.0 });
        notes.extend(self.classes.iter().map(|&class| f64::from(class)));
        self.clues.iter().for_each(|clue| pack(&clue.0, notes));
    }

    pub fn read(&mut self, notes: &[f64]) -> Option<()> {
        let (count, notes) = notes.split_first()?;
        let (classes, clues) = notes.split_at_checked(*count as usize)?;
        self.has_rest = count.fract() != 0.0;
        self.classes.clear();
        self.classes.extend(classes.iter().map(|&class| class as Class));
        let (mut values, count) = (unpack(clues), clues.len() / 2);
        self.clues.clear();
        self.clues.extend(
            (0..count).map(|_| Lanes(std::array::from_fn(|_| values.next().unwrap_or(0.0)))),
        );
        (self.lanes_in_use() <= LANES && count <= 64).then_some(())
    }
}
