//! Codes that parse as numbers.

use stream_core::{Persist, RowBuf, Task};
use stream_io::{Encoder, Schema};

use crate::{options, read, restored, resume, show};

/// The first feature of each row of a column of `values`, which is the same in CSV and JSON.
fn features(values: &[&str]) -> Vec<String> {
    let csv: String = values.iter().map(|value| format!("{value},1\n")).collect();
    let json: String =
        values.iter().map(|value| format!("{{\"v\":\"{value}\",\"y\":1}}\n")).collect();
    let [csv, json] = [read("t.csv", format!("v,y\n{csv}")), read("t.jsonl", json)];
    assert_eq!((csv.rows.len(), csv.shown()), (values.len(), json.shown()));
    assert!(!csv.notes.contains("mixes"), "{}", csv.notes);
    csv.shown().iter().map(|row| row[1..].trim().to_owned()).collect()
}

#[test]
fn a_leading_zero_makes_a_column_of_codes() {
    assert_eq!(features(&["90210", "01234", "1234"]), ["v=90210", "v=01234", "v=1234"]);
    let mostly = |usual: [&'static str; 2]| [&usual.repeat(250)[..], &["007"]].concat();
    assert_eq!(features(&mostly(["120", "345"]))[499..], ["v=345", "v=007"]);
    assert_eq!(features(&mostly(["12", "345"]))[499..], ["v:345", "v:7"]);
    read("t.csv", "zip,sold\n01234,1\n02345,0\n").has_rows(&["+ zip=01234", "- zip=02345"]);
}

#[test]
fn zeros_fractions_and_padded_decimals_are_numbers() {
    assert_eq!(features(&["0", "0.5", "10"]), ["", "v:0.5", "v:10"]);
    assert_eq!(features(&["01.50", "02.00"]), ["v:1.5", "v:2"]);
    assert_eq!(features(&["007", "12.5"]), ["v:7", "v:12.5"]);
    assert_eq!(features(&["05", "-05"]), ["v:5", "v:-5"]);
}

#[test]
fn digits_around_a_letter_e_are_codes() {
    let sorted = [&["9E3538", "9E12"].repeat(600)[..], &["AA1"]].concat();
    assert_eq!(features(&sorted)[1198..], ["v=9E3538", "v=9E12", "v=AA1"]);
    assert_eq!(features(&["9E12", "9E13"]), ["v=9E12", "v=9E13"]);
    assert_eq!(features(&["9e3538"]), ["v=9e3538"]);
    assert_eq!(features(&["1E3", "20", "300"]), ["v:1000", "v:20", "v:300"]);
    assert_eq!(features(&["1E+03", "2.5E3", "1e3"]), ["v:1000", "v:2500", "v:1000"]);
}

#[test]
fn rows_that_come_one_at_a_time_show_their_codes_even_across_a_save() {
    let latest = |values: &[&str]| {
        let (mut schema, mut row) = (Schema::default(), RowBuf::default());
        for value in values {
            let mut encoder = Encoder::default();
            encoder.push_json(&format!("{{\"v\":{value}}}")).unwrap();
            encoder.encode(&mut schema, &mut row).unwrap();
            schema = restored(&schema.saved_state()).unwrap();
        }
        show(row.as_row(), &schema)
    };
    assert_eq!(latest(&["\"01234\"", "\"90210\""].repeat(100)), " v=90210");
    assert_eq!(latest(&["\"90210\"", "\"10001\"", "\"01234\""]), " v=01234");
    assert_eq!(latest(&["\"9E12\""]), " v=9E12");
    assert_eq!(latest(&["90210", "\"01234\""]), " v:1234");
    assert_eq!(latest(&[&["\"007\""][..], &["\"1.5\""; 8]].concat()), " v:1.5");
}

#[test]
fn a_column_that_was_learned_as_numbers_stays_so() {
    let trained = read("t.csv", format!("v,y\n{}", "90210,1\n".repeat(128)));
    resume("t.csv", "v,y\n01234,1\n", &options(""), trained.saved()).has_rows(&["+ v:1234"]);
}

#[test]
fn labels_that_are_codes_are_classes() {
    let text = (0..60).fold("x,y\n".to_owned(), |text, n| text + &format!("1,{:04}\n", n * 37));
    let mut inferring = options("");
    inferring.infers_task = true;
    let schema = resume("t.csv", text, &inferring, None).schema;
    assert_eq!((schema.task(), schema.class_names().nth(1)), (Task::Multiclass, Some("0037")));
}
