//! `driftline detect`.

use driftline::Signal;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::workbench::{Workbench, column};

/// One row in ten is wrong up to row 1,000, and every other row from there on.
fn is_miss(row: u32) -> bool {
    row.is_multiple_of(if row <= 1000 { 10 } else { 2 })
}

fn lines(header: &str, line: impl Fn(u32) -> String) -> String {
    (1..=1500).fold(header.to_owned(), |text, row| text + &line(row) + "\n")
}

fn with_errors() -> Workbench {
    let bench = Workbench::new();
    bench.write("errors.txt", lines("", |row| u8::from(is_miss(row)).to_string()));
    bench
}

fn drift_rows(csv: &str) -> Vec<u32> {
    let alarms = column(csv, "row").into_iter().zip(column(csv, "signal"));
    alarms.filter(|(_, signal)| signal == "drift").map(|(row, _)| row.parse().unwrap()).collect()
}

#[test]
fn every_detector_alarms_on_the_rows_where_the_library_does() {
    let bench = with_errors();
    for name in driftline::catalog().detectors().iter().map(|entry| entry.name) {
        let mut detector = driftline::detector(name).unwrap();
        let expected: Vec<_> =
            (1..=1500).filter(|&row| detector.record(is_miss(row)) == Signal::Drift).collect();
        let found = bench.ok(&format!("detect errors.txt --column 0 --detector {name}"));
        assert_eq!(drift_rows(&found), expected, "{name}");
        assert!(!expected.is_empty(), "{name}");
    }
}

#[test]
fn a_warning_is_printed_once_and_the_totals_go_to_standard_error() {
    let (alarms, notes) = with_errors().expect(0, "detect errors.txt --detector eddm");
    assert_eq!(column(&alarms, "signal")[..2], ["warning", "drift"]);
    assert!(notes.contains("watched 1,500 rows: 1 warning and 1 drift"), "{notes}");
}

#[test]
fn errors_are_found_however_they_are_written() {
    let bench = with_errors();
    let expected = bench.ok("detect errors.txt");
    assert!(matches!(drift_rows(&expected)[..], [1001..1100, ..]), "{expected}");
    let digit = |row| u8::from(is_miss(row));
    // The other columns hold what `run` would refuse.
    let junk = |row: u32| if row == 1400 { "inf" } else { "3" };
    let guess = |row: u32| ["no", "yes"][usize::from(row.is_multiple_of(3) != is_miss(row))];
    let truth = |row: u32| ["no", "yes"][usize::from(row.is_multiple_of(3))];
    for (name, text, flags) in [
        ("a.csv", lines("wrong\n", |row| digit(row).to_string()), ""),
        ("a.csv", lines("Error,x\n", |row| format!("{},{}", digit(row), junk(row))), ""),
        ("a.csv", lines("x;miss\n", |row| format!("7;{}", is_miss(row))), "--column miss"),
        ("a.jsonl", lines("", |row| json!({ "n": "a", "loss": is_miss(row) }).to_string()), ""),
        ("a.csv", lines("label,prediction\n", |row| format!("0,{}", digit(row))), ""),
        (
            "a.csv",
            lines("guess,sold\n", |row| format!("{},{}", guess(row), truth(row))),
            "--prediction guess --label sold",
        ),
    ] {
        bench.write(name, &text);
        assert_eq!(bench.ok(&format!("detect {name} {flags}")), expected, "{}", &text[..40]);
    }
}

#[test]
fn a_row_without_a_loss_keeps_its_number_and_is_not_a_hit() {
    let bench = with_errors();
    let doubled: Vec<_> =
        drift_rows(&bench.ok("detect errors.txt")).iter().map(|r| 2 * r).collect();
    for spell in [|miss| u8::from(miss).to_string(), |miss: bool| miss.to_string()] {
        bench.write("gaps.csv", lines("x,error\n", |row| format!("1,\n1,{}", spell(is_miss(row)))));
        assert_eq!(drift_rows(&bench.ok("detect gaps.csv")), doubled);
    }
}

#[test]
fn our_own_predictions_can_be_watched() {
    let bench = Workbench::new();
    bench.ok("generate flipping:rows=4000,segments=2 --output flips.svm");
    bench.ok("run flips.svm --learner naive-bayes --predictions scored.csv");
    assert!(matches!(drift_rows(&bench.ok("detect scored.csv"))[..], [2001..2050, ..]));
}

#[test]
fn identifiers_stay_text_in_csv_and_are_exact_in_json() {
    let bench = Workbench::new();
    bench.write("a.csv", lines("at,error\n", |row| format!("\"=A,{row}\",{}", is_miss(row))));
    let csv = bench.ok("detect a.csv --id at");
    let row: u32 = column(&csv, "row")[0].parse().unwrap();
    assert_eq!(column(&csv, "id")[0], format!("'=A,{row}"));
    let objects = bench.ok("detect a.csv --id at --json");
    let first: Value = serde_json::from_str(objects.lines().next().unwrap()).unwrap();
    assert_eq!(first, json!({ "row": row, "id": format!("=A,{row}"), "signal": "drift" }));
}

