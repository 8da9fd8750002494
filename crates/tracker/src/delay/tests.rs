use std::cell::Cell;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Arbiter;
use crate::loss::Objective;

/// A row's label, the rows that it takes to come, and the live and the slow prediction.
type Drawn = (f64, u64, [f64; 2]);

/// Serves so many rows, and hands over each label that falls due meanwhile.
fn after(mut arbiter: Arbiter, rows: u64, draw: impl Fn(&mut ChaCha8Rng) -> Drawn) -> Arbiter {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut due = vec![Vec::new(); rows as usize];
    for row in 0..rows {
        let (label, delay, [live, slow]) = draw(&mut rng);
        let candidates = arbiter.candidates(live, slow);
        arbiter.serve(&candidates);
        if let Some(later) = due.get_mut(row.saturating_add(delay) as usize) {
            later.push((candidates, label));
        }
        for (candidates, label) in std::mem::take(&mut due[row as usize]) {
            arbiter.learn(&candidates, label, 1.0);
        }
    }
    assert!(arbiter.staleness() < rows);
    arbiter
}

fn answer(arbiter: &Arbiter, live: f64, slow: f64) -> f64 {
    arbiter.answer(&arbiter.candidates(live, slow))
}

#[test]
fn prompt_labels_leave_the_live_prediction_as_it_is() {
    let draw = |rng: &mut ChaCha8Rng| (f64::from(rng.random_bool(0.1)), 0, [0.9, 0.1]);
    assert_eq!(answer(&after(Arbiter::new(Objective::Logistic), 2000, draw), 0.9, 0.1), 0.9);
}

#[test]
fn under_late_labels_the_better_prediction_is_served() {
    for predictions in [[0.9, 0.1], [0.1, 0.9], [0.9, 0.9]] {
        let draw = |rng: &mut ChaCha8Rng| (f64::from(rng.random_bool(0.1)), 100, predictions);
        let arbiter = after(Arbiter::new(Objective::Logistic), 5000, draw);
        let served = answer(&arbiter, predictions[0], predictions[1]);
        assert!((served - 0.1).abs() < 0.02, "{served} from {predictions:?}");
    }
}

#[test]
fn a_row_that_waits_for_a_default_label_counts_as_having_it() {
    let mut arbiter = Arbiter::new(Objective::Logistic);
    arbiter.set_default_label(Some(0.0));
    let draw = |rng: &mut ChaCha8Rng| match rng.random_bool(0.02) {
        true => (1.0, rng.random_range(0..50), [0.99; 2]),
        false => (0.0, u64::MAX, [0.99; 2]),
    };
    let served = answer(&after(arbiter, 10_000, draw), 0.99, 0.99);
    assert!((0.015..0.03).contains(&served), "{served}");
}

#[test]
fn the_first_waits_to_end_do_not_outweigh_all_that_go_on() {
    let mut arbiter = Arbiter::new(Objective::Logistic);
    arbiter.set_default_label(Some(0.0));
    let rows = Cell::new(0);
    let draw = |rng: &mut ChaCha8Rng| {
        // The first rows say nothing, as no prediction of theirs differs from the constant.
        let said = if rows.replace(rows.get() + 1) < 500 { [0.5; 2] } else { [0.99; 2] };
        match rows.get() > 500 && rng.random_bool(0.005) {
            true => (1.0, rng.random_range(0..50), said),
            false => (0.0, 10_000, said),
        }
    };
    let served = answer(&after(arbiter, 10_400, draw), 0.99, 0.99);
    assert!(served < 0.02, "{served}");
}

#[test]
fn a_long_wait_stands_for_a_long_duration() {
    let draw = |rng: &mut ChaCha8Rng| {
        let duration = rng.random_range(0..2000);
        (duration as f64, duration, [500.0; 2])
    };
    let arbiter = after(Arbiter::new(Objective::Squared), 5000, draw);
    for (age, mean_of_longer) in [(10, 1005.0), (1000, 1500.0)] {
        let imputed = arbiter.impute(age).unwrap();
        assert!((imputed.label / mean_of_longer - 1.0).abs() < 0.06, "{imputed:?} at {age}");
    }
    assert!((arbiter.candidates(500.0, 500.0).constant - 1000.0).abs() < 50.0);
}

#[test]
fn a_wait_that_says_nothing_of_the_label_is_not_imputed() {
    let draw = |rng: &mut ChaCha8Rng| (rng.random(), rng.random_range(0..2000), [0.5; 2]);
    assert_eq!(after(Arbiter::new(Objective::Squared), 5000, draw).impute(100), None);
}
