//! `generate`, for many classes and for numbers.

use synth::Definition;

use crate::workbench::{Workbench, column};

#[test]
fn both_formats_have_the_librarys_labels() {
    let bench = Workbench::new();
    for (name, prefix) in [("clusters", "c"), ("led", "c"), ("friedman-gradual", "")] {
        let stream = Definition::builtin(&format!("{name}:rows=50")).unwrap().stream(3);
        let labels: Vec<_> = stream.targets().map(|(_, label)| label.to_string()).collect();
        let written = |to| bench.ok(&format!("generate {name} --rows 50 --seed 3 {to}"));
        let named: Vec<_> = labels.iter().map(|label| format!("{prefix}{label}")).collect();
        assert_eq!(column(&written("--format csv"), "label"), named);
        written("--output rows.svm");
        let libsvm = bench.read("rows.svm");
        assert!(libsvm.lines().map(|line| line.split(' ').next().unwrap()).eq(&labels));
        assert_eq!(written("") == libsvm, prefix.is_empty());
    }
    bench.refuses("generate clusters:classes=5000", &["`classes`", "4096"]);
}
