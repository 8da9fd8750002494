//! The loop, the metrics and the intervals, for many classes and for numbers.

use driftline::io::Input;
use driftline::{Engine, Event, Example, Learner, Options, Record, Row, RowBuf, catalog};
use eval::{Answer, Forecast, Prequential, Reply, Scorecard, Scoring, Summary, Timing};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stream_core::{Multiclass, Outcome, Persist, Regression, StateError, StateReader, StateWriter};

fn event(row: &RowBuf, target: impl Into<Option<f64>>) -> Event<'_> {
    Record::new(row.as_row(), target.into(), 1.0).into()
}

fn regression(spec: &str, delay: u64) -> Prequential {
    let mut model = Prequential::from(catalog().learner_for::<Regression>(spec).unwrap().build());
    model.set_timing(Timing { delay: delay.into(), ..Timing::default() });
    model
}

fn run<'a>(
    model: &mut Prequential,
    events: impl IntoIterator<Item = Event<'a>>,
) -> (Vec<Reply>, Summary) {
    let (mut scorecard, mut replies) =
        (Scorecard::new(model.task(), Scoring::default()), Vec::new());
    model.run(events, [&mut scorecard], |reply| replies.push(reply));
    (replies, model.summary(&scorecard))
}

fn forecast(answer: &Answer) -> Forecast {
    let Answer::Forecast(forecast) = answer else { panic!("{answer:?} is no forecast") };
    *forecast
}

fn forecasts(model: &mut Prequential, rows: &[(RowBuf, f64)]) -> Vec<Forecast> {
    let (replies, _) = run(model, rows.iter().map(|(row, label)| event(row, *label)));
    replies.iter().filter_map(Reply::answer).map(forecast).collect()
}

/// A line with heavy-tailed noise, which triples at row 10,000.
fn noisy_line() -> Vec<(RowBuf, f64)> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let row = |position| {
        let (x, noise): (f64, f64) =
            (rng.random_range(-1.0..1.0), rng.random_range(-1.0..1.0) / rng.random_range(0.1..1.0));
        (
            RowBuf::from_dense(&[x]),
            100.0 + 30.0 * x + noise * if position < 10_000 { 1.0 } else { 3.0 },
        )
    };
    (0..14_000).map(row).collect()
}

fn coverage(served: &[Forecast], rows: &[(RowBuf, f64)]) -> f64 {
    served.iter().zip(rows).filter(|(f, (_, label))| (f.lower..=f.upper).contains(label)).count()
        as f64
        / served.len() as f64
}

#[test]
fn intervals_keep_their_coverage_under_delays_and_after_the_noise_triples() {
    let rows = noisy_line();
    for delay in [0, 24, 500] {
        let served = forecasts(&mut regression("rls", delay), &rows);
        for stretch in [2000..10_000, 12_000..14_000] {
            let found = coverage(&served[stretch.clone()], &rows[stretch.clone()]);
            assert!(
                (0.88..0.92).contains(&found),
                "{found} in {stretch:?} with a delay of {delay}"
            );
        }
        let width = |served: &[Forecast]| {
            served
                .iter()
                .filter_map(Forecast::numbers)
                .map(|[_, lower, upper]| upper - lower)
                .sum::<f64>()
        };
        assert!(width(&served) < width(&forecasts(&mut regression("no-change", delay), &rows)));
    }
}

#[test]
fn intervals_follow_the_unit_and_shrug_off_a_wild_label() {
    let mut rows = noisy_line();
    rows.truncate(4000);
    let plain = forecasts(&mut regression("sgd", 5), &rows);
    let moved: Vec<_> = rows.iter().map(|(row, label)| (row.clone(), 1e6 * label)).collect();
    let moved = forecasts(&mut regression("sgd", 5), &moved);
    assert!(plain.iter().zip(&moved).skip(6).all(|(p, q)| (q.upper / 1e6 - p.upper).abs() < 1e-3));
    rows[2000].1 = 1e15;
    let (wild, calm) = (forecasts(&mut regression("sgd", 5), &rows)[3000], plain[3000]);
    assert!((wild.upper - calm.upper).abs() < 0.1 * (calm.upper - calm.lower));
}

