//! What the loop adds to a regressor: no forecast at first, bounds, and rows that teach nothing.

use eval::{Answer, Forecast, Prequential, Scorecard, Scoring, Summary, Timing};
use stream_core::{
    Example, Learner, Outcome, Persist, Record, Regression, Row, RowBuf, StateError, StateReader,
    StateWriter,
};

/// Forecasts the value of the first feature.
struct Echo;

impl Learner<Regression> for Echo {
    fn predict(&self, row: Row<'_>) -> f64 {
        row.features().first().map_or(0.0, |feature| feature.value())
    }

    fn learn(&mut self, example: Example<'_, f64>) -> Outcome {
        Outcome::stable(self.predict(example.row()))
    }
}

impl Persist for Echo {
    fn save(&self, _: &mut StateWriter) {}

    fn restore(&mut self, _: &mut StateReader<'_>) -> Result<(), StateError> {
        Ok(())
    }
}

fn echo(delay: u64) -> Prequential {
    let mut model = Prequential::from(Box::new(Echo) as Box<dyn Learner<Regression>>);
    model.set_timing(Timing { delay: delay.into(), ..Timing::default() });
    model
}

fn forecast(answer: &Answer) -> Forecast {
    let Answer::Forecast(forecast) = answer else { panic!("{answer:?} is no forecast") };
    *forecast
}

/// Each row is a prediction, a label and a weight.
fn run(model: &mut Prequential, rows: &[[f64; 3]]) -> (Vec<Forecast>, Summary) {
    let (mut scorecard, mut served) = (Scorecard::new(model.task(), Scoring::default()), vec![]);
    for &[prediction, label, weight] in rows {
        let row = RowBuf::from_dense(&[prediction]);
        let event = Record::new(row.as_row(), Some(label), weight).into();
        model
            .run([event], [&mut scorecard], |reply| served.push(forecast(reply.answer().unwrap())));
    }
    (served, model.summary(&scorecard))
}

fn next_and_in_batch(model: &Prequential, prediction: f64) -> [Option<[f64; 3]>; 2] {
    let row = RowBuf::from_dense(&[prediction]);
    [model.predict_next(row.as_row()), model.predict_in_batch(row.as_row())]
        .map(|answer| forecast(&answer).numbers())
}

#[test]
fn rows_before_the_first_label_have_no_forecast_and_are_in_no_score() {
    for delay in [0, 3] {
        let mut model = echo(delay);
        assert_eq!(next_and_in_batch(&model, 1.0), [None; 2]);
        let blind = delay as usize + 1;
        let (first, summary) = run(&mut model, &vec![[0.0, 1000.0, 1.0]; blind]);
        assert!(first.iter().all(|it| it.numbers().is_none()) && summary.error().is_none());
        echo(0).restore(&mut StateReader::new(&model.saved_state(), 1)).unwrap();

        let rows = [vec![[0.0, 1000.0, 1.0]; blind], vec![[998.0, 1000.0, 1.0]; 5]].concat();
        let own = run(&mut echo(delay), &rows).1.regression.unwrap();
        assert_eq!((own.rows, own.blind_rows, own.unlabelled_rows), (delay + 6, delay + 1, 0));
        assert_eq!([own.model.mae, own.model.rmse, own.informed_mae], [Some(2.0); 3]);
        assert_eq!([own.no_change.mae, own.mean.recent_mae], [Some(0.0); 2]);
    }
}

#[test]
fn rows_of_weight_zero_teach_nothing() {
    let plain: Vec<_> = (0..200).map(|at| [5.0, f64::from(at * 7 % 11), 1.0]).collect();
    let mixed: Vec<_> = plain.iter().flat_map(|&row| [[5.0, -999.0, 0.0], row]).collect();
    let (mut without, mut with) = (echo(0), echo(0));
    let (expected, found) = (run(&mut without, &plain).0, run(&mut with, &mixed).0);
    assert!(found.iter().skip(1).step_by(2).eq(&expected));
    assert_eq!(next_and_in_batch(&with, 1.0), next_and_in_batch(&without, 1.0));

    let mut late = echo(4);
    run(&mut late, &mixed);
    for [_, lower, upper] in next_and_in_batch(&late, 1.0).map(Option::unwrap) {
        assert!(lower == 0.0 && upper < 10.0, "{lower} to {upper}");
    }
}

#[test]
fn no_bound_is_negative_until_a_label_is_and_predictions_are_left_alone() {
    let mut model = echo(0);
    run(&mut model, &[[1.0, 5.0, 1.0], [1.0, 4.0, 1.0]]);
    for [_, lower, upper] in next_and_in_batch(&model, 1.0).map(Option::unwrap) {
        assert!(lower == 0.0 && upper > 3.0, "{lower} to {upper}");
    }
    assert!(next_and_in_batch(&model, -9.0).iter().all(|it| it.unwrap()[..2] == [-9.0, 0.0]));
    run(&mut model, &[[1.0, -1.0, 1.0]]);
    assert!(next_and_in_batch(&model, 1.0).iter().all(|it| it.unwrap()[1] < 0.0));
}
