//! `auto` where it is not used as a benchmark uses it.

use driftline::io::Input;
use driftline::{Event, Example, Learner, Record, RowBuf, learner};
use eval::{Prequential, Scorecard, Scoring, Summary};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stream_core::math::sigmoid;

use crate::{engine, minute};

type Rows = Vec<(RowBuf, bool)>;

/// Five noisy features, which together give the label away about four times in five.
fn rows(count: usize, mut next_label: impl FnMut(usize, &mut ChaCha8Rng) -> bool) -> Rows {
    let mut rng = ChaCha8Rng::seed_from_u64(count as u64);
    let row = |position| {
        let label = next_label(position, &mut rng);
        let mut value = |_| {
            (0..3).map(|_| rng.random_range(-1.0..1.0)).sum::<f64>()
                + if label { 0.38 } else { -0.38 }
        };
        (RowBuf::from_dense(&[0; 5].map(&mut value)), label)
    };
    (0..count).map(row).collect()
}

fn sticky(count: usize) -> Rows {
    let mut label = false;
    rows(count, |_, rng| {
        label ^= rng.random_bool(0.05);
        label
    })
}

fn trained(spec: &str, rows: &[(RowBuf, bool)]) -> Box<dyn Learner> {
    let mut model = learner(spec).unwrap();
    for (row, label) in rows {
        model.learn(Example::new(row.as_row(), *label));
    }
    model
}

fn frozen_error(model: &dyn Learner) -> f64 {
    let test = rows(5000, |_, rng| rng.random());
    let is_wrong =
        |(row, label): &&(RowBuf, bool)| (model.predict_in_batch(row.as_row()) > 0.5) != *label;
    test.iter().filter(is_wrong).count() as f64 / test.len() as f64
}

#[test]
fn a_frozen_model_leans_on_no_order_of_its_labels() {
    let shuffled = frozen_error(&*trained("ftrl-proximal", &rows(10_000, |_, rng| rng.random())));
    let orders = [
        ("sticky", sticky(10_000)),
        ("sorted", rows(10_000, |position, _| position >= 5000)),
        ("alternating", rows(10_000, |position, _| position % 2 == 0)),
    ];
    for (name, rows) in orders {
        for spec in ["auto", "scale:base=auto"] {
            let error = frozen_error(&*trained(spec, &rows));
            assert!(
                error < shuffled + 0.015,
                "{spec} on {name} rows errs {error}, against {shuffled}"
            );
        }
    }
}

#[test]
fn a_late_label_without_its_prediction_earns_nothing_stale_any_trust() {
    let rows = sticky(10_000);
    let error = |spec| {
        let (mut model, mut errors) = (learner(spec).unwrap(), 0);
        for ((row, label), (old_row, old_label)) in rows[100..].iter().zip(&rows) {
            errors += u32::from((model.predict(row.as_row()) > 0.5) != *label);
            model.learn_late(Example::new(old_row.as_row(), *old_label), &[], 0.0);
        }
        f64::from(errors) / rows.len() as f64
    };
    let (auto, linear) = (error("auto"), error("ftrl-proximal"));
    assert!(auto < linear + 0.015, "{auto} against {linear}");
}

fn summary_of<'a>(events: impl Iterator<Item = Event<'a>>) -> Summary {
    let (mut model, mut scorecard) = (
        Prequential::from(learner("auto").unwrap()),
        Scorecard::new(driftline::Task::Binary, Scoring::default()),
    );
    model.run(events, [&mut scorecard], |_| {});
    model.summary(&scorecard)
}

#[test]
fn class_weights_move_the_threshold_and_nothing_else() {
    let rows = rows(60_000, |_, rng| rng.random_bool(0.01));
    let [plain, weighted] = [1.0, 100.0].map(|weight| {
        let weights = [1.0, weight];
        summary_of(rows.iter().map(|(row, label)| {
            Record::new(row.as_row(), Some(f64::from(*label)), weights[usize::from(*label)]).into()
        }))
    });
    assert!(plain.auc.unwrap() - weighted.auc.unwrap() < 0.01);
    assert_eq!(weighted.drifts.count(), 0);
    assert!(plain.model.recall < Some(0.1) && weighted.model.recall > Some(0.7));
}

/// The log loss beyond that of the true probabilities, where each class's labels take up to so many
/// rows.
fn excess_loss(longest_wait: [u64; 2]) -> f64 {
    let mut rng = ChaCha8Rng::seed_from_u64(4);
    let mut true_loss = 0.0;
    let draw = |position: u64| {
        let values: [f64; 3] = std::array::from_fn(|_| rng.random_range(-1.0..1.0));
        let probability = sigmoid(2.0 * values[0] - values[1] - 1.0);
        let label = rng.random_bool(probability);
        true_loss -= if label { probability } else { 1.0 - probability }.ln();
        let known = position + rng.random_range(0..longest_wait[usize::from(label)]);
        (RowBuf::from_dense(&values), label, position, known)
    };
    let rows: Vec<_> = (0..40_000).map(draw).collect();
    let summary = summary_of(rows.iter().map(|(row, label, placed, known)| {
        Event::from(Record::new(row.as_row(), Some(f64::from(*label)), 1.0))
            .at(minute(*placed))
            .labelled_at(minute(*known))
    }));
    summary.log_loss.unwrap() - true_loss / rows.len() as f64
}

#[test]
fn a_class_that_is_reported_sooner_is_not_taken_for_the_commoner() {
    let (alike, unlike) = (excess_loss([8000, 8000]), excess_loss([8000, 2000]));
    assert!(alike < 0.02 && unlike < 0.06, "{alike} and {unlike}");
}

#[test]
fn real_tables_are_served_better_than_by_any_peer() {
    let Some(data) = test_data::folder("late labels on the flights and the hotel") else { return };
    for (name, most) in [("flights", 0.48), ("hotel", 0.56)] {
        let mut engine = engine("auto", |options| {
            options.read.time = Some("time".to_owned());
            options.read.label_time = Some("known".to_owned());
        });
        let (input, mut losses) =
            (Input::Path(data.join(format!("tables/binary/{name}.csv.gz"))), Vec::new());
        let score = |event: Event<'_>, reply: &driftline::eval::Reply| {
            let yes = reply.probability().unwrap().clamp(1e-4, 1.0 - 1e-4);
            losses.push(-if event.record.label == Some(1.0) { yes } else { 1.0 - yes }.ln());
        };
        engine.run_input(&input, score).unwrap();
        let scored = &losses[losses.len() / 10..];
        let loss = scored.iter().sum::<f64>() / scored.len() as f64;
        assert!(loss < most, "{name}: {loss}");
    }
}
