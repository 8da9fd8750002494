//! The survey's streams follow the laws that they state.

use synth::{ChangePoint, Definition};

fn draw(spec: &str) -> Vec<(Vec<f64>, bool)> {
    let rows = Definition::builtin(spec).unwrap().stream(1);
    rows.map(|(row, label)| (row.as_row().features().iter().map(|f| f.value()).collect(), label))
        .collect()
}

fn changes(spec: &str) -> Vec<ChangePoint> {
    Definition::builtin(spec).unwrap().stream(1).change_points()
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

#[test]
fn the_labelling_flips_at_its_change_points() {
    assert_eq!(changes("flipping"), [7500, 15_000, 22_500].map(ChangePoint::abrupt));
    for (position, (x, label)) in draw("flipping").iter().enumerate() {
        assert_eq!(*label, (x[0] + x[1] + x[2] > 0.0) == (position / 7500 % 2 == 0));
    }
}

#[test]
fn concepts_come_back_in_turn() {
    // The mean of the positive rows points along a concept's plane.
    let rows = draw("recurring:concepts=3,features=30,flips=0");
    let direction = |segment: usize| -> Vec<f64> {
        let rows = &rows[segment * 2000..][..2000];
        (0..30).map(|i| mean(rows.iter().map(|(x, y)| if *y { x[i] } else { -x[i] }))).collect()
    };
    let likeness =
        |other| direction(0).iter().zip(direction(other)).map(|(a, b)| a * b).sum::<f64>();
    assert_eq!([1, 2, 3, 6].map(|other| likeness(other) > 0.5), [false, false, true, true]);
    assert_eq!(changes("recurring").len(), 7);
    assert_eq!(changes("recurring:concepts=1"), []);
}

#[test]
fn the_second_concept_takes_over_linearly() {
    let rows = draw("mixture");
    for (start, expected) in [(2000, 0.0), (5000, 0.25), (9000, 0.75), (12_000, 1.0)] {
        let disputed =
            rows[start..][..2000].iter().filter(|(x, _)| (x[0] + x[1]) * (x[2] + x[3]) < 0.0);
        let sides: Vec<_> = disputed.map(|(x, y)| f64::from(*y == (x[2] + x[3] > 0.0))).collect();
        assert!((mean(sides.into_iter()) - expected).abs() < 0.04);
    }
    assert_eq!(changes("mixture"), [ChangePoint::gradual(4000, 8000)]);
    assert_eq!(changes("mixture:rows=4000"), []);
}

#[test]
fn the_stated_ratio_turns_the_first_half_into_the_second() {
    let rows = draw("covariate-shift:rows=40000");
    let (before, after) = rows.split_at(20_000);
    let ratio = |x: f64| (x * x / 2.0 - (x - 1.0).powi(2) / 0.5).exp() / 0.5;
    for power in 0..3 {
        let weighted = mean(before.iter().map(|(x, _)| ratio(x[0]) * x[0].powi(power)));
        assert!((weighted - mean(after.iter().map(|(x, _)| x[0].powi(power)))).abs() < 0.05);
    }
    assert!(rows.iter().all(|(x, label)| *label == (x[1] > x[0] * x[0] - 1.0)));
}

#[test]
fn the_walk_takes_small_steps_over_a_fixed_law() {
    let rows = draw("walk:flips=0");
    assert!(rows.iter().all(|(x, label)| x[0] < 10.0 && *label == (x[0] as u32 % 2 == 1)));
    let steps = rows.windows(2).map(|pair| (pair[1].0[0] - pair[0].0[0]).abs());
    assert!((mean(steps.map(|step| step.min(10.0 - step).powi(2))).sqrt() - 0.03).abs() < 0.001);
}

#[test]
fn a_centre_moves_at_its_speed_and_stays_in_the_cube() {
    let rows = draw("rbf:centres=2,sigma=0");
    assert!(rows.iter().flat_map(|(x, _)| x).all(|value| (0.0..=1.0).contains(value)));
    let pair = rows.windows(2).find(|pair| pair[0].1 == pair[1].1).unwrap();
    let squared: f64 = pair[0].0.iter().zip(&pair[1].0).map(|(a, b)| (a - b).powi(2)).sum();
    assert!((squared.sqrt() - 0.0002).abs() < 1e-12);
    assert_eq!(changes("rbf:speed=0"), []);
}
