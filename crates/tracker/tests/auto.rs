//! What `auto` promises, on generated streams.

use std::collections::VecDeque;

use stream_core::{Example, Learner, Persist, RowBuf, Signal, StateReader};
use synth::{Definition, Stream};
use tracker::{Auto, Part, Parts};

/// `Φ(-1.5)` in percent: the Bayes error of `rotating` at its default radius.
const BAYES: f64 = 6.68;

fn stream(spec: &str) -> Stream {
    Definition::builtin(spec).unwrap().stream(1)
}

/// The test-then-train error in percent.
fn error(model: &mut Auto, rows: impl Iterator<Item = (RowBuf, bool)>) -> f64 {
    let (mut count, mut misses) = (0.0, 0.0);
    for (row, label) in rows {
        let probability = model.learn(Example::new(row.as_row(), label)).prediction;
        assert!((0.0..=1.0).contains(&probability));
        count += 1.0;
        misses += f64::from((probability > 0.5) != label);
    }
    100.0 * misses / count
}

/// Checks the error on the rows after the first `skipped`.
fn check(spec: &str, skipped: usize, limit: f64) {
    let (mut model, mut rows) = (Auto::default(), stream(spec));
    error(&mut model, rows.by_ref().take(skipped));
    let error = error(&mut model, rows);
    println!("{spec}: {error:.2}%");
    assert!(error < limit, "{spec}: {error:.2}% is not below {limit}%");
}

fn drifts(spec: &str) -> Vec<usize> {
    let mut model = Auto::default();
    let signals =
        stream(spec).map(|(row, label)| model.learn(Example::new(row.as_row(), label)).signal);
    signals.enumerate().filter(|(_, signal)| *signal == Signal::Drift).map(|(at, _)| at).collect()
}

fn memory_rows(model: &Auto) -> f64 {
    let gauge = model.gauges()[0];
    assert_eq!(gauge.name, "memory_rows");
    gauge.value
}

#[test]
fn near_the_bayes_error_on_a_steady_boundary() {
    check("rotating:turns=0", 0, BAYES + 0.5);
}

#[test]
fn near_the_bayes_error_on_a_rotating_boundary() {
    check("rotating", 0, BAYES + 1.5);
    check("rotating:turns=10", 0, BAYES + 1.5);
}

#[test]
fn a_flip_after_a_million_calm_rows_costs_few_errors() {
    for radius in [1.5, 5.0] {
        let mut rows = stream(&format!("rotating:rows=1002000,turns=0,radius={radius}"));
        let mut model = Auto::default();
        error(&mut model, rows.by_ref().take(1_000_000));
        let errors = 20.0 * error(&mut model, rows.map(|(row, label)| (row, !label)));
        println!("radius {radius}: {errors} errors");
        assert!(errors < 200.0, "{errors} errors at radius {radius}");
    }
}

#[test]
fn a_threshold_is_found_in_500_rows() {
    check("threshold", 0, 5.0);
}

#[test]
fn a_band_is_found_among_more_columns_than_the_trees_can_hold() {
    check("band", 0, 3.0);
    check("band:features=100", 2500, 3.0);
}

#[test]
fn the_scale_of_a_column_does_not_matter() {
    check("units", 0, 3.0);
}

#[test]
fn a_change_of_units_is_got_over() {
    for factor in [1e-6, 1e-3, 0.1, 10.0, 1e3] {
        check(&format!("units:factor={factor}"), 7000, 5.0);
    }
}

#[test]
fn rare_positives_are_found() {
    // Always saying no errs 0.5%.
    check("rare", 0, 0.25);
}

#[test]
fn sparse_rows_are_learned() {
    // Most words are seen too seldom to be learned, so no learner comes much below this.
    check("text", 5000, 24.0);
    check("categories", 10_000, 22.0);
}

#[test]
fn a_rule_that_stops_being_linear_wakes_the_trees() {
    let mut model = Auto::default();
    error(&mut model, stream("rotating:turns=0,rows=20000"));
    let mut rows = stream("rotating:radius=0,rows=8000").map(|(row, _)| {
        let label = row.as_row().features().iter().map(|f| f.value()).product::<f64>() > 0.0;
        (row, label)
    });
    error(&mut model, rows.by_ref().take(2000));
    assert!(error(&mut model, rows) < 5.0);
}

#[test]
fn the_trees_earn_their_place() {
    let [with, without] = [Auto::default(), Auto::new(Parts::ALL.without(Part::Trees))]
        .map(|mut model| error(&mut model, stream("band")));
    assert!(with < without / 2.0, "{with} against {without}");
}

#[test]
fn drift_is_signalled_just_after_each_change_and_not_on_a_steady_stream() {
    let found = drifts("sea-noisy");
    for change in [10_000, 20_000, 30_000] {
        assert!(found.iter().any(|at| (change..change + 300).contains(at)), "{found:?}");
    }
    assert!(found.len() <= 5, "{found:?}");
    for spec in ["rotating:turns=0,rows=200000", "stationary-noisy", "categories", "band", "rare"] {
        let found = drifts(spec);
        assert!(found.len() <= 1, "{spec}: {found:?}");
    }
}

#[test]
fn the_memory_is_shorter_where_the_rule_moves() {
    let [steady, moving] = ["rotating:turns=0", "rotating:turns=20"].map(|spec| {
        let mut model = Auto::default();
        error(&mut model, stream(spec));
        memory_rows(&model)
    });
    assert!(steady > 3000.0 && moving < 300.0, "{steady} and {moving}");
}

