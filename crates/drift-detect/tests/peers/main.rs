//! The detectors signal where MOA's do (River's, for FHDDM). `record.py` makes the fixtures.

mod series;

use stream_core::Signal;

/// A run in the form of a line of alarms.txt: the number of warning rows, then each drift row.
fn alarms(spec: &str, misses: &[bool]) -> Vec<usize> {
    let mut detector = drift_detect::catalog().detector(spec).unwrap().build();
    let mut alarms = vec![0];
    for (row, &miss) in (1..).zip(misses) {
        match detector.record(miss) {
            Signal::Stable => {}
            Signal::Warning => alarms[0] += 1,
            Signal::Drift => alarms.push(row),
        }
    }
    alarms
}

#[test]
fn alarms_fall_on_the_peers_rows() {
    let (all, mut differences) = (series::all(), Vec::new());
    for line in include_str!("alarms.txt").lines().skip(1) {
        let words: Vec<_> = line.split(' ').collect();
        let mut theirs: Vec<usize> = words[2..].iter().map(|word| word.parse().unwrap()).collect();
        let (_, misses) = all.iter().find(|(name, _)| *name == words[1]).unwrap();
        let spec = match words[0] {
            name @ ("eddm" | "stepd" | "seqdrift2") => format!("{name}:falls=signal"),
            name => name.to_owned(),
        };
        if words[..2] == ["stepd", "steady-low"] {
            // MOA's STEPD takes 60 hits without a miss for a drift, as their variance is 0.
            assert!(theirs.remove(1) == 60 && !misses[..60].contains(&true));
        }
        let ours = alarms(&spec, misses);
        if ours != theirs {
            differences.push(format!("{spec} {}\n  ours {ours:?}\n  peer {theirs:?}", words[1]));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
