//! What `auto` promises on tables of all three tasks, with labels that come late.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stream_core::{
    Binary, Class, Cycle, Example, Label, Learner, Multiclass, Regression, RowBuf, Season, Signal,
    StateReader, Task, likeliest,
};
use tracker::{AutoTask, Part, Parts, auto};

type Rows = Vec<(RowBuf, f64)>;

/// More than any row here has.
const WIDTH: usize = 200;

/// A prediction as one number: a probability, a class or a quantity.
trait Answer {
    fn number(self) -> f64;
}

impl Answer for f64 {
    fn number(self) -> f64 {
        self
    }
}

impl Answer for Vec<f64> {
    fn number(self) -> f64 {
        likeliest(&self).map_or(-1.0, f64::from)
    }
}

struct Model<T: AutoTask>(Box<dyn Learner<T>>);

impl<T: AutoTask<Prediction: Answer>> Model<T> {
    fn new() -> Self {
        Self(auto(Parts::ALL))
    }

    fn without(part: Part) -> Self {
        Self(auto(Parts::ALL.without(part)))
    }

    fn serve(&mut self, row: &RowBuf) -> (f64, Vec<f64>) {
        let mut trace = Vec::new();
        let answer = self.0.predict_traced(row.as_row(), &mut trace).number();
        self.0.row_served(&trace);
        (answer, trace)
    }

    /// In binary classification, any class but the first is positive.
    fn learn(&mut self, (row, label): &(RowBuf, f64), trace: &[f64]) -> Signal {
        let label = Label::from_number(*label).or(Label::from_number(1.0)).unwrap();
        self.0.learn_late(Example::weighted(row.as_row(), label, 1.0).unwrap(), trace, 0.0)
    }

    /// The answers when the labels of each `lot` of rows come together after it.
    fn run(&mut self, rows: &[(RowBuf, f64)], lot: usize) -> Vec<f64> {
        let mut answers = Vec::new();
        for rows in rows.chunks(lot) {
            let served: Vec<_> = rows.iter().map(|(row, _)| self.serve(row)).collect();
            for (labelled, (answer, trace)) in rows.iter().zip(served) {
                self.learn(labelled, &trace);
                answers.push(answer);
            }
        }
        answers
    }

    /// The error rate, or the root mean squared error, over the last quarter of the rows.
    fn error(mut self, rows: &[(RowBuf, f64)], lot: usize) -> f64 {
        let (answers, count) = (self.run(rows, lot), rows.len() / 4);
        let gaps = answers
            .iter()
            .zip(rows)
            .rev()
            .take(count)
            .map(|(answer, (_, label))| (answer - label).abs());
        match T::TASK {
            Task::Regression => (gaps.map(|gap| gap * gap).sum::<f64>() / count as f64).sqrt(),
            _ => gaps.filter(|&gap| gap > 0.5).count() as f64 / count as f64,
        }
    }
}

fn drawn(count: usize, mut draw: impl FnMut(usize, &mut ChaCha8Rng) -> (RowBuf, f64)) -> Rows {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    (0..count).map(|position| draw(position, &mut rng)).collect()
}

/// Of variance 1.
fn noise(rng: &mut ChaCha8Rng) -> f64 {
    (0..3).map(|_| rng.random_range(-1.0..1.0)).sum()
}

/// One of three classes, by a threshold that differs between two sets of 40 categories.
fn interaction(count: usize) -> Rows {
    drawn(count, |_, rng| {
        let (values, category) = ([0; 3].map(|_| noise(rng)), rng.random_range(0..40));
        let mut row = RowBuf::from_dense(&values);
        row.push_category(3 + category, 0);
        let is_flipped = category * 7 % 5 < 2;
        (row, if values[1] > 1.0 { 2.0 } else { f64::from((values[0] > 0.3) == is_flipped) })
    })
}

