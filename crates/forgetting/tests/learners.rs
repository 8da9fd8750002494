//! What the learners promise beyond the common battery.

use stream_core::{Example, Learner, RowBuf, Signal, StateReader};
use synth::Definition;

type Rows = Vec<(RowBuf, bool)>;

const STRATEGIES: [&str; 5] = ["oldest", "outlier", "redundant", "random", "farthest"];

fn learner(spec: &str) -> Box<dyn Learner> {
    baselines::catalog().with_learners(forgetting::LEARNERS).learner(spec).unwrap().build()
}

fn names() -> impl Iterator<Item = &'static str> {
    forgetting::LEARNERS.iter().map(|entry| entry.name)
}

fn draw(stream: &str) -> Rows {
    Definition::builtin(stream).unwrap().stream(1).collect()
}

fn answers(model: &mut dyn Learner, rows: &[(RowBuf, bool)]) -> Vec<f64> {
    rows.iter().map(|(row, y)| model.learn(Example::new(row.as_row(), *y)).prediction).collect()
}

fn error(spec: &str, rows: &[(RowBuf, bool)]) -> f64 {
    let answers = answers(&mut *learner(spec), rows);
    let misses = answers.iter().zip(rows).filter(|(p, (_, label))| (**p > 0.5) != *label);
    misses.count() as f64 / rows.len() as f64
}

#[test]
fn every_learner_follows_flips_that_the_plain_tree_does_not() {
    let rows = draw("flipping");
    assert_eq!(rows.len(), 30_000);
    let tree = error("hoeffding-tree", &rows);
    for name in names().chain(["cvfdt"]) {
        let error = error(name, &rows);
        assert!(error < tree.min(0.3), "{name} errs {error}, and the tree {tree}");
    }
}

#[test]
fn the_units_of_a_column_do_not_matter() {
    let rows = draw("flipping:rows=3000,segments=2");
    let rescale = |(row, label): &(RowBuf, bool)| {
        let x: Vec<_> = row.as_row().features().iter().map(|feature| feature.value()).collect();
        (RowBuf::from_dense(&[1e6 * x[0] + 1e9, 1e-3 * x[1], x[2] - 50.0]), *label)
    };
    let rescaled: Rows = rows.iter().map(rescale).collect();
    for name in names() {
        let (plain, rescaled) = (error(name, &rows), error(name, &rescaled));
        assert!((plain - rescaled).abs() < 0.01, "{name}: {plain} and {rescaled}");
    }
}

#[test]
fn rare_words_are_learned_from_sparse_rows() {
    let document = |t: u32| {
        let (mut row, topic) = (RowBuf::default(), t * 7 % 10);
        row.push_number(topic, 1.0);
        row.push_number(20 + t * 13 % 997, 1.0);
        (row, topic % 3 == 0)
    };
    let rows: Rows = (0..2000).map(document).collect();
    for name in names() {
        let error = error(name, &rows);
        assert!(error < 0.2, "{name} errs {error}, and always saying no errs 0.4");
    }
}

#[test]
fn memory_stops_growing() {
    // Labels that are pure noise make the ensembles add all that they can.
    let rows = draw("flipping:rows=8000,flips=0.5");
    for spec in [
        "knn:size=50",
        "lwf:size=50",
        "window:size=50",
        "adaptive-window:batch=20,batches=3",
        "batch-selection:batch=20,batches=3",
        "dwm:period=2,theta=1e-9,experts=3",
        "awe:batch=20,experts=3",
        "sea-ensemble:batch=20,experts=3",
        "kbs:batch=20,batches=3,experts=3",
    ] {
        let mut model = learner(spec);
        let mut sizes = rows.chunks(20).map(|rows| {
            answers(&mut *model, rows);
            model.saved_state().len()
        });
        let early = sizes.by_ref().take(50).max().unwrap();
        assert!(sizes.max().unwrap() < early + early / 10, "{spec}");
    }
}

#[test]
fn the_smallest_settings_and_every_strategy_resume_bit_for_bit() {
    let rows = draw("flipping:rows=600,flips=0.2");
    let smallest = [
        "knn:k=5,size=1,forget=outlier",
        "lwf:k=1,size=1,reach=1,tau=0",
        "window:size=1",
        "window:size=7,steps=3,base=(knn:size=3)",
        "adaptive-window:batch=2,batches=1",
        "batch-selection:batch=2,batches=2",
        "dwm:period=1,experts=1,vote=label",
        "awe:batch=2,experts=1,folds=7",
        "sea-ensemble:batch=2,experts=1",
        "kbs:batch=2,batches=1,experts=1",
    ];
    let strategies = STRATEGIES.map(|forget| format!("knn:size=40,forget={forget}"));
    for spec in smallest.into_iter().chain(strategies.iter().map(String::as_str)) {
        let (mut model, mut resumed) = (learner(spec), Vec::new());
        for rows in rows.chunks(23) {
            let bytes = model.saved_state();
            model = learner(spec);
            model.restore(&mut StateReader::new(&bytes, 3)).unwrap();
            let first = model.predict(rows[0].0.as_row());
            resumed.extend(answers(&mut *model, rows));
            assert_eq!(first, resumed[resumed.len() - rows.len()], "{spec}");
        }
        assert!(resumed.iter().all(|p| (0.0..=1.0).contains(p)), "{spec}");
        assert!(resumed == answers(&mut *learner(spec), &rows), "{spec} diverged");
    }
}

#[test]
fn a_window_is_its_base_fitted_on_the_last_rows() {
    let rows = draw("flipping:rows=300");
    for (spec, shortest) in [("window:size=40,steps=40", 40), ("window:size=40,steps=4", 31)] {
        let mut window = learner(spec);
        answers(&mut *window, &rows[..40]);
        for end in 40..rows.len() {
            let length = window.gauges()[0].value as usize;
            assert!((shortest..=40).contains(&length));
            let fitted = answers(&mut *learner("naive-bayes"), &rows[end - length..=end]);
            assert_eq!(answers(&mut *window, &rows[end..=end])[0], fitted[length]);
        }
    }
}

#[test]
fn drift_is_signalled_once_within_a_batch_of_each_flip() {
    let rows = draw("flipping:rows=6000,segments=3,flips=0.05");
    for name in ["adaptive-window", "batch-selection", "awe"] {
        let mut model = learner(&format!("{name}:batch=200"));
        let signals =
            rows.iter().map(|(row, y)| model.learn(Example::new(row.as_row(), *y)).signal);
        let drifts = (1..).zip(signals).filter(|(_, signal)| *signal == Signal::Drift);
        assert_eq!(drifts.map(|(row, _)| row).collect::<Vec<u32>>(), [2200, 4200], "{name}");
    }
}

#[test]
fn only_batch_selection_takes_back_the_batches_of_a_returning_concept() {
    let rows = draw("flipping:rows=3000,segments=3");
    let window_rows = |name| {
        let mut model = learner(&format!("{name}:batch=200"));
        answers(&mut *model, &rows[..2200]);
        model.gauges()[0].value
    };
    assert_eq!(["adaptive-window", "batch-selection"].map(window_rows), [200.0, 1200.0]);
}
