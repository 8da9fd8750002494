//! The watch on generated streams whose truth is known.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stream_core::math::{cos, ln, sigmoid, sin};
use stream_core::{RowBuf, Task, Time};

use super::{ChangeKind, ChangeWatch, Finding, Watched};

const NUMBERS: usize = 8;
/// The last three columns are noise, and each odd one goes with the one before.
const WEIGHTS: [f64; NUMBERS] = [1.2, -1.0, 1.0, 0.8, -1.2, 0.0, 0.0, 0.0];
const CATEGORY_EFFECTS: [f64; 6] = [1.0, -1.0, 0.5, -0.5, 0.0, 0.0];
const LONGEST_WAIT: u64 = 300;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Drift {
    Mean,
    Spread,
    Missing,
    NewCategory,
    Reversed,
    Vanishes,
    Appears,
    Band,
    OfCategory,
}

impl Drift {
    const ALL: [Self; 9] = {
        use Drift::*;
        [Mean, Spread, Missing, NewCategory, Reversed, Vanishes, Appears, Band, OfCategory]
    };

    fn column(self, seed: u64) -> Watched {
        match self {
            Self::NewCategory | Self::OfCategory => Watched::Category(0),
            Self::Appears => Watched::Number(5 + seed as u32 % 3),
            _ => Watched::Number(seed as u32 % 5),
        }
    }
}

fn normal(rng: &mut ChaCha8Rng) -> f64 {
    (-2.0 * ln(1.0 - rng.random::<f64>())).sqrt() * cos(TAU * rng.random::<f64>())
}

fn draw(
    rng: &mut ChaCha8Rng,
    task: Task,
    drift: Option<(Drift, Watched)>,
    bias: f64,
) -> (RowBuf, f64) {
    let (mut values, mut weights) = ([0.0; NUMBERS].map(|_| normal(rng)), WEIGHTS);
    (1..NUMBERS).step_by(2).for_each(|at| values[at] = 0.6 * values[at - 1] + 0.8 * values[at]);
    let (mut category, mut margin, mut is_missing) = (rng.random_range(0..5), bias, false);
    let at = if let Some((_, Watched::Number(at))) = drift { at as usize } else { 0 };
    match drift.map(|own| own.0) {
        Some(Drift::Mean) => values[at] += 0.5,
        Some(Drift::Spread) => values[at] *= 2.0,
        Some(Drift::Missing) => is_missing = rng.random_bool(0.3),
        Some(Drift::NewCategory) if rng.random_bool(0.6) => category = 5,
        Some(Drift::Reversed) => weights[at] *= -1.0,
        Some(Drift::Vanishes) => weights[at] = 0.0,
        Some(Drift::Appears) => weights[at] = 1.0,
        Some(Drift::Band) => margin += if values[at].abs() < 0.6 { 1.0 } else { -1.0 },
        Some(Drift::OfCategory) if category == 1 => margin += 2.0,
        _ => {}
    }
    margin +=
        CATEGORY_EFFECTS[category] + values.iter().zip(weights).map(|(x, w)| x * w).sum::<f64>();
    let chance: f64 = rng.random();
    let label = match task {
        Task::Binary => f64::from(chance < sigmoid(margin)),
        Task::Multiclass => {
            [-1.5, 0.0, 1.5].map(|step| f64::from(chance < sigmoid(margin + step))).iter().sum()
        }
        Task::Regression => 100.0 + 10.0 * (margin + normal(rng)),
    };
    values[at] = if is_missing { f64::NAN } else { values[at] };
    let mut row = RowBuf::from_dense(&values);
    row.push_category((NUMBERS + category) as u32, 0);
    (row, label)
}

/// The findings about columns, with labels that come late and out of order.
fn watch(
    task: Task,
    rows: u64,
    seed: u64,
    mut next: impl FnMut(&mut ChaCha8Rng, u64) -> (RowBuf, f64),
) -> Vec<Finding> {
    let (mut rng, mut watch) = (ChaCha8Rng::seed_from_u64(seed), ChangeWatch::new(task));
    let mut waiting = vec![Vec::new(); LONGEST_WAIT as usize];
    for number in 1..=rows {
        let (row, label) = next(&mut rng, number);
        watch.see_row(row.as_row(), number, None);
        waiting[rng.random_range(0..LONGEST_WAIT) as usize].push((row, label, number));
        for (row, label, own) in waiting[(number % LONGEST_WAIT) as usize].drain(..) {
            watch.see_label(row.as_row(), label, (own, None), number);
        }
    }
    assert!(watch.is_sound());
    watch.findings().copied().collect()
}

/// The row at which the drift is half done, and what was found about columns other than the label.
fn drifting(task: Task, drift: Drift, seed: u64, width: f64) -> (u64, Vec<Finding>) {
    let at = 4000 + seed * 7919 % 2000;
    let mut findings = watch(task, 10_000, seed, |rng, number| {
        let has_drifted = rng.random::<f64>() < 0.5 + (number as f64 - at as f64) / width;
        draw(rng, task, has_drifted.then(|| (drift, drift.column(seed))), 0.0)
    });
    findings.retain(|own| own.column != Watched::Label);
    findings.sort_by(|a, b| {
        a.kind.is_of_effect().cmp(&b.kind.is_of_effect()).then(b.surprise.total_cmp(&a.surprise))
    });
    (at, findings)
}

fn steady(task: Task, rows: u64, seed: u64, bias: f64) -> Vec<Finding> {
    watch(task, rows, seed, |rng, _| draw(rng, task, None, bias))
}

