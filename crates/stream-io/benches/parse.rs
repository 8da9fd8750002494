//! The parsers on the same made-up rows, in bytes a second: `cargo bench -p stream-io`.

use std::io::Cursor;
use std::sync::Arc;

use divan::Bencher;
use divan::counter::{BytesCount, ItemsCount};
use stream_core::{Batch, RowBuf};
use stream_io::{Encoder, Name, ReadOptions, Reader, Schema, Value};

const ROWS: usize = 100_000;
const NAMES: [&str; 10] = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"];

fn value(row: usize, column: usize) -> f64 {
    ((row * 7919 + column * 104_729) % 100_003) as f64 / 1000.0
}

fn text(format: &str) -> String {
    let mut text = match format {
        "csv" => NAMES.join(",") + ",y\n",
        "arff" => {
            let attributes = NAMES.map(|name| format!("@attribute {name} real\n")).concat();
            attributes + "@attribute y {0,1}\n@data\n"
        }
        _ => String::new(),
    };
    for row in 0..ROWS {
        let label = usize::from(value(row, 0) > 50.0);
        let cells = |cell: fn(usize, f64) -> String, gap: &str| {
            (0..NAMES.len()).map(|at| cell(at, value(row, at))).collect::<Vec<_>>().join(gap)
        };
        text += &match format {
            "svm" => format!("{label} {}\n", cells(|at, v| format!("{at}:{v}"), " ")),
            "vw" => format!("{label} |n {}\n", cells(|at, v| format!("{}:{v}", NAMES[at]), " ")),
            "jsonl" => {
                let members = cells(|at, v| format!("\"{}\":{v}", NAMES[at]), ",");
                format!("{{{members},\"y\":{label}}}\n")
            }
            _ => format!("{},{label}\n", cells(|_, v| v.to_string(), ",")),
        };
    }
    text
}

#[divan::bench(args = ["svm", "csv", "arff", "vw", "jsonl"], sample_count = 10)]
fn read(bencher: Bencher<'_, '_>, format: &str) {
    let (name, bytes) = (format!("rows.{format}"), Arc::<[u8]>::from(text(format).into_bytes()));
    bencher.counter(BytesCount::new(bytes.len())).counter(ItemsCount::new(ROWS)).bench(|| {
        let bytes = Cursor::new(Arc::clone(&bytes));
        let mut reader = Reader::from_read(bytes, &name, &ReadOptions::default(), None).unwrap();
        let (mut batch, mut rows) = (Batch::default(), 0);
        while reader.fill(&mut batch).unwrap() {
            rows += batch.len();
        }
        assert_eq!(rows, ROWS);
    });
}

#[divan::bench(sample_count = 10)]
fn encode_dictionaries(bencher: Bencher<'_, '_>) {
    bencher.counter(ItemsCount::new(ROWS)).bench(|| {
        let (mut schema, mut encoder) = (Schema::default(), Encoder::default());
        let mut features = RowBuf::default();
        for row in 0..ROWS {
            for (at, name) in NAMES.iter().enumerate() {
                encoder.push(Name::Text(name), Value::Number(value(row, at)));
            }
            encoder.encode(&mut schema, &mut features).unwrap();
        }
        assert_eq!(schema.feature_count(), NAMES.len());
    });
}

fn main() {
    divan::main();
}
