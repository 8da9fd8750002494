//! The Hoeffding tree, CVFDT, and restarts.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stream_core::{Learner, RowBuf, Signal, StateReader};

use crate::{learn_all, learner};

type Rows = Vec<(RowBuf, bool)>;

/// Three uniform features, labelled by `rule(row number, features)`.
fn rows(count: usize, rule: impl Fn(usize, [f64; 3]) -> bool) -> Rows {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let draw = |t| {
        let x = std::array::from_fn(|_| rng.random_range(-1.0..1.0));
        (RowBuf::from_dense(&x), rule(t, x))
    };
    (0..count).map(draw).collect()
}

/// The first feature decides up to row 4,000, and the second from there on.
fn handover(count: usize) -> Rows {
    rows(count, |t, x| x[usize::from(t >= 4000)] > 0.1)
}

fn gauge(model: &dyn Learner, name: &str) -> f64 {
    model.gauges().iter().find(|gauge| gauge.name == name).unwrap().value
}

fn drift_rows(model: &mut dyn Learner, rows: &[(RowBuf, bool)]) -> Vec<usize> {
    let outcomes = (1..).zip(learn_all(model, rows));
    outcomes.filter(|(_, outcome)| outcome.signal == Signal::Drift).map(|(row, _)| row).collect()
}

fn first_split(spec: &str, rows: &[(RowBuf, bool)]) -> Option<usize> {
    let mut tree = learner(spec);
    let has_split = |row| {
        learn_all(&mut *tree, row);
        gauge(&*tree, "nodes") > 1.0
    };
    rows.chunks(1).position(has_split).map(|position| position + 1)
}

#[test]
fn a_clear_lead_splits_at_the_first_attempt_and_a_tie_waits_for_the_bound() {
    let clear = handover(4000);
    let twin = |(row, label): &(RowBuf, bool)| {
        (RowBuf::from_dense(&[row.as_row().features()[0].value(); 2]), *label)
    };
    let tied: Rows = clear.iter().map(twin).collect();
    assert_eq!(first_split("hoeffding-tree", &clear), Some(200));
    // sqrt(ln(1e7)/(2n)) falls below 0.05 at n = 3,224.
    assert_eq!(first_split("hoeffding-tree", &tied), Some(3400));
    assert_eq!(first_split("hoeffding-tree:grace=1", &tied), Some(3224));
}

#[test]
fn a_column_splits_into_its_categories_and_one_branch_more() {
    let row = |t: u32| {
        let mut row = RowBuf::default();
        row.push_category(t % 3, 0);
        (row, t % 3 == 1)
    };
    let mut tree = learner("hoeffding-tree");
    learn_all(&mut *tree, &(0..200).map(row).collect::<Rows>());
    assert_eq!(gauge(&*tree, "nodes"), 5.0);
    assert_eq!([0, 1, 2].map(|t| tree.predict(row(t).0.as_row()) > 0.5), [false, true, false]);
}

#[test]
fn depth_and_memory_cap_the_tree() {
    let rows = rows(20_000, |_, x| x[0] + x[1] * x[2] > 0.0);
    let grown = |caps: &str| {
        let mut tree = learner(&format!("hoeffding-tree:grace=20,tie=0.5{caps}"));
        learn_all(&mut *tree, &rows);
        (gauge(&*tree, "nodes"), tree.saved_state().len())
    };
    assert!(grown("").1 > 20_000);
    assert_eq!(grown(",depth=2").0, 7.0);
    assert!(grown(",memory=0.01").1 < 10_000);
}

#[test]
fn cvfdt_replaces_a_stale_root_and_says_so() {
    let (rows, mut tree) = (handover(9000), learner("cvfdt"));
    let drifts = drift_rows(&mut *tree, &rows[..8000]);
    // It takes over once the new concept fills most of the window, and never before the change.
    assert!(matches!(drifts[..], [4500..=6500, ..]), "{drifts:?}");
    let misses = rows[8000..].iter().filter(|(row, y)| (tree.predict(row.as_row()) > 0.5) != *y);
    assert!(misses.count() < 20);
}

#[test]
fn cvfdt_resumes_while_an_alternate_is_on_trial() {
    let rows = handover(7000);
    let (mut tree, mut resumed) = (learner("cvfdt"), Vec::new());
    for rows in rows.chunks(230) {
        let bytes = tree.saved_state();
        tree = learner("cvfdt");
        tree.restore(&mut StateReader::new(&bytes, 3)).unwrap();
        resumed.extend(learn_all(&mut *tree, rows));
    }
    assert!(resumed.iter().any(|outcome| outcome.signal == Signal::Drift));
    assert!(resumed == learn_all(&mut *learner("cvfdt"), &rows));
}

#[test]
fn cvfdt_stays_small_while_the_concept_keeps_changing() {
    let rows = rows(100_000, |t, x| x[t / 1000 % 3] + 0.5 * x[t / 700 % 3] > 0.0);
    let mut tree = learner("cvfdt:window=400,every=100,grace=20,tie=0.3");
    let mut sizes = rows.chunks(500).map(|rows| {
        learn_all(&mut *tree, rows);
        tree.saved_state().len()
    });
    let early = sizes.by_ref().take(40).max().unwrap();
    let late = sizes.max().unwrap();
    assert!(late < early + early / 2, "{early} bytes, then {late}");
}

#[test]
fn a_drift_promotes_the_model_that_the_warning_started() {
    let rows = rows(2300, |t, x| (x[0] > 0.0) == (t < 2000) && t % 10 != 0);
    let mut model = learner("restart:base=naive-bayes,detector=hddm-a");
    let signals: Vec<_> = learn_all(&mut *model, &rows).iter().map(|o| o.signal).collect();
    let drift = signals.iter().position(|&signal| signal == Signal::Drift).unwrap();
    let warned = signals[..drift].iter().rposition(|&signal| signal == Signal::Stable).unwrap() + 1;
    assert!((2000..drift).contains(&warned) && gauge(&*model, "restarts") == 1.0);
    let mut successor = learner("naive-bayes");
    learn_all(&mut *successor, &rows[warned..]);
    assert_eq!(model.predict(rows[0].0.as_row()), successor.predict(rows[0].0.as_row()));
}

#[test]
fn any_detector_restarts_a_tree_after_a_flip() {
    let rows = rows(4000, |t, x| ((x[0] > 0.0) == (t < 3000)) != (t % 10 == 0));
    for name in drift_detect::DETECTORS.iter().map(|entry| entry.name) {
        let mut model = learner(&format!("restart:base=hoeffding-tree,detector={name}"));
        let drifts = drift_rows(&mut *model, &rows);
        assert!(drifts.iter().any(|row| (3001..=3400).contains(row)), "{name}: {drifts:?}");
        assert!(model.predict(RowBuf::from_dense(&[-0.7, 0.1, 0.1]).as_row()) > 0.5, "{name}");
    }
}
