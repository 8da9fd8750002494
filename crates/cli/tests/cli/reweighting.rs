//! `driftline reweight`, and `run --weight-file`.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::workbench::{Workbench, column};

/// Sales are made at middling prices. `old.csv` has every price, and `new.csv` the high ones alone.
fn with_shift() -> Workbench {
    let (bench, mut rng) = (Workbench::new(), ChaCha8Rng::seed_from_u64(1));
    let mut rows = |lowest: f64| -> String {
        let prices = (0..600).map(|_| rng.random_range(lowest..2.0));
        prices.map(|price: f64| format!("{price},{}\n", u8::from(price.abs() < 1.2))).collect()
    };
    bench.write("old.csv", format!("price,sold\n{}", rows(-2.0)));
    bench.write("new.csv", format!("price,sold\n{}", rows(0.5)));
    let prices = column(&bench.read("new.csv"), "price").join("\n");
    bench.write("unlabelled.csv", format!("price\n{prices}\n"));
    bench
}

fn numbers(csv: &str, name: &str) -> Vec<f64> {
    column(csv, name).iter().map(|cell| cell.parse().unwrap()).collect()
}

#[test]
fn weights_average_one_and_go_where_the_target_lies() {
    let bench = with_shift();
    let written = bench.ok("reweight old.csv unlabelled.csv");
    assert_eq!(bench.ok("reweight old.csv new.csv"), written, "the target's labels must not count");
    let (weights, prices) = (numbers(&written, "weight"), numbers(&bench.read("old.csv"), "price"));
    assert_eq!(weights.len(), 600);
    assert!((weights.iter().sum::<f64>() - 600.0).abs() < 1e-6);
    let inside = weights.iter().zip(prices).filter(|(_, price)| *price > 0.5);
    assert!(inside.map(|(weight, _)| weight).sum::<f64>() > 0.9 * 600.0);
}

#[test]
fn the_weights_repair_a_model_that_is_too_simple() {
    let bench = with_shift();
    bench.ok("reweight old.csv unlabelled.csv --out weights.csv");
    let [plain, weighted] = ["", "--weight-file weights.csv"].map(|flags| {
        bench.ok(&format!("run old.csv --learner ftrl-proximal --save m {flags}"));
        let scored = bench.ok("predict m new.csv");
        let pairs = column(&scored, "prediction").into_iter().zip(column(&scored, "label"));
        pairs.filter(|(prediction, label)| prediction != label).count()
    });
    assert!(2 * weighted < plain, "{weighted} errors with weights, {plain} without");
}

#[test]
fn without_a_shift_every_weight_is_one() {
    let (written, notes) = with_shift().expect(0, "reweight old.csv old.csv");
    assert_eq!(numbers(&written, "weight"), [1.0; 600]);
    assert!(notes.contains("no shift"), "{notes}");
}

#[test]
fn inputs_that_hardly_overlap_get_a_warning() {
    let bench = with_shift();
    let far: String = (0..200).map(|step| format!("{}\n", 2.1 + f64::from(step) / 1e3)).collect();
    bench.write("far.csv", format!("price\n{far}"));
    assert!(bench.expect(0, "reweight old.csv far.csv").1.contains("cannot be trusted"));
}

#[test]
fn bad_input_is_refused_and_overwrites_nothing() {
    let bench = with_shift();
    bench.write("other.csv", "colour\nred\nblue\nred\n");
    bench.write("few.csv", "weight\n1\n2\n");
    let kept = [bench.read("old.csv"), bench.read("few.csv")];
    bench.refuses("reweight old.csv new.csv --out old.csv", &["overwrite"]);
    bench.refuses("reweight old.csv other.csv --out few.csv", &["price", "missing"]);
    bench.refuses("reweight - -", &["standard input"]);
    bench.refuses("run old.csv --weight-file few.csv", &["2 weights", "one for each row"]);
    assert_eq!([bench.read("old.csv"), bench.read("few.csv")], kept);
}
