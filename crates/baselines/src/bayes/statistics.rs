//! What a set of rows says of each feature within each class.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use stream_core::math::sigmoid;
use stream_core::{Example, Feature, Row};

use super::Classes;
use super::number::{Normal, Number, Odds};

/// Iterates in the order of insertion, so results do not depend on the hash.
type Map<T> = IndexMap<u32, T, FxBuildHasher>;

/// Numbers with a lower index are all consulted for every row; they are the bits of a `u64`.
const FRONT: u32 = u64::BITS;

/// Overwhelming log odds, yet small enough to be taken out of a sum again without a trace.
const MAX_ABSENCE: f64 = 1e3;

/// A number beyond the front, which costs nothing in the rows that lack it.
#[derive(Clone, Default, Serialize, Deserialize)]
struct BackNumber {
    number: Number,
    /// The log likelihood ratio of a zero, as last worked out.
    absence: f64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Column {
    classes: Classes,
    categories: f64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Category {
    column: u32,
    classes: Classes,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Statistics {
    classes: Classes,
    front: Vec<Number>,
    /// Which of `front` have been met.
    front_met: u64,
    back: Map<BackNumber>,
    /// The sum of `absence` over `back`.
    back_absence: f64,
    /// The position in `back` whose `absence` is to be refreshed next.
    stalest: u32,
    columns: Map<Column>,
    categories: Map<Category>,
}

/// A number too wild to sum counts as unknown.
#[inline]
fn known_value(feature: &Feature) -> Option<f64> {
    (feature.value().abs() <= Feature::TAME_LIMIT).then_some(feature.value())
}

impl Statistics {
    #[inline]
    pub fn classes(&self) -> Classes {
        self.classes
    }

    /// How many features and columns it keeps.
    #[inline]
    pub fn size(&self) -> usize {
        self.front.len() + self.back.len() + self.columns.len() + self.categories.len()
    }

    /// Counts these examples alone, in the memory that it already has.
    pub fn recount(&mut self, examples: &[Example<'_>]) {
        self.front.clear();
        self.back.clear();
        self.columns.clear();
        self.categories.clear();
        (self.classes, self.front_met, self.back_absence, self.stalest) = Default::default();
        for &example in examples {
            self.add(example, true);
        }
    }

    /// Counts an example. Features that are new to it are passed over unless it `may_grow`.
    pub fn add(&mut self, example: Example<'_>, may_grow: bool) {
        let (row, label, weight) = (example.row(), example.label(), example.weight());
        self.classes.add(label, weight);
        for feature in row.features() {
            match feature.category_of() {
                None => {
                    self.add_number(feature.index(), known_value(feature), label, weight, may_grow)
                }
                Some(column) => self.add_category(feature.index(), column, label, weight, may_grow),
            }
        }
        for &index in row.missing() {
            self.add_number(index, None, label, weight, may_grow);
        }
        if !self.back.is_empty() {
            self.refresh_stalest(row.features().len() + FRONT as usize);
        }
    }

    #[inline]
    fn add_number(
        &mut self,
        index: u32,
        value: Option<f64>,
        label: bool,
        weight: f64,
        may_grow: bool,
    ) {
        if index < FRONT {
            if index as usize >= self.front.len() {
                if !may_grow {
                    return;
                }
                self.front.resize_with(index as usize + 1, Number::default);
            }
            self.front_met |= 1 << index;
            self.front[index as usize].add(value, label, weight);
        } else if may_grow || self.back.contains_key(&index) {
            let entry = self.back.entry(index);
            let position = entry.index();
            entry.or_default().number.add(value, label, weight);
            self.refresh(position);
        }
    }

    fn add_category(&mut self, index: u32, column: u32, label: bool, weight: f64, may_grow: bool) {
        if !may_grow && !self.categories.contains_key(&index) {
            return;
        }
        let whole = self.columns.entry(column).or_default();
        whole.classes.add(label, weight);
        let category = self.categories.entry(index).or_insert_with(|| {
            whole.categories += 1.0;
            Category { column, classes: Classes::default() }
        });
        category.classes.add(label, weight);
    }

    fn refresh(&mut self, position: usize) {
        let (back, mut odds) = (&mut self.back[position], Odds::EVEN);
        back.number.weigh(0.0, self.classes, &mut odds);
        let absence = odds.log().clamp(-MAX_ABSENCE, MAX_ABSENCE);
        self.back_absence += absence - std::mem::replace(&mut back.absence, absence);
    }

    fn refresh_stalest(&mut self, count: usize) {
        for _ in 0..count.min(self.back.len()) {
            if self.stalest as usize >= self.back.len() {
                self.stalest = 0;
            }
            self.refresh(self.stalest as usize);
            self.stalest += 1;
        }
    }

    /// Naive Bayes's probability of a yes, given the classes' `prior` weights.
    pub fn posterior(&self, prior: Classes, row: Row<'_>) -> f64 {
        if !(self.classes.is_mixed() && prior.is_mixed()) {
            return if self.classes.total() > 0.0 { self.classes } else { prior }.probability();
        }
        let mut odds = Odds::EVEN;
        odds.multiply(prior.0[1] / prior.0[0]);
        // The front's values, 0 unless the row says otherwise, and which of them to consult.
        let (mut values, mut known) = ([0.0; FRONT as usize], self.front_met);
        let mut back_absence = self.back_absence;
        let mut take_number = |index: u32, value: Option<f64>, odds: &mut Odds| {
            if index < FRONT {
                match value {
                    Some(value) => values[index as usize] = value,
                    None => known &= !(1 << index),
                }
            } else if let Some(back) = self.back.get(&index) {
                back_absence -= back.absence;
                if let Some(value) = value {
                    back.number.weigh(value, self.classes, odds);
                }
            }
        };
        for feature in row.features() {
            match feature.category_of() {
                None => take_number(feature.index(), known_value(feature), &mut odds),
                Some(column) => self.weigh_category(feature.index(), column, &mut odds),
            }
        }
        for &index in row.missing() {
            take_number(index, None, &mut odds);
        }
        while known != 0 {
            let index = known.trailing_zeros() as usize;
            self.front[index].weigh(values[index], self.classes, &mut odds);
            known &= known - 1;
        }
        let log_odds = odds.log() + back_absence;
        // Overflow in both directions at once leaves nothing to go on but the prior.
        if log_odds.is_nan() { prior.probability() } else { sigmoid(log_odds) }
    }

    fn weigh_category(&self, index: u32, column: u32, odds: &mut Odds) {
        let Some(whole) = self.columns.get(&column) else { return };
        let counts = self.categories.get(&index).map_or_else(Classes::default, |c| c.classes);
        let likelihood =
            |class: usize| (counts.0[class] + 1.0) / (whole.classes.0[class] + whole.categories);
        odds.multiply(likelihood(1) / likelihood(0));
    }

    /// The index and distributions of each number that is present in more than `least` weight.
    pub fn numbers(&self, least: f64) -> impl Iterator<Item = (u32, [Normal; 2])> {
        let back = self.back.iter().map(|(&index, back)| (index, &back.number));
        (0..)
            .zip(&self.front)
            .chain(back)
            .filter(move |(_, number)| number.presence() > least)
            .filter_map(|(index, number)| Some((index, number.normals(self.classes)?)))
    }

    /// The column, index and classes of each category, sorted.
    pub fn categories(&self) -> Vec<(u32, u32, Classes)> {
        let mut all: Vec<_> =
            self.categories.iter().map(|(&index, c)| (c.column, index, c.classes)).collect();
        all.sort_unstable_by_key(|&(column, index, _)| (column, index));
        all
    }

    pub fn is_sound(&self) -> bool {
        let front_needed = (FRONT - self.front_met.leading_zeros()) as usize;
        (front_needed..=FRONT as usize).contains(&self.front.len())
            && self.classes.is_sound()
            && self.back_absence.is_finite()
            && self.front.iter().all(Number::is_sound)
            && self.back.values().all(|back| back.number.is_sound() && back.absence.is_finite())
            && self.columns.values().all(|c| c.classes.is_sound() && c.categories >= 1.0)
            && self.categories.values().all(|category| category.classes.is_sound())
    }
}
