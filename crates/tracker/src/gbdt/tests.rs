//! Whole fits, on rules that are known.

use stream_core::math::sigmoid;
use stream_core::{StateReader, StateWriter};

use super::ensemble::Ensemble;
use super::fit::{Fit, Input, Kind, Plan};
use super::pending::Pending;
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
        window.keep(&values, label, 2000, 0..0);
    }
    let inputs =
        vec![Input { place: 0, kind: Kind::Category }, Input { place: 1, kind: Kind::Number }];
    let plan = Plan { most_trees: 60, most_leaves: 4, rate: 0.3 };
    let fit = Fit::new(
        plan,
        objective,
        &window,
        inputs,
        window.fading_labels(1500, 1.0),
        Sample::default(),
        None,
    );
    // Rows keep coming while it is fitted, and must not be taken for its own.
    for _ in 0..3000 {
        window.keep(&[1.0, 1.0], WeightedLabel { target: 0.0, weight: 1.0 }, 2000, 0..0);
    }
    fit.run_unless(|| false)
}

#[test]
fn trees_are_awaited_after_a_fixed_count_of_labels_and_saved_as_they_will_be() {
    let (mut window, rows) = (Window::default(), 12_000);
    let keep = |window: &mut Window, at: u32| {
        window.keep(&row(at), WeightedLabel { target: class_of(row(at)), weight: 1.0 }, rows, 0..0);
    };
    (0..rows as u32).for_each(|at| keep(&mut window, at));
    let fit = || {
        let inputs = [Kind::Category, Kind::Number].into_iter().zip(0..);
        let inputs = inputs.map(|(kind, place)| Input { place, kind }).collect();
        let plan = Plan { most_trees: 8, most_leaves: 4, rate: 0.3 };
        let labels = window.fading_labels(rows, 1.0);
        Fit::new(plan, Objective::Squared, &window, inputs, labels, Sample::default(), None)
    };
    let (expected, pending) = (fit().run_unless(|| false), Pending::begin(fit(), &window));
    let mut pending: Pending = StateReader::new(&saved(&pending), 0).read_record().unwrap();
    let labels = (1..).find(|&at| {
        keep(&mut window, at);
        pending.step(&window)
    });
    assert_eq!((labels, expected.trees.len()), (Some(750), 8));
    assert_eq!(saved(&pending.finish()), saved(&expected));
}

fn saved(record: &impl serde::Serialize) -> Vec<u8> {
    let mut out = StateWriter::default();
    out.write_record(record);
    out.into_bytes()
}

#[test]
fn the_tables_of_an_ensemble_give_the_leaves_that_a_walk_reaches() {
    // Many bins, categories that are rare or unknown, and missing numbers.
    let row = |at: u32| {
        let number = (draw(2, at) % 1000) as f32;
        [
            row(at)[0],
            row(at)[1],
            if number < 50.0 { f32::NAN } else { number },
            (draw(3, at) % 300) as f32,
        ]
    };
    let kinds = [Kind::Category, Kind::Smooth, Kind::Number, Kind::Category];
    let inputs: Vec<_> =
        kinds.into_iter().zip(0..).map(|(kind, place)| Input { place, kind }).collect();
    for objective in [Objective::Squared, Objective::Softmax(3), Objective::Softmax(11)] {
        let mut rows = Sample::default();
        for values in (0..5000).map(row) {
            let class = values.iter().map(|&it| it as usize / 7).sum::<usize>()
                % objective.margin_count().max(3);
            rows.push(&values, WeightedLabel { target: class as f32, weight: 1.0 });
        }
        let plan = Plan { most_trees: 20, most_leaves: 32, rate: 0.3 };
        let ensemble = Fit::thorough(plan, objective, &inputs, rows, None, 0);
        assert!(ensemble.trees.len() >= 8 && ensemble.columns.len() == 4);
        for values in (5000..6000).map(row).chain([[f32::INFINITY; 4], [-1.0; 4], [f32::NAN; 4]]) {
            let (mut found, mut walked) =
                (vec![0.0; objective.margin_count()], ensemble.intercepts.clone());
            ensemble.add_to(&mut found, &values);
            for tree in &ensemble.trees {
                let mut node = 0;
                while let Some(branch) = tree.branches.get(node) {
                    let (place, bins) = &ensemble.columns[usize::from(branch.column)];
                    let bin = bins.of_each(&[values[usize::from(*place)]])[0];
                    node = branch.children[usize::from(branch.bins.contains(bin))].into();
                }
                let leaf = &tree.values[(node - tree.branches.len()) * found.len()..];
                walked.iter_mut().zip(leaf).for_each(|(sum, value)| *sum += value);
            }
            assert_eq!(found, walked, "{values:?}");
        }
    }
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
