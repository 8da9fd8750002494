//! The local time of a column whose times have offsets from UTC.

use stream_core::{Persist, RowBuf};
use stream_io::{Encoder, Name, Schema, Value};

use crate::{Outcome, options, read_with, restored, resume, show};

const CLOCK: &str = r#""time": "at""#;

fn table(times: &[&str]) -> String {
    times.iter().fold("at,y\n".to_owned(), |text, time| text + time + ",1\n")
}

fn hours(outcome: &Outcome) -> Vec<u8> {
    let hour = |row: &String| row.split_once("at:hour=")?.1.split(':').next()?.parse().ok();
    outcome.shown().iter().map(|row| hour(row).expect(row)).collect()
}

/// The hours of `later`, for a saved model that has had each of `trained` a hundred times.
fn hours_after(trained: &[&str], later: &[&str]) -> Vec<u8> {
    let trained: Vec<&str> = trained.iter().flat_map(|&time| [time; 100]).collect();
    let known = read_with("t.csv", table(&trained), CLOCK).saved();
    hours(&resume("t.csv", table(later), &options(""), known))
}

#[test]
fn one_instant_has_one_hour_however_it_is_written() {
    let tokyo = ["2024-03-01T00:05:00+09:00", "2024-07-04T00:05:00+09:00"];
    let noon = [
        "2024-07-05T03:05:00Z",
        "2024-07-04T22:05:00-05:00",
        "2024-07-05T11:05:00+08:00",
        "2024-07-05T12:05:00+09:00",
        "2024-07-05T12:05:00",
        "1720148700",
    ];
    assert_eq!(hours_after(&tokyo, &noon), [12; 6]);
    assert_eq!(hours_after(&["2024-03-01T00:05:00Z"; 2], &noon[..4]), [3; 4]);
    assert_eq!(hours_after(&["1709251500"; 2], &noon[..4]), [3; 4]);
    let paris = ["2024-03-01T00:05:00+01:00"; 2];
    assert_eq!(hours_after(&paris, &["2024-03-05T11:05:00Z", "2024-07-05T11:05:00Z"]), [12; 2]);
}

#[test]
fn summer_time_is_the_same_zone() {
    let winter = ["2024-01-10T12:05:00-05:00", "2024-03-09T12:05:00-05:00"];
    let later = ["2024-03-11T12:05:00-04:00", "2024-06-01T16:05:00Z", "2025-01-05T17:05:00Z"];
    assert_eq!(hours_after(&winter, &later), [12; 3]);
    let london = ["2024-10-28T12:05:00+00:00", "2025-03-31T12:05:00+01:00", "2025-07-01T11:05:00Z"];
    assert_eq!(hours_after(&["2024-10-01T12:05:00+01:00"; 2], &london), [12; 3]);
}

#[test]
fn rows_of_several_zones_each_keep_their_own_hour() {
    let read = |times: [&str; 2]| hours(&read_with("t.csv", table(&times.repeat(100)), CLOCK));
    assert_eq!(
        read(["2024-03-01T09:05:00+09:00", "2024-03-01T10:05:00-05:00"]),
        [9, 10].repeat(100)
    );
    let neighbours = ["2024-04-01T09:05:00-04:00", "2024-04-01T09:05:00-05:00"].repeat(100);
    let summer = ["2024-07-01T09:05:00-04:00", "2024-07-01T09:05:00-05:00"];
    assert_eq!(
        hours(&read_with("t.csv", table(&[&neighbours[..], &summer].concat()), CLOCK)),
        [9; 202]
    );
    assert_eq!(read(["2024-03-01T03:05:00Z", "2024-03-01T12:05:00+09:00"])[1..], [12; 199]);
}

#[test]
fn other_dates_and_crosses_go_by_the_local_time_too() {
    let rows = "2024-03-14T01:05:00+09:00,2024-03-18T00:00:00+09:00,2,1\n\
                2024-03-13T16:05:00Z,2024-03-17T15:00:00Z,2,1\n";
    for members in
        [CLOCK, r#""time": "at", "cross": ["x:at:hour"]"#, r#""calendar": ["at", "due"]"#]
    {
        let shown = read_with("t.csv", format!("at,due,x,y\n{rows}"), members).shown();
        assert!(shown[0].contains("at:weekday=Thu") && shown[0].contains("due:weekday=Mon"));
        assert_eq!(shown[0], shown[1]);
    }
}

#[test]
fn a_preview_gets_the_local_hour_and_sets_no_zone() {
    let (mut schema, mut row) = (Schema::default(), RowBuf::default());
    let mut encoder = Encoder::new(&options(CLOCK), &mut schema).unwrap();
    let mut preview = |time, schema: &mut Schema| {
        let before = schema.saved_state();
        encoder.push(Name::Text("at"), Value::Text(time));
        let shown = encoder.preview_with(schema, &mut row, |all, row| show(row.as_row(), all));
        assert_eq!(schema.saved_state(), before);
        shown.unwrap()
    };
    assert!(preview("2024-03-01T07:05-05:00", &mut schema).contains("hour=7:"));
    let mut tokyo = read_with("t.csv", table(&["2024-03-01T00:05+09:00"]), CLOCK).schema;
    assert!(preview("2024-03-01T03:05Z", &mut tokyo).contains("hour=12:"));
}

#[test]
fn an_earlier_model_goes_on_reading_times_as_they_are_written() {
    let mut schema = restored(include_bytes!("../fixtures/schema_of_version_1")).ok();
    let text = "at,x,y\n2024-07-05T12:05:00+09:00,1,1\n2024-07-05T03:05:00Z,1,1\n";
    for _ in 0..2 {
        let later = resume("t.csv", text, &options(""), schema);
        assert_eq!(hours(&later), [12, 3]);
        schema = later.saved();
    }
}
