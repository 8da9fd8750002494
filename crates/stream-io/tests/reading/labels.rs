use stream_io::Labels;

use crate::{Outcome, options, read, read_with, resume};

fn table(labels: &str) -> String {
    "x,y\n".to_owned() + &labels.split(' ').map(|label| format!("0,{label}\n")).collect::<String>()
}

fn signs(outcome: &Outcome) -> String {
    assert!(outcome.error.is_none(), "{:?}", outcome.error);
    outcome.shown().concat()
}

const PAIRS: [(&str, &str); 10] = [
    ("0 1 1.0 +1", "-+++"),
    ("1 -1", "+-"),
    ("2 2 1", "--+"),
    ("1 2", "+-"),
    ("TRUE false True", "+-+"),
    ("No yes", "-+"),
    ("UP DOWN", "+-"),
    ("spam spam ham", "++-"),
    ("cat cat dog", "--+"),
    ("dog ? cat", "-?+"),
];

#[test]
fn usual_pairs_need_no_flag_and_others_get_a_stated_choice() {
    for (labels, expected) in PAIRS {
        assert_eq!(signs(&read("a.csv", table(labels))), expected, "{labels}");
    }
    read("a.csv", table("cat dog")).says("positive class: `dog` (`cat` is negative");
    let late = read("a.csv", table(&("cat ".repeat(5000) + "dog")));
    late.says("whichever value is not `cat`").says("the positive class is `dog`");
}

#[test]
fn a_piece_with_one_class_agrees_with_the_whole() {
    for (labels, expected) in PAIRS {
        for (at, _) in labels.match_indices(' ') {
            let first = read("a.csv", table(&labels[..at]));
            let rest = resume("b.csv", table(&labels[at + 1..]), &options(""), first.saved());
            assert_eq!(signs(&first) + &signs(&rest), expected, "{labels} at {at}");
        }
    }
}

#[test]
fn a_third_value_is_listed_unless_positive_is_given() {
    read("a.csv", table("a b c")).fails_with(&["line 4", "`a`, `b` and `c`", "--positive"]);
    read("a.csv", table("0 1 -1")).fails_with(&["`0`, `1` and `-1`"]);
    assert_eq!(signs(&read_with("a.csv", table("a b c"), r#""positive": "b""#)), "-+-");
    assert_eq!(signs(&read_with("a.csv", table("1 2.0"), r#""positive": "2""#)), "-+");
    read_with("a.csv", table("a b"), r#""positive": "z""#)
        .says("no row has the positive label `z`");
}

#[test]
fn a_model_takes_other_usual_spellings_and_refuses_a_flip() {
    let first = read("a.csv", table("0 1"));
    assert_eq!(signs(&resume("b.csv", table("true -1"), &options(""), first.saved())), "+-");
    resume("b.csv", table("2"), &options(""), first.saved()).fails_with(&["more than two"]);
    let flipped = options(r#""positive": "0""#);
    resume("b.csv", table("0"), &flipped, first.saved()).fails_with(&["contradicts the model"]);
}

#[test]
fn without_labels_every_column_is_a_feature() {
    let mut unlabelled = options("");
    unlabelled.labels = Labels::None;
    resume("-", "a,y\n1,2\n", &unlabelled, None).has_rows(&["? a:1 y:2"]);
    resume("-", "0\n1\n", &unlabelled, None).has_rows(&["?", "? 0:1"]);
    resume("-", "error\n1\n", &unlabelled, None).has_rows(&["? error:1"]);
}
