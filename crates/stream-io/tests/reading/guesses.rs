//! What is guessed from the first rows is checked against the rest.

use crate::{options, read, read_with, resume};

/// A table whose first column is `early` throughout the sample, and then takes the `later` values.
fn after_sample(early: &str, delimiter: char, later: impl Iterator<Item = String>) -> String {
    let values = std::iter::repeat_n(early.to_owned(), 1100).chain(later);
    values.fold(format!("v{delimiter}z{delimiter}y\n"), |text, value| {
        text + &format!("{value}{delimiter}0{delimiter}1\n")
    })
}

fn after_one(first: &str, later: impl Fn(usize) -> String) -> String {
    after_sample("", ',', [first.to_owned()].into_iter().chain((1..=200).map(later)))
}

#[test]
fn a_kind_that_one_value_suggested_is_corrected() {
    let numbers = |n| if n == 199 { "unknown".to_owned() } else { format!("{n}.5") };
    let outcome = read("t.csv", after_one("unknown", numbers));
    assert_eq!(
        outcome.says("`v` has turned out to be numbers").shown()[1298..],
        ["+ v:198.5", "+ v:?", "+ v:200.5"]
    );
    let outcome = read("t.csv", after_one("ok", |n| format!("my order {n} is late again")));
    assert!(outcome.says("free text").shown()[1300].contains("v:late:1"));
    let outcome = read("t.csv", after_one("12/3/24", |n| format!("k{}", n % 3)));
    assert_eq!(outcome.says("turned out to be categories").shown()[1300], "+ v=k2");
    read("t.csv", after_one("42", |_| "M".to_owned())).fails_with(&["column `v`", "--categorical"]);
}

#[test]
fn an_open_guess_is_saved_with_the_model() {
    let first = read("t.csv", "v,y\nunknown,1\n");
    let rest = (0..20).fold("v,y\n".to_owned(), |text, n| text + &format!("{n}.5,1\n"));
    assert_eq!(resume("t.csv", rest, &options(""), first.saved()).shown()[19], "+ v:19.5");
}

#[test]
fn a_decimal_mark_that_shows_late_is_judged_as_at_the_top() {
    let late = |delimiter, values: &[&str]| {
        read("t.csv", after_sample("416", delimiter, values.iter().map(|&v| v.to_owned())))
    };
    late(';', &["4.090"]).says("if it marks thousands");
    assert_eq!(late(';', &["4,5", "4.090"]).shown()[1100..], ["+ v:4.5", "+ v:4090"]);
    late('\t', &["4,090"]).fails_with(&["line 1102", "--decimal comma"]);
}

#[test]
fn the_key_named_label_is_the_label_however_late_it_comes() {
    let text =
        "{\"x\":1,\"mobile\":false}\n".repeat(1100) + "{\"x\":2,\"mobile\":false,\"label\":1}\n";
    assert_eq!(read("t.jsonl", text).shown()[1099..], ["? x:1 mobile=false", "+ x:2 mobile=false"]);
    read("t.jsonl", "{\"_label\":-1,\"x\":2}\n").has_rows(&["- x:2"]);
}

#[test]
fn a_bool_is_the_same_as_a_word_and_as_a_number() {
    let (words, numbers) = ("b,y\nTrue,1\nFalse,0\n", "b,y\n1.0,1\n0,0\n");
    resume("t.csv", numbers, &options(""), read("t.csv", words).saved())
        .has_rows(&["+ b=true", "- b=false"]);
    resume("t.csv", words, &options(""), read("t.csv", numbers).saved()).has_rows(&["+ b:1", "-"]);
}

#[test]
fn a_code_of_zero_is_a_category_even_where_zeros_are_left_out() {
    read_with("t.svm", "1 1:2\n0 2:5\n", r#""categorical": ["1"]"#)
        .has_rows(&["+ 1=2", "- 1=0 2:5"]);
}
