//! Reading for a model that has seen rows before.

use stream_core::{Persist, Section, StateError, StateWriter};
use stream_io::Labels;

use crate::{Outcome, options, read, read_with, restored, resume};

const TEXT: &str = "age,leak,job,won\n1,9,nurse,yes\n2,9,pilot,no\n";

fn trained() -> Outcome {
    read_with("a.csv", TEXT, r#""drop": ["leak"]"#)
}

#[test]
fn columns_are_matched_by_name_in_any_order_and_format() {
    let first = trained();
    for (name, text) in [
        ("b.csv", TEXT),
        ("b.csv", "won,job,extra,age\nyes,nurse,5,1\nno,pilot,5,2\n"),
        ("b.csv", "1,9,nurse,yes\n2,9,pilot,no\n"),
        (
            "b.jsonl",
            "{\"job\":\"nurse\",\"won\":\"yes\",\"age\":1,\"leak\":9}\n{\"won\":false,\"job\":\"pilot\",\"age\":2}",
        ),
        (
            "b.arff",
            "@attribute job string\n@attribute won {no,yes}\n@attribute age real\n@data\nnurse,yes,1\npilot,no,2",
        ),
        ("b.vw", "1 | job=nurse age:1\n-1 | age:2 job=pilot leak:9\n"),
    ] {
        let later = resume(name, text, &options(""), first.saved());
        assert_eq!(later.rows, first.rows, "{text}: {:?}", later.error);
    }
}

#[test]
fn what_is_missing_is_named() {
    let later = |name, text| resume(name, text, &options(""), trained().saved());
    later("b.csv", "age,won\n1,yes\n").fails_with(&["missing here: job"]);
    later("b.csv", "age,job\n1,nurse\n").fails_with(&["label column `won` is missing"]);
    later("b.svm", "1 1:1\n").fails_with(&["trained on the columns age, job"]);
    let numbered = read("a.svm", "1 1:1\n").saved();
    resume("b.csv", TEXT, &options(""), numbered).fails_with(&["knows none of the columns"]);
}

#[test]
fn prediction_needs_no_label_and_takes_new_categories() {
    let mut predicting = options("");
    predicting.labels = Labels::Optional;
    resume("b.csv", "age,job\n3,baker\n", &predicting, trained().saved())
        .has_rows(&["? age:3 job=baker"]);
    let numbered = read("a.svm", "1 0:1 1:1\n").saved();
    resume("b.csv", "0,1,2\n4,5,6\n", &predicting, numbered).has_rows(&["? 0:4 1:5 2:6"]);
}

#[test]
fn hashing_bounds_the_features_and_sums_collisions() {
    let pairs: String = (0..100).map(|index| format!(" {index}:1")).collect();
    let first = read_with("a.svm", format!("1{pairs}"), r#""hash-bits": 2"#);
    let features = first.rows[0].0.as_row().features();
    assert_eq!((features.len(), features.iter().map(|f| f.value()).sum()), (4, 100.0));
    assert_eq!(resume("b.vw", format!("1 |{pairs}"), &options(""), first.saved()).rows, first.rows);
    resume("b.svm", "1", &options(r#""hash-bits": 3"#), first.saved()).fails_with(&["contradicts"]);
    read_with("a.svm", "1", r#""hash-bits": 64"#).fails_with(&["1 to 30"]);
}

/// Saved models depend on these. The numbers are XXH3 as the Python package `xxhash` computes it.
#[test]
fn buckets_never_move() {
    read_with("a.csv", "age,job,7,y\n2,nurse,3,1\n", r#""hash-bits": 20"#)
        .has_rows(&["+ bucket 607363:2 bucket 802865:1 bucket 530033:3"]);
}

/// What `driftline run` of release 9cb4c38 kept of [`MIXED`], read with [`MIXED_OPTIONS`].
const FORMAT_2: &[u8] = include_bytes!("../fixtures/schema_of_format_2");
const MIXED: &str = "when,due,age,job,note,kind
2024-03-01 09:30,13/03/2024,41,nurse,a b,cat
2024-03-01 10:30,14/03/2024,7,pilot,c d,dog
2024-03-02 10:30,15/03/2024,8,pilot,c e,7
";
const MIXED_OPTIONS: &str =
    r#""task": "multiclass", "calendar": ["due"], "text": ["note"], "cross": ["job:age"]"#;

#[test]
fn a_schema_of_format_2_is_read_whole() {
    let old = restored(FORMAT_2).unwrap();
    let (today, saved_again) = (read_with("a.csv", MIXED, MIXED_OPTIONS), old.saved_state());
    assert_eq!(old.options(), today.schema.options());
    assert!(old.class_names().eq(today.schema.class_names()));
    for schema in [old, restored(&saved_again).unwrap()] {
        let later = resume("a.csv", MIXED, &options(""), Some(schema));
        assert_eq!(
            later.shown()[0],
            "- age:41 job=nurse due:weekday=Wed:1 due:month=Mar:1 note:a:1 note:b:1 when:hour=9:1 \
             when:weekday=Fri:1 when:month=Mar:1 job=nurse:age:41"
        );
        assert_eq!(later.schema.feature_count(), restored(FORMAT_2).unwrap().feature_count());
    }
}

/// What `driftline run --time at` kept of [`DATED`] while the schema's version was 1.
const VERSION_1: &[u8] = include_bytes!("../fixtures/schema_of_version_1");
const DATED: &str = "at,due,x,y\n2024-03-13,2024-03-18,2,1\n";

#[test]
fn an_earlier_model_goes_on_leaving_its_dates_out() {
    let mut schema = restored(VERSION_1).ok();
    for _ in 0..2 {
        let later = resume("a.csv", DATED, &options(""), schema);
        later.has_rows(&["+ x:2 at:weekday=Wed:1 at:month=Mar:1"]).says("dates or times: due");
        schema = later.saved();
    }
}

#[test]
fn a_later_schema_is_called_that() {
    for section in [Section::new("schema", 5), Section::new("featurizer", 1)] {
        let mut out = StateWriter::default();
        out.record(section, &0);
        assert!(matches!(restored(&out.into_bytes()), Err(StateError::Newer(_))));
    }
}

#[test]
fn a_damaged_schema_is_refused_or_usable() {
    let today = restored(FORMAT_2).unwrap().saved_state();
    for (bytes, text) in
        [(trained().schema.saved_state(), TEXT), (today, MIXED), (FORMAT_2.to_vec(), MIXED)]
    {
        let mut refused = 0;
        for (at, byte) in (0..bytes.len()).flat_map(|at| [0, 1, 2, 9, 0xff].map(|byte| (at, byte)))
        {
            let mut damaged = bytes.clone();
            damaged[at] = byte;
            match restored(&damaged) {
                Ok(schema) => drop(resume("b.csv", text, &options(""), Some(schema)).shown()),
                Err(_) => refused += 1,
            }
        }
        assert!(refused > bytes.len());
    }
}
