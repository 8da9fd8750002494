//! The categories and ranges of values in which a model does badly.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use stream_core::math::ln;
use stream_core::{Row, Task};

use super::sums::Sums;

/// The first labelled rows set the ranges, and are in no segment. A new model is still poor on them.
const SETTLING_ROWS: f64 = 512.0;
const MOST_COLUMNS: usize = 64;
const MOST_CATEGORIES: usize = 1024;
const CATEGORIES_OF_A_COLUMN: u32 = 128;
/// The ranges of a number begin at these quantiles.
const QUANTILES: [f64; 6] = [0.05, 0.2, 0.4, 0.6, 0.8, 0.95];
const LEAST_ROWS: f64 = 100.0;
/// Standard errors. It allows for a thousand segments, and for errors that run in streaks.
const SURE: f64 = 5.0;
/// A loss this many times the baseline's matters, as does a bias of this share of a usual error.
const NOTABLY_WORSE: f64 = 1.1;
const NOTABLE_BIAS: f64 = 0.3;
/// The share of the baseline's loss that a model with skill saves. One with none saves a fifth of
/// what it does elsewhere, on enough rows to have saved so many rows' loss.
const SKILL: f64 = 0.15;
const ROWS_TO_HAVE_SAVED: f64 = 40.0;

/// Some rows, by one of their columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Where {
    /// Those with the feature of this index, of the categorical column of this number.
    Category(u32, u32),
    /// Those in which the feature of this index is from one value up to, but not at, another.
    Range(u32, [f64; 2]),
    /// Those in which it is missing.
    Missing(u32),
}

/// What is wrong in a segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Weakness {
    /// The model's loss is above its baseline's.
    WorseThanBaseline,
    /// It predicts next to nothing there, though it does well for the column's other values.
    NoSkill,
    /// Its predictions are too high or too low on the whole.
    Biased,
}

/// A segment in which the model does badly, beyond chance.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct WeakSegment {
    /// Its rows.
    pub place: Where,
    /// What is wrong.
    pub weakness: Weakness,
    /// Their totals.
    pub sums: Sums,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Tally {
    sums: Sums,
    /// The sums, and the sums of squares, of the model's loss less each baseline's, and of the label
    /// less the prediction. Last are those of the label less the first one.
    gaps: [[f64; 2]; 4],
}

impl Tally {
    fn add(&mut self, other: &Self) {
        self.sums = self.sums.plus(other.sums);
        let pairs = self.gaps.as_flattened_mut().iter_mut().zip(other.gaps.as_flattened());
        pairs.for_each(|(sum, more)| *sum += more);
    }

    /// The summed losses of the model, and of a baseline that knows the segment and nothing else.
    fn within(&self, task: Task) -> [f64; 2] {
        let Sums { rows, labels, errors, .. } = self.sums;
        match (task, self.gaps[3]) {
            (Task::Binary, _) => self.sums.losses(task, labels / rows).map(|mean| mean * rows),
            (Task::Multiclass, _) => [errors[0], errors[1].min(errors[2])],
            (Task::Regression, [sum, squares]) => [self.gaps[2][1], squares - sum * sum / rows],
        }
    }

