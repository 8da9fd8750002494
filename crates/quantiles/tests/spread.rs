//! A spread against made-up labels whose true quantiles are known.

use quantiles::{Level, Spread, Support};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stream_core::RowBuf;

const ROWS: usize = 12_000;

struct Served {
    kind: usize,
    label: f64,
    /// At 0.05, 0.1 and so on.
    quantiles: [f64; 19],
}

/// The second half of a stream of two kinds of row. `draw` gives a row's prediction and label from
/// its position, its kind and a uniform number. Labels come `delay` rows late.
fn serve(delay: usize, draw: impl Fn(usize, usize, f64) -> (f64, f64)) -> Vec<Served> {
    let (mut rng, mut spread, mut support) =
        (ChaCha8Rng::seed_from_u64(7), Spread::default(), Support::default());
    let (mut waiting, mut served) = (Vec::new(), Vec::new());
    for position in 0..ROWS {
        let kind = rng.random_range(0..2);
        let (prediction, label) = draw(position, kind, rng.random_range(1e-9..1.0));
        let mut row = RowBuf::from_dense(&[rng.random()]);
        row.push_category(1 + kind as u32, 0);
        let shape = spread.shape(row.as_row(), prediction, support.range(prediction));
        let quantiles = std::array::from_fn(|at| {
            shape.quantile(prediction, Level::new((at + 1) as f64 / 20.0).unwrap())
        });
        assert!(
            quantiles.is_sorted() && quantiles.iter().all(|it| it.is_finite()),
            "{quantiles:?}"
        );
        served.push(Served { kind, label, quantiles });
        waiting.push((row, shape, prediction, label));
        if let Some((row, shape, prediction, label)) =
            position.checked_sub(delay).map(|at| &waiting[at])
        {
            spread.correct(shape, *prediction, *label, delay as f64);
            spread.learn(row.as_row(), *prediction, support.range(*prediction), *label);
            support.learn(*label);
        }
    }
    assert!(spread.is_sound());
    served.split_off(ROWS / 2)
}

#[track_caller]
fn assert_calibrated_for_each_kind(served: &[Served], leeway: f64) {
    for (kind, at) in (0..2).flat_map(|kind| [0, 1, 4, 9, 14, 17, 18].map(|at| (kind, at))) {
        let own = served.iter().filter(|it| it.kind == kind);
        let share = own.clone().filter(|it| it.label <= it.quantiles[at]).count() as f64
            / own.count() as f64;
        assert!(
            (share - (at + 1) as f64 / 20.0).abs() < leeway,
            "{share} at place {at} for kind {kind}"
        );
    }
}

fn logistic(uniform: f64) -> f64 {
    (uniform / (1.0 - uniform)).ln()
}

#[test]
fn the_width_follows_a_column_that_says_nothing_of_the_mean() {
    for delay in [0, 300] {
        let served = serve(delay, |_, kind, it| (0.0, logistic(it) * [1.0, 20.0][kind]));
        assert_calibrated_for_each_kind(&served, 0.04);
    }
}

#[test]
fn the_skew_follows_it_too() {
    let served =
        serve(0, |_, kind, it| (50.0, 50.0 + (-(-it.ln()).ln() - 0.577) * [1.0, -1.0][kind]));
    assert_calibrated_for_each_kind(&served, 0.04);
}

#[test]
fn a_heavy_tail_is_calibrated_down_to_its_smallest_labels() {
    let served =
        serve(0, |_, kind, it| ([5.0, 500.0][kind], [1.0, 100.0][kind] * logistic(it).exp()));
    assert_calibrated_for_each_kind(&served, 0.04);
}

#[test]
fn a_change_of_scale_is_followed_either_way() {
    for (factor, delay) in [(1e4, 0), (1e-4, 0), (30.0, 200), (0.03, 200)] {
        let size = |position| if position < ROWS / 2 - 1000 { 1.0 } else { factor };
        assert_calibrated_for_each_kind(
            &serve(delay, |at, _, it| (0.0, size(at) * logistic(it))),
            0.04,
        );
    }
}

#[test]
fn a_prediction_that_is_far_off_gets_an_interval_around_the_labels() {
    for (bias, delay) in [(40.0, 0), (-40.0, 300), (3000.0, 300)] {
        let served = serve(delay, |_, _, it| (0.0, bias + logistic(it)));
        assert_calibrated_for_each_kind(&served, 0.04);
        let last = served.last().unwrap().quantiles;
        assert!((4.5..7.5).contains(&(last[18] - last[0])), "the true width is 5.9: {last:?}");
    }
}

#[test]
fn errors_that_swing_slowly_are_spanned_where_labels_are_too_late_to_follow_them() {
    let swing = |at: usize| (at % 200).abs_diff(100) as f64;
    let served = serve(1050, |at, _, it| (500.0, 450.0 + swing(at) + it));
    let widths = served.iter().map(|it| it.quantiles[18] - it.quantiles[0]);
    let (mean, widest) =
        (widths.clone().sum::<f64>() / served.len() as f64, widths.fold(0.0, f64::max));
    assert!((80.0..125.0).contains(&mean) && widest < 180.0, "{mean} and {widest}, not 90");
}

#[test]
fn counts_get_whole_quantiles_and_zeros_get_exactly_zero() {
    // Seven in ten are 0, and the others run evenly from 1 to 6.
    let counts = serve(0, |_, _, it| (1.05, (20.0 * it - 13.0).floor().max(0.0)));
    assert!(counts.iter().flat_map(|it| it.quantiles).all(|it| it.fract() == 0.0));
    let last = counts.last().unwrap().quantiles;
    assert!(last[9] == 0.0 && (4.0..=5.0).contains(&last[17]), "{last:?}");

    let amounts = serve(0, |_, _, it| (4.5, (100.0 * it - 70.0).max(0.0)));
    let last = amounts.last().unwrap().quantiles;
    assert!(last[..10] == [0.0; 10] && (last[17] - 20.0).abs() < 3.0, "{last:?}");
}

#[test]
fn labels_of_any_size_give_finite_quantiles_in_order() {
    let wild = [0.0, 1e-300, -1e100, 1e100, 3.0, 1e15];
    let pick = |it: f64| wild[(it * 1e6) as usize % wild.len()];
    let served = serve(3, |at, _, it| (wild[at / 500 % wild.len()], pick(it)));
    assert_eq!(served.len(), ROWS / 2);
}
