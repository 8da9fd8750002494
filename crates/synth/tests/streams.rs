//! The built-in streams and the files that define them.

use std::fmt::Write;

use stream_core::{Batch, RowBuf, Spec, Task};
use synth::toml_file::TomlFile;
use synth::{ChangePoint, Definition};

fn draw(spec: &str) -> Vec<(RowBuf, bool)> {
    Definition::builtin(spec).unwrap().stream(1).collect()
}

fn value(row: &RowBuf, index: usize) -> f64 {
    row.as_row().features()[index].value()
}

#[test]
fn first_rows() {
    for (name, builtin) in Definition::builtins_of(Task::Binary) {
        let profiles = builtin.profiles();
        let mut specs: Vec<_> =
            profiles.iter().map(|profile| format!("{name}:profile={profile}")).collect();
        if specs.is_empty() {
            specs.push(name.to_owned());
        }
        let mut text = String::new();
        for definition in specs.iter().map(|spec| Definition::builtin(spec).unwrap()) {
            writeln!(text, "# {}", definition.spec()).unwrap();
            for (row, label) in definition.stream(1).take(4) {
                let features = row.as_row().features().iter().take(10);
                let cells: String =
                    features.map(|f| format!(" {}:{:.6e}", f.index(), f.value())).collect();
                writeln!(text, "{}{cells}", u8::from(label)).unwrap();
            }
        }
        insta::assert_snapshot!(name, text);
    }
}

#[test]
fn every_generator_is_seeded_and_fills_batches_with_the_same_rows() {
    for entry in synth::generators_of(Task::Binary) {
        let definition = Definition::builtin(&format!("{}:rows=1500", entry.name)).unwrap();
        let rows: Vec<_> = definition.stream(1).collect();
        assert_eq!(rows.len(), 1500);
        assert_ne!(rows, definition.stream(2).collect::<Vec<_>>());
        let (mut stream, mut batch, mut batched) =
            (definition.stream(1), Batch::default(), Vec::new());
        while stream.fill(&mut batch) {
            batched.extend(
                batch.iter().map(|record| (RowBuf::from(record.row), record.label == Some(1.0))),
            );
        }
        assert_eq!(batched, rows);
        assert!(rows.iter().all(|(row, _)| row.as_row().width() <= stream.width()));
        assert_eq!(draw(&format!("{}:rows=1", entry.name)).len(), 1);
    }
}

#[test]
fn sea_follows_its_thresholds_and_flips_the_stated_share() {
    let (clean, noisy) = (draw("sea"), draw("sea-noisy:profile=printed"));
    for (position, (row, label)) in clean.iter().enumerate() {
        assert_eq!(
            *label,
            value(row, 0) + value(row, 1) >= [7.0, 13.0, 6.0, 12.0][position / 10_000]
        );
    }
    let flipped = clean.iter().zip(&noisy).filter(|(a, b)| a.1 != b.1).count();
    assert!((5700..6300).contains(&flipped), "{flipped}");
}

#[test]
fn the_gaussians_glide_and_jump_back() {
    let rows = draw("dynamic:sigma=0");
    let mean = |position: usize| value(&rows[position].0, 0) * value(&rows[position].0, 1);
    assert_eq!(
        [9_999, 12_250, 19_000, 19_999, 20_000, 36_000].map(mean),
        [1.0, 0.5, -1.0, -1.0, 1.0, -0.5]
    );
    let changes = Definition::builtin("dynamic").unwrap().stream(1).change_points();
    assert_eq!(changes.len(), 6);
    assert_eq!(changes[4..], [ChangePoint::gradual(50_000, 7000), ChangePoint::abrupt(60_000)]);
}

#[test]
fn a_fault_in_a_file_is_reported_with_its_line() {
    for (text, expected) in [
        (
            "generator = 'sea'\nprofil = 'a'",
            "my.toml, line 2: unknown field `profil`, expected one of",
        ),
        ("generator = 'see'", "line 1: unknown generator `see`; did you mean `sea`?"),
        (
            "generator = 'sea'\n[parameters]\nflip = 1",
            "line 3: sea: unknown parameter `flip`; did you mean `flips`?",
        ),
        (
            "generator = 'sea'\n[parameters]\n\nflips = 2",
            "line 4: sea: `flips` must be a number from 0 to 1, not `2`",
        ),
        ("generator = 'sea'\nprofile = 'a'", "line 2: `my.toml` has no profile `a`"),
    ] {
        let error = Definition::from_toml(TomlFile { name: "my.toml", text }, &Spec::named(""))
            .unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}
