//! The trace of multiclass: the few classes that a row may well be of, and the reranker's features
//! of each. So neither the work nor the ticket grows with the number of classes.

use stream_core::Class;

use super::codec::{PackingUnit, header, pack, split_header, unpack_lanes};
use crate::simd::{LANES, Lanes, Portable};

#[derive(Clone, Debug, Default)]
pub(crate) struct Shortlist {
    /// One class to a lane. If these are not all the classes, the next lane is for the rest.
    pub classes: Vec<Class>,
    pub has_rest: bool,
    pub features: Vec<Portable>,
}

impl Shortlist {
    /// Takes the classes with the most `support`.
    pub fn choose(&mut self, support: &[f32]) {
        self.has_rest = support.len() > LANES;
        let room = LANES - usize::from(self.has_rest);
        self.classes.clear();
        self.features.clear();
        let mut bar = f32::MIN;
        for (&own, class) in support.iter().zip(0..) {
            if own > bar {
                self.classes.truncate(room - 1);
                let at = self.classes.partition_point(|&other| support[other as usize] >= own);
                self.classes.insert(at, class);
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

    pub fn add(&mut self, feature: Portable) {
        self.features.push(feature.map(|value| PackingUnit::default().rounded(value)));
    }

    pub fn lanes_in_use(&self) -> usize {
        self.classes.len() + usize::from(self.has_rest)
    }

    pub fn lane_of(&self, class: Class) -> Option<usize> {
        let listed = self.classes.iter().position(|&listed| listed == class);
        listed.or(self.has_rest.then_some(self.classes.len()))
    }

    pub fn encode(&self, words: &mut Vec<f64>) {
        words.push(header((self.classes.len() as u64) << 1 | u64::from(self.has_rest)));
        words.extend(self.classes.iter().map(|&class| f64::from(class)));
        self.features.iter().for_each(|feature| pack(&feature.0, PackingUnit::default(), words));
    }

    pub fn decode(&mut self, words: &[f64]) -> Option<()> {
        let (fields, words) = split_header(words)?;
        let (classes, features) = words.split_at_checked((fields >> 1) as usize)?;
        self.has_rest = fields & 1 == 1;
        self.classes.clear();
        self.classes.extend(classes.iter().map(|&class| class as Class));
        self.features.clear();
        self.features.extend(features.as_chunks().0.iter().map(unpack_lanes));
        (self.lanes_in_use() <= LANES && self.features.len() <= 64).then_some(())
    }
}
