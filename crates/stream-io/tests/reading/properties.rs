//! Seeded properties of the parsers.

use std::io::{Cursor, Read};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use stream_core::RowBuf;
use stream_io::{Encoder, Name, Reader, Schema, Value};

use crate::{Outcome, options};

/// Gives at most so many bytes at a time.
struct Trickle(Cursor<Vec<u8>>, usize);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let most = buffer.len().min(self.1);
        self.0.read(&mut buffer[..most])
    }
}

fn trickle(name: &str, text: &[u8], step: usize, members: &str) -> Outcome {
    let bytes = Trickle(Cursor::new(text.to_vec()), step);
    Outcome::of(Reader::from_read(bytes, name, &options(members), None))
}

#[test]
fn blank_lines_are_counted_under_every_line_end_at_any_buffer_size() {
    let lines = "1 1:0.5 2:0.25 3:0.125\n\n\n\n0 1:2\n1 1:oops\n";
    for end in ["\n", "\r\n", "\r\r\n", "\r"] {
        for step in 1..=40 {
            let outcome = trickle("a.svm", lines.replace('\n', end).as_bytes(), step, "");
            let error = outcome.error.unwrap().to_string();
            assert!(error.contains("line 6"), "{end:?} in reads of {step}: {error}");
            assert_eq!(outcome.rows.len(), 2);
        }
    }
}

fn number() -> impl Strategy<Value = f64> {
    use proptest::num::f64::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL};
    let short =
        (-99_999_999..99_999_999, 0..9).prop_map(|(n, places)| f64::from(n) / 10f64.powi(places));
    prop_oneof![Just(0.0), short, POSITIVE | NEGATIVE | NORMAL | SUBNORMAL]
}

const ARFF_HEAD: &str =
    "@relation r\n@attribute a real\n@attribute b string\n@attribute y real\n@data\n";

/// Scraps of every format, which reach further into a parser than uniform bytes do.
fn scraps() -> impl Strategy<Value = Vec<u8>> {
    let words =
        "\n~\n~\r\n~\r~ ~ ~\t~,~,~;~:~|~\"~'~\\~{~}~%~#~?~0~1~1~-1~2.5~1e999~nan~a~y~é~1:1~\"a\":";
    let word =
        select(words.split('~').collect::<Vec<_>>()).prop_map(|word| word.as_bytes().to_vec());
    vec(prop_oneof![40 => word, 1 => vec(any::<u8>(), 1)], 0..60).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn numbers_come_back_exactly(rows in vec((vec(number(), 0..5), any::<bool>()), 1..8), step in 1..40usize) {
        for (name, bar) in [("a.svm", ""), ("a.vw", " |")] {
            let (mut text, mut expected) = (String::new(), Vec::new());
            for (values, label) in &rows {
                let pairs = values.iter().enumerate().map(|(at, value)| format!(" {at}:{value:?}"));
                text += &format!("{}{bar}{}\n", u8::from(*label), pairs.collect::<String>());
                expected.push((values.iter().copied().filter(|&v| v != 0.0).collect(), Some(f64::from(*label))));
            }
            let found = trickle(name, text.as_bytes(), step, "").rows.into_iter().map(|(row, label, _)| {
                (row.as_row().features().iter().map(|f| f.value()).collect::<Vec<_>>(), label)
            });
            prop_assert_eq!(found.collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn tables_come_back_exactly(
        rows in vec((number(), "[xz][xz,;\"'%{\\\\\n é]{0,18}[xz]", any::<bool>()), 1..12),
        step in 1..40usize,
    ) {
        let (mut csv, mut arff, mut jsonl) = ("a,b,y\n".to_owned(), ARFF_HEAD.to_owned(), String::new());
        let (members, mut schema, mut expected) = (r#""categorical": ["b"]"#, Schema::default(), Vec::new());
        let mut encoder = Encoder::new(&options(members), &mut schema).unwrap();
        for (number, text, label) in rows.iter().chain(&rows).chain(&rows) {
            let y = u8::from(*label);
            csv += &format!("{number:?},\"{}\",{y}\n", text.replace('"', "\"\""));
            let escaped = text.replace('\\', "\\\\").replace('\'', "\\'").replace('\n', "\\n");
            arff += &format!("{number:?},'{escaped}',{y}\n");
            jsonl += &format!("{}\n", serde_json::json!({"a": number, "b": text, "y": y}));
            let mut row = RowBuf::default();
            encoder.push(Name::Text("a"), Value::Number(*number));
            encoder.push(Name::Text("b"), Value::Text(text));
            encoder.encode(&mut schema, &mut row).unwrap();
            expected.push((row, Some(f64::from(*label)), 1.0));
        }
        for (name, text) in [("a.csv", csv), ("a.arff", arff), ("a.jsonl", jsonl)] {
            let outcome = trickle(name, text.as_bytes(), step, members);
            prop_assert_eq!(&outcome.rows, &expected, "{} {:?}", name, outcome.error);
            for index in 0..schema.feature_count() as u32 {
                prop_assert_eq!(outcome.schema.feature_name(index), schema.feature_name(index));
            }
        }
    }

    #[test]
    fn any_bytes_give_the_same_rows_or_error_at_any_buffer_size(bytes in scraps(), step in 1..9usize) {
        let heads = [("a", ""), ("a.svm", "1\n"), ("a.csv", ""), ("a.arff", ARFF_HEAD), ("a.vw", ""), ("a.jsonl", "")];
        for (name, head) in heads {
            let text = [head.as_bytes(), &bytes].concat();
            for members in ["", r#""skip-bad-rows": true, "positive": "1""#, r#""task": "multiclass""#, r#""task": "regression""#] {
                let [whole, pieces] = [usize::MAX, step].map(|step| trickle(name, &text, step, members));
                prop_assert_eq!((whole.shown(), whole.labels()), (pieces.shown(), pieces.labels()));
                prop_assert_eq!(whole.error.map(|e| e.to_string()), pieces.error.map(|e| e.to_string()));
            }
        }
    }
}
