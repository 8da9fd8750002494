//! Words and crosses.

use std::fmt::Write;

use stream_core::RowBuf;
use stream_io::{Encoder, Name, Value};

use crate::{options, read, read_with, resume, show};

#[test]
fn each_word_counts_once_in_any_letter_case_and_script() {
    let text = "m,y\n\"FREE entry, free ＰＲＩＺＥ! Don't wait\",1\n免费 Straße,0\n,0\n";
    read_with("t.csv", text, r#""text": ["m"]"#).has_rows(&[
        "+ m:free:1 m:entry:1 m:prize:1 m:don't:1 m:wait:1",
        "- m:免:1 m:费:1 m:straße:1",
        "-",
    ]);
}

#[test]
fn mostly_distinct_phrases_are_text_and_a_model_keeps_its_treatment() {
    let table = |phrases: usize| {
        (0..200).fold("m,y\n".to_owned(), |t, n| t + &format!("item {},1\n", n % phrases))
    };
    let (distinct, repeated) = (read("t.csv", table(150)), read("t.csv", table(20)));
    assert_eq!([&distinct.shown()[0], &repeated.shown()[0]], ["+ m:item:1 m:0:1", "+ m=item 0"]);
    assert_eq!(
        resume("t.csv", table(150), &options(""), repeated.saved()).shown()[199],
        "+ m=item 49"
    );
    assert_eq!(
        resume("t.csv", table(20), &options(""), distinct.saved()).shown()[199],
        "+ m:item:1 m:19:1"
    );
    assert_eq!(read_with("t.csv", table(150), r#""categorical": ["m"]"#).shown()[0], "+ m=item 0");
}

#[test]
fn an_endless_vocabulary_takes_bounded_memory() {
    let mut text = "m,y\n".to_owned();
    for row in 0..1500 {
        (0..1000).for_each(|word| write!(text, "w{} ", 1000 * row + word).unwrap());
        text.push_str(",1\n");
    }
    let outcome = read("t.csv", text);
    assert!(outcome.schema.feature_count() <= 3 << 18);
    assert!(outcome.shown()[1499].starts_with("+ m:#"));
}

#[test]
fn a_cross_is_the_product_of_its_sides_in_every_format() {
    let members =
        r#""cross": ["town:kind", "kind:price", "price:size", "town:at:hour"], "time": "at""#;
    let expected = "+ town=Ayr kind=a price:2 size:3 at:hour=9:1 at:weekday=Wed:1 at:month=Mar:1 \
                    town=Ayr:kind=a:1 kind=a:price:2 price:size:6 town=Ayr:at:hour=9:1";
    let csv =
        read_with("t.csv", "town,kind,price,size,at,y\nAyr,a,2,3,2024-03-13 09:00,1\n", members);
    csv.has_rows(&[expected]);
    let json = r#"{"at":"2024-03-13T09:00","size":3,"price":2,"kind":"a","town":"Ayr","y":1}"#;
    resume("t.jsonl", json, &options(""), csv.saved()).has_rows(&[expected]);
    read_with("t.svm", "1 1:2 2:3\n0 2:1\n", r#""cross": ["1:2"]"#)
        .has_rows(&["+ 1:2 2:3 1:2:6", "- 2:1"]);

    let (mut encoder, mut row) = (Encoder::default(), RowBuf::default());
    encoder.push(Name::Text("kind"), Value::Text("a"));
    encoder.push(Name::Text("price"), Value::Number(5.0));
    let mut schema = csv.saved().unwrap();
    encoder.encode(&mut schema, &mut row).unwrap();
    assert_eq!(show(row.as_row(), &schema), " kind=a price:5 kind=a:price:5");
}

#[test]
fn a_cross_must_name_two_columns_of_features() {
    for cross in ["a", "a:c", "a:y", "a:b:hour"] {
        read_with("t.csv", "a,b,y\n1,2,1\n", &format!(r#""cross": ["{cross}"]"#))
            .fails_with(&["--cross", "two columns"]);
    }
}
