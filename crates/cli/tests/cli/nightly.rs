//! Rows and outcomes as two files, night after night.

use std::collections::BTreeMap;

use crate::orders::{DAY, Order, ROLES, START, orders, shuffled};
use crate::workbench::{Workbench, column};

const NIGHT: &str = "run today.csv --labels new.csv --load m --save m --predictions scores.csv";

fn answers(csv: &str) -> BTreeMap<String, (String, String)> {
    let other = if csv.contains("probability") { "probability" } else { "upper" };
    let answers = column(csv, "prediction").into_iter().zip(column(csv, other));
    column(csv, "order").into_iter().zip(answers).collect()
}

/// The rows of a day and of so many before it, and the outcomes that were known as it began.
fn export(bench: &Workbench, orders: &[Order], day: i64, overlap: i64) {
    let (since, midnight) = (START + (day - overlap) * DAY, START + day * DAY);
    bench.write_rows(
        "today.csv",
        orders.iter().filter(|it| (since..midnight + DAY).contains(&it.placed)),
    );
    let is_new = |it: &&Order| it.settled > since - DAY && it.settled <= midnight;
    bench.write_outcomes("new.csv", orders.iter().filter(is_new));
}

/// A workbench with the model `m` of a week's orders, whose latest are waiting.
fn after_a_week() -> (Workbench, Vec<Order>) {
    let (bench, orders) = (Workbench::new(), orders("binary", 8));
    export(&bench, &orders, 6, 6);
    bench.ok(&format!("run today.csv --labels new.csv {ROLES} --positive returned --save m"));
    export(&bench, &orders, 7, 0);
    (bench, orders)
}

#[test]
fn nights_that_overlap_and_run_twice_are_the_backtest() {
    let waits = "--positive returned --wait 1d --default-label kept";
    for (task, flags) in [("binary", ""), ("binary", waits), ("multiclass", ""), ("regression", "")]
    {
        let (bench, orders) = (Workbench::new(), shuffled(&orders(task, 9)));
        let first = format!("run today.csv --labels new.csv {ROLES} {flags} --labels-every 1d");
        export(&bench, &orders, 8, 8);
        bench.ok(&format!("{first} --save backtest --predictions backtest.csv"));
        export(&bench, &orders, 2, 2);
        bench.ok(&format!("{first} --save m --predictions scores.csv"));
        let mut served = answers(&bench.read("scores.csv"));
        for day in 3..9 {
            export(&bench, &orders, day, day % 3);
            bench.ok(NIGHT);
            let (model, scores) = (bench.bytes("m"), bench.read("scores.csv"));
            assert_eq!(bench.json(NIGHT)["rows"], 0);
            assert!(model == bench.bytes("m") && scores == bench.read("scores.csv"));
            served.extend(answers(&scores));
        }
        assert!(served == answers(&bench.read("backtest.csv")), "{task} {flags}");
        // A multiclass model lists its classes in the order in which it read them.
        assert!(
            task == "multiclass" || bench.bytes("m") == bench.bytes("backtest"),
            "{task} {flags}"
        );
    }
}

#[test]
fn a_night_scores_the_answers_that_earlier_nights_served() {
    let (bench, orders) = after_a_week();
    bench.ok("run today.csv --load m --save m --predictions scores.csv");
    let served = answers(&bench.read("scores.csv"));
    let loss = |it: &Order| {
        let probability: f64 = served[&it.id].1.parse().unwrap();
        -(if it.outcome == "returned" { probability } else { 1.0 - probability }).ln()
    };
    let expected = orders[700..].iter().map(loss).sum::<f64>() / 100.0;
    bench.write_outcomes("outcomes.csv", &orders[700..]);
    bench.write_history("labelled.csv", &orders[700..]);
    let lines = orders[700..].iter().map(|it| format!("{},{}\n", it.id, it.outcome));
    bench.write("untimed.csv", format!("order,outcome\n{}", lines.collect::<String>()));
    let before = bench.json("inspect m")["rows_learned"].as_u64().unwrap();
    for input in ["outcomes.csv", "labelled.csv", "untimed.csv", "today.csv --labels untimed.csv"] {
        let summary = bench.json(&format!("run {input} --load m --save next"));
        assert!((summary["log_loss"].as_f64().unwrap() - expected).abs() < 1e-9, "{input}");
        assert_eq!(bench.json("inspect next")["rows_learned"], before + 100, "{input}");
    }
}

#[test]
fn a_labelled_file_without_a_clock_is_learned_once() {
    let bench = Workbench::with_shop();
    bench.ok("run shop.csv --id order --save m --predictions first.csv");
    let model = bench.bytes("m");
    let again = bench.json("run shop.csv --load m --save m --predictions again.csv");
    assert_eq!(again["arrivals"]["repeated_rows"], 600);
    assert!(model == bench.bytes("m") && bench.read("first.csv") == bench.read("again.csv"));
}

