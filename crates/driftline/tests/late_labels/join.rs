//! What becomes of each row and label.

use driftline::io::Value;
use driftline::{Engine, Model, Options, Task};
use eval::LabelFate;
use eval::LabelFate::{Duplicate, Expired, Learned, Waiting};

use crate::{engine, minute, predict};

fn label(engine: &mut Engine, id: &str, label: bool, minutes: u64) -> LabelFate {
    engine.label(id, Value::Flag(label), 1.0, Some(minute(minutes))).unwrap()
}

#[test]
fn each_id_is_answered_once_and_learned_once() {
    let mut engine = engine("sgd", |o| o.timing.wait = Some("1h".parse().unwrap()));
    let first = predict(&mut engine, "a", &[1.0], Some(minute(0)));
    predict(&mut engine, "b", &[1.0], Some(minute(1)));
    assert_eq!(label(&mut engine, "b", true, 2), Learned);
    assert_eq!(predict(&mut engine, "a", &[1.0], Some(minute(3))), first);
    assert_eq!(label(&mut engine, "b", true, 4), Duplicate);
    assert_eq!(label(&mut engine, "early", true, 5), Waiting);
    assert!(predict(&mut engine, "early", &[1.0], Some(minute(6))) > first);
    assert_eq!(label(&mut engine, "a", true, 61), Expired);
    assert_eq!(label(&mut engine, "never", true, 62), Waiting);

    let report = engine.report();
    let (summary, arrivals) = (&report.summary, report.summary.arrivals);
    assert_eq!((summary.rows, summary.positives, summary.unlabelled_rows), (2, 2, 1));
    let labels = [arrivals.duplicate_labels, arrivals.late_labels, arrivals.unmatched_labels];
    assert_eq!((arrivals.repeated_rows, arrivals.expired_rows, labels), (1, 1, [1; 3]));
    assert_eq!((engine.model().prequential().rows_learned(), report.pending_rows), (2, 0));
}

#[test]
fn past_the_limit_the_oldest_rows_get_the_default_label() {
    let mut engine = engine("auto", |options| {
        options.timing.wait = Some(1000.into());
        options.timing.default_label = Some("no".to_owned());
        options.timing.max_waiting = 10.try_into().ok();
    });
    for id in 0..25 {
        predict(&mut engine, &id.to_string(), &[1.0], None);
    }
    assert_eq!([14, 15].map(|id| label(&mut engine, &id.to_string(), true, 0)), [Expired, Learned]);
    let report = engine.report();
    let arrivals = report.summary.arrivals;
    assert_eq!((arrivals.evicted_rows, arrivals.defaulted_rows, report.pending_rows), (15, 15, 9));
    assert!(report.warnings().iter().any(|warning| warning.contains("--max-waiting")));
}

#[test]
fn a_refused_row_or_label_leaves_no_trace() {
    let mut engine = engine("auto", |options| options.timing.wait = Some("1h".parse().unwrap()));
    predict(&mut engine, "a", &[1.0], Some(minute(0)));
    let before = engine.model().to_bytes();
    let mut refusal = |id, value| {
        let row = engine.row().unwrap().with("new", Value::Number(value));
        if value == 2.0 { row } else { row.at(minute(500)) }.predict(id).unwrap_err().to_string()
    };
    assert!(refusal("", 1.0).contains("id"));
    assert!(refusal("b", 2.0).contains("needs a clock"));
    assert!(refusal("b", f64::INFINITY).contains("`new`"));
    assert!(engine.label("a", Value::Missing, 1.0, Some(minute(500))).is_err());
    assert!(engine.label("a", Value::Flag(true), -1.0, Some(minute(500))).is_err());
    assert!(engine.model().to_bytes() == before);
}

#[test]
fn a_column_is_saved_as_dropped_before_any_row_has_had_it() {
    let mut first = engine("auto", |options| options.read.drop = vec!["b".to_owned()]);
    predict(&mut first, "one", &[1.0], None);
    let file = tempfile::NamedTempFile::new().unwrap();
    first.save(file.path()).unwrap();
    let mut second = Engine::new(Model::load(file.path()).unwrap(), Options::default()).unwrap();
    predict(&mut second, "two", &[1.0, 2.0], None);
    assert_eq!(second.model().schema().feature_count(), 1);
}

#[test]
fn an_engine_goes_on_from_a_snapshot_with_its_model_and_its_metrics() {
    for task in [Task::Binary, Task::Multiclass, Task::Regression] {
        let mut options = Options::default();
        options.read.task = Some(task);
        let [mut unbroken, mut broken] =
            [(); 2].map(|()| Engine::start("auto", options.clone()).unwrap());
        for step in 0..600_u32 {
            for engine in [&mut unbroken, &mut broken] {
                let row = engine.row().unwrap().with("a", Value::Number((step % 7).into()));
                row.at(minute(step.into())).predict(&step.to_string()).unwrap();
                let (id, label) = (step.wrapping_sub(5), Value::Number((step % 7 / 4).into()));
                engine.label(&id.to_string(), label, 1.0, None).unwrap();
            }
            if step % 97 == 0 {
                broken = Engine::from_snapshot(&broken.snapshot().into_bytes(), options.clone())
                    .unwrap();
            }
        }
        assert_eq!(broken.report().summary, unbroken.report().summary);
        assert!(broken.model().to_bytes() == unbroken.model().to_bytes());
        let mut bytes = broken.snapshot().into_bytes();
        *bytes.iter_mut().nth_back(20).unwrap() ^= 1;
        assert!(Engine::from_snapshot(&bytes, options).is_err());
    }
}
