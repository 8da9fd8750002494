//! Model files of every format still open, and go on as they would have.
//!
//! `models/format-N/` has, for each learner and detector, a file saved after [`LEARNED`] rows and
//! the probabilities that it gave next. Those of the other tasks are in folders there.
//! They are never rewritten. `ADD_MODEL_FILES=1` adds those
//! that the current format lacks.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use driftline::io::{Input, Value};
use driftline::{Engine, Model, ModelError, Options, Task, catalog};
use eval::Answer;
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

fn learn(engine: &mut Engine, rows: Range<u64>) -> Vec<f64> {
    let (folder, mut answers) = (tempfile::tempdir().unwrap(), Vec::new());
    let path = folder.path().join("rows.csv");
    fs::write(&path, csv(rows)).unwrap();
    engine.run_input(&Input::Path(path), |_, reply| answers.extend(reply.probability())).unwrap();
    answers
}

fn models() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/models")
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

fn go_on(engine: &mut Engine, rows: Range<u64>) -> Vec<f64> {
    match engine.model().task() {
        Task::Binary => learn(engine, rows),
        _ => serve(engine, rows).unwrap(),
    }
}

fn trained(spec: &str, task: Task, rows: u64) -> Engine {
    let mut options = Options::default();
    options.timing.delay = (task == Task::Binary).then_some(2.into());
    let mut engine = Engine::new(Model::for_task(spec, task).unwrap(), options).unwrap();
    go_on(&mut engine, 0..rows);
    engine
}

fn folder(format: u32, task: Task) -> PathBuf {
    models().join(format!("format-{format}")).join(if task == Task::Binary {
        ""
    } else {
        task.name()
    })
}

#[test]
fn every_learner_and_detector_has_a_kept_file_in_the_current_format() {
    let of_task =
        |task| catalog().learners(task).map(move |it| (task, it.name, it.name.to_owned()));
    let detectors = (catalog().detectors().iter())
        .map(|it| (Task::Binary, it.name, format!("restart:base=sgd,detector={}", it.name)));
    for (task, name, spec) in Task::ALL.into_iter().flat_map(of_task).chain(detectors) {
        let path = folder(Model::FORMAT_VERSION, task).join(format!("{name}.model"));
        if !path.exists() && std::env::var_os("ADD_MODEL_FILES").is_some() {
            let mut engine = trained(&spec, task, LEARNED);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            engine.save(&path).unwrap();
            let next = serde_json::to_string(&go_on(&mut engine, NEXT)).unwrap();
            fs::write(path.with_extension("next"), next + "\n").unwrap();
        }
        assert!(path.exists(), "`{name}` has no kept file for {task}; set ADD_MODEL_FILES=1");
    }
}

#[test]
fn every_kept_file_goes_on_and_so_does_its_copy_in_the_current_format() {
    let folders = (1..=Model::FORMAT_VERSION).flat_map(|it| Task::ALL.map(|task| folder(it, task)));
    let files = folders.flat_map(fs::read_dir).flatten().map(|entry| entry.unwrap().path());
    let paths: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|it| it == "model")).collect();
    assert!(paths.len() > 100);
    for path in paths {
        let (model, name) = (Model::load(&path).unwrap(), path.display());
        assert_eq!(model.prequential().rows_seen(), LEARNED, "{name}");
        // `auto` may improve, so it need only stay near. Python's tests check its loss.
        let leeway = if model.spec().name().starts_with("auto") { 0.02 } else { 0.0 };
        let [copy, answers] = [Model::from_bytes(&model.to_bytes()).unwrap(), model]
            .map(|model| go_on(&mut Engine::new(model, Options::default()).unwrap(), NEXT));
        let expected: Vec<f64> =
            serde_json::from_slice(&fs::read(path.with_extension("next")).unwrap()).unwrap();
        // So may the ends of a regressor's intervals, which follow each prediction.
        let stride = if path.parent().unwrap().ends_with("regression") { 3 } else { 1 };
        let gaps = answers.iter().zip(&expected).step_by(stride).map(|(a, b)| (a - b).abs());
        assert!(answers == copy && answers.len() == expected.len(), "{name}");
        assert!(gaps.sum::<f64>() <= leeway * expected.len() as f64, "{name}");
    }
}

/// A file with `from` replaced by `to`, which is as long, and a checksum that is right again.
fn rewritten(bytes: &[u8], from: &[u8], to: &[u8]) -> Vec<u8> {
    let at = bytes.windows(from.len()).position(|window| window == from).unwrap();
    let mut bytes = [&bytes[..at], to, &bytes[at + from.len()..bytes.len() - 4]].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[test]
fn a_file_from_a_later_version_is_called_that_and_never_damaged() {
    for task in Task::ALL {
        let bytes = trained("auto", task, 30).model().to_bytes();
        let changes: [(&[u8], &[u8], &str); 6] = [
            (b"DRIFTLN\0\x03", b"DRIFTLN\0\x04", "format 4"),
            (b"\x04loop\x02", b"\x04loop\x09", "version 9 of a section `loop`"),
            (b"\x07learner\x01", b"\x07learner\x09", "version 9 of a section `learner`"),
            (b"\x05waits\x03", b"\x05lapse\x03", "section `lapse`"),
            (b"\x65clock\xf6\x69row_clock", b"\x65epoch\xf6\x69row_clock", "a field `epoch`"),
            (b"auto", b"next", "an unknown learner"),
        ];
        for (from, to, cause) in changes {
            let error = Model::from_bytes(&rewritten(&bytes, from, to)).err().unwrap();
            let message = error.to_string();
            assert!(matches!(error, ModelError::Newer(_)) && message.contains(cause), "{message}");
            assert!(message.contains("later version") && !message.contains("damaged"), "{message}");
        }
    }
}

#[test]
fn damage_to_a_multiclass_or_regression_file_causes_no_panic() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for task in [Task::Multiclass, Task::Regression] {
        let bytes = trained("sgd", task, 12).model().to_bytes();
        for _ in 0..1500 {
            let mut damaged = bytes[..bytes.len() - 4].to_vec();
            // The end, which is the learner, and the start, which is all but the tables of waits.
            let offset = rng.random_range(20..1200.min(damaged.len()));
            let at = if rng.random() { offset } else { damaged.len() + 19 - offset };
            damaged[at] = rng.random();
            damaged.extend(crc32fast::hash(&damaged).to_le_bytes());
            let Ok(model) = Model::from_bytes(&damaged) else { continue };
            let Ok(mut engine) = Engine::new(model, Options::default()) else { continue };
            serve(&mut engine, 12..20).ok();
            engine.report().text();
        }
    }
}