#[test]
fn the_changed_column_is_named_first_near_its_row() {
    for (task, seed) in Task::ALL.into_iter().zip(1..) {
        let is_named = |drift: &&Drift| {
            let (at, found) = drifting(task, **drift, seed, 1.0);
            found
                .first()
                .is_some_and(|own| own.column == drift.column(seed) && own.row.abs_diff(at) < 600)
        };
        assert!(Drift::ALL.iter().filter(is_named).count() >= 8, "{task}");
    }
}

#[test]
fn a_change_is_described_and_reported_once() {
    let expected = [
        (Drift::Mean, ChangeKind::Mean, [0.0, 0.5]),
        (Drift::Spread, ChangeKind::Spread, [1.0, 2.0]),
        (Drift::Missing, ChangeKind::Missing, [0.0, 0.3]),
        (Drift::NewCategory, ChangeKind::Share, [0.0, 0.6]),
        (Drift::Reversed, ChangeKind::Reversed, [0.8, 0.8]),
    ];
    for (drift, kind, figures) in expected {
        let [own] = drifting(Task::Binary, drift, 2, 1.0).1[..] else { panic!("{drift:?}") };
        assert_eq!(own.kind, kind);
        assert!(
            (own.before - figures[0]).abs().max((own.after - figures[1]).abs()) < 0.3,
            "{own:?}"
        );
        assert_eq!(drifting(Task::Binary, drift, 2, 1500.0).1.len(), 1, "gradually, {drift:?}");
    }
}

#[test]
fn a_steady_stream_raises_no_alarm() {
    for task in Task::ALL {
        assert_eq!(steady(task, 100_000, 1, 0.0), [], "{task}");
    }
}

#[test]
fn an_effect_is_seen_to_change_among_rare_positives() {
    let found = watch(Task::Binary, 60_000, 1, |rng, number| {
        draw(
            rng,
            Task::Binary,
            (number > 30_000).then_some((Drift::Appears, Watched::Number(6))),
            -6.0,
        )
    });
    let columns: Vec<_> =
        found.iter().map(|own| own.column).filter(|&own| own != Watched::Label).collect();
    assert_eq!(columns, [Watched::Number(6)]);
}

/// Rows without labels, `per_day` of them a day.
fn unlabelled(
    rows: u64,
    per_day: u64,
    mut values: impl FnMut(&mut ChaCha8Rng, u64) -> Vec<f64>,
) -> Vec<Finding> {
    let (mut rng, mut watch) = (ChaCha8Rng::seed_from_u64(1), ChangeWatch::new(Task::Binary));
    for number in 1..=rows {
        let time = Time::from_unix_micros((number * (86_400_000_000 / per_day)) as i64);
        watch.see_row(RowBuf::from_dense(&values(&mut rng, number)).as_row(), number, time);
    }
    watch.findings().copied().collect()
}

#[test]
fn trends_and_cycles_are_no_change() {
    for per_day in [24, 1000, 10_000] {
        let found = unlabelled(80_000, per_day, |rng, number| {
            let day = number as f64 / per_day as f64;
            let (hour, weekday) =
                ((24 * number / per_day % 24) as f64, (number / per_day % 7) as f64);
            vec![
                number as f64,
                hour,
                2.0 * sin(TAU * day) + normal(rng),
                f64::from(hour < 8.0),
                weekday,
            ]
        });
        // Until it has come round again, a cycle cannot be told from a change.
        let later: Vec<_> = found
            .iter()
            .filter(|own| own.row > 2 * per_day)
            .map(|own| (own.row, own.column, own.kind, own.span))
            .collect();
        assert_eq!(later, [], "{per_day}");
    }
}

#[test]
fn a_column_that_wanders_is_still_seen_to_break() {
    for (broken, kind) in
        [(f64::NAN, ChangeKind::Missing), (-999.0, ChangeKind::Mean), (0.25, ChangeKind::Spread)]
    {
        let found = unlabelled(12_000, 300, |rng, number| {
            vec![if number > 10_000 {
                broken
            } else {
                5.0 * sin(number as f64 / 50.0) + normal(rng)
            }]
        });
        assert!(matches!(found[..], [Finding { row: 9980..10_020, .. }]), "{found:?}");
        assert_eq!(found[0].kind, kind);
    }
}

/// The figures of `docs/guides/explaining.md`, on other seeds than the tests above.
#[test]
#[ignore = "a measurement that takes a minute"]
fn scorecard() {
    let first = 1000;
    for (task, width) in Task::ALL.into_iter().flat_map(|task| [(task, 1.0), (task, 1500.0)]) {
        let (mut named, mut alone, mut errors, mut lags) = (Vec::new(), 0, Vec::new(), Vec::new());
        for drift in Drift::ALL {
            named.push(0);
            for seed in first..first + 20 {
                let (at, found) = drifting(task, drift, seed, width);
                let Some(own) = found.first().filter(|own| own.column == drift.column(seed)) else {
                    continue;
                };
                named[drift as usize] += 1;
                alone += usize::from(found.len() == 1);
                errors.push(own.row.abs_diff(at));
                lags.push(own.found_at.saturating_sub(at));
            }
        }
        let [error, lag] = [errors, lags].map(|mut all| *{
            let middle = all.len() / 2;
            all.select_nth_unstable(middle).1
        });
        println!(
            "{task}, over {width} rows: first in {} of 180 {named:?}, and nothing else in {alone}; median rows off {error}, and until found {lag}",
            named.iter().sum::<u32>()
        );
    }
    for (task, bias) in [
        (Task::Binary, 0.0),
        (Task::Binary, -6.0),
        (Task::Multiclass, 0.0),
        (Task::Regression, 0.0),
    ] {
        let alarms: usize =
            (first..first + 20).map(|seed| steady(task, 100_000, seed, bias).len()).sum();
        println!("{task}, bias {bias}: {alarms} false alarms in 2,000,000 steady rows");
    }
}
