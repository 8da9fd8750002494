//! `auto` with labels of any size, and with columns of any origin and unit.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stream_core::{
    Binary, Cycle, Example, Label, Learner, Multiclass, Regression, RowBuf, Season, Signal,
    StateReader, likeliest,
};
use tracker::{AutoTask, Parts, auto};

type Rows = Vec<(RowBuf, f64)>;

fn drawn(count: usize, mut draw: impl FnMut(usize, &mut ChaCha8Rng) -> (RowBuf, f64)) -> Rows {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    (0..count).map(|at| draw(at, &mut rng)).collect()
}

/// Of variance 1.
fn noise(rng: &mut ChaCha8Rng) -> f64 {
    (0..3).map(|_| rng.random_range(-1.0..1.0)).sum()
}

struct Run<T: AutoTask> {
    model: Box<dyn Learner<T>>,
    answers: Vec<T::Prediction>,
    drifts: usize,
}

/// The labels of each `lot` of rows come together after it. The model is saved and loaded on the way.
fn run<T: AutoTask>(rows: &[(RowBuf, f64)], lot: usize) -> Run<T> {
    let (mut model, mut answers, mut drifts) = (auto::<T>(Parts::ALL), Vec::new(), 0);
    for lot in rows.chunks(lot) {
        let mut traces = vec![Vec::new(); lot.len()];
        for ((row, _), trace) in lot.iter().zip(&mut traces) {
            answers.push(model.predict_traced(row.as_row(), trace));
            model.row_served(trace);
        }
        if answers.len() % 1000 == 0 {
            let state = std::mem::replace(&mut model, auto(Parts::ALL)).saved_state();
            model.restore(&mut StateReader::new(&state, 100)).unwrap();
        }
        for ((row, label), trace) in lot.iter().zip(traces) {
            let example = Example::weighted(row.as_row(), Label::from_number(*label).unwrap(), 1.0);
            drifts += usize::from(model.learn_late(example.unwrap(), &trace, 0.0) == Signal::Drift);
        }
    }
    Run { model, answers, drifts }
}

impl Run<Regression> {
    /// The mean absolute error over the last so many rows.
    fn error(&self, rows: &[(RowBuf, f64)], count: usize) -> f64 {
        let pairs = self.answers.iter().zip(rows).rev().take(count);
        pairs.map(|(answer, (_, label))| (answer - label).abs()).sum::<f64>() / count as f64
    }
}

/// A line whose best mean absolute error is 0.81.
fn line(count: usize, distort: impl Fn(usize, f64) -> f64) -> Rows {
    drawn(count, |at, rng| {
        let x = noise(rng);
        (RowBuf::from_dense(&[x]), distort(at, 100.0 + 10.0 * x + noise(rng)))
    })
}

#[test]
fn a_group_of_large_labels_is_learned_however_large_and_rare() {
    let of_kind = |kind: bool| {
        let mut row = RowBuf::default();
        row.push_category(kind.into(), 0);
        row
    };
    for (size, share) in [(1e5, 0.1), (1e5, 0.01), (-1e9, 0.05), (1e12, 0.1), (1e40, 0.02)] {
        let rows = drawn(5000, |at, rng| {
            let is_large = at > 20 && rng.random_bool(share);
            (of_kind(is_large), if is_large { size } else { 20.0 } * (1.0 + 0.1 * noise(rng)))
        });
        for lot in [1, 50] {
            let model = run::<Regression>(&rows, lot).model;
            for (is_large, expected, leeway) in [(true, 1.0, 0.1), (false, 0.0, 0.005)] {
                let row = of_kind(is_large);
                for said in [model.predict(row.as_row()), model.predict_in_batch(row.as_row())] {
                    assert!((said / size - expected).abs() < leeway, "{said} by {size}, {share}");
                }
            }
        }
    }
}

#[test]
fn a_few_wild_labels_are_harmless_wherever_they_come() {
    let calm = line(2000, |_, label| label);
    for lot in [1, 20] {
        let usual = run::<Regression>(&calm, lot).error(&calm, 500);
        for wild in [1e15, -1e100] {
            for places in [&[0][..], &[8], &[19], &[1400], &[300, 301, 900]] {
                let rows = line(2000, |at, label| if places.contains(&at) { wild } else { label });
                let run = run::<Regression>(&rows, lot);
                let in_batch = run.model.predict_in_batch(RowBuf::from_dense(&[1.0]).as_row());
                let error = run.error(&rows, 500);
                assert!(error < 1.03 * usual, "{error} after {wild} at {places:?}");
                assert!((in_batch - 110.0).abs() < 1.0, "{in_batch} after {wild} at {places:?}");
            }
        }
    }
}

#[test]
fn quiet_nights_wipe_nothing() {
    for (per_day, start, hum) in
        [(24, 0, 1e-4), (24, 8, 1e-4), (24, 0, 1e-13), (144, 0, 1e-4), (144, 50, 1e-6)]
    {
        let rows = drawn(4000, |at, rng| {
            let step = (at + start) % per_day;
            let (minute, mut row) = ((step * 1440 / per_day) as u16, RowBuf::default());
            row.push_season(u32::from(minute / 60), Season::new(0, Cycle::Day, minute).unwrap());
            let sun = 500.0 * (1.0 - (f64::from(minute) / 360.0 - 2.0).powi(2));
            (row, sun.max(0.0) + hum * noise(rng).abs())
        });
        let run = run::<Regression>(&rows, 1);
        let (error, drifts) = (run.error(&rows, 1000), run.drifts);
        assert!(error < 5.0 && drifts < 3, "{error}, {drifts} drifts: {per_day}, {start}, {hum}");
    }
}