#[test]
fn the_weights_single_out_the_columns_that_matter() {
    let mut model = Auto::default();
    error(&mut model, stream("rare:share=0.3,shift=1,rows=10000"));
    let weights = model.weights().unwrap().features;
    assert_eq!(weights.len(), 30);
    assert!(weights[..2].iter().all(|&weight| weight > 0.7), "{weights:?}");
    assert!(weights[2..].iter().all(|weight| weight.abs() < 0.2), "{weights:?}");
}

/// The probabilities given when each label comes `delay` rows late.
fn late(rows: &[(RowBuf, bool)], delay: usize) -> Vec<f64> {
    let (mut model, mut waiting) = (Auto::default(), VecDeque::new());
    let answers = rows.iter().map(|(row, label)| {
        let mut trace = Vec::new();
        let probability = model.predict_traced(row.as_row(), &mut trace);
        waiting.push_back((Example::new(row.as_row(), *label), trace));
        if waiting.len() > delay {
            let (example, trace) = waiting.pop_front().unwrap();
            model.learn_late(example, &trace, 0.0);
        }
        probability
    });
    answers.collect()
}

#[test]
fn a_label_that_is_not_late_is_learned_as_usual() {
    let (rows, mut model): (Vec<_>, _) = (stream("sea:rows=12000").collect(), Auto::default());
    let prompt =
        rows.iter().map(|(row, label)| model.learn(Example::new(row.as_row(), *label)).prediction);
    assert!(prompt.eq(late(&rows, 0)));
}

#[test]
fn a_stale_last_label_is_not_trusted() {
    // Each label lasts 20 rows, so the last one known says nothing once it is 100 rows old.
    let labels = stream("rotating:rows=1000").flat_map(|(_, label)| [label; 20]);
    let rows: Vec<_> = labels.map(|label| (RowBuf::default(), label)).collect();
    let loss = |delay| {
        let answers = late(&rows, delay).into_iter().zip(&rows);
        -answers.map(|(p, (_, label))| if *label { p } else { 1.0 - p }.ln()).sum::<f64>()
            / rows.len() as f64
    };
    let (prompt, stale) = (loss(0), loss(100));
    println!("{prompt} {stale}");
    assert!(prompt < 0.15 && stale < 0.72, "{prompt} and {stale}");
}

#[test]
fn a_wide_model_takes_under_100_bytes_a_feature_besides_its_window() {
    const WINDOW_BYTES: u64 = 5_000_000;
    const FEATURES: u32 = 400_000;
    let (mut model, mut row) = (Auto::default(), RowBuf::default());
    let memory = allocation_counter::measure(|| {
        for first in (0..FEATURES).step_by(100) {
            row.clear();
            (first..first + 100).for_each(|index| row.push_number(index, 0.5));
            model.learn(Example::new(row.as_row(), first % 300 == 0));
        }
    });
    assert!(memory.bytes_max < 100 * u64::from(FEATURES) + WINDOW_BYTES, "{memory:?}");
}

/// Restoring refuses any weight that is not finite and any variance beyond its cap.
#[test]
#[ignore = "takes about a minute"]
fn a_hundred_million_rows_leave_the_model_sound() {
    let (mut model, mut row) = (Auto::default(), RowBuf::default());
    let mut rows =
        stream("rotating:turns=0,rows=100000000").zip(0_u32..).map(|((drawn, label), t)| {
            // A copied column, a constant, a timestamp, and a column that ends early.
            let [a, b] = [0, 1].map(|at| drawn.as_row().features()[at].value());
            row.set_dense(&[
                a,
                b,
                a,
                7.0,
                1.7e9 + f64::from(t),
                if t < 1000 { a * b } else { 0.0 },
            ]);
            (row.clone(), label)
        });
    for _ in 0..10 {
        let started = std::time::Instant::now();
        let error = error(&mut model, rows.by_ref().take(10_000_000));
        println!("{error:.3}% in {:.1?}, memory {}", started.elapsed(), memory_rows(&model));
        assert!(error < BAYES + 0.2);
        let bytes = model.saved_state();
        stream_core::Persist::restore(&mut model, &mut StateReader::new(&bytes, 6)).unwrap();
    }
}

#[test]
fn a_forecast_is_used_again_only_for_its_own_row_and_model() {
    let rows: Vec<_> = stream("sea").take(3000).collect();
    let [mut plain, mut asked, mut other] = [(); 3].map(|()| Auto::new(Parts::FAST));
    for (at, (row, label)) in rows.iter().enumerate() {
        let (row, elsewhere) = (row.as_row(), rows[at / 2].0.as_row());
        let example = Example::new(row, *label);
        let expected = plain.learn(example);
        match at % 4 {
            0 => asked.predict_traced(elsewhere, &mut Vec::new()),
            1 => other.predict_traced(row, &mut Vec::new()),
            2 => asked.predict_traced(row, &mut Vec::new()) + asked.predict_in_batch(row),
            _ => asked.predict_traced(row, &mut Vec::new()),
        };
        assert_eq!(asked.learn(example), expected, "row {at}");
        other.learn(Example::new(row, !*label));
    }
    assert!(plain.saved_state() == asked.saved_state());
}
