//! The checks that every learner of many classes, and every learner of numbers, passes.

use driftline::{Example, Learner, RowBuf, Signal, Task, catalog};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stream_core::{Class, Multiclass, Persist, Regression, StateReader, TaskKind, likeliest};

/// Three numbers, then the three categories of one column.
const WIDTH: usize = 6;
const BLIND: [&str; 3] = ["no-change", "majority", "mean"];

/// Rows with zeros, missing values and a category, each with its first two values.
fn rows(count: usize) -> impl Iterator<Item = (RowBuf, [f64; 2])> {
    let mut rng = ChaCha8Rng::seed_from_u64(7);
    (0..count).map(move |_| {
        let mut values: [f64; 3] = std::array::from_fn(|_| rng.random_range(-1.0..1.0));
        values[2] = [0.0, f64::NAN, values[2], values[2]][rng.random_range(0..4)];
        let mut row = RowBuf::from_dense(&values);
        row.push_category(rng.random_range(3..WIDTH as u32), 0);
        (row, [values[0], values[1]])
    })
}

/// The quadrant of the first two values. The last comes only after a thousand rows.
fn classes(count: usize) -> Vec<(RowBuf, Class)> {
    let labelled =
        rows(count).map(|(row, [a, b])| (row, 2 * Class::from(a > 0.0) + Class::from(b > 0.0)));
    labelled
        .enumerate()
        .filter(|(at, (_, class))| *at > 1000 || *class < 3)
        .map(|(_, row)| row)
        .collect()
}

fn numbers(count: usize) -> Vec<(RowBuf, f64)> {
    let mut rng = ChaCha8Rng::seed_from_u64(8);
    rows(count)
        .map(|(row, [a, b])| (row, 100.0 + 5.0 * a - 2.0 * b + rng.random_range(-0.5..0.5)))
        .collect()
}

fn classify(
    model: &mut (dyn Learner<Multiclass> + 'static),
    rows: &[(RowBuf, Class)],
) -> Vec<Vec<f64>> {
    let learn = |(row, class): &(RowBuf, Class)| {
        let probabilities =
            model.learn(Example::weighted(row.as_row(), *class, 1.0).unwrap()).prediction;
        let total: f64 = probabilities.iter().sum();
        assert!(
            probabilities.is_empty()
                || ((total - 1.0).abs() < 1e-9 && probabilities.iter().all(|p| *p >= 0.0))
        );
        probabilities
    };
    rows.iter().map(learn).collect()
}

fn regress(model: &mut (dyn Learner<Regression> + 'static), rows: &[(RowBuf, f64)]) -> Vec<f64> {
    let learn = |(row, number): &(RowBuf, f64)| {
        model.learn(Example::weighted(row.as_row(), *number, 1.0).unwrap()).prediction
    };
    rows.iter().map(learn).inspect(|prediction| assert!(prediction.is_finite())).collect()
}

fn multi_specs() -> impl Iterator<Item = &'static str> {
    catalog().learners(Task::Multiclass).map(|entry| entry.name).chain(["ftrl-adp:l1=0"])
}

fn regressor_names() -> impl Iterator<Item = &'static str> {
    catalog().learners(Task::Regression).map(|entry| entry.name)
}

fn multi(spec: &str) -> Box<dyn Learner<Multiclass>> {
    catalog().learner_for::<Multiclass>(spec).unwrap().build()
}

fn regressor(spec: &str) -> Box<dyn Learner<Regression>> {
    catalog().learner_for::<Regression>(spec).unwrap().build()
}

/// The mean absolute error of the last 500 predictions.
fn recent_error(predictions: &[f64], rows: &[(RowBuf, f64)]) -> f64 {
    predictions
        .iter()
        .zip(rows)
        .rev()
        .take(500)
        .map(|(p, (_, label))| (p - label).abs())
        .sum::<f64>()
        / 500.0
}

