//! `kswin` on feature columns.

use drift_detect::{FeatureWatch, Shift, catalog};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stream_core::RowBuf;

/// Each shift in `count` rows, with its row from 0.
fn shifts(spec: &str, count: usize, mut row: impl FnMut(usize) -> RowBuf) -> Vec<(usize, Shift)> {
    let mut watch = FeatureWatch::new(&catalog().detector(spec).unwrap()).unwrap();
    let found = (0..count).map(|t| (t, watch.update(row(t).as_row())));
    found.flat_map(|(t, shifts)| shifts.into_iter().map(move |shift| (t, shift))).collect()
}

#[test]
fn the_distance_counts_zeros_and_ties_and_skips_missing_values() {
    let before = [-1.0, 0.0, 0.0, 0.0, 0.0, 2.0];
    let after = [0.0, 2.0, 2.0, 3.0, f64::NAN, 3.0];
    let values = [before.repeat(10), after.repeat(10)].concat();
    let found = shifts("kswin:window=60,every=60", 120, |t| RowBuf::from_dense(&[values[t]]));
    let [(119, shift)] = found[..] else { panic!("{found:?}") };
    // The gap is widest just above 0: 5/6 of the rows before, and 1/5 of the known ones after.
    assert!((shift.distance - (5.0 / 6.0 - 0.2)).abs() < 1e-12);
    assert!((shift.mean_before - 1.0 / 6.0).abs() + (shift.mean_after - 2.0).abs() < 1e-12);
}

#[test]
fn the_level_is_shared_among_the_columns() {
    // A distance of 0.33 between 100 and 100 rows passes 0.315, for one column, but not 0.349, for ten.
    let alarms = |columns: usize| {
        let row = |t| [vec![f64::from(t >= 167)], vec![1.0; columns - 1]].concat();
        shifts("kswin", 200, |t| RowBuf::from_dense(&row(t))).len()
    };
    assert_eq!([1, 10].map(alarms), [1, 0]);
}

#[test]
fn among_many_steady_columns_only_the_one_that_moved_is_named() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let found = shifts("kswin", 4000, |t| {
        let mut values: [f64; 20] = std::array::from_fn(|_| rng.random_range(-1.0..1.0));
        // Its spread changes, and its mean does not.
        values[13] *= if t < 3000 { 1.0 } else { 5.0 };
        RowBuf::from_dense(&values)
    });
    assert!(matches!(found[..], [(3000..3150, Shift { feature: 13, .. })]), "{found:?}");
}

#[test]
fn a_new_category_is_a_shift() {
    let found = shifts("kswin", 1500, |t| {
        let mut row = RowBuf::default();
        row.push_category(if t < 1000 { t as u32 % 4 } else { 4 }, 0);
        row
    });
    assert!(matches!(found[..], [(1000..1050, Shift { feature: 4, .. })]), "{found:?}");
}

#[test]
fn a_column_that_goes_missing_is_a_shift() {
    let found = shifts("kswin", 1500, |t| {
        RowBuf::from_dense(&[1.0, if t < 1000 { (t % 7) as f64 } else { f64::NAN }])
    });
    assert!(matches!(found[..], [(1000..1050, Shift { feature: 1, .. })]), "{found:?}");
}

#[test]
fn only_kswin_watches_features() {
    assert!(FeatureWatch::new(&catalog().detector("ddm").unwrap()).is_none());
}
