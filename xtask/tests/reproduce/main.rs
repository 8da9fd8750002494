//! The reproduction against snapshots, the committed report and two independent implementations.

mod authors_code;
mod commands;
mod tables;

use std::collections::BTreeMap;

type Record = BTreeMap<String, String>;

fn records(csv: &str) -> Vec<Record> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

fn number(record: &Record, column: &str) -> f64 {
    record[column].parse().unwrap()
}
