//! What holds for any sequence of events.

use driftline::io::Value;
use driftline::{Batch, Engine, Model, Options, Record, RowBuf};
use eval::Reply;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stream_core::Arrival;

use crate::{engine, minute, predict};

const LEARNERS: [&str; 4] = ["auto", "scale:base=auto", "restart:base=auto", "ftrl-adp"];

#[derive(Clone, Copy)]
struct Order {
    values: [f64; 2],
    label: bool,
    placed: u64,
    known: u64,
}

/// Positives are known sooner, so that silences are learned from.
fn orders(seed: u64) -> Vec<Order> {
    let (mut rng, mut placed) = (ChaCha8Rng::seed_from_u64(seed), 0);
    let order = |_| {
        let values = [rng.random_range(-1.0..1.0), rng.random_range(-1.0..1.0)];
        let label = values[0] + rng.random_range(-1.0..1.0) > 0.0;
        placed += rng.random_range(0..3);
        Order {
            values,
            label,
            placed,
            known: placed + rng.random_range(0..[400, 60][usize::from(label)]),
        }
    };
    (0..1500).map(order).collect()
}

fn by_label_time(spec: &str, orders: &[Order]) -> Vec<f64> {
    let mut batch = Batch::default();
    for order in orders {
        batch.push(Record::new(
            RowBuf::from_dense(&order.values).as_row(),
            Some(f64::from(order.label)),
            1.0,
        ));
        batch.time_last_row(Some(minute(order.placed)), Some(minute(order.known)));
    }
    batch.set_arrival(Arrival::AtLabelTime);
    let mut served = Vec::new();
    engine(spec, |_| {}).run(&batch, |reply: Reply| served.extend(reply.probability())).unwrap();
    served
}

#[test]
fn a_label_that_has_not_arrived_changes_no_prediction() {
    for (seed, spec) in (0..8).zip(LEARNERS.into_iter().cycle()) {
        let (orders, mut rng) = (orders(seed), ChaCha8Rng::seed_from_u64(seed));
        let now = rng.random_range(300..1200);
        let alter = |order: &Order| match order.known > now {
            true => Order {
                label: rng.random(),
                known: order.known + rng.random_range(0..99),
                ..*order
            },
            false => *order,
        };
        let altered: Vec<_> = orders.iter().map(alter).collect();
        let so_far = orders.partition_point(|order| order.placed <= now);
        let (served, otherwise) = (by_label_time(spec, &orders), by_label_time(spec, &altered));
        assert_eq!(served[..so_far], otherwise[..so_far], "{spec}, seed {seed}");
        assert_ne!(served[so_far..], otherwise[so_far..], "{spec}, seed {seed}");
    }
}

/// Gives the orders as events, some twice and some without their labels. `between` may replace the
/// engine after each.
fn by_id(
    spec: &str,
    orders: &[Order],
    mut between: impl FnMut(&mut Engine),
) -> (Engine, Vec<(f64, Order)>) {
    let rows = orders.iter().enumerate().map(|(id, order)| (order.placed, false, id));
    let labels = orders.iter().enumerate().map(|(id, order)| (order.known, true, id));
    let mut events: Vec<_> = rows.chain(labels.filter(|event| event.2 % 13 != 0)).collect();
    events.extend(
        events.clone().iter().step_by(29).map(|&(time, is_label, id)| (time + 9, is_label, id)),
    );
    events.sort_unstable();
    let mut engine = engine(spec, |options| options.timing.wait = Some("7h".parse().unwrap()));
    let mut served = vec![(f64::NAN, orders[0]); orders.len()];
    for (time, is_label, id) in events {
        let (name, order, time) = (id.to_string(), orders[id], Some(minute(time)));
        if is_label {
            engine.label(&name, Value::Flag(order.label), 1.0, time).unwrap();
        } else {
            served[id] = (predict(&mut engine, &name, &order.values, time), order);
        }
        between(&mut engine);
    }
    (engine, served)
}

#[test]
fn a_model_that_is_saved_at_any_event_goes_on_with_the_same_bits() {
    for (seed, spec) in (0..).zip(LEARNERS) {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let reload = |engine: &mut Engine| {
            if rng.random_ratio(1, 40) {
                let model = Model::from_bytes(&engine.model().to_bytes()).unwrap();
                *engine = Engine::new(model, Options::default()).unwrap();
            }
        };
        let (unbroken, resumed) =
            (by_id(spec, &orders(seed), |_| {}), by_id(spec, &orders(seed), reload));
        assert!(unbroken.1.iter().zip(&resumed.1).all(|(a, b)| a.0 == b.0), "{spec}");
        assert!(unbroken.0.model().to_bytes() == resumed.0.model().to_bytes(), "{spec}");
    }
}

#[test]
fn the_summary_scores_what_was_served() {
    let (engine, served) = by_id("auto", &orders(1), |_| {});
    let labelled: Vec<_> =
        served.iter().enumerate().filter(|(id, _)| id % 13 != 0).map(|(_, s)| s).collect();
    let errors = labelled.iter().filter(|(p, order)| (*p > 0.5) != order.label).count();
    let loss: f64 =
        labelled.iter().map(|&&(p, order)| -if order.label { p } else { 1.0 - p }.ln()).sum();
    let summary = engine.report().summary;
    assert_eq!((summary.rows, summary.model.errors), (labelled.len() as u64, errors as u64));
    assert!((summary.log_loss.unwrap() - loss / labelled.len() as f64).abs() < 1e-9);
}

#[test]
fn a_damaged_file_with_waiting_rows_is_refused_or_harmless() {
    let orders = orders(2);
    let mut bytes = Vec::new();
    by_id("ftrl-adp", &orders, |engine| {
        if engine.rows() == 700 {
            bytes = engine.model().to_bytes();
        }
    });
    let (mut rng, body) = (ChaCha8Rng::seed_from_u64(3), bytes.len() - 4);
    for _ in 0..400 {
        let mut damaged = bytes[..body].to_vec();
        damaged[rng.random_range(20..body)] = rng.random();
        damaged.extend(crc32fast::hash(&damaged).to_le_bytes());
        let Ok(model) = Model::from_bytes(&damaged) else { continue };
        let Ok(mut engine) = Engine::new(model, Options::default()) else { continue };
        for id in 600..860 {
            let time = minute(700 + 3 * (id - 600));
            engine.label(&id.to_string(), Value::Flag(true), 1.0, Some(time)).ok();
            engine.row().unwrap().at(time).predict(&format!("new {id}")).ok();
        }
        assert!(engine.report().summary.rows <= 1000);
    }
}
