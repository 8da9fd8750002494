//! Which task the first labels show, and what a class or a number is in each format.

use stream_core::Task::{self, Binary, Multiclass, Regression};
use stream_io::{ReadOptions, Value};

use crate::{Outcome, options, read, read_with, resume};

fn inferring(members: &str) -> ReadOptions {
    let mut options = options(members);
    options.infers_task = true;
    options
}

fn table(labels: impl IntoIterator<Item = impl ToString>) -> String {
    labels
        .into_iter()
        .fold("x,y\n".to_owned(), |text, label| text + "1," + &label.to_string() + "\n")
}

fn infer(text: &str) -> Outcome {
    resume("-", text, &inferring(""), None)
}

/// The labels of 3,000 rows.
fn labels(label: impl Fn(usize) -> String) -> String {
    table((0..3000).map(label))
}

fn cycle(values: &str) -> impl Fn(usize) -> String {
    move |row| values.split(' ').cycle().nth(row % 840).unwrap().to_owned()
}

/// The same, but for one row in `every`.
fn mostly(values: &str, every: usize, other: impl Fn(usize) -> String) -> String {
    labels(|row| if row % every == every - 1 { other(row) } else { cycle(values)(row) })
}

#[test]
fn the_first_labels_decide() {
    let cases: [(&str, String, Task); 22] = [
        ("yes and no", labels(cycle("yes no No")), Binary),
        ("two fractions", labels(cycle("0.5 1.5")), Binary),
        ("a typo", mostly("yes no", 700, |_| "yse".into()), Binary),
        ("a stray number", mostly("0 1", 700, |_| "11".into()), Binary),
        ("a stray fraction", mostly("1 -1", 700, |_| "0.1".into()), Binary),
        ("mixed spellings", labels(cycle("yes no Y N")), Binary),
        ("a typo in a few rows", table("yes no no yse no".split(' ')), Binary),
        ("signs", labels(cycle("-1 0 1")), Multiclass),
        ("a common third", labels(cycle("yes no no yes maybe")), Multiclass),
        ("ratings", labels(cycle("1.0 5.0 4.0 3.0")), Multiclass),
        ("status codes", labels(cycle("200 200 404 500")), Multiclass),
        ("a hundred codes", labels(|row| (row * 7 % 100).to_string()), Multiclass),
        ("sorted classes", labels(|row| format!("kind {}", row / 1200)), Multiclass),
        ("a thousand in turn", labels(|row| format!("c{}", row % 1000)), Multiclass),
        ("several labels a row", "1,2 1:1\n3 1:1\n1,3 1:1\n".to_owned(), Multiclass),
        ("fractions", labels(cycle("0.5 1 2")), Regression),
        ("ages", labels(|row| (18 + row * 7 % 60).to_string()), Regression),
        ("many zeros", mostly("0", 97, |row| row.to_string()), Regression),
        ("zeros first", labels(|row| row.saturating_sub(2000).to_string()), Regression),
        ("money", labels(|row| format!("\"${row},000\"")), Regression),
        ("a few prices", table([250, 410, 399]), Regression),
        ("one row of a slow pipe", table([3.7]), Regression),
    ];
    for (name, text, task) in cases {
        let outcome = infer(&text);
        assert_eq!(outcome.schema.task(), task, "{name}");
        outcome.says(&format!("task: {task}, as ")).says("--task overrules");
        assert!(task == Binary || outcome.error.is_none(), "{name}: {:?}", outcome.error);
    }
}

