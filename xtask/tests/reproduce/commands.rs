//! The binary, as a user runs it. Every call passes `--data`, so nothing is downloaded.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::tempdir;

use crate::records;

/// The exit status, and everything that was printed.
fn reproduce_table3(data: &Path, out: &Path) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    let ended = command
        .arg("reproduce-table3")
        .arg("--data")
        .arg(data)
        .arg("--out")
        .arg(out)
        .output()
        .unwrap();
    (ended.status.code(), String::from_utf8([ended.stdout, ended.stderr].concat()).unwrap())
}

#[test]
fn a_mistyped_folder_is_an_error() {
    let out = tempdir().unwrap();
    let (status, printed) = reproduce_table3(&out.path().join("nowhere"), out.path());
    assert!(status == Some(2) && printed.contains("nowhere is not a folder"), "{printed}");
}

#[test]
fn without_data_it_says_so_and_keeps_the_real_results() {
    let (data, out) = (tempdir().unwrap(), tempdir().unwrap());
    let committed = |name| fs::read(test_data::workspace().join("reports").join(name)).unwrap();
    let kept = ["README.md", "table3.csv"];
    kept.iter().for_each(|name| fs::write(out.path().join(name), committed(*name)).unwrap());
    let (status, printed) = reproduce_table3(data.path(), out.path());
    assert_eq!(status, Some(0), "{printed}");
    for part in ["NOT regenerated", "weather was not run: the file is absent", "/weather.txt"] {
        assert!(printed.contains(part), "{printed}");
    }
    for name in kept.into_iter().chain(["figures/figure9-sea.svg"]) {
        assert!(fs::read(out.path().join(name)).unwrap() == committed(name), "{name}");
    }
}

#[test]
fn a_wrong_file_is_not_run_and_the_right_ones_are() {
    let Some(shared) = test_data::folder("Table 3 on part of its data") else { return };
    let (data, out) = (tempdir().unwrap(), tempdir().unwrap());
    for name in ["weather.txt", "electricity.txt"] {
        fs::copy(shared.join("streams/weather.txt"), data.path().join(name)).unwrap();
    }
    let (status, printed) = reproduce_table3(data.path(), out.path());
    assert!(status == Some(2) && printed.contains("wrong checksum"), "{printed}");
    let table = records(&fs::read_to_string(out.path().join("table3.csv")).unwrap());
    assert!(table.iter().all(|row| row["error"].is_empty() == (row["stream"] != "weather")));
    assert!(
        table
            .iter()
            .any(|row| row["status"] == "not run: electricity.txt is not the published file")
    );
}
