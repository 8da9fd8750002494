//! The checks that every registered learner passes.

use driftline::{Example, Learner, RowBuf, Spec, Task, catalog, learner};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stream_core::StateReader;

/// Three numbers, then the three categories of one column.
const WIDTH: usize = 6;

/// These ignore the features by design.
const BLIND: [&str; 2] = ["no-change", "majority"];

type Rows = Vec<(RowBuf, bool)>;

/// Rows with zeros, missing values and a category. The first feature decides the label, one way
/// round before `flip_at` and the other way after.
fn rows(count: usize, flip_at: usize) -> Rows {
    let mut rng = ChaCha8Rng::seed_from_u64(7);
    let draw = |position| {
        let mut values: [f64; 3] = std::array::from_fn(|_| rng.random_range(-1.0..1.0));
        values[2] = [0.0, f64::NAN, values[2], values[2]][rng.random_range(0..4)];
        let mut row = RowBuf::from_dense(&values);
        row.push_category(rng.random_range(3..WIDTH as u32), 0);
        (row, (values[0] > 0.0) == (position < flip_at))
    };
    (0..count).map(draw).collect()
}

fn calm_rows(count: usize) -> Rows {
    rows(count, usize::MAX)
}

fn learn_all(model: &mut dyn Learner, rows: &[(RowBuf, bool)]) -> Vec<f64> {
    rows.iter()
        .map(|(row, label)| model.learn(Example::new(row.as_row(), *label)).prediction)
        .collect()
}

fn error_rate(model: &mut dyn Learner, rows: &[(RowBuf, bool)]) -> f64 {
    let answers = learn_all(model, rows);
    assert!(answers.iter().all(|p| (0.0..=1.0).contains(p)), "a probability is out of range");
    let misses = answers.iter().zip(rows).filter(|(p, (_, label))| (**p > 0.5) != *label);
    misses.count() as f64 / rows.len() as f64
}

/// Runs `check` on every learner and names all that fail it.
fn for_each_learner(check: fn(&str)) {
    let names = catalog().learners(Task::Binary).map(|entry| entry.name);
    let failed: Vec<_> =
        names.filter(|name| std::panic::catch_unwind(|| check(name)).is_err()).collect();
    assert!(failed.is_empty(), "failed: {failed:?}");
}

#[test]
fn the_full_spec_builds_the_same_learner() {
    for_each_learner(|name| {
        let full = catalog().learner(name).unwrap().to_string();
        assert_eq!(catalog().learner(&full).unwrap().to_string(), full);
        let rows = rows(1000, 500);
        assert_eq!(
            learn_all(&mut *learner(name).unwrap(), &rows),
            learn_all(&mut *learner(&full).unwrap(), &rows)
        );
    });
}

#[test]
fn a_bad_value_is_refused_by_name() {
    for entry in catalog().learners(Task::Binary) {
        for (param, value) in
            entry.params.iter().flat_map(|p| ["NaN", "-1e300", "x"].map(|v| (p, v)))
        {
            let mut spec = Spec::named(entry.name);
            spec.set(param.key, value);
            let error = catalog().learner(&spec.to_string()).unwrap_err();
            assert_eq!(error.key(), Some(param.key));
            assert!(error.to_string().contains(value), "{error}");
        }
    }
}

#[test]
fn learning_reports_the_prediction_and_predicting_changes_nothing() {
    for_each_learner(|name| {
        let rows = rows(3000, 1500);
        let undisturbed = learn_all(&mut *learner(name).unwrap(), &rows);
        let mut model = learner(name).unwrap();
        let unseen = RowBuf::from_dense(&[1.0; 2 * WIDTH]);
        for ((row, label), expected) in rows.iter().zip(undisturbed) {
            assert!((0.0..=1.0).contains(&model.predict(unseen.as_row())));
            assert_eq!(model.predict(row.as_row()), expected);
            assert_eq!(model.predict_traced(row.as_row(), &mut Vec::new()), expected);
            assert_eq!(model.learn(Example::new(row.as_row(), *label)).prediction, expected);
        }
    });
}

#[test]
fn an_easy_rule_is_learned() {
    for_each_learner(|name| {
        let (rows, mut model) = (calm_rows(4000), learner(name).unwrap());
        learn_all(&mut *model, &rows[..3000]);
        let error = error_rate(&mut *model, &rows[3000..]);
        assert!(error < 0.15 || BLIND.contains(&name), "{name} errs {error}");
    });
}

#[test]
fn a_wild_value_does_not_stop_learning() {
    for_each_learner(|name| {
        for (wild, at) in [(5e19, 0), (1e308, 40), (-1e308, 700), (5e-324, 0)] {
            let mut rows = calm_rows(4000);
            rows[at] = (RowBuf::from_dense(&[wild; 3]), wild < 0.0);
            let mut model = learner(name).unwrap();
            error_rate(&mut *model, &rows[..3000]);
            let error = error_rate(&mut *model, &rows[3000..]);
            assert!(error < 0.15 || BLIND.contains(&name), "{name} errs {error} after {wild:e}");
            assert!(model.gauges().iter().all(|gauge| gauge.value.is_finite()));
        }
    });
}