#[test]
fn a_saved_loop_goes_on_with_its_waiting_rows_and_its_interval() {
    let (rows, mut first, mut second) = (noisy_line(), regression("rls", 30), regression("rls", 0));
    forecasts(&mut first, &rows[..777]);
    second.restore(&mut StateReader::new(&first.saved_state(), 1)).unwrap();
    assert_eq!(second.rows_pending(), 30);
    assert_eq!(forecasts(&mut first, &rows[777..2000]), forecasts(&mut second, &rows[777..2000]));
}

#[test]
fn the_errors_of_numbers_are_as_worked_by_hand() {
    let (row, labels) = (RowBuf::default(), [Some(2.0), Some(4.0), None, Some(9.0)]);
    let events = labels.map(|label| event(&row, label));
    let summary = run(&mut regression("mean", 0), events).1.regression.unwrap();
    // The mean says nothing, 2 and 3, and the last label nothing, 2 and 4. The squares of the scored
    // labels about 6.5 sum to 12.5.
    assert_eq!((summary.rows, summary.unlabelled_rows, &summary.model), (3, 1, &summary.mean));
    assert_eq!((summary.model.mae, summary.no_change.mae), (Some(4.0), Some(3.5)));
    assert_eq!(
        (summary.model.rmse, summary.model.r2),
        (Some(20_f64.sqrt()), Some(1.0 - 40.0 / 12.5))
    );
}

#[test]
fn the_scores_of_classes_are_as_worked_by_hand_and_the_same_by_id() {
    let (row, labels) = (RowBuf::default(), [0.0, 0.0, 1.0, 1.0, 2.0, 1.0]);
    let ids = ["a", "b", "c", "d", "e", "f"];
    let prompt: Vec<_> = labels.iter().map(|&label| event(&row, label)).collect();
    let halves = |(id, label)| [event(&row, None).joined_by(id), event(&row, label).joined_by(id)];
    let joined: Vec<_> = ids.into_iter().zip(labels).flat_map(halves).collect();
    let [summary, by_id] = [prompt, joined].map(|events| {
        let learner = catalog().learner_for::<Multiclass>("no-change").unwrap().build();
        run(&mut learner.into(), events).1.multiclass.unwrap()
    });
    // It says nothing, 0, 0, 1, 1, 2: right twice, where chance gives (2·2 + 3·2 + 1·1) / 6.
    assert_eq!((&summary, &summary.model, summary.model.errors), (&by_id, &summary.no_change, 4));
    assert_eq!(summary.confusion, [(0, 0, 1), (1, 0, 1), (1, 1, 1), (1, 2, 1), (2, 1, 1)]);
    assert_eq!(
        (summary.classes[1].precision, summary.classes[1].recall),
        (Some(0.5), Some(1.0 / 3.0))
    );
    assert!((summary.model.macro_f1.unwrap() - (0.5 + 0.4) / 3.0).abs() < 1e-12);
    assert!((summary.model.kappa.unwrap() - (1.0 - 4.0 / (6.0 - 11.0 / 6.0))).abs() < 1e-12);
    assert!((summary.log_loss.unwrap() - 4.0 / 6.0 * 1e15_f64.ln()).abs() < 1e-9);
}

/// A run over a real table, whose labels decide the task.
fn run_table(path: std::path::PathBuf, spec: &str, is_timed: bool) -> Summary {
    let mut options = Options::default();
    if is_timed {
        options.read.time = Some("time".to_owned());
        options.read.label_time = Some("known".to_owned());
    }
    let mut engine = Engine::start(spec, options).unwrap();
    engine.run_input(&Input::Path(path), |_, _| {}).unwrap();
    engine.report().summary
}

