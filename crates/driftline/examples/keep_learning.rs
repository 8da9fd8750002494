//! Learns Monday's orders, saves the model, and goes on with Tuesday's, whose columns have moved.
//!
//! `cargo run --example keep_learning`

use std::error::Error;
use std::path::Path;

use driftline::eval::{Scorecard, Scoring, Summary};
use driftline::io::{Input, ReadOptions, Reader};
use driftline::{Batch, Model};

/// Predicts each row of a file, then learns it.
fn learn_file(model: &mut Model, path: &Path) -> Result<Summary, Box<dyn Error>> {
    let mut options = ReadOptions::default();
    options.label = Some("sold".to_owned());
    // The schema makes a column mean the same feature in every file.
    let mut reader =
        Reader::open(&Input::Path(path.to_owned()), &options, Some(model.schema().clone()))?;
    let (mut batch, mut scorecard) = (Batch::default(), Scorecard::new(Scoring::default()));
    while reader.fill(&mut batch)? {
        model.prequential_mut().run(batch.iter(), &mut scorecard, |_probability| {});
    }
    *model.schema_mut() = reader.schema();
    Ok(scorecard.summary(model.learner()))
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let [monday, tuesday, saved] =
        ["monday.csv", "tuesday.csv", "shop.model"].map(|name| folder.path().join(name));
    let orders = (0..500).map(|n| (n * 7 % 10, ["red", "blue", "green"][n % 3], n * 7 % 10 < 4));
    let lines: String =
        orders.clone().map(|(price, colour, sold)| format!("{price},{colour},{sold}\n")).collect();
    std::fs::write(&monday, format!("price,colour,sold\n{lines}"))?;
    let lines: String =
        orders.map(|(price, colour, sold)| format!("{sold},{colour},{price}\n")).collect();
    std::fs::write(&tuesday, format!("sold,colour,price\n{lines}"))?;

    let mut model = Model::new("auto")?;
    let first = learn_file(&mut model, &monday)?;
    model.save(&saved)?;

    let mut model = Model::load(&saved)?;
    let second = learn_file(&mut model, &tuesday)?;
    println!("errors: {} on Monday, {} on Tuesday", first.model.errors, second.model.errors);
    println!("strongest feature: {:?}", model.strongest_features(1));
    assert!(second.model.errors < first.model.errors);
    Ok(())
}

#[test]
fn the_example_runs() {
    main().unwrap();
}
