//! A schema to its saved record, and back.

mod old_formats;
mod record;

use stream_core::{Persist, Section, StateError, StateReader, StateWriter};

use self::record::{
    SavedCensus, SavedDictionary, SavedGuess, SavedSchema, SavedSpellings, SavedZone,
};
use super::Schema;
use super::binary_labels::Class;
use super::census::Census;
use super::classes::{Classes, Spelling};
use super::columns::{Column, Guess};
use super::dictionary::{Dictionary, HASH_BITS, Key};
use crate::cell::Cell;
use crate::codes::Spellings;
use crate::kind::Kind;
use crate::missing::MissingWords;
use crate::options::MAX_FEATURES;
use crate::survey::{Survey, Tally};
use crate::zone::Zone;

const SECTION: Section<'_> = Section::new("schema", 4);

/// A kind is saved as its position here, so a new one goes last.
const KINDS: [Kind; 16] = [
    Kind::Numeric,
    Kind::Categorical,
    Kind::Undecided,
    Kind::Label,
    Kind::Weight,
    Kind::Id,
    Kind::Dropped,
    Kind::Date,
    Kind::Time,
    Kind::LabelTime,
    Kind::JoinId,
    Kind::Calendar,
    Kind::Text,
    Kind::FoundClock,
    Kind::MostlyNumeric,
    Kind::TimeOfDay,
];

impl Persist for Schema {
    fn save(&self, out: &mut StateWriter) {
        out.record(SECTION, &save_schema(self));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        let read = |input: &mut StateReader<'_>| match input.version() {
            0 => old_formats::read(input),
            _ => input.read_record(),
        };
        // Format 1 has no section, nor has the file of a job's columns that went with format 2.
        let saved = old_formats::read(input).or_else(|_| input.required_section(SECTION, read))?;
        let fault = || StateError::Damaged("the record of columns is inconsistent".to_owned());
        *self = restore_schema(saved).ok_or_else(fault)?;
        Ok(())
    }
}

fn save_schema(schema: &Schema) -> SavedSchema {
    let save_column = |column: &Column| {
        let kind = KINDS.iter().position(|&kind| kind == column.kind).expect("listed");
        (column.name.clone(), kind as u8, column.group)
    };
    let columns = || schema.columns.iter().enumerate();
    SavedSchema {
        task: schema.task,
        columns: schema.columns.iter().map(save_column).collect(),
        guesses: columns()
            .filter_map(|(at, c)| Some((at, save_guess(c.guess.as_ref()?))))
            .collect(),
        date_orders: columns().filter_map(|(at, c)| Some((at, c.date_order.clone()?))).collect(),
        negative: schema.class_name(false).map(str::to_owned),
        positive: schema.class_name(true).map(str::to_owned),
        one_against_rest: schema.labels.one_against_rest,
        classes: schema.classes.spellings.iter().map(|c| (c.text.clone(), c.is_text)).collect(),
        hash_bits: schema.hash_bits,
        date_format: schema.date_format.clone(),
        crosses: schema.crosses.clone(),
        has_month: schema.has_month,
        is_format_1: schema.is_format_1,
        measures_dates: !schema.leaves_out_dates,
        has_timed_labels: schema.has_timed_labels,
        missing_words: schema.missing_words.chosen().map(<[_]>::to_vec),
        tells_words_from_nulls: !schema.spells_nulls,
        zones: (!schema.ignores_zones).then(|| {
            columns().filter_map(|(at, c)| Some((at, save_zone(c.zone.as_ref()?)))).collect()
        }),
        bounds_categories: !schema.names_all_categories,
        census: schema.has_had_records().then(|| {
            let Census { records, expected, candidates } = schema.census.clone();
            SavedCensus { records, expected, candidates }
        }),
        dictionary: save_dictionary(&schema.dictionary),
    }
}

