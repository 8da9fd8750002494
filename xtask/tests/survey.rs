//! The committed answers to the survey's questions are those that the code gives.

use std::fs;

#[test]
fn the_committed_report_is_current() {
    let folder = xtask::workspace::root().join("reports/survey");
    for (name, text) in xtask::survey::files().unwrap() {
        let is_current = fs::read_to_string(folder.join(&name)).is_ok_and(|old| old == text);
        assert!(is_current, "reports/survey/{name} is stale; run `cargo xtask reproduce-survey`");
    }
}
