//! Learns Monday's orders, saves the model, and goes on with Tuesday's, whose columns have moved.
//!
//! `cargo run --example keep_learning`

use std::error::Error;
use std::path::PathBuf;

use driftline::io::Input;
use driftline::{Engine, Model, Options};

/// Predicts each row of a file, then learns it.
fn learn_file(model: Model, path: PathBuf) -> Result<Engine, Box<dyn Error>> {
    let mut options = Options::default();
    options.read.label = Some("sold".to_owned());
    let mut engine = Engine::new(model, options)?;
    engine.run_input(&Input::Path(path), |_event, _reply| {})?;
    Ok(engine)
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

    let engine = learn_file(Model::new("auto")?, monday)?;
    let first = engine.report().summary;
    engine.save(&saved)?;

    let engine = learn_file(Model::load(&saved)?, tuesday)?;
    let second = engine.report().summary;
    println!("errors: {} on Monday, {} on Tuesday", first.model.errors, second.model.errors);
    println!("strongest feature: {:?}", engine.model().strongest_features(1));
    assert!(second.model.errors < first.model.errors);
    Ok(())
}

#[test]
fn the_example_runs() {
    main().unwrap();
}
