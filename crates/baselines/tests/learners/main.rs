//! What the baselines promise beyond the common battery.

mod formulas;
mod trees;

use stream_core::{Example, Learner, Outcome, RowBuf};

fn learner(spec: &str) -> Box<dyn Learner> {
    baselines::catalog().learner(spec).unwrap().build()
}

fn learn_all(model: &mut dyn Learner, rows: &[(RowBuf, bool)]) -> Vec<Outcome> {
    rows.iter().map(|(row, label)| model.learn(Example::new(row.as_row(), *label))).collect()
}
