//! A second, different label for an id.

use driftline::eval::{Answer, LabelFate};
use driftline::io::Value;
use driftline::{Engine, Model, Options, Task};

use crate::engine;

fn truth(task: Task, number: u32) -> f64 {
    let x = number * 37 % 101;
    f64::from(match task {
        Task::Binary => u32::from(x > 50),
        Task::Multiclass => x / 34,
        _ => x,
    })
}

fn mistaken(task: Task, number: u32) -> f64 {
    let top = [1.0, 2.0, 100.0][Task::ALL.iter().position(|&it| it == task).unwrap()];
    top - truth(task, number)
}

fn serve(engine: &mut Engine, number: u32) -> Answer {
    let row = engine.row().unwrap().with("x", Value::Number(f64::from(number * 37 % 101)));
    row.predict(&number.to_string()).unwrap()
}

fn tell(engine: &mut Engine, number: u32, label: f64) -> LabelFate {
    engine.label(&number.to_string(), Value::Number(label), 1.0, None).unwrap()
}

#[test]
fn the_scores_are_those_of_the_right_labels() {
    for task in Task::ALL {
        let report = |is_corrected: bool| {
            let mut engine = engine("auto-fast", |options| options.read.task = Some(task));
            for number in 0..300 {
                serve(&mut engine, number);
                tell(&mut engine, number, truth(task, number));
            }
            (300..1500).for_each(|number| drop(serve(&mut engine, number)));
            let is_wrong = |&number: &u32| {
                is_corrected && number % 3 == 0 && mistaken(task, number) != truth(task, number)
            };
            for number in 300..1500 {
                let label = if is_wrong(&number) { mistaken } else { truth };
                tell(&mut engine, number, label(task, number));
            }
            for number in (300..1500).filter(is_wrong) {
                assert_eq!(tell(&mut engine, number, truth(task, number)), LabelFate::Corrected);
            }
            serde_json::to_value(engine.report()).unwrap()
        };
        let (right, corrected) = (report(false), report(true));
        assert!(corrected["arrivals"]["corrected_labels"].as_u64() > Some(200));
        let figures = right.as_object().unwrap().iter().filter(|(_, value)| value.is_number());
        for (key, value) in figures.filter(|(key, _)| *key != "drifts") {
            let gap = value.as_f64().unwrap() - corrected[key].as_f64().unwrap();
            assert!(
                gap.abs() < if key.ends_with("auc") { 2e-3 } else { 1e-6 },
                "{task} {key}: {gap}"
            );
        }
        assert_eq!(right["confusion"], corrected["confusion"]);
    }
}

/// The share of its answers that are nearer to the truth than to the mistake.
fn share_right(task: Task, mut answer: impl FnMut(u32) -> Answer) -> f64 {
    let telling = (0..101).filter(|&n| (truth(task, n) - mistaken(task, n)).abs() > 0.5);
    let is_right = |number: u32| {
        let said = match answer(number) {
            Answer::Decision(own) => own.probability,
            Answer::Forecast(own) => own.prediction,
            Answer::Classes(_) => unreachable!("it is asked of numbers alone"),
        };
        f64::from((said - truth(task, number)).abs() < (said - mistaken(task, number)).abs())
    };
    telling.clone().map(is_right).sum::<f64>() / telling.count() as f64
}

#[test]
fn the_next_fit_of_a_saved_model_has_the_right_labels() {
    for task in [Task::Binary, Task::Regression] {
        let mut first = engine("auto", |options| options.read.task = Some(task));
        for number in 0..3000 {
            let time = crate::minute(number.into());
            let row = first.row().unwrap().with("x", Value::Number(f64::from(number * 37 % 101)));
            row.at(time).predict(&number.to_string()).unwrap();
            tell(&mut first, number, mistaken(task, number));
        }
        let model = Model::from_bytes(&first.model().to_bytes()).unwrap();
        let mut engine = Engine::new(model, Options::default()).unwrap();
        let in_batch = |engine: &mut Engine| {
            let answer = |number: u32| {
                let x = Value::Number(f64::from(number * 37 % 101));
                engine.row().unwrap().with("x", x).predict_frozen().unwrap()
            };
            share_right(task, answer)
        };
        assert!(in_batch(&mut engine) < 0.1, "{task}");
        (0..3000).for_each(|number| _ = tell(&mut engine, number, truth(task, number)));
        assert!(in_batch(&mut engine) > 0.9, "{task}");
    }
}

#[test]
fn many_corrections_bring_on_a_fit_with_no_further_label() {
    for task in [Task::Binary, Task::Regression] {
        let share = |is_corrected: bool| {
            let mut engine = engine("auto", |options| options.read.task = Some(task));
            for number in 0..6000 {
                serve(&mut engine, number);
                tell(&mut engine, number, mistaken(task, number));
            }
            for number in (0..6000).filter(|_| is_corrected) {
                tell(&mut engine, number, truth(task, number));
            }
            // As the last label goes stale, the long-term trees take over.
            (6000..11_000).for_each(|number| drop(serve(&mut engine, number)));
            share_right(task, |number| serve(&mut engine, 101_000 + number))
        };
        let (without, with) = (share(false), share(true));
        assert!(with > without + 0.2 && with > 0.8, "{task}: {with} against {without}");
    }
}
