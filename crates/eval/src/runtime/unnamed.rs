//! Rows that are predicted without an id, and shown again with their label.
//!
//! The row itself is then its name. A caller that changes it in between, as a scaler in a pipeline
//! does, is still told apart from one whose labels are late: its row is near the last one predicted.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;
use stream_core::{Row, RowBuf};

use super::join::Key;
use super::predictors::Predictor;

/// How many answers are kept. Many are never asked for again, so the limit is low.
const KEPT: usize = 32_768;
/// How far each label moves the running shares.
const RATE: f32 = 1.0 / 16.0;
/// Above this share of labels for the latest row, an equal row further back is a coincidence.
const MOSTLY_PROMPT: f32 = 0.9;
/// A row is the latest one if its squared distance from it is this share of a step between rows.
const NEAR: f64 = 0.25;

#[derive(Serialize, Deserialize)]
pub(super) struct Served<A> {
    pub key: Key,
    pub answer: A,
    pub trace: Vec<f64>,
}

/// Which prediction a labelled row belongs to.
pub(super) enum Recognised<A> {
    /// None, as the row has not been predicted.
    New,
    /// The latest, with nothing learned since.
    Latest(A),
    /// The latest, which was made from slightly different values.
    Altered(A),
    Earlier(Served<A>),
    /// An earlier one, but there is no telling which.
    Stray,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(super) struct Unnamed<P: Predictor> {
    #[serde(with = "bulk")]
    latest: Option<Served<P::Answer>>,
    #[serde(with = "bulk")]
    earlier: BTreeMap<u64, Served<P::Answer>>,
    #[serde(skip)]
    places: BTreeSet<(Key, u64)>,
    /// The row that was last predicted, and the one before it.
    #[serde(with = "bulk")]
    rows: [RowBuf; 2],
    /// Predictions less labels, within `0..=KEPT`.
    unanswered: usize,
    /// The recent shares of labels that were not for the latest row, and for no known row.
    late_share: f32,
    stray_share: f32,
}

impl<P: Predictor> Default for Unnamed<P> {
    fn default() -> Self {
        Self {
            latest: None,
            earlier: BTreeMap::new(),
            places: BTreeSet::new(),
            rows: Default::default(),
            unanswered: 0,
            late_share: 0.0,
            stray_share: 0.0,
        }
    }
}

impl<P: Predictor> Unnamed<P> {
    /// Asking twice, for a class and then for its probability, is one prediction.
    pub fn just_given_to(&self, key: Key) -> Option<&P::Answer> {
        let latest = self.latest.as_ref().filter(|_| self.late_share < 1.0 - MOSTLY_PROMPT)?;
        (latest.key == key).then_some(&latest.answer)
    }

    pub fn keep(&mut self, row: Row<'_>, served: Served<P::Answer>) {
        if self.just_given_to(served.key).is_some() {
            self.latest = Some(served);
            return;
        }
        self.shelve_latest();
        self.latest = Some(served);
        self.rows.swap(0, 1);
        self.rows[0].copy_from(row);
        self.unanswered = (self.unanswered + 1).min(KEPT);
    }

    /// To be called before anything is learned, after which the latest answer is out of date.
    #[inline]
    pub fn shelve_latest(&mut self) {
        if self.latest.is_some() {
            self.shelve();
        }
    }

    fn shelve(&mut self) {
        let Some(latest) = self.latest.take() else { return };
        let place = self.earlier.last_key_value().map_or(0, |(place, _)| place + 1);
        self.places.insert((latest.key, place));
        self.earlier.insert(place, latest);
        if self.earlier.len() > KEPT
            && let Some((place, oldest)) = self.earlier.pop_first()
        {
            self.places.remove(&(oldest.key, place));
        }
    }

    pub fn recognise(&mut self, key: Key, row: Row<'_>) -> Recognised<P::Answer> {
        if self.unanswered == 0 && self.earlier.is_empty() {
            return Recognised::New;
        }
        let is_awaited = self.unanswered > 0;
        self.unanswered = self.unanswered.saturating_sub(1);
        let is_latest = self.latest.as_ref().is_some_and(|latest| latest.key == key);
        let earlier = self.places.range((key, 0)..=(key, u64::MAX)).next().copied();
        let is_prompt = is_latest && (earlier.is_none() || self.late_share < 1.0 - MOSTLY_PROMPT);
        let is_altered = !is_latest && earlier.is_none() && self.is_near_latest(row);
        let is_stray = is_awaited && !is_latest && !is_altered && earlier.is_none();
        self.late_share += RATE * (f32::from(!is_latest && !is_altered) - self.late_share);
        self.stray_share += RATE * (f32::from(is_stray) - self.stray_share);

        if let Some(latest) = self.latest.take_if(|_| is_prompt || is_altered) {
            return match (is_prompt, self.stray_share > 0.5) {
                (true, _) => Recognised::Latest(latest.answer),
                (false, true) => Recognised::Stray,
                (false, false) => Recognised::Altered(latest.answer),
            };
        }
        self.shelve_latest();
        let found = earlier.and_then(|entry| self.places.take(&entry));
        match found.and_then(|(_, place)| self.earlier.remove(&place)) {
            Some(served) => Recognised::Earlier(served),
            None if self.stray_share > 0.5 => Recognised::Stray,
            None => Recognised::New,
        }
    }

    fn is_near_latest(&self, row: Row<'_>) -> bool {
        let [latest, before] = self.rows.each_ref().map(RowBuf::as_row);
        self.latest.is_some()
            && squared_distance(row, latest) <= NEAR * squared_distance(latest, before)
    }

    /// Rebuilds the index of what has been restored, and says whether that was sound.
    pub fn reindex(&mut self) -> bool {
        self.places = self.earlier.iter().map(|(&place, served)| (served.key, place)).collect();
        self.earlier.values().chain(&self.latest).all(|served| P::is_sound(&served.answer))
            && self.earlier.keys().all(|&place| place < u64::MAX / 2)
            && self.unanswered <= KEPT
    }
}

fn squared_distance(one: Row<'_>, other: Row<'_>) -> f64 {
    let mut gaps = BTreeMap::<u32, f64>::new();
    for (row, sign) in [(one, 1.0), (other, -1.0)] {
        row.tame().for_each(|f| *gaps.entry(f.index()).or_default() += sign * f.value());
    }
    gaps.values().map(|gap| gap * gap).sum()
}
