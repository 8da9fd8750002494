//! The types and the habits of the programs that write Parquet.

use std::sync::Arc;

use parquet::data_type::{FixedLenByteArrayType, Int32Type, Int64Type, Int96, Int96Type};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use stream_core::Task;

use crate::folders::{folder, open};
use crate::{Outcome, read};

enum Stored<'a> {
    Int32(&'a [i32]),
    Int64(&'a [i64]),
    /// Days since 1970, with the nanoseconds of the last.
    Int96(&'a [(i32, u64)]),
    Bytes(Vec<Vec<u8>>),
}

/// Each column has its declaration, such as `int64 x`.
fn file(columns: &[(&str, Stored<'_>)]) -> Vec<u8> {
    let fields: String = columns.iter().map(|(field, _)| format!("required {field};")).collect();
    let schema = Arc::new(parse_message_type(&format!("message m {{ {fields} }}")).unwrap());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    for (_, values) in columns {
        let mut column = group.next_column().unwrap().unwrap();
        let written = match values {
            Stored::Int32(values) => column.typed::<Int32Type>().write_batch(values, None, None),
            Stored::Int64(values) => column.typed::<Int64Type>().write_batch(values, None, None),
            Stored::Int96(values) => {
                let time = |&(day, nanos): &(i32, u64)| {
                    Int96::from(vec![nanos as u32, (nanos >> 32) as u32, (day + 2_440_588) as u32])
                };
                let values: Vec<_> = values.iter().map(time).collect();
                column.typed::<Int96Type>().write_batch(&values, None, None)
            }
            Stored::Bytes(values) => {
                let values: Vec<_> = values.iter().map(|bytes| bytes.clone().into()).collect();
                column.typed::<FixedLenByteArrayType>().write_batch(&values, None, None)
            }
        };
        written.and_then(|_| column.close()).unwrap();
    }
    group.close().unwrap();
    writer.into_inner().unwrap()
}

/// Reads a column of four values beside a label.
fn labelled(field: &str, values: Stored<'_>, members: &str) -> Outcome {
    let file = file(&[(field, values), ("int32 y", Stored::Int32(&[1, 0, 1, 0]))]);
    open(folder(&[("t.parquet", file)]).path().join("t.parquet"), members, None)
}

fn as_text(field: &str, values: Stored<'_>) -> Vec<String> {
    let found = labelled(field, values, r#""id": "a""#);
    found.has_rows(&["+", "-", "+", "-"]);
    found.ids
}

fn decimals(bytes: usize, units: [i128; 4]) -> Stored<'static> {
    let wide = |units: i128| [(units >> 127).to_be_bytes(), units.to_be_bytes()].concat();
    Stored::Bytes(units.map(|units| wide(units)[32 - bytes..].to_vec()).to_vec())
}

#[test]
fn the_ends_of_the_calendar_are_as_text_has_them() {
    const DAY: i64 = 86_400_000_000;
    let (first, last) = (-719_162, 2_932_896);
    let expected = ["9999-12-31", "9999-12-31", "0001-01-01", "2300-01-01 00:00:00"];
    let spark = [(last, 0), (last, 86_399_999_999_000), (first, 0), (120_530, 0)];
    assert_eq!(as_text("int96 a", Stored::Int96(&spark)), expected);
    assert_eq!(
        as_text("int32 a (DATE)", Stored::Int32(&[last, i32::MAX, first, 120_530])),
        expected
    );
    let micros = [i64::from(last) * DAY, i64::MAX, -i64::MAX, 120_530 * DAY];
    assert_eq!(as_text("int64 a (TIMESTAMP(MICROS,false))", Stored::Int64(&micros)), expected);

    let found = labelled("int32 a (DATE)", Stored::Int32(&[19_880, last, last, last]), "");
    let csv = read("t.csv", "a,y\n2024-06-06,1\n9999-12-31,0\n9999-12-31,1\n9999-12-31,0\n");
    assert_eq!(found.shown(), csv.shown());
    assert_eq!(found.schema.categorical_columns().count(), 0);
}

#[test]
fn a_model_keeps_the_category_that_it_learned_for_the_last_day() {
    let trained =
        read("t.csv", "a,y\na date beyond the year 9999,1\na date beyond the year 9999,0\n");
    let columns =
        [("int32 a (DATE)", Stored::Int32(&[2_932_896])), ("int32 y", Stored::Int32(&[1]))];
    open(folder(&[("0.parquet", file(&columns))]), "", trained.saved())
        .has_rows(&["+ a=a date beyond the year 9999"]);
}

#[test]
fn a_whole_decimal_keeps_every_digit() {
    let ids = [1_790_000_000_000_000_001, 1_790_000_000_000_000_002, -7, 0];
    let expected = ids.map(|id: i128| id.to_string());
    assert_eq!(
        as_text("int64 a (DECIMAL(18,2))", Stored::Int64(&[150, -500, 0, 1])),
        ["1.5", "-5", "0", "0.01"]
    );
    for (bytes, digits, scale) in [(16, 38, 0), (16, 38, 9), (32, 76, 18)] {
        let field = format!("fixed_len_byte_array({bytes}) a (DECIMAL({digits},{scale}))");
        let units = ids.map(|id| id * 10_i128.pow(scale));
        assert_eq!(as_text(&field, decimals(bytes, units)), expected);
    }
    let units = [15, -5, 0, 10].map(|tenths| tenths * 10_i128.pow(37));
    labelled("fixed_len_byte_array(32) a (DECIMAL(76,38))", decimals(32, units), "")
        .has_rows(&["+ a:1.5", "- a:-0.5", "+", "- a:1"]);
}

#[test]
fn an_interval_is_seconds() {
    let intervals = [[0, 0, 1500], [0, 2, 0], [1, 1, 1000], [0, 0, 3_000_000_000]];
    let bytes = intervals.map(|parts| parts.map(u32::to_le_bytes).concat()).to_vec();
    labelled("fixed_len_byte_array(12) a (INTERVAL)", Stored::Bytes(bytes), "").has_rows(&[
        "+ a:1.5",
        "- a:172800",
        "+ a:2678401",
        "- a:3000000",
    ]);
}

#[test]
fn row_numbers_are_left_out_unless_a_model_has_learned_them() {
    let columns =
        [("int32 sold", [1, 0]), ("int32 __null_dask_index__", [8, 9]), ("int32 x", [1, 2])];
    let [sold, index, x] =
        columns.each_ref().map(|(field, values)| (*field, Stored::Int32(values)));
    let parts = folder(&[("part.0.parquet", file(&[x, sold, index]))]);
    open(&parts, "", None).has_rows(&["+ x:1", "- x:2"]);
    open(&parts, "", read("t.csv", "x,__null_dask_index__,sold\n1,1,1\n").saved())
        .has_rows(&["+ x:1 __null_dask_index__:8", "- x:2 __null_dask_index__:9"]);
}

#[test]
fn parts_take_columns_from_their_folders_and_nothing_from_an_empty_part() {
    let part = |days: &[i32], y: &[i32]| {
        file(&[
            ("int32 at (DATE)", Stored::Int32(days)),
            ("int32 y (DECIMAL(4,1))", Stored::Int32(y)),
        ])
    };
    let parts = folder(&[
        ("town=Ayr/0.parquet", part(&[], &[])),
        ("town=Ayr/1.parquet", part(&[19_795, 19_796], &[15, 25])),
        ("town=Rye/0.parquet", part(&[19_797], &[35])),
    ]);
    let found = open(&parts, "", None);
    found.has_rows(&[
        "- town=Ayr at:weekday=Wed:1 at:month=Mar:1",
        "- town=Ayr at:weekday=Thu:1 at:month=Mar:1",
        "- town=Rye at:weekday=Fri:1 at:month=Mar:1",
    ]);
    assert_eq!(
        (found.schema.task(), found.labels()),
        (Task::Regression, [1.5, 2.5, 3.5].map(Some).to_vec())
    );
    let by_town = open(&parts, r#""label": "town", "drop": ["at", "y"]"#, None);
    by_town.has_rows(&["-", "-", "+"]);
}
