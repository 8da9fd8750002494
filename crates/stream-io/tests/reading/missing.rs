//! Words such as `NA`, which are missing in CSV and values in a format that has nulls.

use stream_core::RowBuf;
use stream_io::{Encoder, Schema};

use crate::{options, read, read_with, restored, resume, show};

const REGIONS: &str = "from,x,label\nNA,1,NA\nEU,NA,EU\n,2,AS\nNA,3,\nEU,4,NA\n";
const MULTICLASS: &str = r#""task": "multiclass""#;

#[test]
fn a_string_of_json_is_never_null() {
    let text = "{\"from\":\"NA\",\"x\":1,\"label\":\"NA\"}\n\
                {\"from\":\"null\",\"x\":\"NA\",\"label\":\"EU\"}\n\
                {\"from\":NaN,\"x\":NaN,\"label\":null}\n";
    read("t.jsonl", text).has_rows(&["- from=NA x:1", "+ from=null x:?", "? x:?"]);

    let (mut encoder, mut schema, mut row) =
        (Encoder::default(), Schema::default(), RowBuf::default());
    encoder.push_json(r#"{"from":"NA"}"#).unwrap();
    encoder.encode(&mut schema, &mut row).unwrap();
    assert_eq!(show(row.as_row(), &schema), " from=NA");
}

#[test]
fn a_label_that_is_lost_to_a_word_is_named_once() {
    let outcome = read_with("t.csv", REGIONS, MULTICLASS);
    assert_eq!(outcome.labels(), [None, Some(0.0), Some(1.0), None, None]);
    outcome.says("the label `NA` is read as missing").says("--missing ''");
    assert_eq!(outcome.notes.matches("read as missing").count(), 1);
    assert!(!read("t.csv", "x,y\n1,1\n2,\n").notes.contains("--missing"));
}

#[test]
fn the_option_sets_the_list_and_the_model_keeps_it() {
    let none = read_with("t.csv", REGIONS, &format!(r#"{MULTICLASS}, "missing": [""]"#));
    assert_eq!(none.labels(), [Some(0.0), Some(1.0), Some(2.0), None, Some(0.0)]);
    assert_eq!(none.shown()[..3], ["- from=NA x:1", "+ from=EU x:?", "- x:2"]);

    let text = "x,from,y\n1,NA,1\n-999,unknown,0\n-999.0,EU,-999\nunknown,?,1\n";
    let expected = ["+ x:1 from=NA", "- x:?", "? from=EU x:?", "+ from=? x:?"];
    let first = read_with("t.csv", text, r#""missing": ["-999", "unknown"]"#);
    first.has_rows(&expected).says("besides empty cells: -999, unknown");
    resume("t.csv", text, &options(""), first.saved()).has_rows(&expected);
    read_with("t.csv", "unknown,1\n2,0\n", r#""missing": ["unknown"]"#)
        .has_rows(&["+ 0:?", "- 0:2"]);
}

#[test]
fn a_format_with_nulls_refuses_a_list() {
    for (name, text) in [("t.jsonl", "{\"x\":-999,\"y\":1}\n"), ("t.svm", "1 1:-999\n")] {
        read_with(name, text, r#""missing": ["-999"]"#).fails_with(&["--missing is for CSV"]);
    }
}

#[test]
fn a_word_that_the_model_knows_is_a_value_in_csv_too() {
    let trained =
        read("t.jsonl", "{\"from\":\"NA\",\"y\":\"NA\"}\n{\"from\":\"EU\",\"y\":\"EU\"}\n");
    resume("t.csv", "from,y\nNA,NA\nN/A,EU\n", &options(""), trained.saved())
        .has_rows(&["- from=NA", "+"]);
    read_with("t.csv", "x,y\n1,NA\n2,EU\n", r#""positive": "NA""#).has_rows(&["+ x:1", "- x:2"]);
}

#[test]
fn an_earlier_model_goes_on_taking_the_words_for_nulls() {
    let mut schema = restored(include_bytes!("../fixtures/schema_of_version_1")).ok();
    let line = "{\"at\":\"2024-03-13\",\"x\":2,\"from\":\"NA\",\"y\":\"NA\"}\n";
    for _ in 0..2 {
        let later = resume("t.jsonl", line.repeat(100), &options(""), schema);
        later.has_rows(&["? x:2 at:weekday=Wed:1 at:month=Mar:1 from:?"; 100]);
        schema = later.saved();
    }
}
