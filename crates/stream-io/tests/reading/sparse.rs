//! LIBSVM, Vowpal Wabbit text and JSON Lines.

use crate::{read, read_with};

#[test]
fn libsvm_is_read_however_it_is_spaced() {
    for text in [
        "1 0:2 7:0.5\n-1\n",
        "1 7:0.5 0:2\n-1",
        "# about\n\n+1  0:2\t7:.5 # note\n\n-1.0 3:0\n\n",
        "1 qid:4 0:2e0 7:+0.50 \r\n-1 qid:4\r\n",
        "\u{feff}1 0:2 07:0.5\r-1\r",
    ] {
        read("rows.txt", text).has_rows(&["+ 0:2 7:0.5", "-"]).says("format: LIBSVM");
    }
}

#[test]
fn libsvm_keeps_extreme_and_missing_values() {
    let text = "1 1:1\n1 1:5e19 2:1e308 4000000000:1\n0 1:NaN\n2:1\n";
    let outcome = read("a.svm", text);
    outcome.has_rows(&["+ 1:1", "+ 1:5e19 2:1e308 4000000000:1", "- 1:?", "? 2:1"]);
    assert_eq!(outcome.schema.feature_count(), 3);
}

#[test]
fn a_bad_libsvm_row_is_placed_and_the_rows_before_it_are_kept() {
    for (bad, cause) in [
        ("2:abc", "`2:abc` has no finite number"),
        ("2:inf", "`2:inf` has no finite number"),
        ("2:1e999", "no finite number"),
        ("2:", "no finite number"),
        ("2:1,5", "no finite number"),
        ("x:1", "does not start with an index"),
        ("99999999999999999999:1", "at most 18 digits"),
        ("2", "is not index:value"),
        ("2:1 2:3", "occurs twice"),
    ] {
        let text = format!("1 1:1\n\n1 0:5 {bad}\n0 3:1\n");
        let stopped = read("a.svm", &text);
        stopped.fails_with(&["a.svm, line 3", cause, "--skip-bad-rows"]);
        assert_eq!(stopped.shown(), ["+ 1:1"]);

        let skipping = read_with("a.svm", &text, r#""skip-bad-rows": true"#);
        skipping.has_rows(&["+ 1:1", "- 3:1"]).says("skipped a.svm, line 3");
        assert_eq!((skipping.skipped, skipping.schema.feature_count()), (1, 2));
    }
}

#[test]
fn libsvm_indices_serve_as_column_names() {
    let members = r#""drop": ["1"], "categorical": ["2"], "weight": "3""#;
    read_with("a.svm", "1 1:9 2:7 3:2 4:1\n", members).has_rows(&["+*2 2=7 4:1"]);
    read_with("a.svm", "1 1:9\n", r#""drop": ["age"]"#).fails_with(&["no column `age`"]);
}

#[test]
fn vw_has_namespaces_weights_and_tags() {
    let text = "1 2 'first|a x:0.5 y |b:2 x | z 7:3\n second|a y y\n-1 1 0.3 |a x:0\n\n\n";
    let outcome = read("log", text);
    outcome.has_rows(&["+*2 a^x:0.5 a^y:1 b^x:2 z:1 7:3", "? a^y:2", "-"]);
    outcome.says("Vowpal Wabbit").says("initial predictions");
    assert_eq!(outcome.ids, ["first", "second", ""]);
    read_with("a.vw", "1 |a x |b x y\n", r#""drop": ["a", "b^y"]"#).has_rows(&["+ b^x:1"]);
}

#[test]
fn vw_faults_are_named() {
    read("a.vw", "1 | x:inf\n").fails_with(&["line 1", "`x:inf`"]);
    read("a.vw", "1 x:1 y:2\n").fails_with(&["put a | before"]);
    read("a.vw", "1 -2 | x\n").fails_with(&["`-2` is not a row weight"]);
    read("a.vw", "1|a x\n").has_rows(&["? a^x:1"]).says("is a tag and not a label");
}

#[test]
fn json_keys_may_move_nest_or_be_absent() {
    let text = r#"{"age": 41, "user": {"job": "nurse"}, "x": [1, 2], "ok": true}

        {"ok": false, "user": {"job": "pilot"}, "age": "7", "new": null}
        {"age": NaN}"#;
    read("rows", text).has_rows(&[
        "+ age:41 user.job=nurse x.0:1 x.1:2",
        "- age:7 user.job=pilot new:?",
        "? age:?",
    ]);
}

#[test]
fn json_faults_are_named() {
    let after_good = |line: &str| read("a.jsonl", format!("{{\"a\":1,\"y\":1}}\n{line}\n"));
    after_good(r#"{"a":1,"y""#).fails_with(&["line 2", "not a JSON object"]);
    after_good(r#"{"a":"old"}"#).fails_with(&["line 2, column `a`", "`old` is not a number"]);
    after_good(r#"{"a":Infinity}"#).fails_with(&["not a finite number"]);
    after_good(r#"{"a":1,"a":2}"#).fails_with(&["occurs twice"]);
    read("a.json", "[\n{\"a\":1}\n]").fails_with(&["not JSON Lines", "jq"]);
}

#[test]
fn long_json_integers_keep_their_digits() {
    let outcome = read_with("a.jsonl", r#"{"key":9007199254740993,"a":1,"y":1}"#, r#""id": "key""#);
    assert_eq!(outcome.ids, ["9007199254740993"]);
}
