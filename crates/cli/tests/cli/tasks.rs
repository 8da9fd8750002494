//! Many classes and numbers, through every command.

use serde_json::{Value, json};

use crate::workbench::{Workbench, column};

/// A label of each new task, the learner for it, and a label that no row has.
const TASKS: [(&str, &str, &str); 2] = [("kind", "naive-bayes", "none"), ("price", "rls", "0")];
const KINDS: [&str; 4] = ["small", "=1+1", "Köln, Süd", "late"];

/// The kind follows the size, with one that comes late, and the price is 100 + 20 * size + noise.
fn line(n: usize) -> (String, &'static str, f64) {
    let size = n * 7 % 9;
    let kind = KINDS[if n > 700 && size == 8 { 3 } else { size / 3 }];
    let at = |minutes| 1_700_000_000 + 60 * minutes;
    let cells = format!("o{n},{},{},{size}", at(n), at(n + n * 13 % 40));
    (cells, kind, (100 + 20 * size) as f64 + (n * n % 101) as f64 / 20.0 - 2.5)
}

fn table(label: &str, rows: std::ops::Range<usize>) -> String {
    let lines = rows.map(line).map(|(cells, kind, price)| match label {
        "kind" => format!("{cells},\"{kind}\"\n"),
        _ => format!("{cells},{price}\n"),
    });
    format!("order,at,known,size,{label}\n{}", lines.collect::<String>())
}

fn bench(label: &str) -> Workbench {
    let bench = Workbench::new();
    for (name, rows) in [("t.csv", 0..1500), ("a.csv", 0..611), ("b.csv", 611..1500)] {
        bench.write(name, table(label, rows));
    }
    bench
}

fn numbers(csv: &str, name: &str) -> Vec<f64> {
    column(csv, name).iter().map(|cell| cell.parse().unwrap()).collect()
}

const RUN: &str = "run t.csv --id order --drop at,known";

#[test]
fn classes_come_back_as_written_and_stay_text() {
    let bench = bench("kind");
    let summary = bench.json(&format!(
        "{RUN} --learner naive-bayes --predictions p.csv --all-probabilities --save m"
    ));
    let written = bench.read("p.csv");
    assert!(
        written.starts_with(
            "row,order,prediction,probability,label,probabilities\n1,o0,,0.0,small,{}\n"
        )
    );
    assert_eq!(column(&written, "prediction")[1494..1497], ["small", "Köln, Süd", "'=1+1"]);
    let last: Value = serde_json::from_str(&column(&written, "probabilities")[1494]).unwrap();
    assert_eq!(last["small"].as_f64(), Some(numbers(&written, "probability")[1494]));
    assert_eq!(last.as_object().unwrap().len(), 4);
    assert_eq!(
        (&summary["task"], &summary["classes"][3]["class"]),
        (&json!("multiclass"), &json!("late"))
    );
    let pairs = column(&written, "prediction").into_iter().zip(column(&written, "label"));
    let recent_errors = pairs.skip(500).filter(|(said, label)| said != label).count();
    assert_eq!(summary["recent_error_rate"], recent_errors as f64 / 1000.0);

    assert_eq!(bench.json("inspect m")["classes"], json!(["small", "Köln, Süd", "=1+1", "late"]));
    bench.write("new.csv", "size,order\n4,x\n0,y\n");
    assert_eq!(column(&bench.ok("predict m new.csv"), "prediction"), ["'=1+1", "small"]);
}

#[test]
fn a_misspelt_class_draws_a_warning() {
    let (bench, run) = (bench("kind"), format!("{RUN} --learner naive-bayes"));
    assert!(!bench.json(&run)["warnings"].to_string().contains("only one row"));
    bench.write("t.csv", bench.read("t.csv").replacen("small", "smal", 1));
    assert!(bench.json(&run)["warnings"].to_string().contains("`smal` has only one row"));
}

#[test]
fn a_number_comes_with_an_interval_of_the_coverage_asked_for() {
    let bench = bench("price");
    // These ends are knots. The noise is lumpy, so a level between two knots is off by some points.
    for (flag, wanted) in [("", 0.9), ("--coverage 0.6", 0.6)] {
        let summary = bench.json(&format!("{RUN} --learner rls {flag} --save m"));
        assert!((summary["coverage"].as_f64().unwrap() - wanted).abs() < 0.02, "{summary}");
        assert_eq!(bench.json("inspect m")["target_coverage"], wanted);
        let written = bench.ok("predict m t.csv");
        assert!(written.starts_with("row,order,prediction,lower,upper,label\n"));
        let [lower, upper, labels] =
            ["lower", "upper", "label"].map(|name| numbers(&written, name));
        let held =
            (0..1500).filter(|&row| (lower[row]..=upper[row]).contains(&labels[row])).count();
        assert!((held as f64 / 1500.0 - wanted).abs() < 0.1, "{held}");
    }
    let strongest = &bench.json("inspect m")["strongest_features"][0];
    assert!(
        strongest["name"] == "size" && (strongest["weight"].as_f64().unwrap() - 20.0).abs() < 0.1
    );
}

