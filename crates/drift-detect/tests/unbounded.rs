//! `adwin` on losses that are not from 0 to 1.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stream_core::{Detector, Signal, StateReader};

fn adwin() -> Box<dyn Detector> {
    drift_detect::catalog().detector("adwin").unwrap().build()
}

/// Exponential losses, `rows` of them at each mean.
fn losses(seed: u64, means: &[f64], rows: usize) -> Vec<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let means = means.iter().flat_map(|&mean| std::iter::repeat_n(mean, rows));
    means.map(|mean| -mean * (1.0 - rng.random::<f64>()).ln()).collect()
}

fn drifts(losses: impl IntoIterator<Item = f64>) -> Vec<usize> {
    let mut detector = adwin();
    let signals = losses.into_iter().map(|loss| detector.update(loss).unwrap()).enumerate();
    signals.filter(|(_, signal)| *signal == Signal::Drift).map(|(row, _)| row).collect()
}

#[test]
fn steady_losses_raise_nothing_however_heavy_their_tail() {
    for seed in 0..5 {
        let mut steady = losses(seed, &[200.0], 30_000);
        assert_eq!(drifts(steady.iter().map(|loss| (loss / 100.0).exp())), [0; 0]);
        assert_eq!(drifts(steady.iter().map(|loss| (loss - 500.0).max(0.0))), [0; 0]);
        steady[10_000] = 1e300;
        assert_eq!(drifts(steady), [0; 0]);
    }
}

#[test]
fn each_rise_is_found_and_no_fall_in_any_unit() {
    for seed in 0..5 {
        let mut seconds = losses(seed, &[100.0, 300.0, 1e6, 100.0, 200.0], 2000);
        seconds[50] = 1e15;
        let found = drifts(seconds.iter().map(|loss| loss + 1.0));
        assert!(matches!(found[..], [2000..2150, 4000..4100, 8000..8400]), "{found:?}");
        assert_eq!(drifts(seconds.iter().map(|loss| 1e6 * loss + 3e9)), found);
        assert_eq!(drifts(seconds.iter().map(|loss| loss - 1e10)), found);
    }
}

#[test]
fn the_rise_that_first_takes_a_loss_past_one_is_found() {
    let found = drifts(losses(1, &[0.05, 5.0, 15.0], 2000));
    assert!(matches!(found[..], [2000..2100, .., 4000..4200]), "{found:?}");
}

#[test]
fn restored_ranks_go_on_alike() {
    let series = losses(2, &[10.0, 30.0, 90.0], 1000);
    let (mut detector, mut found) = (adwin(), Vec::new());
    for (row, &loss) in series.iter().enumerate() {
        if row % 37 == 0 {
            let bytes = detector.saved_state();
            detector = adwin();
            detector.restore(&mut StateReader::new(&bytes, 0)).unwrap();
        }
        found.extend((detector.observe(loss) == Signal::Drift).then_some(row));
    }
    assert!(found.len() >= 2 && found == drifts(series), "{found:?}");
}
