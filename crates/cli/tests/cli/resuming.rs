//! `--resume`, and the other ways in which work is not lost.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::workbench::Workbench;

const JOB: &str = "run t.csv --skip-bad-rows --save m --checkpoint-every 300 --predictions p.csv";

/// Dates, text, a column whose kind is corrected late, and bad rows.
fn table(rows: std::ops::Range<u32>) -> String {
    let row = |n: u32| {
        let price = if n % 97 == 96 { "dear".to_owned() } else { (n * 7 % 31).to_string() };
        let late = match n {
            ..1500 => String::new(),
            1500 => "none".to_owned(),
            _ => format!("{}.5", n % 11),
        };
        let (minute, sold) =
            (format!("{:02}:{:02}", n / 600 % 24, n / 10 % 60), u8::from(n * 7 % 31 < 12));
        format!("2025-01-01 {minute},{price},note {n} on w{},{late},{sold}\n", n % 13)
    };
    format!("at,price,note,late,y\n{}", rows.map(row).collect::<String>())
}

fn files(bench: &Workbench) -> Vec<String> {
    let names = fs::read_dir(bench.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<_> = names.map(|name| name.into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_job_that_is_killed_again_and_again_ends_as_an_unbroken_one() {
    for (seed, start) in [(1, ""), (2, "--load m"), (3, "--load m --delay 40")] {
        let [unbroken, killed] = [(); 2].map(|()| {
            let bench = Workbench::new();
            bench.write("t.csv", table(0..50));
            if !start.is_empty() {
                bench.ok("run t.csv --save m");
            }
            bench.write("t.csv", table(50..9000));
            bench
        });
        unbroken.ok(&format!("{JOB} {start}"));
        let (mut rng, again) = (ChaCha8Rng::seed_from_u64(seed), format!("{JOB} {start} --resume"));
        for _ in 0..12 {
            let mut child =
                killed.command(&again).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            sleep(Duration::from_micros(rng.random_range(0..90_000)));
            child.kill().unwrap();
            assert!(matches!(child.wait().unwrap().code(), None | Some(0)));
        }
        killed.ok(&again);
        assert!(killed.ok(&again).contains("nothing was left to do"));
        assert!(
            ["m", "p.csv"].iter().all(|name| killed.bytes(name) == unbroken.bytes(name)),
            "{start}"
        );
        assert_eq!(files(&killed), files(&unbroken));
    }
}

#[test]
fn a_job_goes_on_past_a_mended_row_and_refuses_other_rows() {
    let (bench, job) = (Workbench::new(), "run t.csv --save m --predictions p.csv --resume");
    let mended = table(0..2000).replace("dear", "30");
    bench.write("t.csv", &mended);
    bench.ok("run t.csv --save whole --predictions whole.csv");
    bench.write("t.csv", mended.replace(",note 1800 ", "x,note 1800 "));
    bench.refuses(job, &["line 1802"]);
    let stopped = [bench.bytes("m"), bench.bytes("p.csv")];
    for other in [mended.replacen(",7,", ",8,", 1), table(0..50)] {
        bench.write("t.csv", other);
        bench.refuses(job, &["does not begin with the rows"]);
    }
    bench.write("t.csv", &mended);
    bench.refuses(&format!("{job} --delay 3"), &["other options"]);
    assert!([bench.bytes("m"), bench.bytes("p.csv")] == stopped);
    bench.ok(job);
    assert!(
        bench.bytes("m") == bench.bytes("whole")
            && bench.bytes("p.csv") == bench.bytes("whole.csv")
    );
    bench.write("t.csv", table(5..50));
    bench.refuses(job, &["another input"]);
}

#[test]
fn a_failed_run_keeps_the_model_that_it_replaces() {
    let bench = Workbench::with_shop();
    bench.ok("run shop.csv --save m");
    bench.ok("run shop.csv --save m");
    assert!(!bench.path("m.previous").exists());
    let good = bench.bytes("m");
    bench.write("bad.csv", "x,y\n1,1\n2,0\n3\n");
    bench.refuses("run bad.csv --save m", &["line 4", "kept as", "m.previous"]);
    bench.refuses("run bad.csv --save m", &["m.previous-2"]);
    assert!(bench.bytes("m.previous") == good);
}

#[test]
fn two_runs_cannot_save_one_model() {
    let bench = Workbench::with_shop();
    let mut first = bench
        .command("run - --save m --checkpoint-every 1")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    first.stdin.as_mut().unwrap().write_all(b"1 1:1\n").unwrap();
    while !bench.path("m").exists() {
        assert!(first.try_wait().unwrap().is_none());
        sleep(Duration::from_millis(5));
    }
    bench.refuses("run shop.csv --load m --save ./m", &["another run is saving"]);
    assert!(first.wait().unwrap().success());
    bench.ok("run shop.csv --save m");
}

#[test]
fn no_model_is_saved_with_rows_whose_predictions_are_lost() {
    let bench = Workbench::new();
    bench.ok("generate sea --rows 20000 --output sea.svm");
    let job = "run sea.svm --learner sgd --save m --checkpoint-every 500 --predictions p.csv";
    let script = format!("trap '' XFSZ; ulimit -f 100; exec \"$0\" {job}");
    let shell = Command::new("sh")
        .args(["-c", &script, env!("CARGO_BIN_EXE_driftline")])
        .current_dir(bench.path(""))
        .output();
    assert_eq!(shell.unwrap().status.code(), Some(2));
    let saved = bench.json("inspect m")["rows_seen"].as_u64().unwrap() as usize;
    assert!((500..bench.read("p.csv").lines().count() - 1).contains(&saved));
    bench.ok(&format!("{job} --resume"));
    assert!(bench.read("p.csv") == bench.ok("run sea.svm --learner sgd --predictions -"));
}

#[test]
fn outputs_that_are_one_file_by_other_names_are_refused() {
    let bench = Workbench::with_shop();
    fs::create_dir(bench.path("sub")).unwrap();
    bench.refuses("run shop.csv --save m --report sub/../m", &["would overwrite"]);
    fs::copy(bench.path("shop.csv"), bench.path("sub/runs.csv")).unwrap();
    bench.write("study.toml", "learners = [\"sgd\"]\nstreams = [\"sub/runs.csv\"]");
    bench.refuses("experiment study.toml --out sub", &["would overwrite"]);
}

#[test]
fn a_stored_run_that_this_build_would_not_give_is_done_again() {
    let bench = Workbench::new();
    bench.write("study.toml", "repeats = 1\nlearners = [\"sgd\"]\nstreams = [\"sea:rows=3000\"]");
    let notes = || bench.expect(0, "experiment study.toml --out a").1;
    notes();
    assert!(notes().contains("1 had already finished"));
    let journal = "a/journal/1-of-1.jsonl";
    bench.write(
        journal,
        bench
            .read(journal)
            .replace(r#""row":64,"scored":64,"errors":"#, r#""row":64,"scored":64,"errors":1"#),
    );
    assert!(notes().contains("0 had already finished"));
    assert!(notes().contains("1 had already finished"));
}
