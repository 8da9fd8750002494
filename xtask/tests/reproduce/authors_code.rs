//! Our FTRL learners against the recorded output of the authors' Python implementation.

use std::fs;
use std::path::Path;

use driftline::io::{Input, ReadOptions, Reader};
use driftline::{Batch, Example};

use crate::{number, records};

struct Answer {
    probability: f64,
    label: bool,
    decay: f64,
}

fn answers(data: &Path, stream: &str, learner: &str) -> Vec<Answer> {
    let path = xtask::data::libsvm_path(&data.join("streams"), &stream.replace('_', "-")).unwrap();
    let mut reader = Reader::open(&Input::Path(path), &ReadOptions::default(), None).unwrap();
    let mut run = driftline::learner(learner).unwrap();
    let (mut batch, mut answers) = (Batch::default(), Vec::new());
    while reader.fill(&mut batch).unwrap() {
        answers.extend(batch.iter().map(|record| Answer {
            probability: run.learn(Example::new(record.row, record.label == Some(1.0))).prediction,
            label: record.label == Some(1.0),
            decay: run.gauges()[0].value,
        }));
    }
    answers
}

#[test]
fn probabilities_and_decays_match() {
    let Some(data) = test_data::folder("FTRL-ADP against the authors' probabilities") else {
        return;
    };
    for stream in ["dynamic", "sea", "spam"] {
        let answers = answers(&data, stream, "ftrl-adp");
        let reference = data.join(format!("reference/ftrl-adp-{stream}.csv"));
        let reference = records(&fs::read_to_string(reference).unwrap());
        assert!(reference.len() > 500);
        for expected in reference {
            let ours = &answers[number(&expected, "row") as usize - 1];
            for (column, value) in [("probability", ours.probability), ("decay", ours.decay)] {
                assert!(
                    (value - number(&expected, column)).abs() < 1e-9,
                    "{stream}: {value} for {expected:?}"
                );
            }
        }
    }
}

#[test]
fn error_counts_match() {
    let Some(data) = test_data::folder("error counts against the authors' code") else { return };
    let totals = records(&fs::read_to_string(data.join("reference/totals.csv")).unwrap());
    assert_eq!(totals.len(), 33);
    for expected in totals {
        let (stream, learner) = (&expected["stream"], &expected["learner"]);
        let answers = answers(&data, stream, learner);
        let count =
            |rule: fn(&Answer) -> bool| answers.iter().filter(|answer| rule(answer)).count() as f64;
        assert_eq!(count(|_| true), number(&expected, "rows"));
        // FTRL-DP on SEA amplifies a difference in the last bit.
        let is_chaotic = learner == "ftrl-dp" && stream.starts_with("sea");
        let slack = if is_chaotic { 0.003 * answers.len() as f64 } else { 0.0 };
        for (column, ours) in [
            ("errors", count(|a| (a.probability > 0.5) != a.label)),
            ("paper_rule_errors", count(|a| (a.probability - f64::from(a.label)).abs() > 0.5)),
            ("ties", count(|a| a.probability == 0.5)),
        ] {
            assert!(
                (ours - number(&expected, column)).abs() <= slack,
                "{ours} {column} for {expected:?}"
            );
        }
    }
}