#[test]
fn a_loss_in_seconds_needs_no_setting() {
    let bench = Workbench::new();
    let seconds = |row: u32| (row * 37 % 101) * if row <= 1000 { 3 } else { 9 };
    bench.write("late.txt", lines("", |row| seconds(row).to_string()));
    let expected = bench.ok("detect late.txt");
    assert!(matches!(drift_rows(&expected)[..], [1001..1150]), "{expected}");
    let guess =
        |row: u32| if row.is_multiple_of(2) { 1000 + seconds(row) } else { 1000 - seconds(row) };
    bench.write("trips.csv", lines("guess,took\n", |row| format!("{},1000", guess(row))));
    let compared = "detect trips.csv --prediction guess --label took";
    assert_eq!(bench.ok(&format!("{compared} --task regression")), expected);
    bench.refuses(compared, &["--task regression"]);
}

#[test]
fn the_predictions_of_any_task_are_watched_without_a_flag() {
    let bench = Workbench::new();
    for (stream, learner) in [("led", "naive-bayes"), ("friedman", "rls")] {
        for file in ["rows.csv", "rows.svm"] {
            bench.ok(&format!("generate {stream}:rows=4000,segments=2 --output {file}"));
            bench.ok(&format!("run {file} --learner {learner} --predictions scored.csv"));
            let found = drift_rows(&bench.ok("detect scored.csv"));
            bench.write("shouted.csv", bench.read("scored.csv").to_uppercase());
            assert_eq!(drift_rows(&bench.ok("detect shouted.csv")), found);
            assert!(matches!(found[..], [2001..2200, ..]), "{stream}: {found:?}");
        }
    }
}

#[test]
fn kswin_names_the_column_that_moved() {
    let (bench, mut rng) = (Workbench::new(), ChaCha8Rng::seed_from_u64(1));
    let mut text = "age,town,sold,price\n".to_owned();
    for row in 1..=3000 {
        let price = rng.random_range(0..100) + if row > 1000 { 50 } else { 0 };
        let town = if row > 2000 { "Bath" } else { ["Ely", "Rye", "Wem"][rng.random_range(0..3)] };
        text += &format!("{},{town},{},{price}\n", rng.random_range(18..80), row > 1500);
    }
    bench.write("orders.csv", text);
    let found = bench.ok("detect orders.csv --detector kswin --label sold");
    assert_eq!(column(&found, "column"), ["price", "town=Bath"]);
    assert!(matches!(drift_rows(&found)[..], [1001..=1100, 2001..=2050]), "{found}");
    assert_eq!(column(&found, "mean_before")[1], "0.0");
}

#[test]
fn kswin_watches_the_label_too_unless_it_is_named() {
    let bench = Workbench::new();
    for (name, features) in [("a.svm", "3:1"), ("a.vw", "| x:1")] {
        bench.write(name, lines("", |row| format!("{} {features}", u8::from(row > 1000))));
        let moved =
            |flags| column(&bench.ok(&format!("detect {name} --detector kswin {flags}")), "column");
        assert_eq!(["", "--label label"].map(moved), [vec!["label"], vec![]], "{name}");
    }
}

#[test]
fn any_detector_can_reset_ftrl_adp() {
    let bench = Workbench::new();
    bench.ok("generate flipping:rows=4000,segments=2 --output flips.svm");
    for name in driftline::catalog().detectors().iter().map(|entry| entry.name) {
        let run = bench.json(&format!("run flips.svm --learner ftrl-adp:detector={name}"));
        let rows = run["drift_rows"].as_array().unwrap().iter().filter_map(Value::as_u64);
        assert!(rows.into_iter().any(|row| (2001..=2200).contains(&row)), "{name}: {run}");
    }
}

#[test]
fn bad_input_is_refused_with_the_remedy() {
    let bench = with_errors();
    bench.write("half.txt", "0\n1\n0.5\n");
    bench.write("large.txt", "0\n7\n");
    bench.write("words.csv", "error\nright\nwrong\nright\n");
    bench.write("table.csv", "price,miss,guess\n1,0,0.3\n2,1,0.8\n");
    bench.write("blank.csv", "x,error\n1,\n2,\n");
    bench.write("rows.svm", "1 1:2\n0 1:3\n");
    for (arguments, words) in [
        ("half.txt --detector ddm", &["half.txt, row 3", "0.5", "adwin"][..]),
        ("large.txt --detector hddm-a", &["row 2", "from 0 to 1", "adwin"]),
        ("words.csv", &["row 1", "`right` is not a loss"]),
        ("table.csv", &["--column", "kswin"]),
        ("table.csv --column mis", &["did you mean `miss`"]),
        ("table.csv --prediction guess --label miss", &["row 2", "two classes"]),
        ("table.csv --column miss --weight price", &["--weight"]),
        ("blank.csv", &["no row", "`error`"]),
        ("rows.svm", &["kswin"]),
        ("errors.txt --detector kswin --drop 0", &["no column"]),
        ("errors.txt --detector adwn", &["adwin"]),
        ("errors.txt --detector adwin:delta=2", &["`delta`", "below 1"]),
        ("errors.txt --detector kswin:window=900", &["`reference`"]),
    ] {
        bench.refuses(&format!("detect {arguments}"), words);
    }
    let (_, notes) = bench.expect(0, "detect half.txt --detector ddm --skip-bad-rows");
    assert!(notes.contains("skipped 1 row") && notes.contains("watched 2 rows"), "{notes}");
}