#[test]
fn the_boosted_trees_find_an_interaction_in_every_task() {
    fn check<T: AutoTask<Prediction: Answer>>(rows: &Rows) {
        let with = Model::<T>::new().error(rows, 50);
        let without = Model::<T>::without(Part::BoostedTrees).error(rows, 50);
        assert!(with < without / 3.0, "{with} against {without}");
    }
    let rows = interaction(6000);
    check::<Binary>(&rows.iter().map(|(row, class)| (row.clone(), class % 2.0)).collect());
    check::<Multiclass>(&rows);
    check::<Regression>(&rows);
}

#[test]
fn interleaved_series_are_followed_through_their_seasons_and_out_of_their_range() {
    // Ten series, each with a week and a slope of its own. A day's labels come that night.
    let rows = drawn(10_000, |position, rng| {
        let (series, day) = (position as u32 % 10, position as u32 / 10);
        let mut row = RowBuf::default();
        row.push_category(series, 0);
        row.push_season(10 + day % 7, Season::new(1, Cycle::Week, day as u16 % 7).unwrap());
        let weekly = 3 * ((series + 1) * (day % 7) % 5);
        (row, f64::from(weekly) + 0.05 * f64::from(series * day) + noise(rng))
    });
    let (with, without) = (
        Model::<Regression>::new().error(&rows, 10),
        Model::<Regression>::without(Part::TargetStatistics).error(&rows, 10),
    );
    assert!(with < 1.3 && with < 0.85 * without, "{with}, and {without} without target statistics");
}

#[test]
fn target_statistics_are_trusted_no_further_than_they_reach_when_labels_are_late() {
    // The level changes every 20 rows, so it is unknown by the time that a lot of 500 is served.
    let mut level = 0.0;
    let rows = drawn(12_000, |position, rng| {
        level = if position % 20 == 0 { noise(rng) } else { level };
        (RowBuf::from_dense(&[noise(rng)]), level)
    });
    let (prompt, late) =
        (Model::<Regression>::new().error(&rows, 1), Model::<Regression>::new().error(&rows, 500));
    assert!(prompt < 0.4 && late < 1.1, "{prompt} and {late}");

    // The same if what was served is lost.
    let mut model = Model::<Regression>::new();
    let squares = rows[500..].iter().zip(&rows).map(|((row, label), old)| {
        model.learn(old, &[]);
        (model.serve(row).0 - label).powi(2)
    });
    let lost = (squares.skip(8500).sum::<f64>() / 3000.0).sqrt();
    assert!(lost < 1.15, "{lost}");
}

#[test]
fn a_number_survives_a_wild_start_a_long_run_of_zeros_and_a_change_of_unit() {
    let distortions: [fn(usize, f64) -> f64; 5] = [
        |position, label| if position == 0 { 1e15 } else { label },
        |position, label| if position < 500 { 0.0 } else { label },
        |position, label| if position < 500 { f64::from(position == 100) * 1e12 } else { label },
        |position, label| if position < 1000 { label * 1e-9 } else { label },
        |position, label| if position < 1000 { label * 1e9 } else { label },
    ];
    for (case, distort) in distortions.into_iter().enumerate() {
        let rows = drawn(3000, |position, rng| {
            let x = noise(rng);
            (RowBuf::from_dense(&[x]), distort(position, 100.0 + 10.0 * x + noise(rng)))
        });
        let error = Model::<Regression>::new().error(&rows, 5);
        assert!(error < 1.15, "case {case}: {error}");
    }
}

#[test]
fn hundreds_of_classes_are_told_apart() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let centres: Vec<[f64; 12]> = (0..300).map(|_| [0; 12].map(|_| noise(&mut rng))).collect();
    let rows = drawn(6000, |_, rng| {
        let class = rng.random_range(0..centres.len());
        (RowBuf::from_dense(&centres[class].map(|at| at + 0.3 * noise(rng))), class as f64)
    });
    let error = Model::<Multiclass>::new().error(&rows, 20);
    assert!(error < 0.02, "{error}");
}

