//! Whole fits, on rules that are known.

use stream_core::math::sigmoid;

use super::ensemble::Ensemble;
use super::fit::{Fit, Input, Kind, Plan};
use super::sample::Sample;
use super::window::Window;
use crate::loss::{Objective, WeightedLabel};
use featurizer::draw;

/// A category from 1 to 20, and a number that is sometimes missing.
fn row(at: u32) -> [f32; 2] {
    let number = (draw(1, at) % 11) as f32;
    [(draw(0, at) % 20 + 1) as f32, if number == 10.0 { f32::NAN } else { number }]
}

/// No threshold parts the categories, and a missing number goes with the high ones.
fn class_of([category, number]: [f32; 2]) -> f32 {
    if category % 3.0 == 0.0 { 2.0 } else { f32::from(number.is_nan() || number > 6.0) }
}

fn fitted(objective: Objective, target_of: impl Fn(f32) -> f32) -> Ensemble {
    let mut window = Window::default();
    for values in (0..3000).map(row) {
        let label = WeightedLabel { target: target_of(class_of(values)), weight: 1.0 };
        window.keep(&values, label, 2000, 0..0, false);
    }
    let inputs =
        vec![Input { place: 0, kind: Kind::Category }, Input { place: 1, kind: Kind::Number }];
    let plan = Plan { most_trees: 60, most_leaves: 4, rate: 0.3 };
    let mut fit = Fit::new(
        plan,
        objective,
        &window,
        inputs,
        window.fading_labels(1500, 1.0),
        Sample::default(),
        None,
    );
    // Rows keep coming while it is fitted, and must not be taken for its own.
    std::iter::repeat_with(|| {
        window.keep(&[1.0, 1.0], WeightedLabel { target: 0.0, weight: 1.0 }, 2000, 0..0, false);
        fit.advance(&window)
    })
    .find_map(|ensemble| ensemble)
    .unwrap()
}

#[test]
fn a_large_fit_is_spread_over_many_labels_and_loses_none_of_its_rows() {
    let (mut window, rows) = (Window::default(), 20_480);
    let keep = |window: &mut Window, at: u32, is_reading| {
        let label = WeightedLabel { target: class_of(row(at)), weight: 1.0 };
        window.keep(&row(at), label, rows, 0..0, is_reading);
    };
    (0..rows as u32).for_each(|at| keep(&mut window, at, false));
    let inputs = [Kind::Category, Kind::Number].into_iter().zip(0..);
    let inputs = inputs.map(|(kind, place)| Input { place, kind }).collect();
    let plan = Plan { most_trees: 8, most_leaves: 4, rate: 0.3 };
    let labels = window.fading_labels(rows, 1.0);
    let mut fit =
        Fit::new(plan, Objective::Squared, &window, inputs, labels, Sample::default(), None);
    let labels = (1..).find(|&at| {
        keep(&mut window, at, fit.is_reading());
        assert!(!fit.is_reading() || window.len() as u64 == window.end());
        fit.advance(&window).is_some()
    });
    assert_eq!(labels, Some((2 + 8) * 10));
}

#[test]
fn each_objective_recovers_a_rule_of_category_sets_and_missing_values() {
    let squared = fitted(Objective::Squared, |class| class);
    let logistic = fitted(Objective::Logistic, |class| f32::from(class == 1.0));
    let softmax = fitted(Objective::Softmax(3), |class| class);
    for values in (5000..5500).map(row) {
        let [number, yes, classes] = [&squared, &logistic, &softmax].map(|ensemble| {
            let mut margins = vec![0.0; ensemble.margin_count()];
            ensemble.add_to(&mut margins, &values);
            margins
        });
        let class = class_of(values);
        assert!((number[0] - class).abs() < 0.02, "{values:?}: {number:?}");
        assert!((sigmoid(yes[0].into()) - f64::from(class == 1.0)).abs() < 0.03, "{values:?}");
        let close = classes.iter().filter(|&&other| other > classes[class as usize] - 3.0);
        assert_eq!(close.count(), 1);
    }
}
