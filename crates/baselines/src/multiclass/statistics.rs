//! What a set of rows says of each feature within each class.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use stream_core::math::{exp, ln};
use stream_core::{Class, Example, Feature, Row};

use super::scores::{are_sound, normalised, shares, slot};
use crate::bayes::{Moments, Normal};

type Map<T> = IndexMap<u32, T, FxBuildHasher>;

/// The numbers that are normal, with an absent one as 0. Those met later count only by being there,
/// as words do, so that a row costs no time for the ones that it lacks.
const MAX_NORMAL: usize = 256;

#[derive(Default, Serialize, Deserialize)]
struct Number {
    moments: Vec<Moments>,
    missing: Vec<f64>,
}

impl Number {
    fn is_flag(&self) -> bool {
        self.moments.iter().all(Moments::is_flag)
    }
}

/// Only some classes have any one category or word.
#[derive(Default, Serialize, Deserialize)]
struct Counts(Vec<(Class, f64)>);

impl Counts {
    /// Says whether the class is new to it.
    fn add(&mut self, class: Class, weight: f64) -> bool {
        let found =
            self.0.iter_mut().find(|(known, _)| *known == class).map(|(_, sum)| *sum += weight);
        self.0.extend(found.is_none().then_some((class, weight)));
        found.is_none()
    }

    fn weigh(&self, logarithms: &mut [f64]) {
        self.0.iter().for_each(|&(class, weight)| logarithms[class as usize] += ln(weight + 1.0));
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Column {
    weights: Vec<f64>,
    categories: Map<Counts>,
}

impl Column {
    /// The multinomial likelihood of a row's words: this column's, and `flags`, each of which is
    /// in the row or not.
    fn weigh_words(&self, row: Row<'_>, flags: &[(&Number, bool)], logarithms: &mut [f64]) {
        let mut totals: Vec<f64> =
            (0..logarithms.len()).map(|class| at(&self.weights, class)).collect();
        let mut length = 0.0;
        for &(Number { moments, .. }, is_present) in flags {
            totals.iter_mut().zip(moments).for_each(|(total, seen)| *total += seen.weight());
            if is_present {
                length += 1.0;
                logarithms
                    .iter_mut()
                    .zip(moments)
                    .for_each(|(sum, seen)| *sum += ln(seen.weight() + 1.0));
            }
        }
        for counts in row.features().iter().filter_map(|word| self.categories.get(&word.index())) {
            length += 1.0;
            counts.weigh(logarithms);
        }
        let vocabulary = (flags.len() + self.categories.len()) as f64;
        logarithms
            .iter_mut()
            .zip(totals)
            .for_each(|(sum, total)| *sum -= length * ln(total + vocabulary));
    }
}

/// Stands for the column of the numbers that count only by being there.
const WORDS: u32 = u32::MAX;

/// The slots that it uses are counted as it grows.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Statistics {
    pub classes: Vec<f64>,
    numbers: Map<Number>,
    columns: Map<Column>,
    pub slots: usize,
}

fn at(weights: &[f64], class: usize) -> f64 {
    weights.get(class).copied().unwrap_or(0.0)
}

impl Statistics {
    /// Unless it `may_grow`, features that it does not have are passed over.
    pub fn add(&mut self, example: Example<'_, Class>, may_grow: bool) {
        let (class, weight) = (example.label(), example.weight());
        *slot(&mut self.classes, class) += weight;
        let features = example.row().features().iter();
        let values = features.map(|f| {
            (f.index(), f.category_of(), Some(f.value()).filter(|v| v.abs() <= Feature::TAME_LIMIT))
        });
        for (index, column, value) in
            values.chain(example.row().missing().iter().map(|&index| (index, None, None)))
        {
            let has_room = may_grow && self.numbers.len() < MAX_NORMAL;
            if column.is_none() && (has_room || self.numbers.contains_key(&index)) {
                let number = self.numbers.entry(index).or_default();
                let before = number.moments.len();
                match value {
                    Some(value) => slot(&mut number.moments, class).add(value, weight),
                    None => *slot(&mut number.missing, class) += weight,
                }
                self.slots += (number.moments.len() - before).div_ceil(2);
            } else if value.is_some() {
                let column = self.columns.entry(column.unwrap_or(WORDS)).or_default();
                if may_grow || column.categories.contains_key(&index) {
                    *slot(&mut column.weights, class) += weight;
                    self.slots +=
                        usize::from(column.categories.entry(index).or_default().add(class, weight));
                }
            }
        }
    }

