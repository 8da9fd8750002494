//! Clocks, label times and joins.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::workbench::{Workbench, column};

const TIMED: &str = "--time placed --label-time known --id order";
const JOINED: &str = "--time placed --join --id order";

/// The same orders as `rows.csv`, with label times, and as events in `events.csv` and
/// `events.jsonl`. They are a minute apart.
fn orders() -> Workbench {
    let (bench, mut rng) = (Workbench::new(), ChaCha8Rng::seed_from_u64(1));
    let (mut rows, mut events) = (String::from("order,placed,price,label,known\n"), Vec::new());
    for id in 0..1500_u64 {
        let (placed, price) = (1_700_000_000 + 60 * id, rng.random_range(1..100));
        let label = u8::from((price + rng.random_range(0..30) < 60) == (id < 900));
        let known = placed + rng.random_range(1..[9000, 2000][usize::from(label)]);
        rows += &format!("o{id},{placed},{price},{label},{known}\n");
        let json = format!(r#"{{"order":"o{id}","placed":{placed},"price":{price}}}"#);
        events.push((placed, id, format!("o{id},{placed},{price},\n"), json + "\n"));
        let json = format!(r#"{{"order":"o{id}","label":{label}}}"#);
        events.push((known, id, format!("o{id},{known},,{label}\n"), json + "\n"));
    }
    events.sort();
    bench.write("rows.csv", rows);
    let csv: String = events.iter().map(|event| &*event.2).collect();
    bench.write("events.csv", format!("order,placed,price,label\n{csv}"));
    bench.write("events.jsonl", events.iter().map(|event| &*event.3).collect::<String>());
    bench
}

fn served(bench: &Workbench, arguments: &str) -> Vec<String> {
    column(&bench.ok(&format!("{arguments} --predictions -")), "probability")
}

#[test]
fn label_times_and_events_give_the_same_predictions() {
    let bench = orders();
    let expected = served(&bench, &format!("run rows.csv {TIMED}"));
    assert!(served(&bench, &format!("run events.csv {JOINED}")) == expected);
    assert!(served(&bench, &format!("run events.jsonl {JOINED}")) == expected);
}

#[test]
fn a_delay_by_the_clock_is_a_delay_in_rows_that_come_evenly() {
    let bench = orders();
    let with = |delay| {
        served(&bench, &format!("run rows.csv --time placed --drop order,known --delay {delay}"))
    };
    assert!(with("30m") == with("29") && with("30m") != with("30"));
}

#[test]
fn a_loaded_model_goes_on_with_its_clock_its_join_and_its_waiting_rows() {
    let bench = orders();
    let start = format!("{JOINED} --wait 2h --default-label 0");
    let unbroken = served(&bench, &format!("run events.csv {start}"));
    let events = bench.read("events.csv");
    let lines: Vec<_> = events.split_inclusive('\n').collect();
    bench.write("first.csv", lines[..1234].concat());
    bench.write("second.csv", lines[0].to_owned() + &lines[1234..].concat());
    let mut resumed = served(&bench, &format!("run first.csv {start} --save m"));
    assert!(bench.ok("inspect m").contains("by id, awaited for 2h and then 0"));
    resumed.extend(served(&bench, "run second.csv --load m"));
    assert!(resumed == unbroken);
    assert_eq!(served(&bench, "predict m rows.csv").len(), 1500);
    assert_eq!(served(&bench, "predict m events.csv --join").len(), 1500);
}

#[test]
fn results_carry_times() {
    let bench = orders();
    let summary = bench.json(&format!(
        "run rows.csv {TIMED} --learner restart --predictions p.csv --report r.html"
    ));
    let times = column(&bench.read("p.csv"), "time");
    assert_eq!(times[0], "2023-11-14 22:13:20");
    assert_eq!(summary["clock"], times[1499]);
    let drift = summary["drift_rows"][0].as_u64().unwrap() as usize;
    assert!(
        [&times[drift - 1], &times[drift]].iter().any(|time| summary["drift_times"][0] == **time)
    );
    assert!(bench.read("r.html").contains("15 Nov 12:00"));
}

#[test]
fn compare_and_experiments_time_labels_as_run_does() {
    let bench = orders();
    let flags = format!("{TIMED} --wait 1h --default-label 0");
    let errors = bench.json(&format!("run rows.csv {flags}"))["errors"].clone();
    assert_eq!(
        bench.json(&format!("compare rows.csv {flags} --learners auto"))[0]["errors"],
        errors
    );
    let study = r#"
        wait = "1h"
        default-label = 0
        learners = ["auto"]
        streams = [{ file = "rows.csv", read = { time = "placed", label-time = "known", id = "order" } }]"#;
    bench.write("study.toml", study);
    bench.ok("experiment study.toml --out a");
    assert_eq!(column(&bench.read("a/runs.csv"), "errors"), [errors.to_string()]);
    bench.write("study.toml", "delay = \"6h\"\nlearners = [\"auto\"]\nstreams = [\"sea\"]");
    bench.refuses("experiment study.toml", &["line 3", "`delay` of 6h needs a clock"]);
}

#[test]
fn contradictions_are_refused_with_a_remedy() {
    let bench = orders();
    let cases = [
        ("--label-time known", "name the column of row times with --time"),
        ("--delay 6h", "needs a clock"),
        ("--delay 6x", "such as 90s, 6h or 2d"),
        ("--join", "name their column with --id"),
        ("--time placed --label-time known --join --id order", "two ways"),
        ("--time placed --label-time known --delay 5", "leave out one"),
        ("--time known --label-time placed", "swapped"),
        ("--time placed --label-time placed", "only one of"),
        ("--time order", "is not a date or time"),
        ("--default-label 0", "needs --wait"),
        ("--wait 5 --default-label maybe", "give 0 or 1"),
        ("--wait 5", "nothing to wait for"),
        ("--wait 5 --delay 6", "lengthen the wait"),
    ];
    for (flags, remedy) in cases {
        bench.refuses(&format!("run rows.csv {flags} --save m"), &[remedy]);
        assert!(!bench.path("m").exists(), "{flags}");
    }
    bench.refuses("detect rows.csv --time placed", &["leave out --time"]);
}

#[test]
fn a_bad_time_is_placed_and_the_rows_before_it_are_kept() {
    let bench = Workbench::new();
    let flags = "--time at --label-time known --save m";
    for (row, column) in [
        ("2024-02-30,1,0,2024-03-05", "`at`"),
        ("2024-03-04,1,0,2024-03-01", "`known`"),
        (",1,0,2024-03-05", "`at`"),
    ] {
        bench.write(
            "t.csv",
            format!("at,x,y,known\n2024-03-01,1,0,2024-03-09\n2024-03-02,2,1,2024-03-02\n{row}\n"),
        );
        bench.refuses(&format!("run t.csv {flags}"), &["line 4", column, "--skip-bad-rows"]);
        let saved = bench.json("inspect m");
        assert_eq!((&saved["rows_learned"], &saved["pending_rows"]), (&1.into(), &1.into()));
        assert_eq!(bench.json(&format!("run t.csv {flags} --skip-bad-rows"))["skipped_rows"], 1);
    }
}

#[test]
fn events_that_are_read_as_rows_draw_one_warning() {
    let (_, notes) = orders().expect(0, "run events.csv --id order");
    assert_eq!(notes.matches("need --join").count(), 1);
}
