//! State can change: in these tests the binary bank has a field that no release has saved.

use stream_core::{
    Binary, Example, Label, Learner, Multiclass, Regression, RowBuf, StateError, StateReader,
    StateWriter,
};

use super::{old_models, old_traces};
use crate::catalog::{AutoTask, auto};
use crate::ensemble::Parts;
use crate::trace::{BinaryTrace, RegressionTrace, Shortlist, Tier};

/// The learner's state in a kept model file. Format 1 has no section around it.
fn kept(name: &str) -> Vec<u8> {
    const FORMAT_1_START: usize = 1136;
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../driftline/tests/models");
    let file = std::fs::read(format!("{folder}/{name}.model")).unwrap();
    let Some(at) = find(&file, b"\xFF\x07learner") else {
        return file[FORMAT_1_START..file.len() - 4].to_vec();
    };
    let (length, rest) = file[at + 9..].split_first_chunk().unwrap();
    rest[..u64::from_le_bytes(*length) as usize].to_vec()
}

fn find(bytes: &[u8], part: &[u8]) -> Option<usize> {
    bytes.windows(part.len()).position(|window| window == part)
}

fn replaced(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let at = find(bytes, old).unwrap();
    [&bytes[..at], new, &bytes[at + old.len()..]].concat()
}

fn restored<T: AutoTask>(parts: Parts, bytes: &[u8]) -> Result<Box<dyn Learner<T>>, StateError> {
    let (mut learner, mut input) = (auto(parts), StateReader::new(bytes, 1000));
    learner.restore(&mut input)?;
    input.finish().map(|()| learner)
}

/// Learns 400 rows of a band, and returns what it predicted.
fn go_on<T: AutoTask>(learner: &mut dyn Learner<T>) -> Vec<T::Prediction> {
    let learn = |position: u32| {
        let value = f64::from(position * 7919 % 100);
        let label = Label::from_number((30.0..70.0).contains(&value).into()).unwrap();
        let row = RowBuf::from_dense(&[value]);
        learner.learn(Example::weighted(row.as_row(), label, 1.0).unwrap()).prediction
    };
    (0..400).map(learn).collect()
}

#[test]
fn kept_files_are_read_whole_and_go_on_alike_from_format_3() {
    fn check<T: AutoTask<Prediction: PartialEq>>(name: &str) {
        let parts = if name.ends_with("fast") { Parts::FAST } else { Parts::ALL };
        let mut old = restored::<T>(parts, &kept(name)).unwrap();
        let mut new = restored::<T>(parts, &old.saved_state()).unwrap();
        let predictions = go_on(&mut *old);
        assert!(predictions == go_on(&mut *new), "{name}");
        assert!(predictions[0] != go_on(&mut *auto::<T>(parts))[0], "{name} has learned nothing");
    }
    check::<Binary>("format-1/auto");
    for name in ["auto", "auto-fast"] {
        check::<Binary>(&format!("format-2/{name}"));
        check::<Multiclass>(&format!("format-2/multiclass/{name}"));
        check::<Regression>(&format!("format-2/regression/{name}"));
    }
}

#[test]
fn format_3_state_from_before_a_field_was_added_is_read() {
    let (old, mut out) = (kept("format-2/auto"), StateWriter::default());
    old_models::binary(&mut StateReader::new(&old, 1000), &mut out).unwrap();
    let without = out.into_bytes();
    let with = restored::<Binary>(Parts::ALL, &without).unwrap().saved_state();
    assert!(find(&without, b"added_later").is_none() && find(&with, b"added_later").is_some());
    assert!(with == restored::<Binary>(Parts::ALL, &old).unwrap().saved_state());
}

#[test]
fn an_unknown_field_section_or_version_is_newer_and_not_damaged() {
    fn check<T: AutoTask>(changes: &[(&[u8], &[u8])]) {
        let mut learner = auto::<T>(Parts::ALL);
        go_on(&mut *learner);
        let common: [(&[u8], &[u8]); 4] = [
            (b"auto\x02", b"auto\x03"),
            (b"auto\x02", b"next\x02"),
            (b"scaler\x01", b"scaler\x02"),
            (b"window\x03", b"hazard\x03"),
        ];
        for (old, new) in common.iter().chain(changes) {
            let error =
                restored::<T>(Parts::ALL, &replaced(&learner.saved_state(), old, new)).err();
            assert!(
                matches!(error, Some(StateError::Newer(_))),
                "{}: {error:?}",
                new.escape_ascii()
            );
        }
    }
    check::<Binary>(&[(b"added_later", b"added_again"), (b"gated tabular", b"other experts")]);
    check::<Multiclass>(&[]);
    check::<Regression>(&[(b"label scale", b"label ranks")]);
}

#[test]
fn trees_of_a_later_version_are_skipped_and_fitted_again_from_the_window() {
    fn check<T: AutoTask>() {
        let mut learner = auto::<T>(Parts::ALL);
        go_on(&mut *learner);
        let later = replaced(&learner.saved_state(), b"\x05trees\x01", b"\x05trees\x02");
        let later = replaced(&later, b"\x0dpending trees\x01", b"\x0dpending trees\x02");
        let mut learner = restored::<T>(Parts::ALL, &later).unwrap();
        // Trees that have been fitted have one intercept, or one for each of two classes.
        let has_trees = |state: Vec<u8>| {
            [b"intercepts\x81", b"intercepts\x82"].iter().any(|it| find(&state, *it).is_some())
        };
        assert!(!has_trees(learner.saved_state()));
        go_on(&mut *learner);
        assert!(has_trees(learner.saved_state()));
    }
    check::<Multiclass>();
    check::<Regression>();
}

#[test]
fn traces_without_a_header_are_read_whole() {
    // Four words of half-precision ones, then their number, that the trees were asked, and a base.
    let ones = f64::from_bits(0x3C00_3C00_3C00_3C00);
    let tabular = [ones, ones, ones, ones, -1.0 - (9 << 32 | u64::from(2_f32.to_bits())) as f64];

    let format_1 = [&[7.0, -1.0][..], &[0.3; 24]].concat();
    let online = BinaryTrace::decode(&old_traces::binary(&format_1)).unwrap().online::<false>();
    assert_eq!((online.tier, online.rows, online.last_label), (Tier::Linear, 7, -1.0));
    assert_eq!(online.panels[2].0, [0.3; 8]);

    let format_2 = [&[7.0, 1.0][..], &[4096.0; 14], &tabular].concat();
    let words = old_traces::binary(&format_2);
    let trace = BinaryTrace::decode(&words).unwrap();
    assert_eq!((trace.online::<false>().panels[6].0[4], trace.tabular.len()), (0.5, 5));

    let (old, mut trace) =
        ([&[3.0, 7.0, 0.5, ones, ones][..], &tabular].concat(), RegressionTrace::default());
    assert_eq!(trace.decode(4, &old_traces::regression(&old)), None, "it is of an earlier scale");
    trace.decode(3, &old_traces::regression(&old)).unwrap();
    assert_eq!((trace.labels, trace.answer, trace.lanes.0), (7, 0.5, [1.0; 8]));
    assert_eq!(
        (trace.tabular.base, trace.tabular.is_full, trace.tabular.recent()),
        (2.0, true, 1.0)
    );

    let mut shortlist = Shortlist::default();
    shortlist.decode(&old_traces::multiclass(&[2.5, 9.0, 4.0, ones, ones])).unwrap();
    assert_eq!((shortlist.classes, shortlist.has_rest), (vec![9, 4], true));
    assert_eq!(shortlist.features[0].0, [1.0; 8]);
}
