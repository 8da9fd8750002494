//! The ways in which rows are grouped, for statistics of each group's labels.

use featurizer::KeyPart;
use serde::{Deserialize, Serialize};
use stream_core::state::bulk;

use super::layout::{Layout, Source};

pub(crate) const MAX_KEYS: usize = 12;
/// Of all keys together.
pub(super) const MAX_GROUPS: usize = 1 << 17;
/// The categorical columns that are keys on their own.
const MAX_SINGLES: usize = 7;

/// Splits on sets of categories cannot tell more groups than this apart well.
const MANY_GROUPS: u8 = 128;

/// Rows are in one group if they agree in these columns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Key(Vec<u8>);

impl Key {
    fn of(parts: &[KeyPart], layout: &Layout) -> Option<Self> {
        let column = |part: &KeyPart| {
            let is_part = |source: &Source| match (*part, *source) {
                (KeyPart::Category(one), Source::Category(other)) => one == other,
                (KeyPart::Hour, Source::Minute(_)) | (KeyPart::Weekday, Source::Weekday(_)) => {
                    source.is_of_clock()
                }
                _ => false,
            };
            layout.sources().iter().position(is_part).map(|at| at as u8)
        };
        parts.iter().map(column).collect::<Option<_>>().map(Self)
    }

    fn is_like(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.iter().all(|column| other.0.contains(column))
    }
}

/// The first key groups all rows together. A key keeps its place until another takes it, so traces
/// stay readable.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Keys {
    #[serde(with = "bulk")]
    keys: Vec<Key>,
    /// How many groups each has had, counted up to `MANY_GROUPS`.
    group_counts: [u8; MAX_KEYS],
    /// What the labels have said, once they have.
    #[serde(default)]
    advised: Option<Vec<featurizer::Key>>,
}

impl Default for Keys {
    fn default() -> Self {
        Self { keys: vec![Key(Vec::new())], group_counts: [0; MAX_KEYS], advised: None }
    }
}

impl Keys {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn count_new_group(&mut self, key: usize) {
        self.group_counts[key] = self.group_counts[key].min(MANY_GROUPS - 1) + 1;
    }

    /// Whether a key is made of categories alone, and has many groups.
    pub fn has_many_categories(&self, key: usize, layout: &Layout) -> bool {
        let is_category =
            |&at: &u8| matches!(layout.sources()[usize::from(at)], Source::Category(_));
        self.group_counts[key] >= MANY_GROUPS && self.keys[key].0.iter().all(is_category)
    }

    pub fn heed(&mut self, advised: &[featurizer::Key], layout: &Layout) {
        self.advised = Some(advised.to_vec());
        self.extend(layout);
    }

    pub fn reads(&self, column: usize) -> bool {
        self.keys.iter().any(|key| key.0.contains(&(column as u8)))
    }

    /// Takes up the keys that the layout's columns now allow. One that is earned displaces the key
    /// that is least wanted.
    pub fn extend(&mut self, layout: &Layout) {
        let Some(advised) = &self.advised else { return self.extend_by_order(layout) };
        let resolved = |key: &featurizer::Key| Some((Key::of(&key.parts, layout)?, key.is_earned));
        let wanted: Vec<(Key, bool)> = advised.iter().filter_map(resolved).collect();
        let rank =
            |key: &Key| wanted.iter().position(|(it, _)| it.is_like(key)).unwrap_or(MAX_KEYS);
        for (key, is_earned) in &wanted {
            if self.keys.iter().any(|it| it.is_like(key)) {
                continue;
            }
            let weakest = (1..self.len()).max_by_key(|&at| rank(&self.keys[at]));
            match weakest {
                _ if self.len() < MAX_KEYS => self.keys.push(key.clone()),
                Some(at)
                    if *is_earned
                        || rank(&self.keys[at]) == MAX_KEYS && self.keys[at].0.len() > 1 =>
                {
                    (self.keys[at], self.group_counts[at]) = (key.clone(), 0)
                }
                _ => {}
            }
        }
    }

    /// Without advice: the first categories, the hour, the hour of the week, and what may name a
    /// series, which is the first two categories, alone and by season.
    fn extend_by_order(&mut self, layout: &Layout) {
        let columns = |is_wanted: fn(&Source) -> bool| {
            let sources = layout.sources().iter().zip(0..);
            sources.filter_map(move |(source, at)| is_wanted(source).then_some(at))
        };
        let categories: Vec<u8> = columns(|source| matches!(source, Source::Category(_))).collect();
        let hour = columns(|it| it.is_of_clock() && matches!(it, Source::Minute(_))).next();
        let weekday = columns(|it| it.is_of_clock() && matches!(it, Source::Weekday(_))).next();
        let series = &categories[..categories.len().min(2)];
        let singles = categories.iter().take(MAX_SINGLES).map(|&column| vec![column]);
        let joined = [
            series.to_vec(),
            hour.into_iter().collect(),
            hour.into_iter().chain(weekday).collect(),
            series.iter().copied().chain(hour.or(weekday)).collect(),
        ];
        for key in joined.into_iter().chain(singles).map(Key) {
            if self.keys.len() < MAX_KEYS && !self.keys.contains(&key) {
                self.keys.push(key);
            }
        }
    }

    /// A number for the row's group under each key.
    pub fn groups<'a>(
        &'a self,
        layout: &'a Layout,
        values: &'a [f32],
    ) -> impl Iterator<Item = u64> + 'a {
        (0..self.len()).map(move |key| self.group(key, layout, values))
    }

    #[inline]
    pub fn group(&self, key: usize, layout: &Layout, values: &[f32]) -> u64 {
        self.columns(key).iter().map(|&at| usize::from(at)).fold(key as u64 + 1, |group, at| {
            let is_minute = matches!(layout.sources()[at], Source::Minute(_));
            let code = values[at] as u64 / if is_minute { 60 } else { 1 };
            let code = if values[at].is_nan() { u64::MAX } else { code };
            (group.wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ code).rotate_left(27)
        })
    }

    /// None for the key of all rows, or for one that there is not.
    #[inline]
    pub fn columns(&self, key: usize) -> &[u8] {
        self.keys.get(key).map_or(&[], |key| &key.0)
    }

    pub fn is_sound(&self, layout: &Layout) -> bool {
        let mut columns = self.keys.iter().flat_map(|key| &key.0);
        (1..=MAX_KEYS).contains(&self.len())
            && columns.all(|&at| usize::from(at) < layout.sources().len())
    }
}
