//! The committed reports beyond the paper's are those that the code gives.

use std::fs;

use xtask::auto::Standing;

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

#[test]
fn the_pages_on_performance_are_those_of_the_records() {
    assert_current(".", xtask::bench::pages_from_saved_records().unwrap(), "bench --page-only");
}

#[test]
fn the_report_on_real_tables_is_current() {
    let Some(data) = test_data::folder("auto on the real tables") else { return };
    let standings = xtask::tables::standings(&data.join("tables")).unwrap();
    let mut files = xtask::tables::files(&standings);
    files.push(xtask::tables::picture(&data.join("tables")).unwrap());
    assert_current("reports/tables", files, "evaluate-tables");
}

/// The large tables would take minutes.
#[test]
fn the_report_on_the_ways_of_labels_is_current_for_the_small_tables() {
    let Some(data) = test_data::folder("auto however labels come") else { return };
    let page = fs::read_to_string(xtask::workspace::root().join("reports/ways/README.md")).unwrap();
    for table in ["bikes", "houses", "taxis"] {
        let line = xtask::ways::line(&data.join(format!("tables/regression/{table}.csv.gz")));
        let line = line.unwrap();
        assert!(line.contains(table) && page.contains(&line), "run `cargo xtask evaluate-ways`");
    }
}

#[test]
fn auto_beats_its_peers_and_its_report_is_current() {
    let Some(data) = test_data::folder("auto on the published streams") else { return };
    let report = xtask::auto::report(&data.join("streams")).unwrap();
    for Standing { stream, ours, best, .. } in &report.standings {
        let margin = if stream == "intrusion" { 0.0 } else { 0.3 };
        assert!(*ours <= best + margin, "{stream}: {ours} against {best}");
    }
    assert!(report.standings.iter().filter(|standing| standing.ours < standing.best).count() >= 8);
    assert_current("reports/auto", report.files, "evaluate-auto");
}
