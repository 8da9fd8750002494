//! The classes in the order in which the learner has met them.
//!
//! A history numbers its classes by their rows, before their labels are due. By those numbers a
//! learner would know of classes that it has not been told of, which flatters a backtest.

use serde::{Deserialize, Serialize};
use stream_core::{Class, MAX_CLASSES, likeliest};

use crate::Distribution;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct ClassOrder {
    /// The stream's number of each of the learner's classes.
    classes: Vec<Class>,
    /// Whether any class has two different numbers.
    is_permuted: bool,
}

impl ClassOrder {
    /// The learner's number of a class, if it has one.
    #[inline]
    pub fn find(&self, class: Class) -> Option<Class> {
        match self.is_permuted {
            true => self.classes.iter().position(|&own| own == class).map(|at| at as Class),
            false => ((class as usize) < self.classes.len()).then_some(class),
        }
    }

    /// The same, once it has been given one. Labels that all come in their rows' turn keep
    /// their numbers.
    #[inline]
    pub fn enrol(&mut self, class: Class, is_in_turn: bool) -> Class {
        self.find(class).unwrap_or_else(|| {
            let next = self.classes.len() as Class;
            let first = if is_in_turn && !self.is_permuted { next } else { class };
            self.is_permuted |= first != next;
            self.classes.extend(first..=class);
            self.classes.len() as Class - 1
        })
    }

    /// The learner's probabilities by the stream's numbers.
    pub fn distribution(&self, probabilities: &[f64]) -> Distribution {
        if !self.is_permuted {
            return Distribution::of(probabilities);
        }
        let classes = &self.classes[..probabilities.len().min(self.classes.len())];
        let mut own = vec![0.0; classes.iter().max().map_or(0, |&last| last as usize + 1)];
        classes.iter().zip(probabilities).for_each(|(&class, &p)| own[class as usize] = p as f32);
        let prediction = likeliest(probabilities).and_then(|at| classes.get(at as usize).copied());
        Distribution { probabilities: own.into(), prediction }
    }

    pub fn is_sound(&self) -> bool {
        self.classes.len() <= MAX_CLASSES
            && self.classes.iter().all(|&it| (it as usize) < MAX_CLASSES)
    }
}