#[test]
fn intervals_cover_real_tables_under_their_own_delays_and_beat_the_last_labels() {
    let Some(data) = test_data::folder("intervals on the regression tables") else { return };
    for name in ["bikes", "demand", "houses", "smog", "taxis", "traffic"] {
        let path = data.join(format!("tables/regression/{name}.csv.gz"));
        let [own, baseline] = ["auto", "no-change"]
            .map(|spec| run_table(path.clone(), spec, true).regression.unwrap());
        let found = own.coverage.unwrap();
        assert!((0.88..0.92).contains(&found), "they cover {found} of {name}");
        assert!(own.width < baseline.width, "{name}");
    }
}

/// The figures are the errors of MOA's `NaiveBayes` and `HoeffdingTree` at their defaults.
#[test]
fn naive_bayes_and_the_tree_agree_with_moa() {
    let Some(data) = test_data::folder("many classes on the insects") else { return };
    for (spec, moa) in [("naive-bayes", 46.37), ("hoeffding-tree", 39.39)] {
        let summary = run_table(data.join("tables/multiclass/insects.csv.gz"), spec, false);
        let found = 100.0 * summary.model.error_rate.unwrap();
        assert!((found - moa).abs() < 0.5, "{spec} errs {found}%");
    }
}

#[test]
fn an_interval_comes_back_after_a_long_time_without_error() {
    let label = |position: u32| {
        if position > 30_000 && position.is_multiple_of(3) { f64::from(position % 97) } else { 0.0 }
    };
    let labels = [50.0].into_iter().chain((0..34_000).map(label));
    let rows: Vec<_> = labels.map(|label| (RowBuf::default(), label)).collect();
    let served = forecasts(&mut regression("no-change", 0), &rows);
    assert!(coverage(&served[32_000..], &rows[32_000..]) > 0.85);
}

#[test]
fn an_interval_stops_at_a_label_that_keeps_being_the_lowest() {
    let count = |position: u32| f64::from((position * 37 % 101).saturating_sub(70));
    let mut rows: Vec<_> = (0..3000).map(|position| (RowBuf::default(), count(position))).collect();
    rows[1000].1 = -1e15;
    let served = forecasts(&mut regression("sgd", 0), &rows);
    assert_eq!([999, 1001, 2001].map(|row| served[row].lower < 0.0), [false, true, false]);
    assert!((0.93..0.98).contains(&coverage(&served[2000..], &rows[2000..])));
}

/// Gives the last label, and in a batch gives 0, as a learner does that leans on what goes stale.
struct Echo(f64);

impl Learner<Regression> for Echo {
    fn predict(&self, _: Row<'_>) -> f64 {
        self.0
    }

    fn predict_in_batch(&self, _: Row<'_>) -> f64 {
        0.0
    }

    fn learn(&mut self, example: Example<'_, f64>) -> Outcome {
        Outcome::stable(std::mem::replace(&mut self.0, example.label()))
    }
}

impl Persist for Echo {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.0);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        input.read().map(|last| self.0 = last)
    }
}

#[test]
fn a_batch_forecast_has_an_interval_as_wide_as_its_own_errors() {
    let wave = |position: u32| {
        (RowBuf::default(), f64::from((position % 200).abs_diff(100)) + f64::from(position) / 1e4)
    };
    let rows: Vec<_> = (0..8000).map(wave).collect();
    let mut model = Prequential::from(Box::new(Echo(0.0)) as Box<dyn Learner<Regression>>);
    assert!(forecasts(&mut model, &rows).last().is_some_and(|last| last.upper - last.lower < 5.0));
    let in_batch = forecast(&model.predict_in_batch(Row::default()));
    // The labels' own ends are 5 and 95.
    assert!(in_batch.lower < 15.0 && (80.0..110.0).contains(&in_batch.upper), "{in_batch:?}");
    let median = in_batch.quantile(driftline::eval::Level::MEDIAN);
    assert!((35.0..65.0).contains(&median), "{median}");
}
