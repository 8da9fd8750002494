//! The record in the section `schema`. These types are part of the model file format.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use stream_core::Task;
use stream_core::state::bulk;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct SavedSchema {
    pub task: Task,
    /// Each has its name, its kind as a position in `KINDS`, and its group.
    #[serde(with = "bulk")]
    pub columns: Vec<(String, u8, Option<u32>)>,
    /// These two are by the position of their column.
    pub guesses: BTreeMap<usize, SavedGuess>,
    pub date_orders: BTreeMap<usize, String>,
    pub negative: Option<String>,
    pub positive: Option<String>,
    pub one_against_rest: bool,
    /// Each has its text, and whether that was declared to be text.
    #[serde(with = "bulk")]
    pub classes: Vec<(String, bool)>,
    pub hash_bits: Option<u8>,
    pub date_format: Option<String>,
    pub crosses: Vec<String>,
    pub has_month: Option<bool>,
    pub is_format_1: bool,
    /// These two came with version 2.
    #[serde(default)]
    pub measures_dates: bool,
    #[serde(default)]
    pub has_timed_labels: bool,
    /// The rest came with version 3, but for the dictionary.
    #[serde(default)]
    pub missing_words: Option<Vec<String>>,
    #[serde(default)]
    pub tells_words_from_nulls: bool,
    /// By the position of their column. Nothing if times are read as they are written.
    #[serde(default)]
    pub zones: Option<BTreeMap<usize, SavedZone>>,
    #[serde(default)]
    pub bounds_categories: bool,
    /// It came with version 4.
    #[serde(default)]
    pub census: Option<SavedCensus>,
    #[serde(with = "bulk")]
    pub dictionary: SavedDictionary,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct SavedDictionary {
    /// For each feature, twice its number, or one more than twice the length of its text.
    pub features: Vec<u64>,
    /// For each feature with a text: 0 for a name, or one more than a category's column.
    pub owners: Vec<u32>,
    /// The texts, end to end.
    pub texts: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedCensus {
    pub records: u64,
    #[serde(with = "bulk")]
    pub expected: Vec<usize>,
    #[serde(with = "bulk")]
    pub candidates: Vec<(usize, bool)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedZone {
    /// The offset in seconds on each of 366 days.
    #[serde(with = "bulk")]
    pub offsets: Vec<Option<i32>>,
    pub times: u8,
    pub changes: u8,
    pub is_mixed: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedGuess {
    pub sampled: usize,
    /// The numbers, texts and plain texts: each has a count, and a hash of each distinct value.
    #[serde(with = "bulk")]
    pub tallies: [(u16, BTreeSet<u64>); 3],
    pub phrases: u16,
    pub long_phrases: u16,
    pub dates: Vec<String>,
    pub first_text: Option<String>,
    /// It came with version 3.
    #[serde(default)]
    pub spellings: SavedSpellings,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct SavedSpellings {
    pub count: u32,
    pub padded: u32,
    pub lettered: u32,
    pub width: Option<usize>,
    pub has_quantity: bool,
}
