//! Labels that come late, out of order, sooner for one class, or never.

mod accuracy;
mod corrections;
mod floor;
mod join;
mod ledger;
mod properties;
mod raw_exports;

use driftline::io::Value;
use driftline::{Engine, Model, Options, Time};

fn engine(spec: &str, set: impl FnOnce(&mut Options)) -> Engine {
    let mut options = Options::default();
    set(&mut options);
    Engine::new(Model::new(spec).unwrap(), options).unwrap()
}

fn minute(minutes: u64) -> Time {
    Time::from_unix_micros((1_700_000_000 + 60 * minutes as i64) * 1_000_000).unwrap()
}

fn predict(engine: &mut Engine, id: &str, values: &[f64], time: Option<Time>) -> f64 {
    let mut row = engine.row().unwrap();
    for (name, &value) in ["a", "b", "c"].into_iter().zip(values) {
        row = row.with(name, Value::Number(value));
    }
    time.into_iter().fold(row, |row, time| row.at(time)).predict(id).unwrap().probability().unwrap()
}