#[test]
fn the_default_learner_takes_both_and_beats_the_rivals() {
    for (label, ..) in TASKS {
        let summary = bench(label).json(RUN);
        assert!(summary["learner"].as_str().unwrap().contains("auto"));
        assert_eq!(summary["beaten_by"], json!([]), "{label}");
    }
}

#[test]
fn a_run_in_two_pieces_or_stopped_by_a_bad_row_ends_as_an_unbroken_one() {
    for (label, learner, default) in TASKS {
        let bench = bench(label);
        let timing =
            format!("--id order --time at --label-time known --wait 30m --default-label {default}");
        let job = format!("run t.csv {timing} --learner {learner}");
        let summary = bench.json(&format!("{job} --save whole --predictions whole.csv"));
        assert!(summary["arrivals"]["defaulted_rows"].as_u64() > Some(100));

        bench.ok(&format!("run a.csv {timing} --learner {learner} --save pieces"));
        bench.ok("run b.csv --load pieces --save pieces");
        assert!(bench.bytes("pieces") == bench.bytes("whole"), "{label}");

        let job = format!("{job} --save m --predictions p.csv --resume");
        bench.write(
            "t.csv",
            table(label, 0..1200) + "bad\n" + table(label, 1200..1500).split_once('\n').unwrap().1,
        );
        let task = summary["task"].as_str().unwrap();
        bench.refuses(&job, &["line 1202", "--skip-bad-rows"]);
        bench.ok(&format!("{job} --task {task} --skip-bad-rows"));
        assert!(
            bench.bytes("m") == bench.bytes("whole")
                && bench.read("p.csv") == bench.read("whole.csv")
        );
    }
}

#[test]
fn events_joined_by_id_get_the_answers_of_a_delay() {
    for (label, learner, _) in TASKS {
        let bench = bench(label);
        let events = (0..1500).map(|n: usize| {
            let row = json!({ "order": format!("o{n}"), "size": n * 7 % 9 }).to_string();
            let Some(earlier) = n.checked_sub(1100) else { return row + "\n" };
            let (_, kind, price) = line(earlier);
            let value = if label == "kind" { json!(kind) } else { json!(price) };
            format!("{row}\n{}\n", json!({ "order": format!("o{earlier}"), "label": value }))
        });
        bench.write("e.jsonl", events.collect::<String>());
        let joined =
            bench.ok(&format!("run e.jsonl --join --id order --learner {learner} --predictions -"));
        let delayed = bench.ok(&format!("{RUN} --delay 1100 --learner {learner} --predictions -"));
        assert_eq!(column(&joined, "prediction"), column(&delayed, "prediction"));
    }
}

#[test]
fn a_row_of_no_weight_is_scored_and_not_learned() {
    for (label, learner, _) in TASKS {
        let bench = bench(label);
        bench.write("w.csv", format!("weight\n{}{}", "1\n".repeat(611), "0\n".repeat(889)));
        let weighted = bench
            .ok(&format!("{RUN} --learner {learner} --weight-file w.csv --save m --predictions -"));
        assert_eq!(bench.json("inspect m")["rows_learned"], 611);
        bench.ok(&format!("run a.csv --id order --drop at,known --learner {learner} --save a"));
        assert_eq!(
            column(&weighted, "prediction")[611..],
            column(&bench.ok("predict a b.csv"), "prediction")
        );
    }
}

#[test]
fn a_change_of_rule_is_signalled() {
    let bench = Workbench::new();
    for (label, factor) in [("c", 1), ("", 1000)] {
        let row = |n: usize| {
            format!(
                "v{},{label}{}.5\n",
                n % 5,
                factor * ((n + n / 2000) % 5) + n % 2 * (factor - 1) / 99
            )
        };
        bench.write("t.csv", format!("x,y\n{}", (0..4000).map(row).collect::<String>()));
        let base = if label.is_empty() { "rls" } else { "naive-bayes" };
        let summary =
            bench.json(&format!("run t.csv --learner restart:base={base},detector=adwin"));
        let rows = summary["drift_rows"].as_array().unwrap();
        assert!(rows.iter().any(|row| (2000..2200).contains(&row.as_u64().unwrap())), "{summary}");
    }
}

