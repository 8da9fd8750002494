//! Folders of part files.

use std::fs;
use std::path::Path;

use stream_core::Task;
use stream_io::{Input, Reader, Schema};
use tempfile::TempDir;

use crate::{Outcome, options, read};

pub(crate) fn folder(files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    folder
}

pub(crate) fn open(path: impl AsRef<Path>, members: &str, known: Option<Schema>) -> Outcome {
    let mut options = options(members);
    options.infers_task = true;
    Outcome::of(Reader::open(&Input::from_arg(path.as_ref()), &options, known))
}

#[test]
fn the_names_of_folders_are_columns() {
    let places = ["_n=2/town=New%20York", "_n=9/town=NA", "_n=10/town=__HIVE_DEFAULT_PARTITION__"];
    for (name, text) in [("0.csv", "x,sold\n5,1\n"), ("0.json", "{\"x\":5,\"sold\":1}\n")] {
        let folder = folder(&places.map(|place| (format!("{place}/{name}"), text)));
        open(&folder, "", None)
            .has_rows(&["+ x:5 _n:2 town=New York", "+ x:5 _n:9 town=NA", "+ x:5 _n:10"])
            .says("label: `sold`");
        open(&folder, r#""drop": ["town"], "weight": "_n""#, None)
            .has_rows(&["+*2 x:5", "+*9 x:5", "+*10 x:5"]);
    }
}

#[test]
fn a_partition_column_has_the_kind_that_all_its_values_show() {
    let rows = format!("x,y\n{}", "0,1\n".repeat(200));
    let sizes = ["1", "2", "3", "4", "5", "6+"];
    let found = open(folder(&sizes.map(|size| (format!("size={size}/0.csv"), &rows))), "", None);
    let shown = found.shown();
    assert_eq!([&shown[199], &shown[1199]], ["+ size=1", "+ size=6+"]);

    let days = ["at=2024-03-13 21%3A05%3A00", "at=2024-03-14 09%3A00%3A00"];
    open(folder(&days.map(|day| (format!("{day}/0.csv"), "x,y\n0,1\n"))), "", None).has_rows(&[
        "+ at:hour=21:1 at:weekday=Wed:1 at:month=Mar:1",
        "+ at:hour=9:1 at:weekday=Thu:1 at:month=Mar:1",
    ]);
}

#[test]
fn the_label_may_be_a_partition_column() {
    let parts = ["0", "1", "2"].map(|class| (format!("label={class}/0.csv"), "x\n1\n2\n"));
    let found = open(folder(&parts), "", None);
    found.says("sorted by it");
    assert_eq!(found.schema.task(), Task::Multiclass);
    assert_eq!(found.labels(), [0.0, 0.0, 1.0, 1.0, 2.0, 2.0].map(Some));
}

#[test]
fn a_files_own_column_and_a_saved_model_come_before_a_folders_name() {
    open(folder(&[("town=A%2F/0.csv", "town,y\nA/B,1\n")]), "", None).has_rows(&["+ town=A/B"]);
    let towns =
        folder(&[("town=Ayr/0.json", r#"{"x":1,"y":1}"#), ("town=Rye/0.json", r#"{"x":2,"y":0}"#)]);
    open(&towns, "", read("t.csv", "x,y\n1,1\n").saved())
        .has_rows(&["+ x:1", "- x:2"])
        .says("trained without: town");
    for inner in ["town=Rye", "town=Rye/0.json"] {
        let path = towns.path().join(inner);
        open(&path, "", None).has_rows(&["- x:2"]);
        open(&path, "", open(&towns, "", None).saved()).has_rows(&["- x:2 town=Rye"]);
    }
    open(folder(&[("town=Ayr/0.svm", "1 1:2\n")]), "", None)
        .has_rows(&["+ 1:2"])
        .says("names hold");
}

#[test]
fn a_part_with_few_rows_or_none_decides_nothing() {
    let rows: Vec<_> = (1..=20)
        .map(|day| format!("2024-03-{day:02},{},{day}.5\n", ["7", "A1"][day / 3 % 2]))
        .collect();
    let table = |rows: &[String]| format!("at,zip,y\n{}", rows.concat());
    let whole = open(folder(&[("0.csv", table(&rows))]), "", None);
    assert_eq!((whole.schema.task(), whole.schema.time_column()), (Task::Regression, Some("at")));
    for (first, rest) in [
        (String::new(), &rows[..]),
        (table(&[]), &rows[..]),
        ("other,columns\n".to_owned(), &rows[..]),
        (table(&rows[..1]), &rows[1..]),
    ] {
        let found = open(folder(&[("0.csv", &first), ("1.csv", &table(rest))]), "", None);
        assert_eq!(found.shown(), whole.shown(), "{first}");
        assert_eq!(found.labels(), whole.labels());
    }
}

#[test]
fn the_labels_of_several_parts_decide_the_task() {
    let parts = ["cat", "dog", "hen"].map(|y| (format!("{y}.csv"), format!("x,y\n1,{y}\n2,{y}\n")));
    assert_eq!(open(folder(&parts), "", None).labels(), [0.0, 0.0, 1.0, 1.0, 2.0, 2.0].map(Some));
}

#[test]
fn a_table_with_a_log_is_refused_by_name() {
    for (mark, name) in [
        ("_delta_log/00000000000000000000.json", "Delta Lake"),
        ("metadata/v1.metadata.json", "Iceberg"),
        (".hoodie/hoodie.properties", "Hudi"),
    ] {
        let folder =
            folder(&[(format!("t/{mark}"), ""), ("t/data/day=1/0.csv".into(), "x,y\n1,1\n")]);
        for inner in ["", "t", "t/data", "t/data/day=1"] {
            open(folder.path().join(inner), "", None).fails_with(&[name, "export"]);
        }
        open(folder.path().join("t/data/day=1/0.csv"), "", None).has_rows(&["+ x:1"]);
    }
}
