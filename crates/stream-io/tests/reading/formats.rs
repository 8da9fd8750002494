//! What holds across formats, compression and limits.

use std::io::{Read, Write};

use stream_io::{Input, Reader};

use crate::{Outcome, options, read, read_with};

/// The same formula as in tests/fixtures/write.py.
fn value(row: usize, column: usize) -> Option<f64> {
    let code = (row * 7 + column * 3) % 11;
    (code != 10).then_some(if code < 3 { 0.0 } else { (code as f64 - 6.5) / 8.0 })
}

fn text(
    head: &str,
    line: impl Fn(u8, Vec<String>) -> String,
    cell: impl Fn(usize, Option<f64>) -> String,
) -> String {
    let cells = |row| (0..4).map(|column| cell(column, value(row, column))).collect();
    (0..1500)
        .fold(head.to_owned(), |text, row| text + &line(u8::from(row % 3 == 0), cells(row)) + "\n")
}

fn csv() -> String {
    let cell = |_, value: Option<f64>| value.map_or(String::new(), |value| value.to_string());
    text("0,1,2,3,label\n", |label, cells| format!("{},{label}", cells.join(",")), cell)
}

#[cfg(feature = "parquet")]
fn fixture(name: &str, members: &str) -> Outcome {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name);
    Outcome::of(Reader::open(&Input::Path(path), &options(members), None))
}

#[test]
fn the_same_rows_are_the_same_in_every_format() {
    let pair = |column, value: Option<f64>| format!("{column}:{}", value.unwrap_or(f64::NAN));
    let attributes = ["0", "1", "2", "3", "label"].map(|name| format!("@attribute {name} real\n"));
    let texts = [
        text("", |label, cells| format!("{label} {}", cells.join(" ")), pair),
        text("", |label, cells| format!("{label} | {}", cells.join(" ")), pair),
        text(
            &format!("@relation r\n{}@data\n", attributes.concat()),
            |label, cells| format!("{},{label}", cells.join(",")),
            |_, value| value.map_or("?".to_owned(), |value| value.to_string()),
        ),
        text(
            "",
            |label, cells| format!("{{{},\"label\":{label}}}", cells.join(",")),
            |column, value| format!("\"{column}\":{}", serde_json::json!(value)),
        ),
    ];
    for members in ["", r#""hash-bits": 1"#] {
        let expected = read_with("-", csv(), members).rows;
        assert_eq!(expected.len(), 1500);
        for text in &texts {
            assert!(read_with("-", text, members).rows == expected, "{}", &text[..40]);
        }
        #[cfg(feature = "parquet")]
        assert!(fixture("same_rows.parquet", members).rows == expected);
    }
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_gives_the_classes_and_the_numbers_that_csv_does() {
    for task in ["multiclass", "regression"] {
        let members = format!(r#""label": "0", "task": "{task}""#);
        let expected = read_with("-", csv(), &members).labels();
        assert!(expected.iter().flatten().count() > 1000);
        assert!(fixture("same_rows.parquet", &members).labels() == expected);
    }
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_has_every_flat_type() {
    fixture("types.parquet", "").fails_with(&["column `tags`", "--drop"]);
    fixture("types.parquet", r#""drop": ["tags"]"#).has_rows(&[
        "+ small:-3 large:1.8446744073709552e19 single:0.5 price:1.1 job=nurse code=7 member=true \
         when:weekday=Wed:1 when:month=Jan:1",
        "- code=8 member=false small:? single:? price:?",
    ]);
    let bytes = include_bytes!("../fixtures/types.parquet");
    read("-", bytes).fails_with(&["cannot be piped"]);
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&bytes[..200]).unwrap();
    let cut = Reader::open(&Input::from_arg(file.path()), &options(""), None);
    Outcome::of(cut).fails_with(&["cut short"]);
}

#[test]
fn compression_is_seen_through_and_its_damage_reported() {
    let gzip = |text: &str| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish()).unwrap()
    };
    let zstd = |text: &str| zstd::encode_all(text.as_bytes(), 1).unwrap();
    let (text, expected) = (csv(), read("a.csv", csv()).rows);
    let (first, second) = text.split_at(5000);
    for packed in [[gzip(first), gzip(second)].concat(), [zstd(first), zstd(second)].concat()] {
        assert!(read("a.csv.gz", &packed).rows == expected);
        let cut = read("a", &packed[..packed.len() - 20]);
        cut.fails_with(&["cut short or damaged"]);
        assert!(cut.rows.len() > 100 && expected.starts_with(&cut.rows));
    }
}

#[test]
fn what_is_not_rows_is_called_by_its_name() {
    read("a.csv", b"PK\x03\x04....").fails_with(&["ZIP archive"]);
    read("a.csv", "<!DOCTYPE html>\n").fails_with(&["web page"]);
    read("a.parquet", "a,y\n1,1\n").fails_with(&["not Parquet"]);
    read("a.csv", "\n\n").has_rows(&[]);
    let folder = tempfile::tempdir().unwrap();
    let open = |path: &std::path::Path| {
        Outcome::of(Reader::open(&Input::from_arg(path), &options(""), None))
    };
    open(folder.path()).fails_with(&["a folder"]);
    let absent = open(&folder.path().join("absent.csv")).error.unwrap();
    assert_eq!(absent.io_kind(), Some(std::io::ErrorKind::NotFound));
}

#[test]
fn limits_stop_an_endless_row_and_an_endless_vocabulary() {
    let limited = options(r#""max-row-bytes": 1000, "skip-bad-rows": true"#);
    for (start, filler) in [("1 1:1\n1 2:", b'1'), ("a,y\nx,1\n\"open", b'\n')] {
        let endless = start.as_bytes().chain(std::io::repeat(filler));
        let outcome = Outcome::of(Reader::from_read(endless, "-", &limited, None));
        assert_eq!(
            outcome.fails_with(&["longer than 1000 bytes", "--max-row-bytes"]).rows.len(),
            1
        );
    }
    read_with("a.svm", "1 1:1\n1 2:1\n1 3:1\n", r#""max-features": 2"#).fails_with(&[
        "line 3",
        "more than 2 distinct features",
        "--hash-bits",
    ]);
}
