#![no_main]

use driftline::io::Value;
use driftline::{Delay, Engine, Model, Options, Task, catalog};

const HEADER_BYTES: usize = 20;

/// The model's file after a few more rows, of which it may refuse any.
fn learn(mut engine: Engine, rows: u32) -> Vec<u8> {
    for count in 0..rows {
        let Ok(row) = engine.row() else { break };
        let colour = Value::Text(["red", "blue"][count as usize % 2]);
        let row = row.with("a", Value::Number(f64::from(count % 7))).with("b", colour);
        row.learn(Value::Number(f64::from(count % 7 > 3)), 1.0).ok();
    }
    engine.model().to_bytes()
}

/// Starts the corpus with the body of one small model of each learner, in each of its tasks.
fn write_seeds() {
    std::fs::create_dir_all("corpus/model").unwrap();
    let mut options = Options::default();
    options.timing.delay = Some(Delay::Rows(1));
    for task in Task::ALL {
        for entry in catalog().learners(task) {
            let model = Model::for_task(entry.name, task).unwrap();
            let bytes = learn(Engine::new(model, options.clone()).unwrap(), 9);
            let body = &bytes[HEADER_BYTES..bytes.len() - 4];
            std::fs::write(format!("corpus/model/{task}-{}", entry.name), body).unwrap();
        }
    }
}

// The header and checksum are made to fit, so that mutations reach the checks behind them.
libfuzzer_sys::fuzz_target!(init: write_seeds(), |body: &[u8]| {
    let length = (HEADER_BYTES + body.len() + 4) as u64;
    let version = Model::FORMAT_VERSION.to_le_bytes();
    let mut bytes = [b"DRIFTLN\0", &version[..], &length.to_le_bytes(), body].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    if let Ok(model) = Model::from_bytes(&bytes) {
        model.schema().describe();
        model.strongest_features(3);
        Engine::new(model, Options::default()).map(|engine| learn(engine, 4)).ok();
    }
});