#[test]
fn classes_that_came_sorted_are_all_predicted_in_a_batch() {
    let of_class = |class: usize, rng: &mut ChaCha8Rng| {
        let values = [0, 1, 2].map(|axis| noise(rng) + 4.0 * f64::from(axis == class));
        (RowBuf::from_dense(&values), class as f64)
    };
    for each in [50, 6000] {
        let mut model = Model::<Multiclass>::new();
        model.run(&drawn(3 * each, |position, rng| of_class(position / each, rng)), 1);

        let errors = drawn(600, |_, rng| of_class(rng.random_range(0..3), rng)).into_iter().filter(
            |(row, class)| {
                likeliest(&model.0.predict_in_batch(row.as_row())) != Some(*class as Class)
            },
        );
        let errors = errors.count();
        assert!(errors < 30, "{errors} errors after {each} of each");
    }
}

#[test]
fn a_changed_rule_is_signalled_once_and_soon() {
    fn check<T: AutoTask<Prediction: Answer>>() {
        let (mut rows, mut model) = (interaction(8000), Model::<T>::new());
        rows[5000..].iter_mut().for_each(|(_, class)| *class = (*class + 1.0) % 3.0);
        let mut drifts = |at: &usize| {
            let trace = model.serve(&rows[*at].0).1;
            model.learn(&rows[*at], &trace) == Signal::Drift
        };
        let found: Vec<_> = (0..rows.len()).filter(&mut drifts).collect();
        assert!(matches!(found[..], [5000..5300]), "{found:?}");
    }
    check::<Multiclass>();
    check::<Regression>();
}

/// A fit takes over a hundred rows, so most of these stops are in the middle of one.
#[test]
fn a_model_that_is_saved_during_a_refit_goes_on_bit_for_bit() {
    fn check<T: AutoTask<Prediction: Answer>>() {
        let (rows, fresh) = (interaction(1500), Model::<T>::new);
        let (mut model, mut answers) = (fresh(), Vec::new());
        for lot in rows.chunks(30) {
            let bytes = model.0.saved_state();
            model = fresh();
            model.0.restore(&mut StateReader::new(&bytes, WIDTH)).unwrap();
            answers.extend(model.run(lot, 30));
        }
        assert!(answers == fresh().run(&rows, 30));
    }
    check::<Binary>();
    check::<Multiclass>();
    check::<Regression>();
}

#[test]
fn damaged_state_and_traces_are_refused_or_harmless() {
    fn check<T: AutoTask<Prediction: Answer>>() {
        let (rows, mut rng, fresh) =
            (interaction(340), ChaCha8Rng::seed_from_u64(3), Model::<T>::new);
        let mut model = fresh();
        model.run(&rows[..300], 1);
        let bytes = model.0.saved_state();
        for _ in 0..300 {
            let (mut damaged, mut restored) = (bytes.clone(), fresh());
            damaged[rng.random_range(0..bytes.len())] = rng.random();
            if restored.0.restore(&mut StateReader::new(&damaged, WIDTH)).is_ok() {
                restored.run(&rows[300..], 1);
            }
        }
        for labelled in &rows {
            let (answer, mut trace) = model.serve(&labelled.0);
            assert!(answer.is_finite());
            let at = rng.random_range(0..trace.len());
            trace[at] = [-1e300, -3e10, 0.5, 1e30, f64::NAN][rng.random_range(0..5)];
            model.learn(labelled, &trace);
        }
    }
    check::<Binary>();
    check::<Multiclass>();
    check::<Regression>();
}

#[test]
fn a_count_is_never_forecast_below_zero_and_its_weights_are_in_its_unit() {
    let rows = drawn(3000, |_, rng| {
        let values = [noise(rng), noise(rng)];
        (RowBuf::from_dense(&values), (100.0 * values[0] + 10.0 * noise(rng)).max(0.0))
    });
    let mut model = Model::<Regression>::new();
    assert!(model.run(&rows, 1)[600..].iter().all(|&forecast| forecast >= 0.0));

    let weights = model.0.weights().unwrap().features;
    assert!((weights[0] - 50.0).abs() < 6.0 && weights[1].abs() < 6.0, "{weights:?}");
}
