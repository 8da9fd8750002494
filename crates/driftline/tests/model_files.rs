//! Model files of every format still open, and go on as they would have.
//!
//! `models/format-N/` has, for each learner and detector, a file saved after [`LEARNED`] rows and
//! the probabilities that it gave next. Those of the other tasks are in folders there.
//! They are never rewritten. `ADD_MODEL_FILES=1` adds those
//! that the current format lacks.

use std::fs;
use std::io::Cursor;
use std::ops::Range;
use std::path::{Path, PathBuf};

use driftline::eval::Answer;
use driftline::io::{ReadOptions, Reader, Value};
use driftline::{AnyModel, Batch, Engine, Model, ModelError, Options, Task, catalog};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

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
        let leeway = if model.recipe().name().starts_with("auto") { 0.02 } else { 0.0 };
        let gaps =
            answers.iter().zip(&expected).map(|(answer, expected)| (answer - expected).abs());
        assert!(gaps.sum::<f64>() <= leeway * expected.len() as f64, "{}", path.display());
    }
}

/// Serves rows whose labels come two rows late, and returns every number of every answer.
fn serve(engine: &mut Engine, rows: Range<u64>) -> Result<Vec<f64>, driftline::Error> {
    let cells = |row: u64| (row * 37 % 101, ["Ayr", "Bath", "Cork"][(row % 3) as usize]);
    let mut numbers = Vec::new();
    for row in rows {
        let (price, town) = cells(row);
        let open = engine.row()?.with("price", Value::Number(price as f64 / 50.0 - 1.0));
        match open.with("town", Value::Text(town)).predict(&(row + 2).to_string())? {
            Answer::Classes(own) => {
                numbers.extend(own.probabilities().iter().map(|&p| f64::from(p)))
            }
            Answer::Forecast(own) => numbers.extend([own.prediction, own.lower, own.upper]),
            Answer::Decision(own) => numbers.push(own.probability),
        }
        if let Some(earlier) = row.checked_sub(2) {
            let label = (cells(earlier).0 / 26 + earlier / 450 + earlier % 9 / 8) as f64;
            engine.label(&row.to_string(), Value::Number(label), 1.0, None)?;
        }
    }
    Ok(numbers)
}

fn trained(spec: &str, task: Task, rows: u64) -> Engine {
    let mut engine = Engine::new(AnyModel::new(spec, task).unwrap(), Options::default()).unwrap();
    serve(&mut engine, 0..rows).unwrap();
    engine
}

#[test]
fn so_does_every_learner_of_many_classes_and_of_numbers() {
    let classes = catalog().multi_learners().iter().map(|entry| (entry.name, Task::Multiclass));
    let numbers = catalog().regressors().iter().map(|entry| (entry.name, Task::Regression));
    for (name, task) in classes.chain(numbers) {
        let file = |format| models().join(format!("format-{format}/{task}/{name}.model"));
        let path = file(Model::FORMAT_VERSION);
        if !path.exists() && std::env::var_os("ADD_MODEL_FILES").is_some() {
            let mut engine = trained(name, task, LEARNED);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            engine.save(&path).unwrap();
            let next = serde_json::to_string(&serve(&mut engine, NEXT).unwrap()).unwrap();
            fs::write(path.with_extension("next"), next + "\n").unwrap();
        }
        assert!(
            path.exists(),
            "`{name}` has no kept file for {task}; run this with ADD_MODEL_FILES=1"
        );
        for path in (1..=Model::FORMAT_VERSION).map(file).filter(|path| path.exists()) {
            let mut engine =
                Engine::new(AnyModel::load(&path).unwrap(), Options::default()).unwrap();
            let expected: Vec<f64> =
                serde_json::from_slice(&fs::read(path.with_extension("next")).unwrap()).unwrap();
            let answers = serve(&mut engine, NEXT).unwrap();
            let gaps =
                answers.iter().zip(&expected).map(|(answer, expected)| (answer - expected).abs());
            let leeway = if name.starts_with("auto") { 0.02 } else { 0.0 };
            assert_eq!(answers.len(), expected.len(), "{}", path.display());
            assert!(gaps.sum::<f64>() <= leeway * expected.len() as f64, "{}", path.display());
        }
    }
}

#[test]
fn a_file_of_another_task_is_no_binary_model_and_damage_to_it_causes_no_panic() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for task in [Task::Multiclass, Task::Regression] {
        let bytes = trained("sgd", task, 12).model().to_bytes();
        assert!(
            matches!(Model::from_bytes(&bytes), Err(ModelError::NotBinary(found)) if found == task)
        );
        for _ in 0..1500 {
            let mut damaged = bytes[..bytes.len() - 4].to_vec();
            // The end, which is the learner, and the start, which is all but the tables of waits.
            let offset = rng.random_range(20..1200.min(damaged.len()));
            let at = if rng.random() { offset } else { damaged.len() + 19 - offset };
            damaged[at] = rng.random();
            damaged.extend(crc32fast::hash(&damaged).to_le_bytes());
            let Ok(model) = AnyModel::from_bytes(&damaged) else { continue };
            let Ok(mut engine) = Engine::new(model, Options::default()) else { continue };
            serve(&mut engine, 12..20).ok();
            engine.report().text();
        }
    }
}