#[test]
fn an_id_that_many_rows_share_loses_none_and_still_teaches_nothing_twice() {
    let (bench, mut orders) = (Workbench::new(), orders("binary", 3));
    for (number, order) in orders.iter_mut().enumerate() {
        (order.id, order.features) = (format!("c{}", number % 2), format!("{number},s1"));
    }
    bench.write_history("t.csv", &orders);
    let (_, notes) = bench.expect(0, &format!("run t.csv {ROLES} --save m"));
    assert!(notes.contains("298 rows had the id of another row"), "{notes}");
    assert_eq!(bench.json("inspect m")["rows_seen"], 300);
    assert_eq!(bench.json("run t.csv --load m")["arrivals"]["repeated_rows"], 300);
}

#[test]
fn a_row_whose_values_were_revised_gets_its_first_answer() {
    let (bench, mut orders) = after_a_week();
    bench.ok(NIGHT);
    let first = bench.read("scores.csv");
    orders.iter_mut().for_each(|order| order.features = "1,s1".to_owned());
    export(&bench, &orders, 7, 0);
    bench.ok(NIGHT);
    assert_eq!(bench.read("scores.csv"), first);
}

#[test]
fn outcomes_that_match_nothing_are_counted_and_shown_and_a_float_id_matches() {
    let bench = Workbench::new();
    bench.write("rows.csv", "id,x\n1,5\n2,6\n3,7\n");
    bench.write("outcomes.csv", "id,sold\n2.0,yes\n0003,no\n1,\n");
    let (summary, notes) = bench.expect(0, "run rows.csv --labels outcomes.csv --id id");
    assert!(summary.contains("1 labelled row") && summary.contains("2 still to come"), "{summary}");
    assert!(notes.contains("1 outcome matched no row, such as `0003`"), "{notes}");
}

#[test]
fn a_correction_counts_once_and_an_older_export_does_not_undo_it() {
    let (bench, orders) = after_a_week();
    let flipped = if orders[0].outcome == "kept" { "returned" } else { "kept" };
    let right =
        Order { outcome: flipped.to_owned(), settled: START + 7 * DAY, ..orders[0].clone() };
    bench.write_outcomes("both.csv", [&right, &orders[0]]);
    for corrected in [1, 0] {
        let summary = bench.json("run both.csv --load m --save m");
        assert_eq!(summary["arrivals"]["corrected_labels"], corrected);
    }
}

#[test]
fn a_bad_night_says_why_and_leaves_the_model_and_the_scores_as_they_were() {
    let (bench, orders) = after_a_week();
    let model = bench.bytes("m");
    bench.write("scores.csv", "yesterday's");
    let (rows, outcomes) = (bench.read("today.csv"), bench.read("new.csv"));
    let faults = [
        ("today.csv", rows.replace("shop", "store"), "missing here: shop"),
        ("today.csv", rows.replace("order,", "key,"), "missing here: order"),
        ("today.csv", String::new(), "today.csv: this is empty"),
        ("today.csv", format!("{rows}o1,soon,5,s1\n"), "today.csv, line 102"),
        ("new.csv", String::new(), "new.csv: this is empty"),
        ("new.csv", outcomes.replace("outcome", "result"), "no column `outcome`"),
        ("new.csv", format!("{outcomes},kept,{START}\n"), "the id is missing"),
    ];
    for (name, text, cause) in faults {
        export(&bench, &orders, 7, 0);
        bench.write(name, text);
        let (_, message) = bench.expect(2, NIGHT);
        assert!(message.contains(cause) && !message.contains("--drop"), "{message}");
        assert!(model == bench.bytes("m") && bench.read("scores.csv") == "yesterday's");
    }
    bench.refuses("run today.csv --load m --save m --drop amount,shop", &["none of its columns"]);
    bench.refuses("run today.csv --labels new.csv --load m --predictions new.csv", &["overwrite"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_leaves_the_model_as_it_was() {
    let (bench, _) = after_a_week();
    let model = bench.bytes("m");
    bench.refuses(&NIGHT.replace("scores.csv", "/dev/full"), &["cannot write /dev/full"]);
    assert!(model == bench.bytes("m"));
    let mut night = bench.command(NIGHT);
    let ended = night.env("TMPDIR", bench.path("absent")).output().unwrap();
    assert!(String::from_utf8_lossy(&ended.stderr).contains("TMPDIR"));
    assert!(ended.status.code() == Some(2) && model == bench.bytes("m"));
}
