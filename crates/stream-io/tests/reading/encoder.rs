use stream_core::{Persist, RowBuf};
use stream_io::{Encoder, InputError, Name, Schema, Value};

use crate::{options, read, read_with, show};

fn encode(
    encoder: &mut Encoder,
    schema: &mut Schema,
    values: &[(&str, Value<'_>)],
) -> Result<RowBuf, InputError> {
    values.iter().for_each(|&(name, value)| encoder.push(Name::Text(name), value));
    let mut row = RowBuf::default();
    encoder.encode(schema, &mut row).map(|()| row)
}

#[test]
fn dictionaries_give_the_rows_of_a_table() {
    use Value::{Flag, Missing, Number, Text};
    let dictionaries = [
        [("age", Number(0.0)), ("job", Text("nurse")), ("day", Number(3.0)), ("new", Flag(true))],
        [("new", Flag(false)), ("day", Number(4.0)), ("job", Missing), ("age", Missing)],
    ];
    for members in [r#""categorical": ["day"]"#, r#""drop": ["day"], "hash-bits": 2"#] {
        let table =
            read_with("a.csv", "age,job,day,new,y\n0,nurse,3,True,1\n,,4,False,0\n", members);
        let mut schema = Schema::default();
        let mut encoder = Encoder::new(&options(members), &mut schema).unwrap();
        assert_eq!(table.rows.len(), 2);
        for (values, (expected, ..)) in dictionaries.iter().zip(&table.rows) {
            assert_eq!(&encode(&mut encoder, &mut schema, values).unwrap(), expected);
        }
    }
}

#[test]
fn arrays_give_the_rows_of_libsvm() {
    let file = read("a.svm", "1 2:5 9:nan 10:1\n");
    let ascending = [(0, 0.0), (2, 5.0), (9, f64::NAN), (10, 1.0)];
    for order in [[0, 1, 2, 3], [3, 0, 2, 1]] {
        let (values, mut row) = (order.iter().map(|&at| ascending[at]), RowBuf::default());
        Encoder::default().encode_numbers(values, &mut Schema::default(), &mut row).unwrap();
        assert_eq!(row, file.rows[0].0);
    }
}

#[test]
fn a_failure_or_a_preview_changes_nothing() {
    let mut schema = read("a.csv", "age,job,late,y\n1,nurse,,1\n").schema;
    let before = schema.saved_state();
    let mut encoder = Encoder::default();
    let values = [
        ("job", Value::Text("pilot")),
        ("late", Value::Text("x")),
        ("age", Value::Number(2.0)),
        ("speed", Value::Number(f64::INFINITY)),
    ];
    let error = encode(&mut encoder, &mut schema, &values).unwrap_err();
    assert!(error.to_string().starts_with("column `speed`: `inf` is not a finite"), "{error}");
    assert_eq!(schema.saved_state(), before);

    let mut row = RowBuf::default();
    values[..3].iter().for_each(|&(name, value)| encoder.push(Name::Text(name), value));
    encoder.push(Name::Index(5), Value::Number(1.0));
    let shown = encoder.preview_with(&mut schema, &mut row, |all, row| show(row.as_row(), all));
    assert_eq!(shown.unwrap(), " age:2 job=pilot late=x 5:1");
    assert_eq!(schema.saved_state(), before);
}
