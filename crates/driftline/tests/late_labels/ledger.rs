//! How far back ids are remembered, and what happens beyond that.

use driftline::eval::{Answer, Reply};
use driftline::{Batch, Engine, Record, RowBuf, Task};

use crate::{engine, minute};

const ROWS: u64 = 1_100_000;

/// Runs the rows with these numbers, and returns the last answer.
fn run(engine: &mut Engine, numbers: std::ops::Range<u64>, has_clock: bool) -> Answer {
    let (mut batch, mut last) = (Batch::default(), None);
    let classes = if engine.model().task() == Task::Binary { 2 } else { 30 };
    for number in numbers {
        let row = RowBuf::from_dense(&[(number % 30) as f64]);
        batch.push(Record::new(row.as_row(), Some((number * number % classes) as f64), 1.0));
        batch.name_last_row(&number.to_string());
        batch.time_last_row(has_clock.then(|| minute(number)), None);
    }
    engine.run(&batch, |reply: Reply| last = reply.answer().cloned()).unwrap();
    last.unwrap()
}

#[test]
fn a_million_ids_are_repeats_and_older_rows_teach_nothing_either() {
    let mut engine = engine("sgd", |_| {});
    let first = run(&mut engine, 0..100_001, true);
    run(&mut engine, 100_001..ROWS, true);
    let model = engine.model().to_bytes();
    assert_eq!(run(&mut engine, 0..100_001, true), first);
    run(&mut engine, 100_001..ROWS, true);
    let report = engine.report();
    let arrivals = report.summary.arrivals;
    assert_eq!((arrivals.repeated_rows, arrivals.forgotten_rows), (1_000_000, 100_000));
    assert!(report.warnings().concat().contains("100,000 rows went back further"));
    assert!(model == engine.model().to_bytes());
}

#[test]
fn without_a_clock_an_input_that_goes_back_further_is_noticed() {
    let mut engine = engine("sgd", |_| {});
    run(&mut engine, 0..ROWS, false);
    assert_eq!(engine.report().summary.arrivals.relearned_rows, 0);
    run(&mut engine, 0..100_000, false);
    assert!((70_000..130_000).contains(&engine.report().summary.arrivals.relearned_rows));
}

#[test]
fn an_old_multiclass_answer_keeps_its_class_and_that_probability() {
    let mut engine = engine("naive-bayes", |options| options.read.task = Some(Task::Multiclass));
    let first = run(&mut engine, 0..500, false);
    run(&mut engine, 500..101_000, false);
    let (Answer::Classes(first), Answer::Classes(again)) =
        (first, run(&mut engine, 499..500, false))
    else {
        panic!("the task is multiclass");
    };
    let said = first.prediction().unwrap();
    assert_eq!(
        (again.prediction(), again.probability(said)),
        (Some(said), first.probability(said))
    );
    assert_eq!(again.probabilities().len(), first.probabilities().len());
    assert!((again.probabilities().iter().sum::<f32>() - 1.0).abs() < 1e-4);
}
