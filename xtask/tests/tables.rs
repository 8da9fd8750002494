//! The method of the report on real tables, and our baselines there beside MOA's.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use xtask::tables::{loss, peers_loss};

/// The loss of repeating the last label that has arrived, on a made-up table.
fn last_labels_loss(task: &str, text: &str) -> f64 {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join(task)).unwrap();
    let path = folder.path().join(task).join("made-up.csv.gz");
    let mut file = GzEncoder::new(File::create(&path).unwrap(), Compression::fast());
    file.write_all(text.as_bytes()).unwrap();
    file.finish().unwrap();
    loss(&path, "no-change").unwrap()
}

#[test]
fn served_answers_are_scored_after_the_first_tenth() {
    let labelled = |labels: &str| {
        labels.chars().fold("x,label\n".to_owned(), |text, label| format!("{text}1,{label}\n"))
    };
    let clipped = -(3.0 * 1e-4_f64.ln() + 6.0 * 0.9999_f64.ln()) / 9.0;
    assert!((last_labels_loss("binary", &labelled("1110011100")) - clipped).abs() < 1e-9);
    assert_eq!(last_labels_loss("multiclass", &labelled("aabbbccaaa")), 300.0 / 9.0);
    // Each label is 10 more than the last, and arrives two days late.
    let days = (1..=20).map(|day| format!("2025-01-{day:02},1,{day}0,2025-01-{:02}\n", day + 2));
    let table = format!("time,x,label,known\n{}", days.collect::<String>());
    assert_eq!(last_labels_loss("regression", &table), 20.0);
}

fn ours_and_the_peers(data: &Path, table: &str, learner: &str, peer: &str) -> [f64; 2] {
    let ours = loss(&data.join(format!("tables/{table}.csv.gz")), learner).unwrap();
    [ours, peers_loss(table.split_once('/').unwrap().1, peer).unwrap()]
}

#[test]
fn the_peers_script_lets_labels_arrive_as_we_do() {
    let Some(data) = test_data::folder("the method on real tables") else { return };
    for table in ["regression/taxis", "regression/houses", "regression/smog", "multiclass/news"] {
        let [ours, theirs] = ours_and_the_peers(&data, table, "no-change", "last label");
        assert!((ours / theirs - 1.0).abs() < 1e-5, "{table}: {ours}, not {theirs}");
    }
}

#[test]
fn naive_bayes_and_the_tree_are_within_a_point_of_moas() {
    let Some(data) = test_data::folder("multiclass learners beside MOA") else { return };
    for table in ["multiclass/insects", "multiclass/gas"] {
        for (learner, peer) in
            [("naive-bayes", "MOA naive Bayes"), ("hoeffding-tree", "MOA Hoeffding tree")]
        {
            let [ours, moas] = ours_and_the_peers(&data, table, learner, peer);
            assert!((ours - moas).abs() <= 1.0, "{learner} on {table}: {ours}, not {moas}");
        }
    }
}

#[test]
fn naive_bayes_on_words_is_within_a_point_of_rivers() {
    let Some(data) = test_data::folder("naive Bayes on a text") else { return };
    let [ours, rivers] =
        ours_and_the_peers(&data, "multiclass/news", "naive-bayes", "River naive Bayes");
    assert!((ours - rivers).abs() <= 1.0, "{ours}, not {rivers}");
}
