//! Reads the schema of model formats 1 and 2. These types are frozen.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use stream_core::{StateError, StateReader, Task};

use super::record::{SavedDictionary, SavedGuess, SavedSchema, SavedSpellings};

/// It goes by position.
#[derive(Deserialize)]
struct Schema {
    columns: Vec<(String, u8, Option<u32>)>,
    negative: Option<String>,
    positive: Option<String>,
    one_against_rest: bool,
    hash_bits: Option<u8>,
    features: Vec<u64>,
    owners: Vec<u32>,
    texts: String,
}

/// In place of a kind, marks a last entry that is no column: its name is the [`Extras`] as JSON.
const EXTRAS: u8 = u8::MAX;

/// What format 2 added.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Extras {
    date_format: Option<String>,
    crosses: Vec<String>,
    is_format_1: bool,
    has_month: Option<bool>,
    guesses: BTreeMap<usize, Guess>,
    date_orders: BTreeMap<usize, String>,
    task: Task,
    classes: Vec<Class>,
}

#[derive(Deserialize)]
struct Class {
    text: String,
    is_text: bool,
}

#[derive(Deserialize)]
struct Guess {
    survey: Survey,
    sampled: usize,
}

#[derive(Deserialize)]
struct Survey {
    numbers: Tally,
    texts: Tally,
    plain_texts: Tally,
    phrases: u16,
    long_phrases: u16,
    dates: Vec<String>,
    first_text: Option<String>,
}

#[derive(Deserialize)]
struct Tally {
    count: u16,
    distinct: BTreeSet<u64>,
}

impl From<Guess> for SavedGuess {
    fn from(Guess { survey, sampled }: Guess) -> Self {
        let Survey { numbers, texts, plain_texts, phrases, long_phrases, dates, first_text } =
            survey;
        let tallies = [numbers, texts, plain_texts].map(|tally| (tally.count, tally.distinct));
        let spellings = SavedSpellings::default();
        Self { sampled, tallies, phrases, long_phrases, dates, first_text, spellings }
    }
}

pub(super) fn read(input: &mut StateReader<'_>) -> Result<SavedSchema, StateError> {
    let mut old: Schema = input.read()?;
    let extras = match old.columns.pop_if(|(_, kind, _)| *kind == EXTRAS) {
        Some((json, ..)) => {
            serde_json::from_str(&json).map_err(|cause| StateError::Damaged(cause.to_string()))?
        }
        None => Extras { is_format_1: true, ..Extras::default() },
    };
    Ok(SavedSchema {
        task: extras.task,
        columns: old.columns,
        guesses: extras.guesses.into_iter().map(|(at, guess)| (at, guess.into())).collect(),
        date_orders: extras.date_orders,
        negative: old.negative,
        positive: old.positive,
        one_against_rest: old.one_against_rest,
        classes: extras.classes.into_iter().map(|class| (class.text, class.is_text)).collect(),
        hash_bits: old.hash_bits,
        date_format: extras.date_format,
        crosses: extras.crosses,
        has_month: extras.has_month,
        is_format_1: extras.is_format_1,
        dictionary: SavedDictionary {
            features: old.features,
            owners: old.owners,
            texts: old.texts,
        },
        ..SavedSchema::default()
    })
}