    /// The standard errors by which a mean gap is above 0.
    fn certainty(&self, gap: usize) -> f64 {
        let [sum, squares] = self.gaps[gap];
        sum / squares.sqrt()
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Number {
    /// Its values while it settles, and then where each range but the first begins.
    values: Vec<f64>,
    /// By range, and last of the rows in which it is missing.
    tallies: Vec<Tally>,
}

impl Number {
    fn settle(&mut self) {
        self.values.resize(self.values.len().max(SETTLING_ROWS as usize), 0.0);
        self.values.retain(|value| !value.is_nan());
        self.values.sort_by(f64::total_cmp);
        let at = |share: f64| self.values.get((share * self.values.len() as f64) as usize);
        // A range begins just above a quantile's value, so that one which many share has it alone.
        let above = |&value: &f64| self.values.iter().copied().find(|&next| next > value);
        let mut starts: Vec<_> = QUANTILES.into_iter().filter_map(at).filter_map(above).collect();
        starts.dedup();
        self.tallies = vec![Tally::default(); starts.len() + 2];
        self.values = starts;
    }

    fn add(&mut self, value: f64, row: &Tally) {
        let range = self.values.partition_point(|&start| start <= value);
        let at = if value.is_nan() { self.values.len() + 1 } else { range };
        self.tallies.get_mut(at).into_iter().for_each(|tally| tally.add(row));
    }

    fn place(&self, index: u32, at: usize) -> Where {
        let start = at.checked_sub(1).map_or(Some(&f64::NEG_INFINITY), |at| self.values.get(at));
        let end = self.values.get(at).copied().unwrap_or(f64::INFINITY);
        start.map_or(Where::Missing(index), |&start| Where::Range(index, [start, end]))
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Segments {
    task: Task,
    all: Tally,
    first_label: Option<f64>,
    numbers: BTreeMap<u32, Number>,
    /// By the index of the feature, with the number of its column.
    categories: BTreeMap<u32, (u32, Tally)>,
    category_counts: BTreeMap<u32, u32>,
    #[serde(skip)]
    values: Vec<(u32, f64)>,
}

impl Segments {
    pub fn new(task: Task) -> Self {
        let (all, numbers, categories, category_counts, values) = Default::default();
        Self { task, all, first_label: None, numbers, categories, category_counts, values }
    }

    fn label_rate(&self) -> f64 {
        (self.all.sums.labels + 0.5) / (self.all.sums.rows + 1.0)
    }

    pub fn add(&mut self, row: Row<'_>, sums: Sums) {
        let excess = match self.task {
            Task::Binary => {
                let rate = self.label_rate();
                [sums.log_loss + ln(if sums.labels > 0.0 { rate } else { 1.0 - rate }); 2]
            }
            _ => [1, 2].map(|baseline| sums.errors[0] - sums.errors[baseline]),
        };
        let label = sums.labels - *self.first_label.get_or_insert(sums.labels);
        let gaps =
            [excess[0], excess[1], sums.labels - sums.predictions, label].map(|it| [it, it * it]);
        let (own, is_settling) = (Tally { sums, gaps }, self.all.sums.rows < SETTLING_ROWS);
        self.all.add(&own);
        self.values.clear();
        for feature in row.features() {
            match feature.category_of() {
                Some(_) if is_settling => {}
                Some(column) => self.add_category(feature.index(), column, &own),
                None if feature.season().is_some() => {}
                None => self.values.push((feature.index(), feature.value())),
            }
        }
        self.values.extend(row.missing().iter().map(|&index| (index, f64::NAN)));
        if is_settling {
            return self.settle();
        }
        self.values.sort_unstable_by_key(|&(index, _)| index);
        let mut values = self.values.iter().peekable();
        for (index, number) in &mut self.numbers {
            while values.next_if(|(other, _)| other < index).is_some() {}
            number.add(values.next_if(|(other, _)| other == index).map_or(0.0, |it| it.1), &own);
        }
    }

    fn settle(&mut self) {
        for &(index, value) in &self.values {
            if self.numbers.len() < MOST_COLUMNS || self.numbers.contains_key(&index) {
                self.numbers.entry(index).or_default().values.push(value);
            }
        }
        if self.all.sums.rows >= SETTLING_ROWS {
            self.numbers.values_mut().for_each(Number::settle);
        }
    }

    /// Those that come first are kept, which are mostly the common ones.
    fn add_category(&mut self, index: u32, column: u32, row: &Tally) {
        if let Some((_, tally)) = self.categories.get_mut(&index) {
            return tally.add(row);
        }
        if self.categories.len() < MOST_CATEGORIES {
            let count = self.category_counts.entry(column).or_default();
            if *count < CATEGORIES_OF_A_COLUMN {
                *count += 1;
                self.categories.insert(index, (column, *row));
            }
        }
    }

    /// `column` is the sum of [`Tally::within`] over the segments of its column.
    fn weakness(&self, place: Where, tally: &Tally, column: [f64; 2]) -> Option<(Weakness, f64)> {
        let Sums { rows, .. } = tally.sums;
        if rows < LEAST_ROWS || rows > 0.5 * self.all.sums.rows {
            return None;
        }
        let [own, baseline] = tally.sums.losses(self.task, self.label_rate());
        // Where the model loses everywhere, that is no news of one segment.
        let [usual, usual_baseline] = self.all.sums.losses(self.task, self.label_rate());
        let certainty = tally.certainty(0).max(tally.certainty(1));
        if certainty > SURE && own > NOTABLY_WORSE * baseline * (usual / usual_baseline).max(1.0) {
            return Some((Weakness::WorseThanBaseline, rows * (own - baseline)));
        }
        let within = tally.within(self.task);
        let skill = 1.0 - within[0] / within[1];
        let skill_elsewhere = 1.0 - (column[0] - within[0]) / (column[1] - within[1]);
        // Multiclass has no baseline for one segment, and a range where classes meet is always hard.
        let can_tell = self.task != Task::Multiclass || !matches!(place, Where::Range(..));
        if can_tell
            && skill_elsewhere > SKILL.max(ROWS_TO_HAVE_SAVED / rows).max(5.0 * skill)
            && own > NOTABLY_WORSE * usual
        {
            return Some((Weakness::NoSkill, rows * (own - usual)));
        }
        let [residuals, squares] = tally.gaps[2];
        let bias = (residuals / rows - self.all.gaps[2][0] / self.all.sums.rows).abs();
        let usual_error = (squares / rows).max(self.all.gaps[2][1] / self.all.sums.rows).sqrt();
        (tally.certainty(2).abs() > SURE && bias > NOTABLE_BIAS * usual_error)
            .then_some((Weakness::Biased, rows * bias))
    }

    pub fn weak(&self) -> Vec<WeakSegment> {
        let categories = self
            .categories
            .iter()
            .map(|(&index, (column, it))| (Where::Category(index, *column), it));
        let ranges = self.numbers.iter().flat_map(|(&index, number)| {
            number.tallies.iter().enumerate().map(move |(at, it)| (number.place(index, at), it))
        });
        let all = categories.chain(ranges).filter(|(_, tally)| tally.sums.rows > 0.0);
        let column_of = |place| match place {
            Where::Category(_, column) => (true, column),
            Where::Range(index, _) | Where::Missing(index) => (false, index),
        };
        let mut columns = BTreeMap::<_, [f64; 2]>::new();
        // A baseline that knows a segment of a few rows all but knows their labels.
        for (place, tally) in all.clone().filter(|(_, tally)| tally.sums.rows >= LEAST_ROWS) {
            let (sums, own) =
                (columns.entry(column_of(place)).or_default(), tally.within(self.task));
            *sums = [sums[0] + own[0], sums[1] + own[1]];
        }
        let judge = |(place, tally): (Where, &Tally)| {
            let (weakness, cost) = self.weakness(place, tally, *columns.get(&column_of(place))?)?;
            Some((WeakSegment { place, weakness, sums: tally.sums }, cost))
        };
        let mut weak: Vec<_> = all.filter_map(judge).collect();
        weak.sort_by(|(a, x), (b, y)| a.weakness.cmp(&b.weakness).then(y.total_cmp(x)));
        weak.into_iter().map(|(segment, _)| segment).collect()
    }
}
