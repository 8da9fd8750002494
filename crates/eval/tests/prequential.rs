//! The loop and its metrics, with a learner whose answers are known.

use std::sync::{Arc, Mutex};

use eval::{Prequential, Scorecard, Scoring, Summary, Timing};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stream_core::{
    Example, Learner, Outcome, Persist, Record, Row, RowBuf, StateError, StateReader, StateWriter,
    Task,
};

/// Answers with the row's only value, and writes down each call.
#[derive(Clone, Default)]
struct Echo(Arc<Mutex<Vec<String>>>);

fn value(row: Row<'_>) -> f64 {
    row.features().first().map_or(0.0, |feature| feature.value())
}

impl Learner for Echo {
    fn predict(&self, row: Row<'_>) -> f64 {
        self.0.lock().unwrap().push(format!("predict {}", value(row)));
        value(row)
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        self.0.lock().unwrap().push(format!("learn {}", value(example.row())));
        Outcome::stable(value(example.row()))
    }
}

impl Persist for Echo {
    fn save(&self, _: &mut StateWriter) {}

    fn restore(&mut self, _: &mut StateReader<'_>) -> Result<(), StateError> {
        Ok(())
    }
}

fn run(answers: &[(f64, Option<bool>)], delay: u64, scoring: Scoring) -> (Summary, Vec<String>) {
    let (echo, mut scorecard) = (Echo::default(), Scorecard::new(Task::Binary, scoring));
    let rows: Vec<_> =
        answers.iter().map(|&(p, label)| (RowBuf::from_dense(&[p]), label)).collect();
    let records =
        rows.iter().map(|(row, label)| Record::new(row.as_row(), label.map(f64::from), 1.0).into());
    let mut prequential = Prequential::from(Box::new(echo.clone()) as Box<dyn Learner>);
    prequential.set_timing(Timing { delay: delay.into(), ..Timing::default() });
    prequential.run(records, [&mut scorecard], |_| {});
    (prequential.summary(&scorecard), echo.0.lock().unwrap().clone())
}

const YES: Option<bool> = Some(true);
const NO: Option<bool> = Some(false);

#[test]
fn scores_match_a_hand_count() {
    let answers =
        [(0.9, YES), (0.5, YES), (0.3, None), (0.7, NO), (0.2, NO), (0.4, NO), (0.85, YES)];
    let mut scoring = Scoring::default();
    (scoring.threshold, scoring.window) = (0.8, 4);
    let (summary, _) = run(&answers, 0, scoring);
    assert_eq!((summary.rows, summary.unlabelled_rows, summary.positives), (6, 1, 3));
    assert_eq!(
        [&summary.model, &summary.no_change, &summary.majority].map(|s| s.errors),
        [2, 3, 4]
    );
    assert_eq!(summary.model.recent_error_rate, Some(0.25));
    assert_eq!((summary.model.precision, summary.model.recall), (Some(1.0), Some(2.0 / 3.0)));
    assert_eq!([summary.model.kappa, summary.model.temporal_kappa], [Some(1.0 - 2.0 / 3.0); 2]);
    assert_eq!((summary.auc, summary.pr_auc), (Some(8.0 / 9.0), Some(2.75 / 3.0)));
    let likelihood: f64 = 0.9 * 0.5 * 0.3 * 0.8 * 0.6 * 0.85;
    assert!((summary.log_loss.unwrap() + likelihood.ln() / 6.0).abs() < 1e-12);
    assert!(summary.beaten_by().is_empty());
}

#[test]
fn a_window_that_is_not_full_counts_only_its_rows() {
    let (summary, _) = run(&[(0.9, NO), (0.1, NO)], 0, Scoring::default());
    assert_eq!((summary.recent_rows, summary.model.recent_error_rate), (2, Some(0.5)));
    assert_eq!(summary.beaten_by(), ["no-change", "majority"]);

    let answers: Vec<_> = (0..1001).map(|row| (f64::from(row == 1000), NO)).collect();
    let windows = run(&answers, 0, Scoring::default()).0.curve.windows();
    assert_eq!(windows.iter().map(|window| window.scored).sum::<u64>(), 1001);
    assert_eq!(windows.last().map(|window| (window.scored, window.error_rate())), Some((1, 1.0)));
}

#[test]
fn undefined_scores_are_absent() {
    let (summary, _) = run(&[(0.2, None)], 0, Scoring::default());
    assert_eq!(
        [summary.model.error_rate, summary.model.kappa, summary.log_loss, summary.auc],
        [None; 4]
    );
}

#[test]
fn late_labels_reach_neither_the_learner_nor_its_baselines_early() {
    let (summary, calls) =
        run(&[(0.1, YES), (0.2, None), (0.3, YES), (0.4, YES), (0.6, YES)], 2, Scoring::default());
    let expected = [
        "predict 0.1",
        "predict 0.2",
        "predict 0.3",
        "learn 0.1",
        "predict 0.4",
        "predict 0.6",
        "learn 0.3",
    ];
    assert_eq!(calls, expected);
    assert_eq!((summary.no_change.errors, summary.majority.errors), (2, 2));
}

#[test]
fn binned_auc_is_near_the_exact_one_at_any_confidence() {
    for sharpness in [0.001, 1.0, 10.0] {
        let mut rng = ChaCha8Rng::seed_from_u64(3);
        let draw = |_| {
            let (label, noise): (bool, f64) = (rng.random(), rng.random_range(-2.0..2.0));
            (stream_core::math::sigmoid(sharpness * (noise + f64::from(label) - 0.5)), Some(label))
        };
        let answers: Vec<_> = (0..3000).map(draw).collect();
        let (positives, negatives): (Vec<(f64, _)>, Vec<_>) =
            answers.iter().partition(|answer| answer.1 == YES);
        let ordered: usize =
            positives.iter().map(|p| negatives.iter().filter(|n| p.0 > n.0).count()).sum();
        let exact = ordered as f64 / (positives.len() * negatives.len()) as f64;
        let (summary, _) = run(&answers, 0, Scoring::default());
        assert!(
            (summary.auc.unwrap() - exact).abs() < 2e-4,
            "{sharpness}: {:?} {exact}",
            summary.auc
        );

        let loss = |&(p, label): &(f64, _)| -f64::ln(if label == YES { p } else { 1.0 - p });
        assert!(
            (summary.log_loss.unwrap() - answers.iter().map(loss).sum::<f64>() / 3000.0).abs()
                < 1e-9
        );
    }
}

#[test]
fn the_curve_stays_small() {
    let (summary, _) = run(&vec![(0.9, NO); 100_000], 0, Scoring::default());
    let points = summary.curve.points();
    assert!((100..300).contains(&points.len()), "{}", points.len());
    assert_eq!((points[0].row, points[1].row, points.last().unwrap().errors), (1, 2, 100_000));
}
