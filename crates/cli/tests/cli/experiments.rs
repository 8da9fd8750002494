//! `driftline experiment`.

use crate::workbench::{Workbench, column};

const STUDY: &str = r#"
seed = 7
repeats = 3
streams = ["sea:rows=2000", { name = "shop", file = "shop.csv", read = { drop = ["order"] } }]
learners = ["ftrl-adp", { spec = "ftrl-dp:l1=0", grid = { decay = [0.8, 0.9] } }]
"#;

fn study() -> Workbench {
    let bench = Workbench::with_shop();
    bench.write("study.toml", STUDY);
    bench
}

fn results(bench: &Workbench, folder: &str) -> Vec<Vec<u8>> {
    let parquet = cfg!(feature = "parquet").then_some("runs.parquet");
    let files = ["runs.csv", "tables.md", "tables.tex", "report.html"].into_iter().chain(parquet);
    files.map(|file| bench.bytes(&format!("{folder}/{file}"))).collect()
}

#[test]
fn the_tables() {
    let bench = study();
    bench.ok("experiment study.toml");
    insta::assert_snapshot!(bench.read("results/study/tables.md"));
}

#[test]
fn a_run_can_be_repeated_by_hand_from_its_seed() {
    let bench = study();
    bench.write("study.toml", format!("delay = 20\n{STUDY}"));
    bench.ok("experiment study.toml --out a");
    let runs = bench.read("a/runs.csv");
    let [learner, seed, errors] =
        ["learner", "seed", "errors"].map(|name| column(&runs, name).swap_remove(4));
    bench.ok(&format!("generate sea:rows=2000 --seed {seed} --output sea.svm"));
    assert_eq!(
        bench.json(&format!("run sea.svm --learner {learner} --delay 20"))["errors"].to_string(),
        errors
    );
}

#[test]
fn threads_and_shards_change_nothing() {
    let bench = study();
    bench.ok("experiment study.toml --out one --threads 1");
    bench.ok("experiment study.toml --out four --threads 4");
    bench.ok("experiment study.toml --out a --shard 1/3");
    bench.ok("experiment study.toml --out a --shard 3/3");
    bench.refuses("experiment study.toml --out a --merge", &["4 of 12 runs are missing"]);
    bench.ok("experiment study.toml --out b --shard 2/3");
    bench.ok("experiment study.toml --out merged --merge a b");
    assert!(
        results(&bench, "one") == results(&bench, "four")
            && results(&bench, "one") == results(&bench, "merged")
    );
    bench.refuses("experiment study.toml --shard 0/3", &["from 1 to N"]);
}

#[cfg(feature = "parquet")]
#[test]
fn the_parquet_file_holds_the_runs() {
    let bench = study();
    bench.ok("experiment study.toml --out a");
    let summary = bench.json("run a/runs.parquet --label stream --positive shop");
    assert_eq!([&summary["rows"], &summary["positives"]], [12, 3]);
}

#[test]
fn finished_runs_are_kept_and_stale_ones_are_not() {
    let bench = study();
    let finished_before = || {
        let (_, notes) = bench.expect(0, "experiment study.toml --out a --threads 1");
        notes
            .split("of which ")
            .nth(1)
            .unwrap()
            .split(' ')
            .next()
            .unwrap()
            .parse::<usize>()
            .unwrap()
    };
    assert_eq!(finished_before(), 0);
    let whole = results(&bench, "a");

    // What a crash leaves: five runs and a part of the sixth.
    let journal = bench.read("a/journal/1-of-1.jsonl");
    bench.write(
        "a/journal/1-of-1.jsonl",
        &journal[..journal.match_indices('\n').nth(5).unwrap().0 + 100],
    );
    assert_eq!([finished_before(), finished_before()], [5, 12]);
    assert!(results(&bench, "a") == whole);

    for (old, new, still_good) in [
        ("repeats = 3", "repeats = 4", 12),
        ("0.9]", "0.7]", 8),
        ("seed = 7", "seed = 8", 0),
        ("seed = 7", "seed = 7\ndelay = 1", 0),
        ("\"order\"", "\"order\", \"colour\"", 9),
    ] {
        bench.write("study.toml", STUDY.replace(old, new));
        assert_eq!(finished_before(), still_good, "{new}");
    }
    bench.write("study.toml", STUDY);
    bench.write("shop.csv", bench.read("shop.csv").replacen("o1,7", "o1,8", 1));
    assert_eq!(finished_before(), 9);
}

#[test]
fn a_failed_run_does_not_lose_the_others() {
    let bench = study();
    bench.write("bad.svm", "1 1:1\n0 1:2\n".repeat(50_000) + "1 1:x\n");
    bench.write("study.toml", STUDY.replace("streams = [", "streams = [\"bad.svm\", "));
    bench.refuses("experiment study.toml --out a", &["3 runs failed", "line 100001"]);
    let statuses = column(&bench.read("a/runs.csv"), "status");
    assert_eq!(statuses, [vec!["failed"; 3], vec!["ok"; 12]].concat());
    assert!(bench.read("a/tables.md").contains("Failed runs"));
}

#[test]
fn a_fault_is_reported_with_its_line_before_any_run() {
    let bench = study();
    for (old, new, words) in [
        ("repeats", "repeat", ["line 3", "`repeats`"]),
        ("repeats = 3", "repeats = 0", ["line 3", "nonzero"]),
        ("sea:", "see:", ["line 4", "did you mean `sea`"]),
        ("shop.csv", "shops.csv", ["line 4", "cannot read shops.csv"]),
        ("drop", "dorp", ["line 4", "`drop`"]),
        ("\"order\"", "\"odrer\"", ["line 4", "`order`"]),
        ("ftrl-adp", "ftrl-apd", ["line 5", "did you mean `ftrl-adp`"]),
        ("grid", "grids", ["line 5", "`grid`"]),
        ("0.9]", "9]", ["line 5", "at most 1"]),
        ("0.9]", "0.8]", ["line 5", "listed twice"]),
        ("[0.8, 0.9]", "[]", ["line 5", "combinations"]),
    ] {
        bench.write("study.toml", STUDY.replace(old, new));
        bench.refuses("experiment study.toml --out a", &words);
        assert!(!bench.path("a").exists());
    }
}
