#![no_main]

use driftline::{Model, Record, RowBuf, catalog};

const HEADER_BYTES: usize = 20;

fn learn(model: &mut Model, rows: u32) {
    let width = model.schema().feature_count().clamp(1, 3);
    for count in 0..rows {
        let values = [f64::from(count % 7), f64::from(count % 3) - 1.0, 1.0];
        let row = RowBuf::from_dense(&values[..width]);
        model.prequential_mut().step(Record::new(row.as_row(), Some(count % 7 > 3), 1.0));
    }
}

/// Starts the corpus with the body of one small model of each learner.
fn write_seeds() {
    let text = "a,b,y\n1,red,no\n2,blue,yes\n".as_bytes();
    let reader = stream_io::Reader::from_read(text, "seed.csv", &Default::default(), None).unwrap();
    std::fs::create_dir_all("corpus/model").unwrap();
    for entry in catalog().learners() {
        let mut model = Model::new(entry.name).unwrap();
        *model.schema_mut() = reader.schema();
        model.prequential_mut().set_delay(1);
        learn(&mut model, 9);
        let bytes = model.to_bytes();
        let body = &bytes[HEADER_BYTES..bytes.len() - 4];
        std::fs::write(format!("corpus/model/{}", entry.name), body).unwrap();
    }
}

// The header and checksum are made to fit, so that mutations reach the checks behind them.
libfuzzer_sys::fuzz_target!(init: write_seeds(), |body: &[u8]| {
    let length = (HEADER_BYTES + body.len() + 4) as u64;
    let version = Model::FORMAT_VERSION.to_le_bytes();
    let mut bytes = [b"DRIFTLN\0", &version[..], &length.to_le_bytes(), body].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    if let Ok(mut model) = Model::from_bytes(&bytes) {
        model.schema().describe();
        model.strongest_features(3);
        learn(&mut model, 4);
        model.to_bytes();
    }
});