#[test]
fn learning_reports_the_prediction_and_a_late_label_teaches_the_same() {
    for spec in multi_specs() {
        let (rows, mut model) = (classes(2000), multi(spec));
        for ((row, class), expected) in rows.iter().zip(classify(&mut *multi(spec), &rows)) {
            let mut trace = Vec::new();
            assert_eq!(model.predict_traced(row.as_row(), &mut trace), expected, "{spec}");
            model.learn_late(Example::weighted(row.as_row(), *class, 1.0).unwrap(), &trace, 0.0);
        }
    }
    for name in regressor_names() {
        let (rows, mut model) = (numbers(500), regressor(name));
        for ((row, number), expected) in rows.iter().zip(regress(&mut *regressor(name), &rows)) {
            let mut trace = Vec::new();
            assert_eq!(model.predict_traced(row.as_row(), &mut trace), expected, "{name}");
            model.learn_late(Example::weighted(row.as_row(), *number, 1.0).unwrap(), &trace, 0.0);
        }
    }
}

#[test]
fn an_easy_rule_is_learned_even_after_a_wild_value() {
    for wild in [0.5, 5e19, -1e308] {
        for spec in multi_specs().filter(|spec| !BLIND.contains(spec)) {
            let mut rows = classes(6000);
            rows[40].0 = RowBuf::from_dense(&[wild; 3]);
            let answers = classify(&mut *multi(spec), &rows);
            let is_wrong =
                |(p, (_, class)): &(&Vec<f64>, &(RowBuf, Class))| likeliest(p) != Some(*class);
            let errors = answers.iter().zip(&rows).rev().take(1000).filter(is_wrong).count();
            assert!(errors < 150, "{spec} errs {errors} times after {wild:e}");
        }
        for name in regressor_names().filter(|name| !BLIND.contains(name)) {
            let mut rows = numbers(3000);
            rows[40].0 = RowBuf::from_dense(&[wild; 3]);
            let error = recent_error(&regress(&mut *regressor(name), &rows), &rows);
            // Neighbours cannot extrapolate, and the mean alone errs 2.6.
            let limit = if name == "knn" { 1.0 } else { 0.3 };
            assert!(error < limit, "{name} errs {error} after {wild:e}");
        }
    }
}

#[test]
fn row_weights_count() {
    let row = RowBuf::from_dense(&[1.0]);
    let mut rng = ChaCha8Rng::seed_from_u64(5);
    // The rare label weighs a hundred times as much.
    let labels: Vec<_> =
        (0..3000).map(|_| if rng.random_ratio(1, 3) { (2, 1.0) } else { (0, 0.01) }).collect();
    for spec in multi_specs().filter(|&spec| spec != "no-change") {
        let mut model = multi(spec);
        for &(class, weight) in &labels {
            model.learn(Example::weighted(row.as_row(), class, weight).unwrap());
        }
        assert_eq!(likeliest(&model.predict(row.as_row())), Some(2), "{spec}");
    }
    for name in regressor_names().filter(|&name| name != "no-change") {
        let mut model = regressor(name);
        for &(label, weight) in &labels {
            model.learn(Example::weighted(row.as_row(), label.into(), weight).unwrap());
        }
        assert!(model.predict(row.as_row()) > 1.7, "{name}");
    }
}

/// Restores at random places, and then from bytes that are cut short. `learn` gives the answers to some rows.
fn check_state<M: Persist + ?Sized, R, A: PartialEq>(
    name: &str,
    fresh: impl Fn() -> Box<M>,
    rows: &[R],
    learn: impl Fn(&mut M, &[R]) -> Vec<A>,
) {
    let restore = |bytes: &[u8]| {
        let (mut model, mut input) = (fresh(), StateReader::new(bytes, WIDTH));
        model.restore(&mut input).and_then(|()| input.finish()).ok().map(|()| model)
    };
    let (mut rng, mut model, mut resumed) = (ChaCha8Rng::seed_from_u64(11), fresh(), Vec::new());
    while resumed.len() < rows.len() {
        model = restore(&model.saved_state()).unwrap();
        let end = rows.len().min(resumed.len() + rng.random_range(1..400));
        resumed.extend(learn(&mut model, &rows[resumed.len()..end]));
    }
    assert!(resumed == learn(&mut fresh(), rows), "{name} diverged");
    let bytes = model.saved_state();
    assert!(restore(&bytes[..bytes.len() - 1]).is_none(), "{name}");
}

