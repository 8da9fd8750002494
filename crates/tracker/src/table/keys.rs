//! The ways in which rows are grouped, for a history of each group's labels.

use serde::{Deserialize, Serialize};

use super::layout::{Layout, Source};

pub(crate) const MAX_KEYS: usize = 12;
/// The categorical columns that are keys on their own.
const MAX_SINGLES: usize = 7;

/// Rows are in one group if they agree in these columns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Key(Vec<u8>);

/// The first key groups all rows together. Keys are only ever added, so notes stay readable.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Keys(Vec<Key>);

impl Default for Keys {
    fn default() -> Self {
        Self(vec![Key(Vec::new())])
    }
}

impl Keys {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether a key is made of categories alone.
    pub fn is_categorical(&self, key: usize, layout: &Layout) -> bool {
        let is_category =
            |&at: &u8| matches!(layout.sources()[usize::from(at)], Source::Category(_));
        key > 0 && self.0[key].0.iter().all(is_category)
    }

    /// Adds the keys that the layout's columns now allow: each category, the hour, the hour of the
    /// week, and what may name a series, which is the first two categories, alone and by season.
    pub fn extend(&mut self, layout: &Layout) {
        let columns = |is_wanted: fn(&Source) -> bool| {
            layout
                .sources()
                .iter()
                .zip(0..)
                .filter(move |(source, _)| is_wanted(source))
                .map(|(_, at)| at)
        };
        let categories: Vec<u8> = columns(|source| matches!(source, Source::Category(_))).collect();
        let hour = columns(|source| matches!(source, Source::Minute(_))).next();
        let weekday = columns(|source| matches!(source, Source::Weekday(_))).next();
        let series = &categories[..categories.len().min(2)];
        let singles = categories.iter().take(MAX_SINGLES).map(|&column| vec![column]);
        let joined = [
            series.to_vec(),
            hour.into_iter().collect(),
            hour.into_iter().chain(weekday).collect(),
            series.iter().copied().chain(hour.or(weekday)).collect(),
        ];
        for key in joined.into_iter().chain(singles).map(Key) {
            if self.0.len() < MAX_KEYS && !self.0.contains(&key) {
                self.0.push(key);
            }
        }
    }

    /// A number for the row's group under each key.
    pub fn groups<'a>(
        &'a self,
        layout: &'a Layout,
        values: &'a [f32],
    ) -> impl Iterator<Item = u64> + 'a {
        self.0.iter().zip(1..).map(move |(Key(columns), number)| {
            columns.iter().map(|&at| usize::from(at)).fold(number, |group: u64, at| {
                let is_minute = matches!(layout.sources()[at], Source::Minute(_));
                let code = values[at] as u64 / if is_minute { 60 } else { 1 };
                (group.wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ code).rotate_left(27)
            })
        })
    }

    pub fn is_sound(&self, layout: &Layout) -> bool {
        let mut columns = self.0.iter().flat_map(|key| &key.0);
        (1..=MAX_KEYS).contains(&self.len())
            && columns.all(|&at| usize::from(at) < layout.sources().len())
    }
}
