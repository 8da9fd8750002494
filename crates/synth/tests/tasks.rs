//! The streams of multiclass classification and regression.

use std::collections::BTreeSet;
use std::f64::consts::PI;
use std::fmt::Write;

use stream_core::{Batch, Task};
use synth::{ChangePoint, Definition};

/// Each row's values, zeros included, and its label.
fn draw(spec: &str) -> Vec<(Vec<f64>, f64)> {
    let stream = Definition::builtin(spec).unwrap().stream(1);
    let zeros = vec![0.0; stream.width()];
    let dense = stream.targets().map(|(row, label)| {
        let mut values = zeros.clone();
        row.as_row().features().iter().for_each(|f| values[f.index() as usize] = f.value());
        (values, label)
    });
    dense.collect()
}

fn changes(spec: &str) -> Vec<ChangePoint> {
    Definition::builtin(spec).unwrap().stream(1).change_points()
}

fn names() -> impl Iterator<Item = &'static str> {
    [Task::Multiclass, Task::Regression]
        .into_iter()
        .flat_map(Definition::builtins_of)
        .map(|(name, _)| name)
}

/// The label less Friedman's function of the features at `inputs`.
fn residual((x, label): &(Vec<f64>, f64), inputs: [usize; 5]) -> f64 {
    let [a, b, c, d, e] = inputs.map(|input| x[input]);
    label - (10.0 * (PI * a * b).sin() + 20.0 * (c - 0.5).powi(2) + 10.0 * d + 5.0 * e)
}

#[test]
fn first_rows() {
    let mut text = String::new();
    for name in names() {
        writeln!(text, "# {}", Definition::builtin(name).unwrap().spec()).unwrap();
        for (values, label) in &draw(name)[..3] {
            writeln!(text, "{label:.6} {:.6?}", &values[..7]).unwrap();
        }
    }
    insta::assert_snapshot!(text);
}

#[test]
fn a_batch_carries_the_label_as_its_target() {
    for name in names() {
        let definition = Definition::builtin(&format!("{name}:rows=1500")).unwrap();
        let (mut stream, mut batch, mut batched) = (definition.stream(1), Batch::default(), vec![]);
        while stream.fill(&mut batch) {
            batched.extend(batch.events().map(|e| (e.record.row.into(), e.record.label.unwrap())));
        }
        assert!(definition.stream(1).targets().eq(batched.clone()), "{name}");
        assert!(definition.stream(2).targets().ne(batched), "{name}");
        assert_eq!(draw(&format!("{name}:rows=1")).len(), 1);
    }
}

#[test]
fn classes_leave_and_come_back_in_turn() {
    let spec = "clusters:rows=800,classes=4,laps=2";
    let rows = draw(spec);
    let present = |step: &[(Vec<f64>, f64)]| {
        Vec::from_iter(step.iter().map(|row| row.1 as u32).collect::<BTreeSet<_>>())
    };
    let steps: Vec<_> = rows.chunks(100).map(present).collect();
    assert_eq!(steps, [[0, 1], [1, 2], [2, 3], [0, 3]].repeat(2));
    assert_eq!(changes(spec)[..2], [ChangePoint::gradual(0, 800), ChangePoint::abrupt(100)]);
    assert_eq!(changes("clusters:absent=0,speed=0"), []);
}

#[test]
fn each_class_has_its_own_clouds_and_they_travel() {
    let places = |speed| {
        let rows = draw(&format!("clusters:rows=2000,classes=5,centres=2,sigma=0,speed={speed}"));
        rows.iter().map(|(x, class)| (x[0].to_bits(), *class as u32)).collect::<BTreeSet<_>>().len()
    };
    assert_eq!([places(0.0), places(0.001)], [10, 2000]);
}

#[test]
fn the_lights_spell_the_digit_wherever_they_have_moved() {
    let spellings =
        ["abcdef", "bc", "abdeg", "abcdg", "bcfg", "acdfg", "acdefg", "abc", "abcdefg", "abcdfg"];
    let wrong_lights = |rows: &[(Vec<f64>, f64)], columns: [usize; 7]| {
        let lights = rows.iter().flat_map(|(x, digit)| {
            let spelling = spellings[*digit as usize];
            ('a'..).zip(columns).filter(|&(light, at)| spelling.contains(light) != (x[at] == 1.0))
        });
        lights.count()
    };
    let (first, second) = ([0, 1, 2, 3, 4, 5, 6], [7, 8, 2, 3, 4, 5, 6]);
    let clean = draw("led:rows=2000,segments=2,moved=2,noise=0");
    assert_eq!([wrong_lights(&clean[..1000], first), wrong_lights(&clean[1000..], second)], [0, 0]);
    assert!((900..1100).contains(&wrong_lights(&clean[1000..], first)));
    assert!((1300..1500).contains(&wrong_lights(&draw("led:rows=2000,moved=0"), first)));
}

#[test]
fn friedmans_rule_changes_at_once_or_row_by_row() {
    let follows = |spec, inputs| {
        let rows = draw(&format!("{spec}:rows=4000,segments=2,noise=0"));
        let count = |part: &[_]| part.iter().filter(|r| residual(r, inputs).abs() < 1e-9).count();
        rows.chunks(500).map(count).collect::<Vec<_>>()
    };
    let (first, second) = ([0, 1, 2, 3, 4], [5, 6, 7, 8, 4]);
    assert_eq!(follows("friedman", first), [500, 500, 500, 500, 0, 0, 0, 0]);
    assert_eq!(follows("friedman", second), [0, 0, 0, 0, 500, 500, 500, 500]);
    let gradual = follows("friedman-gradual", second);
    assert!(matches!(gradual[..], [0, 0, 0, 0, 100..150, 350..400, 500, 500]), "{gradual:?}");
    assert_eq!(changes("friedman-gradual")[0], ChangePoint::gradual(10_000, 5000));
}

#[test]
fn friedmans_noise_takes_turns() {
    let spec = "friedman:rows=6000,segments=3,moved=0,noise=1/1/3";
    for (rows, noise) in draw(spec).chunks(2000).zip([1.0, 1.0, 3.0]) {
        let squares: f64 = rows.iter().map(|row| residual(row, [0, 1, 2, 3, 4]).powi(2)).sum();
        assert!(((squares / 2000.0).sqrt() / noise - 1.0).abs() < 0.05);
    }
    assert_eq!(changes(spec), [ChangePoint::abrupt(4000)]);
}
