//! A history gives one score, however it is sorted or split.

use std::fs::{self, File};

use serde_json::Value;

use crate::orders::{DAY, Order, ROLES, START, orders, shuffled};
use crate::workbench::{Workbench, column};

fn scores(mut summary: Value) -> Value {
    summary.as_object_mut().unwrap().remove("input");
    summary
}

#[test]
fn sorted_shuffled_reversed_and_two_files_give_one_summary() {
    for task in ["binary", "multiclass", "regression"] {
        let (bench, orders) = (Workbench::new(), orders(task, 8));
        bench.write_history("sorted.csv", &orders);
        bench.write_history("shuffled.csv", &shuffled(&orders));
        bench.write_history("reversed.csv", orders.iter().rev());
        bench.write_rows("rows.csv", &shuffled(&orders));
        bench.write_outcomes("outcomes.csv", orders.iter().rev());
        let [sorted, others @ ..] =
            ["sorted.csv", "shuffled.csv", "reversed.csv", "rows.csv --labels outcomes.csv"]
                .map(|input| scores(bench.json(&format!("run {input} {ROLES}"))));
        assert_eq!((&sorted["task"], &sorted["rows"]), (&task.into(), &800.into()));
        others.iter().for_each(|other| assert_eq!(other, &sorted, "{task}"));
    }
}

#[test]
fn folders_json_lines_and_pipes_are_paired_as_csv_is() {
    let (bench, orders) = (Workbench::new(), shuffled(&orders("binary", 4)));
    bench.write_history("whole.csv", &orders);
    bench.write_rows("rows.csv", &orders);
    fs::create_dir(bench.path("parts")).unwrap();
    for (number, part) in orders.chunks(150).enumerate() {
        bench.write_rows(&format!("parts/{number}.csv"), part);
    }
    let json = |name, line: fn(&Order) -> String| {
        bench.write(name, orders.iter().map(line).collect::<String>());
    };
    json("outcomes.jsonl", |Order { id, outcome, settled, .. }| {
        format!("{{\"settled\": {settled}, \"order\": \"{id}\", \"outcome\": \"{outcome}\"}}\n")
    });
    json("rows.jsonl", |Order { id, placed, features, .. }| {
        let features = features.replace(',', ", \"shop\": \"");
        format!("{{\"order\": \"{id}\", \"placed\": {placed}, \"amount\": {features}\"}}\n")
    });
    let expected = bench.json(&format!("run whole.csv {ROLES}"));
    for input in ["parts", "rows.jsonl", "-"] {
        let mut run = bench.command(&format!("run {input} --labels outcomes.jsonl {ROLES} --json"));
        let printed = run.stdin(File::open(bench.path("rows.csv")).unwrap()).output().unwrap();
        let found: Value = serde_json::from_slice(&printed.stdout).unwrap();
        assert_eq!(found["log_loss"], expected["log_loss"], "{input}");
    }
}

#[test]
fn predictions_keep_the_order_and_the_numbers_of_the_input() {
    let (bench, orders) = (Workbench::new(), orders("binary", 3));
    let mixed = shuffled(&orders);
    bench.write_history("sorted.csv", &orders);
    bench.write_history("mixed.csv", &mixed);
    bench.ok(&format!("run sorted.csv {ROLES} --predictions sorted.out"));
    let printed = bench.ok(&format!("run mixed.csv {ROLES} --predictions -"));
    assert_eq!(column(&printed, "order"), mixed.iter().map(|it| &*it.id).collect::<Vec<_>>());
    assert_eq!(column(&printed, "row"), (1..=300).map(|row| row.to_string()).collect::<Vec<_>>());
    let by_id = |csv: &str| {
        let mut pairs: Vec<_> =
            column(csv, "order").into_iter().zip(column(csv, "probability")).collect();
        pairs.sort();
        pairs
    };
    assert_eq!(by_id(&printed), by_id(&bench.read("sorted.out")));
}

#[test]
fn a_weight_file_goes_by_the_rows_of_the_input() {
    let (bench, orders) = (Workbench::new(), orders("binary", 3));
    let run = |orders: &[Order]| {
        let weights: String = orders.iter().map(|it| format!("{}\n", it.settled % 3)).collect();
        bench.write("weights.csv", format!("weight\n{weights}"));
        bench.write_history("t.csv", orders);
        bench.json(&format!("run t.csv {ROLES} --weight-file weights.csv"))["log_loss"].clone()
    };
    assert_eq!(run(&orders), run(&shuffled(&orders)));
}

#[test]
fn a_sorted_run_is_resumed_and_a_bad_row_is_named_by_its_own_line() {
    let (bench, mut orders) = (Workbench::new(), shuffled(&orders("binary", 3)));
    bench.write_history("t.csv", &orders);
    bench.ok(&format!("run t.csv {ROLES} --save whole --predictions whole.out"));
    let at = orders.iter().position(|it| it.placed > START + 2 * DAY).unwrap();
    let features = std::mem::replace(&mut orders[at].features, "many,s1".to_owned());
    bench.write_history("t.csv", &orders);
    let run = format!("run t.csv {ROLES} --save m --predictions m.out --resume");
    bench.refuses(&run, &[&format!("t.csv, line {}", at + 2), "`many`"]);
    orders[at].features = features;
    bench.write_history("t.csv", &orders);
    for _ in 0..2 {
        bench.ok(&run);
        assert!(bench.bytes("m") == bench.bytes("whole"));
        assert_eq!(bench.read("m.out"), bench.read("whole.out"));
    }
}

#[test]
fn one_date_far_ahead_releases_and_expires_nothing_in_a_file_or_a_pipe() {
    let (bench, mut orders) = (Workbench::new(), orders("binary", 6));
    let flags = format!("{ROLES} --wait 3d --learner sgd --scale --json");
    let run = |orders: &[Order], input: &str| {
        bench.write_history("t.csv", orders);
        let mut run = bench.command(&format!("run {input} {flags}"));
        let printed = run.stdin(File::open(bench.path("t.csv")).unwrap()).output().unwrap();
        serde_json::from_slice::<Value>(&printed.stdout).unwrap()
    };
    let clean = run(&orders, "-");
    orders[300].placed += 30 * 365 * DAY;
    orders[300].settled += 30 * 365 * DAY;
    for input in ["-", "t.csv"] {
        let found = run(&orders, input);
        assert_eq!(found["clock"], clean["clock"], "{input}");
        assert_eq!(found["pending_rows"], clean["pending_rows"].as_u64().unwrap() + 1);
        assert_eq!(found["arrivals"]["stray_times"], 1);
        let gap = found["log_loss"].as_f64().unwrap() - clean["log_loss"].as_f64().unwrap();
        assert!(gap.abs() < 0.01, "{input}: {gap}");
    }
}

#[test]
fn a_pipe_that_is_newest_first_is_told_nothing_from_the_future() {
    let (bench, orders) = (Workbench::new(), orders("binary", 4));
    bench.write_history("t.csv", orders.iter().rev());
    let mut run = bench.command(&format!("run - {ROLES} --save m"));
    assert!(run.stdin(File::open(bench.path("t.csv")).unwrap()).output().unwrap().status.success());
    assert_eq!(bench.json("inspect m")["rows_learned"], 0);
}