#[test]
fn a_change_of_unit_is_followed_and_the_old_unit_is_remembered() {
    for factor in [1e-30, 1e-9, 1e4, 1e9, 1e30] {
        let rows = line(3000, |at, label| if at < 1000 { label } else { label * factor });
        let error = run::<Regression>(&rows, 5).error(&rows, 750) / factor;
        assert!(error < 0.95, "{error} after {factor}");
    }
    // A bend takes the trees to learn, and they would not be back within a hundred rows.
    let rows = drawn(3650, |at, rng| {
        let (x, factor) = (noise(rng), if (2500..3500).contains(&at) { 1e-9 } else { 1.0 });
        (RowBuf::from_dense(&[x]), factor * (100.0 + 20.0 * x.abs() + noise(rng)))
    });
    let error = run::<Regression>(&rows, 1).error(&rows, 100);
    assert!(error < 3.0, "{error}");
}

#[test]
fn a_burst_of_wild_labels_is_harmless_and_bursts_that_keep_coming_are_learned() {
    for wild in [1e9, 1e100] {
        let rows = line(1500, |at, label| if (1400..1410).contains(&at) { wild } else { label });
        let error = run::<Regression>(&rows, 1).error(&rows, 80);
        assert!(error < 1.0, "{error} after {wild}");
    }
    let rows = drawn(4000, |at, rng| {
        let (is_large, mut row) = (at % 250 >= 230, RowBuf::default());
        row.push_category(is_large.into(), 0);
        (row, if is_large { 1e7 } else { 20.0 } * (1.0 + 0.01 * noise(rng)))
    });
    let run = run::<Regression>(&rows, 1);
    assert!(run.error(&rows, 20) < 2e5 && run.error(&rows[..3980], 230) < 2e4);
}

#[test]
fn rising_labels_are_learned_unclipped() {
    let rows = drawn(2000, |at, _| {
        let label = if at < 9 { 1.0 + 1e-7 * at as f64 } else { at as f64 };
        (RowBuf::from_dense(&[label]), label)
    });
    let run = run::<Regression>(&rows, 1);
    assert!(run.error(&rows[..100], 50) < 3.0 && run.error(&rows, 500) < 1.0);
}

#[test]
fn no_forecast_is_negative_until_a_label_is() {
    let mut rows = drawn(365, |_, rng| {
        let price = rng.random_range(1.0..10.0);
        (RowBuf::from_dense(&[price]), (60.0 / (price * price) + noise(rng)).abs().ceil())
    });
    let dear = RowBuf::from_dense(&[14.0]);
    for (count, lot) in [(15, 1), (365, 1), (365, 30)] {
        let Run { model, answers, .. } = run::<Regression>(&rows[..count], lot);
        assert!(
            answers.iter().all(|&it| it >= 0.0) && model.predict_in_batch(dear.as_row()) >= 0.0
        );
    }
    rows.iter_mut().skip(100).for_each(|(_, label)| *label -= 10.0);
    assert!(run::<Regression>(&rows, 1).model.predict(dear.as_row()) < -5.0);
}

#[test]
fn a_column_may_have_any_origin_and_unit_in_every_task() {
    fn errors<T: AutoTask>(rows: &Rows, number: fn(&T::Prediction) -> f64) -> usize {
        let Run { model, answers, .. } = run::<T>(rows, 1);
        let is_wrong = |(answer, (row, label)): &(&T::Prediction, &(RowBuf, f64))| {
            let in_batch = model.predict_in_batch(row.as_row());
            [answer, &in_batch].iter().any(|it| (number(it) - label).abs() > 0.4)
        };
        answers.iter().zip(rows).rev().take(500).filter(is_wrong).count()
    }
    let columns: [fn(usize, f64) -> f64; 8] = [
        |_, code| 20_240_100.0 + code,
        |_, code| -1e15 + code,
        |_, code| 1.0 + 1e-11 * code,
        |_, code| 1e-49 * code,
        |_, code| 1e-250 * (code - 3.0),
        |_, code| 1e200 * code,
        |at, code| if at == 0 { 7.0 } else { 1e12 + code },
        |_, code| if code == 2.0 { 0.0 } else { 1e12 + code },
    ];
    for (case, column) in columns.into_iter().enumerate() {
        let rows = drawn(3000, |at, rng| {
            let code = rng.random_range(1..=8);
            (RowBuf::from_dense(&[column(at, code.into())]), f64::from(code % 2))
        });
        let found = [
            errors::<Binary>(&rows, |it| *it),
            errors::<Multiclass>(&rows, |it| likeliest(it).map_or(-1.0, f64::from)),
            errors::<Regression>(&rows, |it| *it),
        ];
        assert!(found.iter().all(|&errors| errors <= 5), "case {case}: {found:?}");
    }
}

#[test]
fn a_line_is_learned_as_well_in_any_unit() {
    let rows = line(600, |_, label| label);
    let usual = run::<Regression>(&rows, 1).error(&rows, 500);
    for factor in [1e-49, 1e-120, 1e49] {
        let scaled =
            |row: &RowBuf| RowBuf::from_dense(&[factor * row.as_row().features()[0].value()]);
        let rows: Rows = rows.iter().map(|(row, label)| (scaled(row), *label)).collect();
        let error = run::<Regression>(&rows, 1).error(&rows, 500);
        assert!(error < 1.03 * usual, "{error} against {usual} at {factor}");
    }
}