#[test]
fn degenerate_streams_give_probabilities() {
    for_each_learner(|name| {
        let timestamped = |t: u32| RowBuf::from_dense(&[1.7e9 + f64::from(t), f64::from(t % 2)]);
        let streams: [Rows; 4] = [
            (0..1500).map(|t| (RowBuf::default(), t % 3 == 0)).collect(),
            (0..1500).map(|t| (RowBuf::from_dense(&[7.0]), t % 3 == 0)).collect(),
            (0..1500).map(|t| (timestamped(t), t % 2 == 0)).collect(),
            calm_rows(1500).into_iter().map(|(row, _)| (row, true)).collect(),
        ];
        let errors = streams.map(|rows| error_rate(&mut *learner(name).unwrap(), &rows));
        assert!(errors[3] < 0.4, "{name} errs {} on a single class", errors[3]);
    });
}

#[test]
fn row_weights_count() {
    for_each_learner(|name| {
        // The same row is negative twice as often, but its positives weigh a hundred times more.
        let (row, mut model) = (RowBuf::from_dense(&[1.0]), learner(name).unwrap());
        // The labels come in no order, or a learner that sees the last one would rightly use it.
        let (mut rng, mut yeses) = (ChaCha8Rng::seed_from_u64(5), 0);
        for t in 0..6000 {
            let (label, weight) = if rng.random_ratio(1, 3) { (true, 1.0) } else { (false, 0.01) };
            let outcome = model.learn(Example::weighted(row.as_row(), label, weight).unwrap());
            yeses += usize::from(t >= 3000 && outcome.prediction > 0.5);
        }
        assert!(yeses > 2000 || name == "no-change", "{name} said yes {yeses} times in 3000");
    });
}

#[test]
fn extreme_weights_give_probabilities() {
    for_each_learner(|name| {
        let mut model = learner(name).unwrap();
        let weights = [stream_core::MIN_WEIGHT, 1.0, stream_core::MAX_WEIGHT].into_iter().cycle();
        for ((row, label), weight) in rows(2000, 1000).iter().zip(weights) {
            let outcome = model.learn(Example::weighted(row.as_row(), *label, weight).unwrap());
            assert!((0.0..=1.0).contains(&outcome.prediction));
        }
    });
}

#[test]
fn restored_state_goes_on_bit_for_bit() {
    for_each_learner(|name| {
        let rows = rows(4000, 2000);
        let unbroken = learn_all(&mut *learner(name).unwrap(), &rows);
        let mut rng = ChaCha8Rng::seed_from_u64(11);
        let (mut model, mut resumed) = (learner(name).unwrap(), Vec::new());
        while resumed.len() < rows.len() {
            let bytes = model.saved_state();
            let mut input = StateReader::new(&bytes, WIDTH);
            model = learner(name).unwrap();
            model.restore(&mut input).unwrap();
            input.finish().unwrap();
            let end = rows.len().min(resumed.len() + rng.random_range(1..300));
            resumed.extend(learn_all(&mut *model, &rows[resumed.len()..end]));
        }
        assert!(resumed == unbroken, "{name} diverged");
    });
}

#[test]
fn damaged_state_is_refused_or_harmless() {
    for_each_learner(|name| {
        let (rows, mut model) = (rows(1500, 800), learner(name).unwrap());
        learn_all(&mut *model, &rows);
        let bytes = model.saved_state();
        let cut_short = &bytes[..bytes.len() - 1];
        assert!(learner(name).unwrap().restore(&mut StateReader::new(cut_short, WIDTH)).is_err());
        let mut rng = ChaCha8Rng::seed_from_u64(13);
        for _ in 0..100 {
            let mut damaged = bytes.clone();
            damaged[rng.random_range(0..bytes.len())] = rng.random();
            let mut model = learner(name).unwrap();
            if model.restore(&mut StateReader::new(&damaged, WIDTH)).is_ok() {
                learn_all(&mut *model, &rows[..30]);
            }
        }
    });
}

#[test]
fn steady_learning_does_not_allocate_per_row() {
    for_each_learner(|name| {
        let (rows, mut model) = (calm_rows(15_000), learner(name).unwrap());
        learn_all(&mut *model, &rows[..10_000]);
        let allocations = allocation_counter::measure(|| {
            for (row, label) in &rows[10_000..] {
                model.learn(Example::new(row.as_row(), *label));
            }
        });
        // A learner that grows or replaces models allocates when it does, but never for each row.
        let allowed = match name {
            "auto" => 5000,
            "auto-fast" => 20,
            _ if model.weights().is_some() => 0,
            _ => 1000,
        };
        assert!(allocations.count_total <= allowed, "{name}: {allocations:?}");
    });
}
