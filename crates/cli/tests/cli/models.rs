//! Saving, loading, `predict` and `inspect`.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::workbench::{Workbench, column};

/// Rows with missing values, a rule that flips, and categories that keep appearing.
fn awkward_rows() -> Vec<String> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let row = |n: u32| {
        let (a, b): (f64, f64) = (rng.random_range(-1.0..1.0), rng.random_range(0.0..100.0));
        let b = if n % 9 == 8 { String::new() } else { b.to_string() };
        let label =
            if n % 50 == 49 { "" } else { ["no", "yes"][usize::from((a > 0.0) == (n < 900))] };
        format!("{a},{b},k{},{label}\n", rng.random_range(0..2 + n / 100))
    };
    (0..1800).map(row).collect()
}

#[test]
fn every_learner_resumes_bit_for_bit() {
    let (bench, rows, mut rng) = (Workbench::new(), awkward_rows(), ChaCha8Rng::seed_from_u64(2));
    let probabilities = |rows: &[String], flags: &str| {
        bench.write("part.csv", format!("a,b,kind,y\n{}", rows.concat()));
        column(&bench.ok(&format!("run part.csv {flags} --predictions -")), "probability")
    };
    for (entry, delay) in driftline::catalog()
        .learners(driftline::Task::Binary)
        .flat_map(|entry| [(entry, 0), (entry, 37)])
    {
        let start = format!("--learner {} --delay {delay} --save m", entry.name);
        let unbroken = probabilities(&rows, &start);
        let unbroken_model = bench.bytes("m");
        let mut resumed = probabilities(&rows[..rng.random_range(1..600)], &start);
        while resumed.len() < rows.len() {
            let end = rows.len().min(resumed.len() + rng.random_range(1..900));
            resumed.extend(probabilities(&rows[resumed.len()..end], "--load m --save m"));
        }
        assert!(resumed == unbroken, "{start}");
        assert!(bench.bytes("m") == unbroken_model, "the saved models differ: {start}");
    }
}

#[test]
fn columns_are_matched_by_name() {
    let bench = Workbench::with_shop();
    bench.ok("run shop.csv --drop order --save m");
    let predict = |text: &str| {
        bench.write("new.csv", text);
        column(&bench.ok("predict m new.csv"), "probability")
    };
    let answers = predict("order,price,colour,sold\no,1,red,yes\no,9,purple,no\n");
    assert_eq!(predict("colour,price\nred,1\npurple,9\n"), answers);
    let answers: Vec<f64> = answers.iter().map(|p| p.parse().unwrap()).collect();
    assert!(answers[0] > 0.8 && answers[1] < 0.2, "{answers:?}");
    bench.write("new.csv", "colour,sold\nred,yes\n");
    bench.refuses("predict m new.csv", &["price"]);
    bench.refuses("run new.csv --load m", &["price"]);
}

#[test]
fn inspect_names_the_strongest_features() {
    let bench = Workbench::with_shop();
    bench.ok("run shop.csv --drop order --delay 5 --save m");
    let model = bench.json("inspect m");
    assert_eq!(
        [&model["rows_seen"], &model["rows_learned"], &model["pending_rows"]],
        [600, 595, 5]
    );
    assert_eq!(
        [&model["strongest_features"][0]["name"], &model["positive_class"]],
        ["price", "yes"]
    );
    assert_eq!(model["bytes"], bench.bytes("m").len());
    assert!(bench.ok("inspect m").contains("memory rows"));
}

#[test]
fn a_loaded_model_keeps_its_learner() {
    let bench = Workbench::with_shop();
    bench.ok("run shop.csv --drop order --learner pa1 --scale --save m");
    bench.ok("run shop.csv --learner pa1 --scale --load m");
    bench.ok("run shop.csv --scale --load m");
    bench.refuses("run shop.csv --learner pa2 --load m", &["pa1", "leave out --learner"]);
}

#[test]
fn a_bad_row_saves_what_came_before_it() {
    let bench = Workbench::new();
    bench.write("bad.svm", "1 1:1\n0 1:2\n1 1:inf\n");
    bench.refuses("run bad.svm --save m --predictions p.csv", &["line 3", "learned 2 rows"]);
    assert_eq!(column(&bench.read("p.csv"), "row"), ["1", "2"]);
    bench.write("worse.svm", "1 1:inf\n");
    bench.refuses("run worse.svm --save m", &["line 1"]);
    assert_eq!(bench.json("inspect m")["rows_learned"], 2);
}

#[test]
fn a_broken_model_file_is_refused_with_its_fault() {
    let bench = Workbench::with_shop();
    bench.ok("run shop.csv --drop order --save m");
    let good = bench.bytes("m");
    let changed = |position: usize| {
        let mut bytes = good.clone();
        bytes[position] ^= 0x10;
        bytes
    };
    for (bytes, fault) in [
        (good[..good.len() / 2].to_vec(), "truncated"),
        (good[..10].to_vec(), "truncated"),
        (changed(good.len() / 2), "checksum"),
        ([&good[..], b"\n"].concat(), "checksum"),
        (changed(8), "upgrade driftline"),
        (bench.bytes("shop.csv"), "not a driftline model"),
        (Vec::new(), "not a driftline model"),
    ] {
        bench.write("broken", bytes);
        bench.refuses("inspect broken", &["broken", fault]);
    }
}