#[test]
fn a_reader_on_its_own_stays_binary_and_options_keep_their_meaning() {
    let text = labels(cycle("a b c"));
    read("-", &text).fails_with(&["more than two classes", "--task multiclass"]);
    assert_eq!(resume("-", &text, &inferring(r#""positive": "b""#), None).schema.task(), Binary);
    let skipping = resume("-", &text, &inferring(r#""skip-bad-rows": true"#), None);
    assert_eq!(skipping.says("add --task multiclass").skipped, 1000);
    read_with("-", &text, r#""task": "multiclass", "positive": "b""#).fails_with(&["--positive"]);
    let codes = labels(|row| (row % 500).to_string());
    assert_eq!(
        resume("-", codes, &inferring(r#""categorical": ["y"]"#), None).schema.task(),
        Multiclass
    );
}

#[test]
fn a_stray_is_an_error_and_numbers_are_never_to_be_skipped() {
    let typo = infer(&mostly("yes no", 700, |_| "yse".into()));
    assert_eq!(typo.fails_with(&["line 701", "`yse`", "--skip-bad-rows"]).rows.len(), 699);
    let as_binary = read_with("-", labels(cycle("1.5 2 7")), r#""task": "binary""#);
    let word = infer(&mostly("1.5 2 7", 700, |_| "abc".into()));
    as_binary.fails_with(&["--task regression"]);
    word.fails_with(&["line 701", "`abc` is not a number"]);
    for outcome in [as_binary, word] {
        assert!(!outcome.error.unwrap().to_string().contains("--skip-bad-rows"));
    }
    // On its own, that flag would make the run binary.
    infer(&(labels(cycle("1.5 2 7")) + "dear,3\n"))
        .fails_with(&["--task regression with --skip-bad-rows"]);
}

#[test]
fn identifiers_are_refused_at_the_limit() {
    let ids = |rows: std::ops::Range<u32>| rows.map(|row| format!("order-{row}"));
    assert_eq!(infer(&table(ids(0..4096))).schema.class_names().len(), 4096);
    let at_once = infer(&table(ids(0..5000)));
    assert!(at_once.fails_with(&["column `y`", "more than 4096 classes"]).rows.is_empty());
    let late = infer(&table((0..2000).map(cycle("a b c")).chain(ids(0..5000))));
    assert_eq!(late.fails_with(&["more than 4096 classes"]).rows.len(), 2000 + 4093);
}

#[test]
fn classes_and_numbers_are_the_same_in_every_format() {
    let arff = "@relation r\n@attribute 0 real\n@attribute y real\n@data\n";
    let formats = [
        ("0,y\n", "2,LABEL", ""),
        ("", "LABEL 0:2", ""),
        ("", "LABEL | 0:2", ""),
        ("", r#"{"0": 2, "y": LABEL}"#, "null"),
        (arff, "2,LABEL", "?"),
        (arff, "{0 2, 1 LABEL}", "?"),
    ];
    let tasks = [
        (["7", "3", "7.0", "5"], [0.0, 1.0, 0.0, 2.0]),
        (["-0.25", "1e6", "0", "3"], [-0.25, 1e6, 0.0, 3.0]),
    ];
    for ((head, line, missing), (labels, targets)) in
        formats.into_iter().flat_map(|f| tasks.map(|t| (f, t)))
    {
        let lines =
            labels.into_iter().chain([missing]).map(|label| line.replace("LABEL", label) + "\n");
        let outcome = infer(&(head.to_owned() + &lines.collect::<String>().repeat(300)));
        assert!(outcome.error.is_none() && outcome.shown().iter().all(|row| &row[1..] == " 0:2"));
        let expected: Vec<_> = targets.map(Some).into_iter().chain([None]).collect();
        assert_eq!(outcome.labels(), expected.repeat(300), "{line}");
    }
}

#[test]
fn a_decimal_comma_and_a_declared_type_are_heeded() {
    assert_eq!(
        infer("x;y\n1;2,5\n2;1.000,25\n3;-\n4;7\n").labels(),
        [Some(2.5), Some(1000.25), None, Some(7.0)]
    );
    let nominal =
        "@relation r\n@attribute x real\n@attribute y {0.5,1.5,2.5}\n@data\n1,0.5\n1,1.5\n1,2.5\n";
    assert_eq!(infer(nominal).schema.task(), Multiclass);
}

#[test]
fn classes_keep_their_spelling_and_their_numbers_in_a_saved_schema() {
    let first = infer(&table("Köln 007 7 7.00 a A TRUE 2.5".split(' ')));
    first.says("`A` differs from another only in letter case");
    let next =
        resume("-", table("true Ko\u{308}ln new 7".split(' ')), &inferring(""), first.saved());
    assert_eq!(next.labels(), [5.0, 0.0, 7.0, 2.0].map(Some));
    let names: Vec<_> = next.schema.class_names().collect();
    assert_eq!(names, ["Köln", "007", "7", "a", "A", "TRUE", "2.5", "new"]);
    let values = [Value::Text("007"), Value::Number(7.0), Value::Flag(true), Value::Number(2.5)];
    assert_eq!([1, 2, 5, 6].map(|class| next.schema.class_value(class).unwrap()), values);
    resume("-", table([1]), &options(r#""task": "regression""#), first.saved())
        .fails_with(&["contradicts"]);
}
