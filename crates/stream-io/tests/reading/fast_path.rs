//! The fast path gives what the full parser gives. A byte-order mark, which is passed over at the
//! start of any line, sends that line to the full parser.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use stream_core::Persist;

use crate::{Outcome, options, read_with, resume};

const CELLS: &[&str] = &[
    "1",
    "0",
    "1",
    "0",
    "-2.5",
    "1e3",
    " 1",
    "1 ",
    "",
    "?",
    "NA",
    "01",
    "x",
    "x",
    "é",
    "true",
    "\"x\"",
    "'x'",
    "\"x,z\"",
    "'x,z'",
    "#",
    "1 %",
    "1\r",
    "inf",
    "longer than sixteen bytes",
];
const JSON: &[&str] = &[
    "1",
    "0",
    "1",
    "0",
    "-2.5",
    "1e3",
    "01",
    "1.",
    "1e999",
    "null",
    "true",
    "\"x\"",
    "\"x\"",
    "\" x\"",
    "\"1\"",
    "\"NA\"",
    "\"\"",
    "\"é\"",
    r#""\u0078""#,
    "[1]",
    "{\"c\":2}",
    "x",
    "",
];
const TIMES: &[&str] = &[
    "2024-03-01 10:00:00",
    "2024-03-01 00:00:00",
    "2024-03-01 23:59:60",
    "2024-03-01 24:00:00",
    "2024-03-01 10:20:30",
    "2024-03-01 10:00:00.5",
    "2024-03-01 23:00:00-02:00",
    "2024-03-01 01:00:00-02:00",
    "2024-03-02T23:30:00Z",
    "1969-12-31 10:00:00",
    "2024-03-02 10:00:00-03:00",
    "9999-01-01 10:00:00",
    "2024-04-01",
    "",
    "soon",
];
const WORDS: &[&str] = &[
    "a", "a:2", "b=x", "7", "7:0.5", "07", "a:0", "a:x", "a:", ":3", "|s", "|s:2", "|", "é",
    "a:NaN",
];
/// What follows an index; nothing stands for a value of 1.
const VALUES: &[&str] = &[
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    ":0",
    ":10",
    ":1.0",
    ":-2.5",
    ":1e3",
    ":0.1234567890123456789012345678901234567890",
    ":1 ",
];
const TASKS: [&str; 3] =
    [r#""positive": "1""#, r#""task": "multiclass""#, r#""task": "regression""#];
/// The ways to read the columns `key,when,a,b,y`.
const ROLES: [&str; 7] = [
    r#""drop": ["key", "when"]"#,
    r#""id": "key", "drop": ["when"]"#,
    r#""weight": "a", "drop": ["when"]"#,
    r#""time": "when""#,
    r#""hash-bits": 4, "time": "when""#,
    r#""id": "key", "join": true, "time": "when""#,
    r#""categorical": ["a"]"#,
];

/// The lines as they are and with marks, each after enough good ones for the fast path to begin.
fn both_ways(start: &str, lines: &[String]) -> [String; 2] {
    ["", "\u{feff}"].map(|mark| {
        lines.iter().fold(start.to_owned(), |text, line| format!("{text}{mark}{line}\n"))
    })
}

#[track_caller]
fn assert_same([fast, full]: [Outcome; 2], settings: &str) {
    assert_eq!(fast.error.as_ref().map(ToString::to_string), None, "{settings}");
    assert!(fast.rows.len() >= 100, "{settings}");
    let latest = |read: &Outcome| (read.shown().split_off(read.rows.len() - 45), read.skipped);
    assert_eq!(latest(&fast), latest(&full), "{settings}");
    assert!(fast.rows == full.rows, "{settings}");
    assert_eq!(fast.ids, full.ids, "{settings}");
    let [fast, full] = [fast, full].map(|read| read.schema.saved_state());
    assert!(fast == full, "the schemas differ under {settings}");
}

fn check(name: &str, start: &str, lines: &[String], roles: &[&str]) {
    let texts = both_ways(start, lines);
    for (role, task) in roles.iter().flat_map(|role| TASKS.map(|task| (role, task))) {
        let settings = format!(r#"{role}, {task}, "skip-bad-rows": true"#);
        assert_same(texts.each_ref().map(|text| read_with(name, text, &settings)), &settings);
    }
}

fn rows_of(cells: &'static [&'static str]) -> impl Strategy<Value = Vec<[&'static str; 5]>> {
    let row = (vec(select(cells), 4), select(TIMES));
    vec(row.prop_map(|(cells, time)| [cells[0], time, cells[1], cells[2], cells[3]]), 1..40)
}

/// The lines from which columns are judged are the same both ways.
const SAMPLED_PAIRS: usize = 512;
const GOOD_ROWS: &str = "k,2024-03-01 09:00:00,1,x,1\nk,2024-03-01 09:00:00,2,z,0\n";

proptest! {
    #![proptest_config(Config {
        cases: 24,
        max_shrink_iters: 200,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn in_csv_and_arff(rows in rows_of(CELLS)) {
        let lines: Vec<_> = rows.iter().map(|cells| cells.join(",")).collect();
        let good = GOOD_ROWS.repeat(SAMPLED_PAIRS);
        check("a.csv", &format!("key,when,a,b,y\n{good}"), &lines, &ROLES);
        let head = "@relation r\n@attribute key string\n@attribute when string\n\
                    @attribute a numeric\n@attribute b {x,z}\n@attribute y {0,1}\n@data\n";
        check("a.arff", &format!("{head}{good}"), &lines, &ROLES[..3]);
    }

    #[test]
    fn in_dates_besides_the_clock(rows in vec([select(TIMES), select(TIMES), select(TIMES)], 1..40)) {
        let good = [["2024-03-01 09:00:00", "2024-03-05", "2024-02-01"]; 2 * SAMPLED_PAIRS];
        let csv = |[when, due, seen]: &[&str; 3]| format!("{due},{when},{seen},1");
        let json = |[when, due, seen]: &[&str; 3]| {
            let due = if due.is_empty() { String::new() } else { format!(r#""due":"{due}","#) };
            format!(r#"{{"seen":"{seen}","when":"{when}",{due}"y":1}}"#)
        };
        type Line = fn(&[&str; 3]) -> String;
        let formats: [(_, _, Line); 2] =
            [("a.csv", "due,when,seen,y\n", csv), ("a.jsonl", "", json)];
        for (name, head, line) in formats {
            let start = good.iter().fold(head.to_owned(), |text, row| text + &line(row) + "\n");
            check(name, &start, &rows.iter().map(line).collect::<Vec<_>>(), &ROLES[3..5]);
        }
    }

    #[test]
    fn in_columns_that_a_model_knows_in_another_order(rows in rows_of(CELLS)) {
        let lines: Vec<_> = rows.iter().map(|cells| cells.join(",")).collect();
        let texts = both_ways(&format!("key,when,a,b,y\n{}", GOOD_ROWS.repeat(SAMPLED_PAIRS)), &lines);
        let trained = read_with("a.csv", "b,a,key,y\nx,1,k,1\nw,2,j,0\n", "");
        let settings = r#""drop": ["when"], "skip-bad-rows": true"#;
        let read = |text| resume("a.csv", text, &options(settings), trained.saved());
        assert_same(texts.map(read), settings);
    }

    #[test]
    fn in_json_lines(rows in rows_of(JSON), orders in vec(0..12_usize, 40)) {
        let line = |([key, when, a, b, y], order): (&[&str; 5], usize)| {
            let when = format!("\"{when}\"");
            let mut members = [("key", *key), ("when", &when), ("a", a), ("b", b), ("label", y)]
                .map(|(name, value)| format!("\"{name}\":{value}"))
                .to_vec();
            match order {
                0 => members.reverse(),
                1 => drop(members.remove(2)),
                2 => members.push(members[3].clone()),
                3 => members[3].insert(0, ' '),
                _ => {}
            }
            format!("{{{}}}", members.join(","))
        };
        let lines: Vec<_> = rows.iter().zip(orders).map(line).collect();
        let time = "2024-03-01 09:00:00";
        let good = [["\"k\"", time, "1", "\"x\"", "1"], ["\"k\"", time, "2", "\"z\"", "0"]];
        let good: String = good.iter().map(|cells| line((cells, 9)) + "\n").collect();
        check("a.jsonl", &good.repeat(SAMPLED_PAIRS), &lines, &ROLES);
    }

    #[test]
    fn in_lines_of_numbered_features(
        rows in vec((any::<bool>(), vec((select(&[0, 1, 1, 7, 90, 1000, 9_999_000_u64][..]), select(VALUES)), 0..30)), 1..20),
    ) {
        for (name, bar, one) in [("a.svm", "", ":1"), ("a.vw", " |", "")] {
            let line = |(label, steps): &(bool, Vec<(u64, &str)>)| {
                let mut index = 95;
                steps.iter().fold(format!("{}{bar}", u8::from(*label)), |line, (step, value)| {
                    index += step;
                    format!("{line} {index}{}", if value.is_empty() { one } else { value })
                })
            };
            let good = format!("1{bar} 1{one}\n0{bar} 2{one}\n").repeat(SAMPLED_PAIRS);
            check(name, &good, &rows.iter().map(line).collect::<Vec<_>>(), &[r#""drop": []"#]);
        }
    }

    #[test]
    fn in_vowpal_wabbit_text(
        rows in vec((select(&["1 ", "-1 ", "0 ", "1 2 't", "", "x "][..]), vec(select(WORDS), 0..6)), 1..40),
    ) {
        // Only a word that follows a space takes the fast path.
        let [fast, full] = [" ", " \x0c"].map(|space| {
            let line = |(head, words): &(&str, Vec<&str>)| {
                words.iter().fold(format!("{head}|"), |line, word| line + space + word) + "\n"
            };
            "1 | a 7\n-1 |s b=x\n".repeat(SAMPLED_PAIRS) + &rows.iter().map(line).collect::<String>()
        });
        for role in [r#""id": "tag""#, r#""hash-bits": 4"#, r#""drop": ["a"]"#] {
            let settings = format!(r#"{role}, "positive": "1", "skip-bad-rows": true"#);
            assert_same([&fast, &full].map(|text| read_with("a.vw", text, &settings)), &settings);
        }
    }
}
