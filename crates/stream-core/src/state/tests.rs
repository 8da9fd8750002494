use serde::{Deserialize, Serialize};

use super::{Section, StateError, StateReader, StateWriter, bulk};

const FILTER: Section = Section::new("filter", 1);
const LATER_FILTER: Section = Section::new("filter", 2);
const TREES: Section = Section::derived("trees", 1);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Filter {
    rows: u64,
    #[serde(with = "bulk")]
    weights: Vec<f32>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct LaterFilter {
    #[serde(default)]
    level: f64,
    rows: u64,
    #[serde(with = "bulk")]
    weights: Vec<f32>,
}

fn filter() -> Filter {
    Filter { rows: 7, weights: vec![0.1; 3000] }
}

fn later_filter() -> LaterFilter {
    LaterFilter { level: 0.0, rows: 7, weights: vec![0.1; 3000] }
}

fn saved(fill: impl FnOnce(&mut StateWriter)) -> Vec<u8> {
    let mut out = StateWriter::default();
    fill(&mut out);
    out.into_bytes()
}

/// What a release that knows only the first version of the filter makes of some state.
fn read(bytes: &[u8]) -> Result<Filter, StateError> {
    let mut input = StateReader::new(bytes, 0);
    let filter = input.record(FILTER)?;
    input.finish().map(|()| filter)
}

#[test]
fn a_record_gains_a_field_and_bulk_numbers_take_only_their_size() {
    let bytes = saved(|out| out.record(FILTER, &filter()));
    assert!(bytes.len() < 4 * 3000 + 64);
    assert_eq!(read(&bytes), Ok(filter()));
    assert_eq!(StateReader::new(&bytes, 0).record(LATER_FILTER), Ok(later_filter()));
}

#[test]
fn a_section_of_format_2_has_version_0_and_migrates_by_name() {
    #[derive(Serialize, Deserialize)]
    struct Frozen {
        #[serde(serialize_with = "bulk::serialize")]
        weights: Vec<f32>,
        rows: u64,
    }
    let contents = saved(|out| out.write(&(filter().weights, 7_u64)));
    let length = (contents.len() as u64).to_le_bytes();
    let bytes = [&[0xFF; 10][..], b"\x06filter", &length, &contents].concat();
    let read = |input: &mut StateReader| Ok((input.version(), input.migrate::<Frozen, _>()?));
    let found = StateReader::new(&bytes, 0).section(LATER_FILTER, read);
    assert_eq!(found, Ok(Some((0, later_filter()))));
}

#[test]
fn what_a_later_release_adds_is_called_that_and_never_damaged() {
    let unknown = |out: &mut StateWriter| out.record(Section::new("hazard", 1), &1);
    let known = |out: &mut StateWriter| out.record(FILTER, &filter());
    for (bytes, cause) in [
        (saved(|out| out.record(LATER_FILTER, &filter())), "version 2 of a section `filter`"),
        (saved(|out| out.record(FILTER, &later_filter())), "a field `level`"),
        ([saved(unknown), saved(known)].concat(), "version 1 of a section `hazard`"),
        ([saved(known), saved(unknown)].concat(), "version 1 of a section `hazard`"),
    ] {
        assert_eq!(read(&bytes), Err(StateError::Newer(cause.to_owned())));
    }
}

#[test]
fn a_derived_section_is_skipped_by_a_release_that_cannot_read_it() {
    let bytes = saved(|out| {
        out.record(Section::derived("trees", 2), &2);
        out.record(FILTER, &filter());
        out.record(TREES, &1);
    });
    assert_eq!(read(&bytes), Ok(filter()));
    let mut input = StateReader::new(&bytes, 0);
    assert_eq!(input.section(TREES, StateReader::read_record::<u8>), Ok(None));
    assert_eq!((input.record(FILTER), input.record(TREES)), (Ok(filter()), Ok(1)));
}

#[test]
fn a_section_that_is_cut_short_or_runs_over_is_damaged() {
    let whole = saved(|out| out.record(FILTER, &filter()));
    let overlong = saved(|out| {
        out.section(FILTER, |out| {
            out.write_record(&filter());
            out.write(&1_u8);
        });
    });
    for bytes in [&whole[..whole.len() - 1], &whole[..15], &overlong] {
        assert!(matches!(read(bytes), Err(StateError::Damaged(_))));
    }
}

#[test]
fn a_deferring_writer_gives_the_bytes_of_the_values_as_they_were() {
    let write = |mut out: StateWriter| {
        let mut numbers = vec![1_u32, 2, 3];
        out.write(&7_u8);
        out.section(Section::new("outer", 1), |out| {
            out.large_record(Section::derived("inner", 2), &numbers);
            numbers.push(4);
            out.write(&8_u8);
            out.write_large(&numbers, |out, numbers| out.write(numbers));
        });
        out.record(Section::new("last", 1), &9);
        out.into_bytes()
    };
    assert_eq!(write(StateWriter::deferring()), write(StateWriter::default()));
}