/// Nothing if any part contradicts another.
fn restore_schema(saved: SavedSchema) -> Option<Schema> {
    let SavedSchema { task, hash_bits, date_format, crosses, has_month, is_format_1, .. } = saved;
    let mut schema = Schema {
        task,
        hash_bits,
        date_format,
        crosses,
        has_month,
        is_format_1,
        leaves_out_dates: !saved.measures_dates,
        has_timed_labels: saved.has_timed_labels,
        missing_words: MissingWords::new(saved.missing_words.as_deref()),
        spells_nulls: !saved.tells_words_from_nulls,
        names_all_categories: !saved.bounds_categories,
        ignores_zones: saved.zones.is_none(),
        ..Schema::default()
    };
    for (name, kind, group) in &saved.columns {
        if schema.columns.position(name.as_bytes()).is_some() {
            return None;
        }
        let at = schema.columns.add(name, *KINDS.get(usize::from(*kind))?);
        schema.columns[at].group = *group;
        schema.expect_kind(schema.columns[at].kind);
    }
    for (at, guess) in saved.guesses {
        schema.columns.get_mut(at)?.guess = Some(Box::new(restore_guess(guess)));
    }
    for (at, order) in saved.date_orders {
        schema.columns.get_mut(at)?.date_order = Some(order);
    }
    for (at, zone) in saved.zones.into_iter().flatten() {
        schema.columns.get_mut(at)?.zone = Some(Box::new(restore_zone(zone)?));
    }
    if let Some(SavedCensus { records, expected, candidates }) = saved.census {
        let mut positions = expected.iter().chain(candidates.iter().map(|(at, _)| at));
        if records >= u64::MAX / 2 || positions.any(|&at| at >= schema.columns.len()) {
            return None;
        }
        schema.census = Census { records, expected, candidates };
    }
    let mut groups: Vec<u32> = schema.columns.iter().filter_map(|column| column.group).collect();
    groups.sort_unstable();
    schema.group_count = groups.len() as u32;
    schema.may_derive |= !schema.crosses.is_empty();
    schema.dictionary = restore_dictionary(&saved.dictionary, schema.columns.len())?;
    let classes = saved.classes.into_iter().map(|(text, is_text)| Spelling { text, is_text });
    schema.classes = Classes::restore(classes.collect())?;
    let class = |text: &Option<String>| Class::new(Cell::Text(text.as_ref()?.as_bytes())).ok();
    schema.labels.classes = [&saved.negative, &saved.positive].map(class);
    schema.labels.one_against_rest = saved.one_against_rest;
    let is_sound = groups.into_iter().eq(0..schema.group_count)
        && hash_bits.is_none_or(|bits| HASH_BITS.contains(&bits))
        && (saved.positive.is_some() || !saved.one_against_rest);
    is_sound.then_some(schema)
}

fn save_guess(guess: &Guess) -> SavedGuess {
    let Survey { numbers, texts, plain_texts, phrases, long_phrases, dates, first_text, .. } =
        guess.survey.clone();
    let tallies = [numbers, texts, plain_texts].map(|tally| (tally.count, tally.distinct));
    let Spellings { count, padded, lettered, width, has_quantity } = guess.survey.spellings;
    let spellings = SavedSpellings { count, padded, lettered, width, has_quantity };
    SavedGuess {
        sampled: guess.sampled,
        tallies,
        phrases,
        long_phrases,
        dates,
        first_text,
        spellings,
    }
}

fn restore_guess(saved: SavedGuess) -> Guess {
    let mut survey = Survey::default();
    [survey.numbers, survey.texts, survey.plain_texts] =
        saved.tallies.map(|(count, distinct)| Tally { count, distinct });
    (survey.phrases, survey.long_phrases) = (saved.phrases, saved.long_phrases);
    (survey.dates, survey.first_text) = (saved.dates, saved.first_text);
    let SavedSpellings { count, padded, lettered, width, has_quantity } = saved.spellings;
    survey.spellings = Spellings { count, padded, lettered, width, has_quantity };
    Guess { survey, sampled: saved.sampled }
}

fn save_zone(&Zone { offsets, times, changes, is_mixed }: &Zone) -> SavedZone {
    SavedZone { offsets: offsets.to_vec(), times, changes, is_mixed }
}

fn restore_zone(SavedZone { offsets, times, changes, is_mixed }: SavedZone) -> Option<Zone> {
    Some(Zone { offsets: offsets.try_into().ok()?, times, changes, is_mixed })
}

fn save_dictionary(dictionary: &Dictionary) -> SavedDictionary {
    let mut saved = SavedDictionary::default();
    saved.features.reserve(dictionary.len());
    for key in (0..).map_while(|index| dictionary.key(index)) {
        let (owner, text) = match key {
            Key::Number(number) => {
                saved.features.push(2 * number);
                continue;
            }
            Key::Name(text) => (0, text),
            Key::Category(column, text) => (column + 1, text),
        };
        saved.features.push(2 * text.len() as u64 + 1);
        saved.owners.push(owner);
        saved.texts.push_str(&String::from_utf8_lossy(text));
    }
    saved
}

fn restore_dictionary(saved: &SavedDictionary, columns: usize) -> Option<Dictionary> {
    let (mut owners, mut texts) = (saved.owners.iter(), saved.texts.as_str());
    let mut dictionary = Dictionary::default();
    dictionary.set_limit(saved.features.len().max(MAX_FEATURES));
    for (expected, &code) in (0..).zip(&saved.features) {
        let key = if code % 2 == 0 {
            Key::Number(code / 2)
        } else {
            let text;
            (text, texts) = texts.split_at_checked(usize::try_from(code / 2).ok()?)?;
            match owners.next()?.checked_sub(1) {
                None => Key::Name(text.as_bytes()),
                Some(at) if (at as usize) < columns => Key::Category(at, text.as_bytes()),
                Some(_) => return None,
            }
        };
        if dictionary.intern(key).ok()? != expected {
            return None;
        }
    }
    (owners.len() == 0 && texts.is_empty()).then_some(dictionary)
}
