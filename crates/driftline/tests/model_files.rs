//! Model files of every format still open, and go on as they would have.
//!
//! `models/format-N/` has, for each learner and detector, a file saved after [`LEARNED`] rows and
//! the probabilities that it gave next. They are never rewritten. `ADD_MODEL_FILES=1` adds those
//! that the current format lacks.

use std::fs;
use std::io::Cursor;
use std::ops::Range;
use std::path::{Path, PathBuf};

use driftline::io::{ReadOptions, Reader};
use driftline::{Batch, Model, catalog};

const LEARNED: u64 = 700;
const NEXT: Range<u64> = LEARNED..LEARNED + 30;

/// Numbers, a category and missing values, under a rule that flips at row 450.
fn csv(rows: Range<u64>) -> String {
    let line = |row: u64| {
        let (price, size) = (row * 37 % 101, row * 11 % 7);
        let size = if size == 6 { "?".to_owned() } else { size.to_string() };
        let town = ["Ayr", "Bath", "Cork"][(row % 3) as usize];
        let sold = (price < 40 || row.is_multiple_of(9)) == (row < 450);
        format!("{},{size},{town},{sold}\n", price as f64 / 50.0 - 1.0)
    };
    format!("price,size,town,sold\n{}", rows.map(line).collect::<String>())
}

fn learn(model: &mut Model, rows: Range<u64>) -> Vec<f64> {
    let (text, schema) = (Cursor::new(csv(rows)), Some(model.schema().clone()));
    let mut reader = Reader::from_read(text, "rows.csv", &ReadOptions::default(), schema).unwrap();
    let (mut batch, mut answers) = (Batch::default(), Vec::new());
    while reader.fill(&mut batch).unwrap() {
        answers.extend(batch.iter().map(|row| model.prequential_mut().step(row).probability));
    }
    *model.schema_mut() = reader.schema();
    answers
}

fn models() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/models")
}

fn add(spec: &str, path: &Path) {
    let mut model = Model::new(spec).unwrap();
    model.prequential_mut().set_delay(2);
    learn(&mut model, 0..LEARNED);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    model.save(path).unwrap();
    let next = serde_json::to_string(&learn(&mut model, NEXT)).unwrap();
    fs::write(path.with_extension("next"), next + "\n").unwrap();
}

#[test]
fn every_learner_and_detector_has_a_kept_file_and_all_of_them_go_on() {
    let learners = catalog().learners().iter().map(|entry| (entry.name, entry.name.to_owned()));
    let detectors = (catalog().detectors().iter())
        .map(|entry| (entry.name, format!("restart:base=sgd,detector={}", entry.name)));
    for (name, spec) in learners.chain(detectors) {
        let path = models().join(format!("format-{}/{name}.model", Model::FORMAT_VERSION));
        if !path.exists() && std::env::var_os("ADD_MODEL_FILES").is_some() {
            add(&spec, &path);
        }
        assert!(path.exists(), "`{name}` has no kept file; run this with ADD_MODEL_FILES=1");
    }

    let entries = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries(models()).flat_map(entries);
    for path in files.filter(|path| path.extension().is_some_and(|ending| ending == "model")) {
        let mut model = Model::load(&path).unwrap();
        let expected: Vec<f64> =
            serde_json::from_slice(&fs::read(path.with_extension("next")).unwrap()).unwrap();
        assert_eq!(model.prequential().rows_seen(), LEARNED, "{}", path.display());
        let answers = learn(&mut model, NEXT);
        // `auto` may improve, so it need only stay near. Its loss is checked in `releases`.
        let leeway = if model.recipe().name() == "auto" { 0.02 } else { 0.0 };
        let gaps =
            answers.iter().zip(&expected).map(|(answer, expected)| (answer - expected).abs());
        assert!(gaps.sum::<f64>() <= leeway * expected.len() as f64, "{}", path.display());
    }
}
