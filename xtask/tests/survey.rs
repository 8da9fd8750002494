//! The committed answers to the survey's questions, and the detectors' scorecard, are those that
//! the code gives.

use std::fs;

fn assert_current(folder: &str, files: Vec<(String, String)>, command: &str) {
    for (name, text) in files {
        let path = xtask::workspace::root().join(folder).join(&name);
        let is_current = fs::read_to_string(path).is_ok_and(|old| old == text);
        assert!(is_current, "{folder}/{name} is stale; run `cargo xtask {command}`");
    }
}

#[test]
fn the_committed_answers_are_current() {
    assert_current("reports/survey", xtask::survey::files().unwrap(), "reproduce-survey");
}

#[test]
fn the_committed_scorecard_is_current() {
    assert_current("reports/detectors", xtask::detectors::files().unwrap(), "score-detectors");
}
