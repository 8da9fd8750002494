//! Features that are derived after the parser, from the rows and the labels that came before.

use serde::{Deserialize, Serialize};

/// What is measured of an entity, such as a customer or a card, when it has a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Activity {
    /// The number of the column that names the entity, among those that are followed.
    pub entity: u8,
    /// Each measure on a scale of its own, or 0 where it is unknown.
    pub levels: [u8; Self::MEASURES],
}

impl Activity {
    /// The most columns that are followed.
    pub const ENTITIES: usize = 8;
    /// The measures of each.
    pub const MEASURES: usize = 8;

    /// Each measure that is known, with its level.
    pub fn known(self) -> impl Iterator<Item = (Measure, u8)> {
        let measures = (0..).map(move |place| Measure::new(self.entity, place));
        measures.zip(self.levels).filter(|&(_, level)| level > 0)
    }
}

/// One measure of one column of entities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Measure(u8);

impl Measure {
    /// The one in this place of an [`Activity`].
    pub fn new(entity: u8, place: u8) -> Self {
        Self(entity % Activity::ENTITIES as u8 * Activity::MEASURES as u8 + place)
    }

    /// The number of its column of entities.
    pub fn entity(self) -> u8 {
        self.0 / Activity::MEASURES as u8 % Activity::ENTITIES as u8
    }

    /// Its place among the levels.
    pub fn place(self) -> usize {
        usize::from(self.0) % Activity::MEASURES
    }

    /// Its level in a row, or 0.
    #[inline]
    pub fn level_in(self, activity: &[Activity]) -> u8 {
        let own = activity.iter().filter(|it| it.entity == self.entity());
        own.map(|it| it.levels[self.place()]).max().unwrap_or(0)
    }
}

/// A column of whole numbers whose values have effects of their own, as categories do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Code {
    /// The index of its feature.
    pub feature: u32,
    /// Whether the order of its values tells something too.
    pub is_quantity: bool,
}

/// What a learner has found worth deriving from its rows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Derivations {
    /// In the order in which they were found.
    pub codes: Vec<Code>,
    /// The measures of activity that it reads.
    pub measures: Vec<Measure>,
}

/// One derived feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Derived {
    /// One value of the column of codes that has this feature index.
    Code(u32, i64),
    /// Some of its values that came after the bound on their number.
    Bucket(u32, u32),
    /// A measure of activity.
    Measure(Measure),
}
