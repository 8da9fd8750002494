//! Each table is computed once, and checked three ways.
//!
//! The expected cells come from a separate prototype of the same learners and streams.

use std::collections::BTreeMap;
use std::fs;

use xtask::data::{self, Store};
use xtask::reproduce::{self, Output};

use crate::{Record, number, records};

/// Means over time in the released profile, from 200 seeds.
const TABLE2_LEARNERS: [&str; 5] = ["ftrl-p", "ftrl-dp", "ftrl-adp", "ftrl-proximal", "tdap"];
const TABLE2: [(&str, [f64; 5]); 8] = [
    ("stationary", [8.0, 8.6, 8.2, 8.1, 9.0]),
    ("dynamic", [14.2, 10.2, 9.9, 9.7, 10.7]),
    ("sea", [19.5, 6.3, 3.5, 4.1, 9.8]),
    ("hyperplane", [38.2, 5.4, 13.4, 9.2, 5.0]),
    ("stationary-noisy", [24.1, 27.2, 24.4, 24.4, 30.4]),
    ("dynamic-noisy", [26.1, 25.9, 23.5, 23.4, 29.1]),
    ("sea-noisy", [25.0, 24.9, 17.4, 16.2, 26.4]),
    ("hyperplane-noisy", [44.6, 37.2, 35.5, 34.6, 40.5]),
];

/// Final errors. DDM-HT's are MOA's, where docs/research/learners.md gives no cause for a gap.
/// CW's on Weather is from a transcription of its formulas in Python.
const TABLE3_LEARNERS: [&str; 10] = [
    "ftrl-adp",
    "ftrl-adp:tuned",
    "ftrl-proximal",
    "tdap",
    "pa1",
    "pa2",
    "cw",
    "alma",
    "ddm-ht",
    "no-change",
];
const TABLE3: [(&str, [f64; 10]); 4] = [
    ("spam", [4.59, f64::NAN, 1.90, 2.02, 1.72, 1.59, 1.2, 1.3, f64::NAN, 8.39]),
    ("weather", [27.07, 27.07, 26.28, 27.86, 32.0, 32.0, 25.14, 31.5, 26.36, 31.97]),
    ("electricity", [19.61, 10.29, 8.82, 25.6, 10.22, 10.22, 10.0, 9.3, f64::NAN, 14.13]),
    ("intrusion", [16.28, 0.08, 0.12, 0.05, 0.04, 0.04, 0.04, 0.05, f64::NAN, 0.10]),
];

fn find<'a>(table: &'a [Record], stream: &str, learner: &str) -> &'a Record {
    let is_it = |record: &&Record| record["stream"] == stream && record["learner"] == learner;
    table.iter().find(is_it).unwrap()
}

fn files(output: &Output) -> BTreeMap<String, String> {
    output.files(&test_data::workspace().join("reports"))
}

fn assert_committed(files: &BTreeMap<String, String>, command: &str) {
    for (name, text) in files {
        let committed = fs::read_to_string(test_data::workspace().join("reports").join(name));
        assert!(
            committed.is_ok_and(|committed| committed == *text),
            "reports/{name} is stale; run `cargo xtask {command}`"
        );
    }
}

#[test]
fn table2() {
    let files = files(&reproduce::table2(0).unwrap());
    let mut table = records(&files["table2.csv"]);
    table.retain(|record| record["profile"] == "released");
    for (stream, cells) in TABLE2 {
        let tolerance = if stream.starts_with("hyperplane") { 4.0 } else { 0.5 };
        for (learner, expected) in TABLE2_LEARNERS.into_iter().zip(cells) {
            let ours = number(find(&table, stream, learner), "curve_mean");
            assert!(
                (ours - expected).abs() <= tolerance,
                "{learner} on {stream}: {ours}, not {expected}"
            );
        }
    }
    insta::assert_snapshot!("table2", files["table2.csv"]);
    assert_committed(&files, "reproduce-table2");
}

#[test]
fn table3() {
    let Some(data) = test_data::folder("Table 3") else { return };
    let mut store = Store::local(&data.join("streams"), &data::cache()).unwrap();
    // The report was written on all cores, so this also shows that the thread count changes nothing.
    let files = files(&reproduce::table3(&mut store, 3).unwrap().0);
    let table = records(&files["table3.csv"]);
    for (stream, cells) in TABLE3 {
        for (learner, expected) in
            TABLE3_LEARNERS.into_iter().zip(cells).filter(|cell| !cell.1.is_nan())
        {
            let ours = number(find(&table, stream, learner), "error");
            let tolerance = (0.05 * expected).clamp(0.02, 0.5);
            assert!(
                (ours - expected).abs() <= tolerance,
                "{learner} on {stream}: {ours}, not {expected}"
            );
        }
    }
    // From a separate reordering, with another shuffle.
    for (learner, expected) in [("ddm-ht", 34.8), ("ftrl-adp", 42.9)] {
        let ours = number(find(&table, "airline-reordered", learner), "error");
        assert!((ours - expected).abs() <= 0.5, "{learner} on airline-reordered: {ours}");
    }
    insta::assert_snapshot!("table3", files["table3.csv"]);
    assert_committed(&files, "reproduce-table3");
}
