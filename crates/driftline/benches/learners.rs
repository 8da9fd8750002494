//! Each learner inside the test-then-train loop: `cargo bench -p driftline --no-default-features`.

use divan::Bencher;
use divan::counter::ItemsCount;
use driftline::{Batch, Record, Task, catalog};
use eval::{Prequential, Scorecard, Scoring};
use synth::Definition;

fn names() -> impl Iterator<Item = &'static str> {
    catalog().learners(Task::Binary).map(|entry| entry.name)
}

fn measure(bencher: Bencher<'_, '_>, learner: &str, stream: &str) {
    let mut rows = Batch::default();
    for (row, label) in Definition::builtin(stream).unwrap().stream(0) {
        rows.push(Record::new(row.as_row(), Some(f64::from(label)), 1.0));
    }
    let fresh = || {
        (
            Prequential::from(driftline::learner(learner).unwrap()),
            Scorecard::new(Task::Binary, Scoring::default()),
        )
    };
    bencher.counter(ItemsCount::new(rows.len())).with_inputs(fresh).bench_local_refs(
        |(prequential, scorecard)| prequential.run(rows.events(), [scorecard], |_| {}),
    );
}

#[divan::bench(args = names(), sample_count = 5)]
fn three_features(bencher: Bencher<'_, '_>, learner: &str) {
    measure(bencher, learner, "sea-noisy:rows=20000");
}

#[divan::bench(args = names(), sample_count = 5)]
fn fifty_features(bencher: Bencher<'_, '_>, learner: &str) {
    measure(bencher, learner, "hyperplane-noisy:rows=5000,features=50");
}

fn main() {
    divan::main();
}