#[test]
fn restored_state_goes_on_bit_for_bit() {
    for spec in multi_specs() {
        check_state(spec, || multi(spec), &classes(5000), classify);
    }
    for name in regressor_names() {
        check_state(name, || regressor(name), &numbers(2000), regress);
    }
}

/// These forecasts are far from 0, below which `auto` says nothing until a label has been negative.
#[test]
fn the_unit_and_the_origin_of_a_number_change_nothing_else() {
    let rows = numbers(2000);
    let moved: Vec<_> = rows.iter().map(|(row, label)| (row.clone(), 1e6 * label - 3e9)).collect();
    for name in regressor_names() {
        let (plain, other) =
            (regress(&mut *regressor(name), &rows), regress(&mut *regressor(name), &moved));
        assert!(
            plain.iter().zip(other).skip(1).all(|(p, q)| ((q + 3e9) / 1e6 - p).abs() < 1e-6),
            "{name}"
        );
    }
}

#[test]
fn a_wild_label_is_forgotten_by_all_but_least_squares() {
    for name in regressor_names().filter(|name| !["rls", "mean"].contains(name)) {
        let mut rows = numbers(2000);
        let calm = recent_error(&regress(&mut *regressor(name), &rows), &rows);
        rows[1000].1 = 1e15;
        assert!(
            recent_error(&regress(&mut *regressor(name), &rows), &rows) < 1.02 * calm,
            "{name}"
        );
    }
}

#[test]
fn rls_is_batch_least_squares_with_fading_weights() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let draw = |_| {
        (
            [1.0, rng.random_range(0.0..1e4), rng.random_range(-1.0..1.0)],
            rng.random_range(0.0..50.0),
            rng.random_range(0.5..2.0),
        )
    };
    let rows: Vec<([f64; 3], f64, f64)> = (0..300).map(draw).collect();
    for forgetting in [1.0_f64, 0.97] {
        let mut model = regressor(&format!("rls:forgetting={forgetting},l2=1e-10"));
        for (x, y, weight) in &rows {
            model.learn(
                Example::weighted(RowBuf::from_dense(&x[1..]).as_row(), *y, *weight).unwrap(),
            );
        }
        // At the least-squares solution, the weighted residuals are orthogonal to every column.
        for column in 0..3 {
            let terms = rows.iter().rev().zip(0..).map(|((x, y, weight), age)| {
                weight
                    * forgetting.powi(age)
                    * x[column]
                    * (y - model.predict(RowBuf::from_dense(&x[1..]).as_row()))
            });
            assert!(terms.clone().sum::<f64>().abs() < 1e-7 * terms.map(f64::abs).sum::<f64>());
        }
    }
}

#[test]
fn the_tree_grows_where_naive_bayes_fails() {
    let stripes: Vec<_> = rows(30_000)
        .map(|(row, [a, _])| (row, [0, 1, 2, 0, 2][((a + 1.0) * 2.5) as usize]))
        .collect();
    let errors = |spec| {
        let answers = classify(&mut *multi(spec), &stripes);
        answers
            .iter()
            .zip(&stripes)
            .rev()
            .take(2000)
            .filter(|(p, (_, class))| likeliest(p) != Some(*class))
            .count()
    };
    assert!(4 * errors("hoeffding-tree") < errors("naive-bayes"));
}

