//! The checks that every registered detector passes.

use drift_detect::{DETECTORS, catalog};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stream_core::{Detector, LossRange, Signal, Spec, StateReader};

fn detector(spec: &str) -> Box<dyn Detector> {
    catalog().detector(spec).unwrap().build()
}

fn names() -> impl Iterator<Item = &'static str> {
    DETECTORS.iter().map(|entry| entry.name)
}

/// Random misses: `rows` of them at each rate.
fn noisy(rates: &[f64], rows: usize) -> Vec<bool> {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let rates = rates.iter().flat_map(|&rate| std::iter::repeat_n(rate, rows));
    rates.map(|rate| rng.random_bool(rate)).collect()
}

/// Evenly spaced misses: `rows` rows for each period.
fn regular(periods: &[usize], rows: usize) -> Vec<bool> {
    periods.iter().flat_map(|&period| (0..rows).map(move |row| row % period == 0)).collect()
}

fn signals(detector: &mut dyn Detector, misses: &[bool]) -> Vec<Signal> {
    misses.iter().map(|&miss| detector.record(miss)).collect()
}

#[test]
fn all_hits_all_misses_and_falling_error_raise_nothing() {
    let calm = [
        vec![false; 50_000],
        vec![true; 50_000],
        [vec![true; 1000], vec![false; 5000]].concat(),
        [regular(&[2], 1000), regular(&[10], 50_000)].concat(),
        regular(&[1, 2, 3, 5, 10, 30], 1500),
    ];
    for name in names() {
        for (number, misses) in calm.iter().enumerate() {
            let raised = signals(&mut *detector(name), misses).into_iter().max();
            assert_eq!(raised, Some(Signal::Stable), "{name} on series {number}");
        }
    }
}

#[test]
fn a_sharp_rise_is_found() {
    for name in names() {
        let found = signals(&mut *detector(name), &regular(&[20, 2], 2000));
        let first = found.iter().position(|&signal| signal == Signal::Drift);
        assert!(first.is_some_and(|row| row > 2000), "{name} at {first:?}");
    }
}

#[test]
fn a_loss_out_of_range_is_refused_and_changes_nothing() {
    for name in names() {
        let mut detector = detector(name);
        let (refused, taken): (&[f64], &[f64]) = match detector.range() {
            LossRange::Binary => (&[0.5, 2.0, -1.0], &[0.0, 1.0]),
            LossRange::Unit => (&[1.5, -0.1], &[0.0, 0.5, 1.0]),
            _ => (&[], &[f64::MAX, f64::MAX, f64::MIN, 0.5]),
        };
        assert!(taken.iter().all(|&loss| detector.update(loss).is_ok()), "{name}");
        let before = detector.saved_state();
        for loss in refused.iter().chain(&[f64::NAN, f64::INFINITY]) {
            let message = detector.update(*loss).unwrap_err().to_string();
            assert!(message.contains(&format!("{loss:?}")), "{name}: {message}");
        }
        assert_eq!(detector.saved_state(), before);
        detector.restore(&mut StateReader::new(&before, 0)).unwrap();
    }
}

#[test]
fn a_rise_in_a_real_valued_loss_is_found() {
    for name in names().filter(|name| detector(name).range() != LossRange::Binary) {
        let mut detector = detector(name);
        let losses = (0..3000).map(|t| f64::from(t % 7) / 30.0 + if t < 2000 { 0.1 } else { 0.7 });
        let first = losses.map(|loss| detector.update(loss)).position(|s| s == Ok(Signal::Drift));
        assert!(first.is_some_and(|row| (2000..2200).contains(&row)), "{name} at {first:?}");
    }
}

#[test]
fn a_bad_parameter_is_refused_by_name_and_an_extreme_one_is_harmless() {
    let misses = noisy(&[0.1, 0.6], 400);
    for entry in DETECTORS {
        for param in entry.params {
            let with = |value: &str| {
                let mut spec = Spec::named(entry.name);
                spec.set(param.key, value);
                catalog().detector(&spec.to_string())
            };
            for value in ["NaN", "-1", "x"] {
                assert_eq!(with(value).unwrap_err().key(), Some(param.key));
            }
            for recipe in
                ["0", "1e-300", "0.999", "1", "2", "1e6", "1e9"].map(with).iter().flatten()
            {
                signals(&mut *recipe.build(), &misses);
            }
        }
    }
}

#[test]
fn restored_state_goes_on_alike() {
    let misses = noisy(&[0.1, 0.5, 0.05, 0.3, 0.9], 1000);
    for name in names() {
        let (mut bytes, mut resumed) = (detector(name).saved_state(), Vec::new());
        for piece in misses.chunks(37) {
            let (mut detector, mut input) = (detector(name), StateReader::new(&bytes, 0));
            detector.restore(&mut input).unwrap();
            input.finish().unwrap();
            resumed.extend(signals(&mut *detector, piece));
            bytes = detector.saved_state();
        }
        assert!(resumed.contains(&Signal::Drift), "{name}");
        assert!(resumed == signals(&mut *detector(name), &misses), "{name} diverged");
    }
}

#[test]
fn damaged_state_is_refused_or_harmless() {
    let (misses, mut rng) = (noisy(&[0.2], 300), ChaCha8Rng::seed_from_u64(5));
    for name in names() {
        let mut trained = detector(name);
        signals(&mut *trained, &misses);
        let bytes = trained.saved_state();
        assert!(trained.restore(&mut StateReader::new(&bytes[..bytes.len() - 1], 0)).is_err());
        for _ in 0..300 {
            let (mut damaged, mut detector) = (bytes.clone(), detector(name));
            damaged[rng.random_range(0..bytes.len())] = rng.random();
            if detector.restore(&mut StateReader::new(&damaged, 0)).is_ok() {
                signals(&mut *detector, &misses);
            }
        }
    }
}

#[test]
fn memory_is_bounded() {
    let misses = regular(&[5], 10_000);
    for name in names() {
        let mut detector = detector(name);
        let mut size_after = |rounds| {
            (0..rounds).for_each(|_| drop(signals(&mut *detector, &misses)));
            detector.saved_state().len()
        };
        // Only ADWIN's grows at all, with the logarithm of the rows.
        let (early, late) = (size_after(1), size_after(19));
        assert!(late <= early + if name == "adwin" { 600 } else { 8 }, "{name}: {early}, {late}");
    }
}

#[test]
fn ddm_can_first_fire_at_row_30() {
    let last =
        |hits| signals(&mut *detector("ddm"), &[vec![false; hits], vec![true]].concat()).pop();
    assert_eq!([28, 29].map(last), [Some(Signal::Stable), Some(Signal::Drift)]);
}
