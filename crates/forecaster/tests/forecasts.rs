//! What holds of the forecasts of any panel.

use forecaster::{Distribution, GlobalModel, Panel, Series};
use quantiles::Level;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const STEPS: usize = 5;

/// Series of any length, sign and size, with gaps, and a column that goes on past their labels.
fn random_panel(random: &mut ChaCha8Rng) -> Panel {
    let series = (0..random.random_range(1..6)).map(|key| {
        let (length, size) =
            (random.random_range(1..150), 10_f64.powi(random.random_range(-30..30)));
        let (level, zeros, gaps) = (
            random.random_range(-1.0..5.0),
            random.random_range(-1.0..1.0),
            random.random_range(-0.5..0.5),
        );
        let mut label = |at: i32| match random.random::<f64>() {
            chance if chance < gaps && at > 0 => f64::NAN,
            chance if chance < zeros => 0.0,
            chance => size * (level + f64::from(at % 7) / 7.0 + chance),
        };
        let labels: Vec<_> = (0..length).map(&mut label).collect();
        let columns = (0..labels.len() + STEPS).map(|_| random.random()).collect();
        let mut series =
            Series { keys: vec![key], start: random.random_range(-20..20), labels, columns };
        series.end_at(1000);
        series
    });
    Panel { series: series.collect(), is_categorical: vec![false], calendar: vec![7.0, 365.25] }
}

fn forecasts(panel: &Panel, earlier: Option<GlobalModel>) -> (Vec<Vec<Distribution>>, GlobalModel) {
    let model = GlobalModel::fit(panel, STEPS, earlier);
    (panel.series.iter().map(|series| model.forecast(series)).collect(), model)
}

fn until(panel: &Panel, period: i64) -> Panel {
    let mut past = panel.clone();
    past.series.iter_mut().for_each(|series| series.end_at(period));
    past.series.retain(|series| !series.labels.is_empty());
    past
}

#[test]
fn forecasts_are_finite_and_in_order_and_keep_their_sign() {
    for seed in 0..150 {
        let panel = random_panel(&mut ChaCha8Rng::seed_from_u64(seed));
        let (all, model) = forecasts(&panel, None);
        assert!(model.is_sound(), "seed {seed}");
        for (series, said) in panel
            .series
            .iter()
            .zip(all)
            .flat_map(|(it, said)| said.into_iter().map(move |own| (it, own)))
        {
            let quantiles: Vec<_> = (1..200)
                .map(|at| said.quantile(Level::new(f64::from(at) / 200.0).unwrap()))
                .collect();
            assert!(
                quantiles.is_sorted() && (quantiles[0] + quantiles[198] + said.mean()).is_finite(),
                "seed {seed}"
            );
            assert!(
                quantiles[0].min(said.mean()) >= 0.0 || series.labels.iter().any(|&it| it < 0.0),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn no_forecast_uses_a_later_label_or_column() {
    for seed in 0..40 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (panel, origin, step) = (
            random_panel(&mut random),
            random.random_range(20..100),
            random.random_range(0..STEPS),
        );
        let past = until(&panel, origin);
        // Trees that have seen the later labels are on offer, and each column is changed after the step.
        let mut changed = past.clone();
        for series in &mut changed.series {
            series.columns[series.labels.len() + step + 1..].fill(1e6);
        }
        let (expected, found) =
            (forecasts(&past, None).0, forecasts(&changed, Some(forecasts(&panel, None).1)).0);
        assert!(
            expected.iter().zip(&found).all(|(one, other)| one[..=step] == other[..=step]),
            "seed {seed}"
        );
    }
}

#[test]
fn trees_that_are_kept_from_period_to_period_give_the_bits_of_new_ones() {
    for seed in 0..8 {
        let (panel, mut kept) = (random_panel(&mut ChaCha8Rng::seed_from_u64(seed)), None);
        for past in (70..80).map(|period| until(&panel, period)) {
            let (found, model) = forecasts(&past, kept.take());
            assert_eq!(found, forecasts(&past, None).0, "seed {seed}");
            kept = Some(model);
        }
    }
}

fn medians(labels: Vec<f64>, calendar: &[f64]) -> Vec<f64> {
    let series = vec![Series { labels, ..Series::default() }];
    let panel = Panel { series, calendar: calendar.to_vec(), ..Panel::default() };
    forecasts(&panel, None).0[0].iter().map(|it| it.quantile(Level::MEDIAN)).collect()
}

fn noise(count: usize) -> impl Iterator<Item = f64> {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    (0..count).map(move |_| random.random_range(-1.0..1.0))
}

#[test]
fn a_cycle_that_no_calendar_has_is_found() {
    let wave = |at: usize| 10.0 * (at as f64 * std::f64::consts::TAU / 17.0).sin();
    let found = medians(noise(300).enumerate().map(|(at, it)| wave(at) + it).collect(), &[]);
    assert!(found.iter().zip(300..).all(|(said, at)| (said - wave(at)).abs() < 1.0), "{found:?}");
}

#[test]
fn a_new_level_is_followed_and_a_wild_label_is_not() {
    let calm: Vec<_> = noise(200).map(|it| 100.0 + it).collect();
    for ago in [4, 5, 6, 9, 20] {
        let (mut stepped, mut wild) = (calm.clone(), calm.clone());
        stepped[200 - ago - 2..].iter_mut().for_each(|label| *label += 50.0);
        wild[203 - ago] = 1e9;
        for (labels, level, leeway) in [(stepped, 150.0, 10.0), (wild, 100.0, 1.0)] {
            let found = medians(labels, &[7.0]);
            assert!(found.iter().all(|it| (it - level).abs() < leeway), "{found:?} after {ago}");
        }
    }
}