#[test]
fn every_way_to_forget_and_any_base_resume_bit_for_bit() {
    let mut flipped = classes(3000);
    flipped[1500..].iter_mut().for_each(|(_, class)| *class = 3 - *class);
    let mut shifted = numbers(3000);
    shifted[1500..].iter_mut().for_each(|(_, number)| *number += 20.0);
    let knns = ["outlier", "redundant", "random"].map(|way| format!("knn:size=50,forget={way}"));
    let specs = || knns.iter().map(String::as_str).chain(["restart:base=knn,detector=ddm"]);
    for spec in specs().chain(["knn:size=50,forget=farthest", "restart:base=pa1"]) {
        check_state(spec, || multi(spec), &flipped, classify);
    }
    for spec in specs().chain(["restart:base=sgd,detector=adwin"]) {
        check_state(spec, || regressor(spec), &shifted, regress);
    }
}

#[test]
fn the_nearest_rows_vote_or_are_averaged_by_weight() {
    let (mut classifier, mut averager) = (multi("knn:k=3,size=4"), regressor("knn:k=3,size=4"));
    // The first is forgotten, and the last is too far.
    for (x, label, weight) in
        [(2.0, 3, 1.0), (1.0, 0, 1.0), (2.0, 1, 2.0), (3.0, 0, 3.0), (9.0, 2, 1.0)]
    {
        let row = RowBuf::from_dense(&[x]);
        classifier.learn_late(Example::weighted(row.as_row(), label, weight).unwrap(), &[], 0.0);
        averager.learn(Example::weighted(row.as_row(), label.into(), weight).unwrap());
    }
    let row = RowBuf::from_dense(&[2.0]);
    assert_eq!(classifier.predict(row.as_row()), [2.25, 1.25, 0.25, 0.25].map(|votes| votes / 4.0));
    assert_eq!(averager.predict(row.as_row()), 2.0 / 6.0);
}

/// The rows whose labels signalled a drift, with each label `delay` rows late.
fn drifts<T: TaskKind>(
    mut model: Box<dyn Learner<T>>,
    rows: &[(RowBuf, T::Label)],
    delay: usize,
) -> Vec<usize> {
    let (mut trace, mut drifts) = (vec![Vec::new(); rows.len()], Vec::new());
    for (at, (row, _)) in rows.iter().enumerate() {
        model.predict_traced(row.as_row(), &mut trace[at]);
        let Some(due) = at.checked_sub(delay) else { continue };
        let example = Example::weighted(rows[due].0.as_row(), rows[due].1, 1.0).unwrap();
        if model.learn_late(example, &trace[due], 0.0) == Signal::Drift {
            drifts.push(due);
        }
    }
    drifts
}

#[test]
fn a_new_rule_causes_one_restart_however_late_its_labels_are() {
    let (mut renamed, mut mirrored) = (classes(8000), numbers(8000));
    renamed[4000..].iter_mut().for_each(|(_, class)| *class = 3 - *class);
    mirrored[4000..].iter_mut().for_each(|(_, number)| *number = 200.0 - *number);
    for delay in [0, 500] {
        let found = drifts(multi("restart:detector=hddm-a"), &renamed[1500..], delay);
        assert!(matches!(found[..], [2500..2550]), "{found:?}");
        let found = drifts(regressor("restart"), &mirrored, delay);
        assert!(matches!(found[..], [4000..4050]), "{found:?}");
    }
    let error =
        |spec| recent_error(&regress(&mut *regressor(spec), &mirrored[..4600]), &mirrored[..4600]);
    assert!(error("restart") < 0.3 && error("rls") > 2.0);
}

#[test]
fn naive_bayes_counts_the_first_words_as_it_does_the_later_ones() {
    let text = |words: &mut dyn Iterator<Item = u32>| {
        let mut row = RowBuf::default();
        words.for_each(|word| row.push_number(word, 1.0));
        row
    };
    let mut model = multi("naive-bayes");
    classify(&mut *model, &[(text(&mut (0..100)), 0), (text(&mut (100..300)), 1)]);
    let probabilities = model.predict(text(&mut [0, 1, 299].into_iter()).as_row());
    let odds = (2.0 * 2.0 / 400.0_f64.powi(3)) / (2.0 / 500.0_f64.powi(3));
    assert!((probabilities[0] / probabilities[1] - odds).abs() < 1e-9);
}
