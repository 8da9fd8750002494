//! Importance weights against a known ratio.

use forgetting::Kliep;
use stream_core::{Row, RowBuf};
use synth::Definition;

fn draw(stream: &str) -> Vec<RowBuf> {
    Definition::builtin(stream).unwrap().stream(1).map(|(row, _)| row).collect()
}

/// The weights of the first half of `rows`, with the second as the target.
fn weigh(rows: &[RowBuf]) -> (Kliep, Vec<f64>) {
    let rows: Vec<Row<'_>> = rows.iter().map(RowBuf::as_row).collect();
    let (training, target) = rows.split_at(rows.len() / 2);
    let ratio = Kliep::fit(training, target).unwrap();
    let weights = training.iter().map(|&row| ratio.weight(row)).collect();
    (ratio, weights)
}

#[test]
fn weights_follow_the_ratio_of_two_gaussians() {
    let rows = draw("covariate-shift");
    let (ratio, weights) = weigh(&rows);
    let truth = rows.iter().map(|row| {
        let x = row.as_row().features()[0].value();
        (x * x / 2.0 - (x - 1.0).powi(2) / 0.5).exp() / 0.5
    });
    let squared: f64 = weights.iter().zip(truth).map(|(w, truth)| (w - truth).powi(2)).sum();
    // Equal weights would be off by 1.3.
    assert!((squared / 1000.0).sqrt() < 0.45, "{squared}");
    assert!((weights.iter().sum::<f64>() - 1000.0).abs() < 1e-6);
    // ln 2 + (0.25 + 1)/2 - 1/2.
    assert!((ratio.divergence() - 0.818).abs() < 0.15, "{}", ratio.divergence());
}

#[test]
fn without_a_shift_the_weights_stay_near_one() {
    let (ratio, weights) = weigh(&draw("covariate-shift:mean=0,sigma=1"));
    assert!(ratio.divergence() < 0.02);
    assert!(weights.iter().filter(|weight| (**weight - 1.0).abs() < 0.25).count() > 950);
}

#[test]
fn a_category_is_weighted_by_its_two_frequencies() {
    let category = |t: u32| {
        let mut row = RowBuf::from_dense(&[f64::NAN]);
        row.push_category(1 + u32::from(t.is_multiple_of(4) == (t < 400)), 0);
        row
    };
    let (_, weights) = weigh(&(0..800).map(category).collect::<Vec<_>>());
    assert!((weights[0] - 3.0).abs() < 0.2 && (weights[1] - 1.0 / 3.0).abs() < 0.07, "{weights:?}");
}

#[test]
fn odd_inputs_give_finite_weights_or_an_error() {
    let mut wild = draw("covariate-shift:rows=100");
    (wild[3], wild[70]) = (RowBuf::from_dense(&[1e308]), RowBuf::from_dense(&[0.0, -1e308]));
    for rows in [wild, draw("covariate-shift:rows=100,mean=1000"), vec![RowBuf::default(); 20]] {
        assert!(weigh(&rows).1.iter().all(|weight| weight.is_finite() && *weight > 0.0));
    }
    let error = Kliep::fit(&[Row::default(); 50], &[Row::default(); 3]).err().unwrap();
    assert_eq!(error.to_string(), "weights need at least 10 target rows, and there are 3");
}
