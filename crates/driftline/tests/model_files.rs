//! Model files of every format still load, and still say what they said.
//!
//! `models/vN/` holds one for each learner, saved in format N, with its probability for one row.
//! They stay for good. `ADD_MODEL_FILES=1` writes those that the current format lacks.

use std::fs;
use std::path::{Path, PathBuf};

use driftline::io::{ReadOptions, Reader};
use driftline::{Batch, Model, Spec, catalog};

fn folder(version: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/models/v{version}"))
}

/// Learns rows with a missing value and a category, and returns the last probability.
fn learn(model: &mut Model, rows: std::ops::Range<u32>) -> f64 {
    let line = |n: u32| {
        let (size, colour) = (n * 37 % 101, ["red", "blue"][n as usize % 2]);
        format!(
            "{size},{},{colour},{}\n",
            ["1.5", "", "-2"][n as usize % 3],
            (size > 50) == (n < 450)
        )
    };
    let text = format!("size,tilt,colour,y\n{}", rows.map(line).collect::<String>());
    let known = Some(model.schema().clone());
    let mut reader =
        Reader::from_read(std::io::Cursor::new(text), "rows.csv", &ReadOptions::default(), known)
            .unwrap();
    let (mut batch, mut last) = (Batch::default(), f64::NAN);
    while reader.fill(&mut batch).unwrap() {
        batch.iter().for_each(|record| last = model.prequential_mut().step(record).probability);
    }
    *model.schema_mut() = reader.schema();
    last
}

fn add_file(name: &str, path: &Path) {
    // Small stores keep the files small.
    let mut spec = Spec::named(name);
    let defaults = catalog().learner(name).unwrap().spec();
    for key in ["size", "batch"].into_iter().filter(|key| defaults.get(key).is_some()) {
        spec.set(key, 40);
    }
    let mut model = Model::new(&spec.to_string()).or_else(|_| Model::new(name)).unwrap();
    model.prequential_mut().set_delay(2);
    learn(&mut model, 0..500);
    model.save(path).unwrap();
    fs::write(path.with_extension("txt"), learn(&mut model, 500..510).to_string()).unwrap();
}

#[test]
fn every_saved_model_loads_and_goes_on() {
    for entry in catalog().learners() {
        let path = folder(Model::FORMAT_VERSION).join(format!("{}.model", entry.name));
        if !path.exists() && std::env::var_os("ADD_MODEL_FILES").is_some() {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            add_file(entry.name, &path);
        }
        assert!(path.exists(), "{} has no model file; run this with ADD_MODEL_FILES=1", entry.name);
    }
    let files =
        (1..=Model::FORMAT_VERSION).flat_map(|version| fs::read_dir(folder(version)).unwrap());
    for path in
        files.map(|file| file.unwrap().path()).filter(|path| path.extension().unwrap() == "model")
    {
        let mut model = Model::load(&path).unwrap();
        assert_eq!(
            (model.prequential().rows_learned(), model.prequential().rows_pending()),
            (498, 2)
        );
        let expected = fs::read_to_string(path.with_extension("txt")).unwrap();
        assert_eq!(learn(&mut model, 500..510).to_string(), expected, "{}", path.display());
    }
}
