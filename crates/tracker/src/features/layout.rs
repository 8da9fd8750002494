//! A sparse row as a line of a table: a column for each number, category and cycle of the calendar.

use featurizer::{Advice, Column};
use serde::{Deserialize, Serialize};
use stream_core::state::bulk;
use stream_core::{Cycle, Feature, FeatureTable, Row, Season};

use super::lenses::{Lenses, narrowed};
use crate::gbdt::{Input, Kind};

/// Columns are given out as features first appear, and then to those that matter more. Indicators get
/// few, or words would take all.
pub(crate) const MAX_SOURCES: usize = 150;
const MAX_INDICATORS: usize = 64;
/// A column has no past in the window, so it displaces one only with this many times the evidence.
const DISPLACING: f32 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Source {
    Number,
    /// A number that was 1 when first seen.
    Indicator,
    /// A categorical column, whose value is one more than its category's index.
    Category(u32),
    /// The minute, the weekday or the month of a column of times.
    Minute(u32),
    Weekday(u32),
    Month(u32),
}

impl Source {
    /// The column of times that it is a part of.
    fn date(self) -> Option<u32> {
        match self {
            Self::Minute(column) | Self::Weekday(column) | Self::Month(column) => Some(column),
            _ => None,
        }
    }

    pub fn is_of_clock(self) -> bool {
        self.date().is_some_and(|column| column < Season::FIRST_OTHER_DATE)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Layout {
    #[serde(with = "bulk")]
    sources: Vec<Source>,
    /// One more than each feature's column; 0 if it has none.
    #[serde(with = "bulk")]
    columns: FeatureTable<u8>,
    #[serde(default)]
    lenses: Lenses,
    /// The features that measure activity.
    #[serde(default)]
    activity: Vec<u32>,
    /// Indexes of `sources`: the columns that several features share, and how many are indicators.
    #[serde(skip)]
    shared: Vec<u8>,
    #[serde(skip)]
    indicators: usize,
}

fn source_of(feature: Feature) -> Source {
    match (feature.season(), feature.category_of()) {
        (Some(season), _) => match season.cycle() {
            Cycle::Day => Source::Minute(season.column()),
            Cycle::Week => Source::Weekday(season.column()),
            _ => Source::Month(season.column()),
        },
        (_, Some(column)) => Source::Category(column),
        _ if feature.value() == 1.0 => Source::Indicator,
        _ => Source::Number,
    }
}

impl Layout {
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The columns as a fit reads them, if they start at the place `first`.
    pub fn inputs(&self, first: usize) -> Vec<Input> {
        let input = |(source, place): (&Source, usize)| Input {
            place: place as u8,
            kind: if matches!(source, Source::Category(_)) { Kind::Category } else { Kind::Number },
        };
        self.sources.iter().zip(first..).map(input).collect()
    }

    /// Rows of words alone have no column worth a split or a distance.
    pub fn is_text_only(&self) -> bool {
        self.indicators >= MAX_INDICATORS && self.indicators == self.sources.len()
    }

    /// Whether a row may have features that no column holds.
    pub fn is_full(&self) -> bool {
        self.indicators >= MAX_INDICATORS || self.sources.len() >= MAX_SOURCES
    }

    pub fn has_clock(&self) -> bool {
        self.shared.iter().any(|&at| self.sources[usize::from(at)].is_of_clock())
    }

    fn own_column(&self, index: u32) -> Option<usize> {
        usize::from(*self.columns.get(index)?).checked_sub(1)
    }

    fn shared_column(&self, source: Source) -> Option<usize> {
        self.shared.iter().map(|&at| usize::from(at)).find(|&at| self.sources[at] == source)
    }

    /// Appends the row's value in each column.
    pub fn lay_out(&self, row: Row<'_>, values: &mut Vec<f32>) {
        let start = values.len();
        values.resize(start + self.sources.len(), 0.0);
        let values = &mut values[start..];
        // Every date has a weekday, and midnight no minute.
        let shared =
            || self.shared.iter().map(|&at| (usize::from(at), self.sources[usize::from(at)]));
        let weekdays = || shared().filter(|(_, source)| matches!(source, Source::Weekday(_)));
        weekdays().for_each(|(at, _)| values[at] = f32::NAN);
        for &feature in row.features() {
            let (column, value) = match source_of(feature) {
                Source::Number | Source::Indicator => {
                    (self.own_column(feature.index()), narrowed(feature.value()))
                }
                source => {
                    let position = feature.season().map(|season| season.position().into());
                    (self.shared_column(source), position.unwrap_or(feature.index() as f32 + 1.0))
                }
            };
            if let Some(column) = column {
                values[column] = value;
            }
        }
        for (at, weekday) in weekdays() {
            if values[at].is_nan() {
                let parts = shared().filter(|(_, source)| source.date() == weekday.date());
                parts.for_each(|(at, _)| values[at] = f32::NAN);
            }
        }
        for at in row.missing().iter().filter_map(|&index| self.own_column(index)) {
            values[at] = f32::NAN;
        }
        self.lenses.lay_out(row, values);
    }

    /// Gives columns to what is new in a row, and says whether there was any.
    pub fn admit(&mut self, row: Row<'_>) -> bool {
        let before = self.sources.len();
        for &feature in row.features() {
            let (source, column) = (source_of(feature), self.sources.len());
            match source {
                _ if column == MAX_SOURCES => break,
                Source::Number if let Some(plain) = self.own_column(feature.index()) => {
                    if !self.lenses.watch(feature.index(), feature.value(), plain, column as u8) {
                        continue;
                    }
                }
                Source::Indicator if self.indicators >= MAX_INDICATORS => continue,
                Source::Number | Source::Indicator
                    if self.own_column(feature.index()).is_none() =>
                {
                    *self.columns.slot(feature.index()) = column as u8 + 1;
                    self.indicators += usize::from(source == Source::Indicator);
                }
                Source::Number | Source::Indicator => continue,
                _ if self.shared_column(source).is_none() => self.shared.push(column as u8),
                _ => continue,
            }
            self.sources.push(source);
        }
        self.sources.len() > before
    }

    /// Gives a column to the categories that a number has become. Returns its place and theirs.
    pub fn admit_code(&mut self, feature: u32, column: u32) -> Option<[usize; 2]> {
        let source = Source::Category(column);
        if self.shared_column(source).is_none() && self.sources.len() < MAX_SOURCES {
            self.shared.push(self.sources.len() as u8);
            self.sources.push(source);
        }
        Some([self.own_column(feature)?, self.shared_column(source)?])
    }

    /// The columns that measure activity.
    pub fn activity(&self) -> impl Iterator<Item = usize> {
        self.activity.iter().filter_map(|&index| self.own_column(index))
    }

    /// Gives the places of the weakest columns to those that matter and have none, unless a place
    /// `is_kept`. Returns the places that changed hands.
    pub fn heed(&mut self, advice: &Advice, is_kept: impl Fn(usize) -> bool) -> Vec<usize> {
        self.activity.clone_from(&advice.activity);
        let mut changed = Vec::new();
        if !self.is_full() {
            return changed;
        }
        let mut features = vec![None; self.sources.len()];
        for (&at, index) in self.columns.as_slice().iter().zip(0..).filter(|(at, _)| **at > 0) {
            features[usize::from(at) - 1] = Some(index);
        }
        let is_crowded = self.sources.len() == MAX_SOURCES;
        let holder = |at: usize| match self.sources[at] {
            _ if is_kept(at) || self.lenses.involve(at, features[at]) => None,
            Source::Indicator => features[at].map(Column::Number),
            Source::Number if is_crowded => features[at].map(Column::Number),
            Source::Category(number) if is_crowded => Some(Column::Category(number)),
            _ => None,
        };
        let evidence =
            |column| advice.columns.iter().find(|it| it.0 == column).map_or(0.0, |it| it.1);
        let mut holders: Vec<_> =
            (0..self.sources.len()).filter_map(|at| Some((at, evidence(holder(at)?)))).collect();
        holders.sort_by(|a, b| b.1.total_cmp(&a.1));
        for &(column, evidence) in &advice.columns {
            let lacks_place = match column {
                Column::Number(index) => {
                    self.own_column(index).is_none()
                        && (is_crowded || !self.activity.contains(&index))
                }
                Column::Category(number) => {
                    is_crowded && self.shared_column(Source::Category(number)).is_none()
                }
            };
            let Some((at, _)) =
                holders.pop_if(|weakest| lacks_place && evidence > DISPLACING * weakest.1)
            else {
                continue;
            };
            features[at].into_iter().for_each(|index| *self.columns.slot(index) = 0);
            self.sources[at] = match (column, self.sources[at]) {
                (Column::Category(number), _) => Source::Category(number),
                (Column::Number(_), Source::Category(_)) => Source::Number,
                (Column::Number(_), source) => source,
            };
            if let Column::Number(index) = column {
                *self.columns.slot(index) = at as u8 + 1;
            }
            changed.push(at);
        }
        self.reindex();
        changed
    }

    /// Rebuilds the indexes after loading, and says whether the rest is sound.
    pub fn reindex(&mut self) -> bool {
        let is_shared = |source: &Source| !matches!(source, Source::Number | Source::Indicator);
        let columns = self.sources.iter().zip(0..=u8::MAX);
        self.shared = columns.filter(|(source, _)| is_shared(source)).map(|(_, at)| at).collect();
        self.indicators = self.sources.iter().filter(|&&it| it == Source::Indicator).count();
        let count = self.sources.len();
        count <= MAX_SOURCES
            && self.lenses.is_sound(count)
            && self.columns.as_slice().iter().all(|&at| usize::from(at) <= count)
    }
}