    /// The distribution of a number in each class that has shown it.
    fn normals<'a>(
        &'a self,
        number: &'a Number,
    ) -> impl Iterator<Item = Option<Normal>> + Clone + 'a {
        self.classes.iter().enumerate().map(|(class, weight)| {
            let known = weight - at(&number.missing, class);
            (known > 0.0)
                .then(|| number.moments.get(class).copied().unwrap_or_default().with_zeros(known))
        })
    }

    /// Each number that is there in more than the weight `least`, by class.
    pub fn numbers(&self, least: f64) -> impl Iterator<Item = (u32, Vec<Option<Normal>>)> {
        let is_common =
            move |number: &Number| number.moments.iter().map(Moments::weight).sum::<f64>() > least;
        let common = self.numbers.iter().filter(move |(_, number)| is_common(number));
        common.map(|(&index, number)| (index, self.normals(number).collect()))
    }

    /// Each categorical column, with its categories in order and the weight of each class in them.
    pub fn columns(&self) -> impl Iterator<Item = (u32, Vec<(u32, Vec<f64>)>)> {
        self.columns.iter().filter(|(column, _)| **column != WORDS).map(
            |(&column, Column { categories, .. })| {
                let dense = |(&index, counts): (&u32, &Counts)| {
                    let mut weights = vec![0.0; self.classes.len()];
                    counts.0.iter().for_each(|&(class, weight)| weights[class as usize] = weight);
                    (index, weights)
                };
                let mut categories: Vec<_> = categories.iter().map(dense).collect();
                categories.sort_unstable_by_key(|&(index, _)| index);
                (column, categories)
            },
        )
    }

    /// Bayes's rule from the `prior` weights. A class without rows here is ruled out.
    pub fn posterior(&self, prior: &[f64], row: Row<'_>) -> Vec<f64> {
        if self.classes.is_empty() {
            return shares(prior);
        }
        let log_prior = |(class, &weight): (usize, &f64)| {
            if at(&self.classes, class) > 0.0 { ln(weight) } else { f64::NEG_INFINITY }
        };
        let mut probabilities: Vec<f64> = prior.iter().enumerate().map(log_prior).collect();
        let mut values = [Some(0.0); MAX_NORMAL];
        for feature in row.features() {
            match feature
                .category_of()
                .map_or_else(|| self.numbers.get_index_of(&feature.index()), |_| None)
            {
                Some(place) => {
                    values[place] = Some(feature.value()).filter(|v| v.abs() <= Feature::TAME_LIMIT)
                }
                None => self.weigh_category(*feature, &mut probabilities),
            }
        }
        row.missing()
            .iter()
            .filter_map(|index| self.numbers.get_index_of(index))
            .for_each(|place| values[place] = None);
        // In a text, the first words to be met are among the numbers, and are far from normal.
        let words = self.columns.get(&WORDS).filter(|words| !words.categories.is_empty());
        let mut flags = Vec::new();
        for (number, value) in self.numbers.values().zip(values) {
            if words.is_some() && number.is_flag() {
                flags.push((number, value.is_some_and(|value| value != 0.0)));
            } else if let Some(value) = value {
                self.weigh_number(number, value, &mut probabilities);
            }
        }
        if let Some(words) = words {
            words.weigh_words(row, &flags, &mut probabilities);
        }
        let highest = probabilities.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        probabilities.iter_mut().for_each(|logarithm| *logarithm = exp(*logarithm - highest));
        normalised(probabilities)
    }

    fn weigh_number(&self, number: &Number, value: f64, logarithms: &mut [f64]) {
        let normals = self.normals(number);
        let ends = normals
            .clone()
            .flatten()
            .fold((f64::MAX, f64::MIN), |(low, high), n| (low.min(n.min), high.max(n.max)));
        let range = ends.1 - ends.0;
        if range <= 0.0 {
            return;
        }
        for (logarithm, normal) in logarithms.iter_mut().zip(normals) {
            // A class that has never shown the number may have it anywhere in the range.
            let (mean, variance) = normal.map_or((ends.0 + range / 2.0, range * range), |n| {
                (n.mean, n.usable_variance(range))
            });
            *logarithm -= 0.5 * ((value - mean) * (value - mean) / variance + ln(variance));
        }
    }

    fn weigh_category(&self, feature: Feature, logarithms: &mut [f64]) {
        let column = feature.category_of().and_then(|column| self.columns.get(&column));
        let Some(Column { weights, categories }) = column else { return };
        let Some(counts) = categories.get(&feature.index()) else { return };
        for (class, logarithm) in logarithms.iter_mut().enumerate() {
            *logarithm -= ln(at(weights, class) + categories.len() as f64);
        }
        counts.weigh(logarithms);
    }

    pub fn is_sound(&self) -> bool {
        let is_counted = |&(class, weight): &(Class, f64)| {
            (class as usize) < self.classes.len() && are_sound(&[weight])
        };
        are_sound(&self.classes)
            && self.slots < 1 << 48
            && self.numbers.len() <= MAX_NORMAL
            && self
                .numbers
                .values()
                .all(|n| are_sound(&n.missing) && n.moments.iter().all(Moments::is_sound))
            && self.columns.values().all(|c| {
                are_sound(&c.weights) && c.categories.values().all(|n| n.0.iter().all(is_counted))
            })
    }
}
