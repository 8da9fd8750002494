//! The ways in which rows are grouped, for statistics of each group's labels.

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;

use super::layout::{Layout, Source};

pub(crate) const MAX_KEYS: usize = 12;
/// The categorical columns that are keys on their own.
const MAX_SINGLES: usize = 7;

/// Splits on sets of categories cannot tell more groups than this apart well.
const MANY_GROUPS: u8 = 128;

/// Rows are in one group if they agree in these columns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Key(Vec<u8>);

/// The first key groups all rows together. Keys are only ever added, so traces stay readable.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Keys {
    #[serde(with = "bulk")]
    keys: Vec<Key>,
    /// How many groups each has had, counted up to `MANY_GROUPS`.
    group_counts: [u8; MAX_KEYS],
}

impl Default for Keys {
    fn default() -> Self {
        Self { keys: vec![Key(Vec::new())], group_counts: [0; MAX_KEYS] }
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

    /// Adds the keys that the layout's columns now allow: each category, the hour, the hour of the
    /// week, and what may name a series, which is the first two categories, alone and by season.
    pub fn extend(&mut self, layout: &Layout) {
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
        self.keys.iter().zip(1..).map(move |(Key(columns), number)| {
            columns.iter().map(|&at| usize::from(at)).fold(number, |group: u64, at| {
                let is_minute = matches!(layout.sources()[at], Source::Minute(_));
                let code = values[at] as u64 / if is_minute { 60 } else { 1 };
                let code = if values[at].is_nan() { u64::MAX } else { code };
                (group.wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ code).rotate_left(27)
            })
        })
    }

    pub fn is_sound(&self, layout: &Layout) -> bool {
        let mut columns = self.keys.iter().flat_map(|key| &key.0);
        (1..=MAX_KEYS).contains(&self.len())
            && columns.all(|&at| usize::from(at) < layout.sources().len())
    }
}