#[test]
fn options_of_another_task_are_refused_with_the_reason() {
    let bench = bench("price");
    bench.write("kinds.csv", table("kind", 0..50));
    bench.ok(&format!("{RUN} --learner rls --save m"));
    for (arguments, words) in [
        ("run t.csv --learner ftrl-adp", ["the task is regression", "rls"]),
        ("run t.csv --learner rls --coverage 90", ["--coverage", "below 1"]),
        ("run t.csv --learner rls --threshold 0.2", ["--threshold", "binary"]),
        ("run t.csv --learner rls --all-probabilities", ["--all-probabilities", "multiclass"]),
        ("run t.csv --learner rls --scale", ["--scale", "leave it out"]),
        ("run t.csv --learner rsl", ["unknown learner", "rls"]),
        ("run t.csv --task regresion", ["unknown task", "regression"]),
        ("run t.csv --load m --task multiclass", ["contradicts", "regression"]),
        (
            "run t.csv --learner rls --delay 5 --wait 9 --default-label none",
            ["--default-label", "`none`"],
        ),
        ("run kinds.csv --coverage 0.8", ["--coverage", "regression"]),
        ("run kinds.csv --quantiles 0.5", ["--quantiles", "regression"]),
        ("run t.csv --quantiles 10,90", ["--quantiles", "below 1"]),
        ("run kinds.csv --learner rls", ["line 2", "not a number"]),
    ] {
        bench.refuses(arguments, &words);
    }
}

#[test]
fn compare_ranks_by_each_tasks_own_error() {
    for (label, key, rival) in [("kind", "error_rate", "majority"), ("price", "mae", "mean")] {
        let ranking = bench(label).json("compare a.csv --drop order,at,known");
        let places = ranking.as_array().unwrap();
        assert!(places.iter().map(|place| place[key].as_f64().unwrap()).is_sorted());
        assert!(places[1..].iter().any(|place| place["learner"] == rival));
    }
}

#[test]
fn an_experiment_ranks_learners_over_streams_of_every_task() {
    let bench = bench("price");
    let streams = r#"["sea:rows=300", "led:rows=300", "friedman:rows=300", { file = "t.csv", read = { drop = ["order", "at", "known"] } }]"#;
    bench.write(
        "e.toml",
        format!(
            "repeats = 2\ncoverage = 0.8\nstreams = {streams}\nlearners = ['sgd', 'no-change']"
        ),
    );
    let shown = bench.ok("experiment e.toml --out e");
    assert!(
        ["error in percent", "mean absolute error", "(mean)", "(majority)"]
            .iter()
            .all(|words| shown.contains(words))
    );
    let (runs, tables) = (bench.read("e/runs.csv"), bench.read("e/tables.md"));
    let alone = bench.json(&format!("{RUN} --learner sgd --coverage 0.8"));
    for key in ["mae", "coverage"] {
        assert_eq!(column(&runs, key)[12].parse().ok(), alone[key].as_f64());
    }
    assert_eq!(
        [0, 4, 8].map(|run| column(&runs, "task").remove(run)),
        ["binary", "multiclass", "regression"]
    );
    assert!(
        tables.contains("| streams | 4 | 4.00 |") && tables.contains("## Coverage"),
        "{tables}"
    );
    assert!(bench.expect(0, "experiment e.toml --out e").1.contains("14 had already finished"));

    bench.write("e.toml", format!("streams = {streams}\nlearners = ['rls']"));
    bench.refuses("experiment e.toml --out e", &["line 2", "`sea:rows=300`", "the task is binary"]);
}

#[test]
fn every_real_table_gets_its_task_with_no_flag() {
    let Some(data) = test_data::folder("the tasks of the real tables") else { return };
    let (bench, mut tables) = (Workbench::new(), 0);
    for task in ["binary", "multiclass", "regression"] {
        for entry in data.join("tables").join(task).read_dir().unwrap() {
            let mut command = bench.command("run --learner no-change");
            let output = command.arg(entry.unwrap().path()).output().unwrap();
            let notes = String::from_utf8(output.stderr).unwrap();
            assert!(
                output.status.success() && notes.contains(&format!("task: {task}, as")),
                "{notes}"
            );
            tables += 1;
        }
    }
    assert!(tables >= 16);
}
