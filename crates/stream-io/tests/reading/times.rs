//! The clock's column.

use stream_core::{Batch, Time};
use stream_io::Reader;

use crate::{options, read, read_with, resume};

const CLOCK: &str = r#""time": "at""#;

#[test]
fn every_format_gives_the_same_calendar() {
    let files = [
        ("t.csv", "at,x,y\n2024-03-13 21:05,2,1\n2024-03-16,3,0\n"),
        ("t.csv", "x;at;y\n2;13.03.2024 21:05;1\n3;16.03.2024 00:00;0\n"),
        ("t.jsonl", "{\"at\":1710363900,\"x\":2,\"y\":1}\n{\"x\":3,\"at\":1710547200,\"y\":0}\n"),
        (
            "t.arff",
            "@relation t\n@attribute at date\n@attribute x numeric\n@attribute y {0,1}\n@data\n2024-03-13T21:05:00-05:00,2,1\n2024-03-16T00:00:00,3,0\n",
        ),
    ];
    for (name, text) in files {
        read_with(name, text, CLOCK).has_rows(&[
            "+ x:2 at:hour=21:1 at:weekday=Wed:1 at:month=Mar:1",
            "- x:3 at:weekday=Sat:1 at:month=Mar:1",
        ]);
    }
}

#[test]
fn the_order_of_day_and_month_is_found_or_asked_for_and_then_kept() {
    let unclear = "at,x,y\n01/03/2024,1,1\n";
    read_with("t.csv", unclear, CLOCK).fails_with(&["--date-format day-first"]);
    let first = read_with("t.csv", format!("{unclear}13/03/2024,1,0\n"), CLOCK);
    first.has_rows(&[
        "+ x:1 at:weekday=Fri:1 at:month=Mar:1",
        "- x:1 at:weekday=Wed:1 at:month=Mar:1",
    ]);
    resume("t.csv", unclear, &options(""), first.saved())
        .has_rows(&["+ x:1 at:weekday=Fri:1 at:month=Mar:1"]);
    resume("t.csv", "x,y\n1,1\n", &options(""), first.saved()).fails_with(&["missing here: at"]);
}

#[test]
fn the_dates_of_javascript_are_found_as_the_clock() {
    let text = "at,y\nWed Mar 13 2024 21:05:00 GMT+0100 (Central European Standard Time),1\n";
    read("t.csv", text).has_rows(&["+ at:hour=21:1 at:weekday=Wed:1 at:month=Mar:1"]);
    read("t.csv", "at,y\n\"3/13/2024, 9:05:00\u{202f}PM\",1\n")
        .has_rows(&["+ at:hour=21:1 at:weekday=Wed:1 at:month=Mar:1"]);
}

#[test]
fn a_label_of_the_year_9999_has_no_time_yet() {
    for (at, known, not_yet) in [
        ("2024-03-13", "2024-03-14", "9999-12-31 00:00:00"),
        ("2024-03-13", "2024-03-14", "9999-01-01 00:00:00"),
        ("20240313000000", "20240314000000", "99991231235959"),
        ("1710288000", "1710374400", "253402300799"),
    ] {
        let rows = format!("{at},{not_yet},1\n{at},{known},0\n").repeat(20);
        let text = std::io::Cursor::new(format!("at,known,y\n{rows}"));
        let timed = options(r#""time": "at", "label-time": "known""#);
        let mut batch = Batch::default();
        Reader::from_read(text, "t.csv", &timed, None).unwrap().fill(&mut batch).unwrap();
        let times: Vec<_> = batch.events().map(|event| event.label_time).collect();
        assert_eq!(times, [None, "2024-03-14".parse::<Time>().ok()].repeat(20), "{not_yet}");
    }
}

#[test]
fn the_other_cells_of_a_label_are_not_read() {
    let join = r#""time": "at", "join": true, "id": "id""#;
    read_with("t.csv", "id,at,town,y\na,2024-03-13,Ayr,\na,,Bath,1\n", join)
        .has_rows(&["? town=Ayr at:weekday=Wed:1", "+"]);
    read_with("t.csv", "id,at,town,y\n,2024-03-13,Ayr,\n", join)
        .fails_with(&["line 2", "needs one"]);
}

#[test]
fn a_format_without_columns_has_no_clock() {
    read_with("t.svm", "1 1:2\n", CLOCK).fails_with(&["convert it to CSV"]);
    read_with("t.vw", "1 | a\n", CLOCK).fails_with(&["convert it to CSV"]);
}

#[test]
fn a_lone_column_of_dates_in_order_is_the_clock_and_never_stops_a_run() {
    let wednesday = "at:weekday=Wed:1 at:month=Mar:1";
    let first = read("t.csv", "at,x,y\n2024-03-13,1,1\n,2,0\n");
    first.has_rows(&[&format!("+ x:1 {wednesday}"), "- x:2"]).says("clock, as the only column");
    resume("t.csv", "at,x,y\nsoon,1,1\n", &options(""), first.saved()).has_rows(&["+ x:1"]);
    resume("t.csv", "x,y\n1,1\n", &options(""), first.saved())
        .has_rows(&["+ x:1"])
        .says("`at`, is missing");

    read("t.csv", "at,x,y\n2024-03-13,1,1\n2024-03-12,1,0\n").has_rows(&["+ x:1", "- x:1"]);
    read("t.csv", "at,x,y\n01/03/2024,1,1\n").has_rows(&["+ x:1"]).says("--date-format");
    let two = "at,due,x,y\n13/03/2024,2024-04-01,1,1\n";
    read("t.csv", two).has_rows(&["+ x:1"]);
    read_with("t.csv", two, r#""calendar": ["at"], "drop": ["due"]"#)
        .has_rows(&[&format!("+ x:1 {wednesday}")]);
}

#[test]
fn under_label_times_the_month_must_be_asked_for() {
    let (text, members) =
        ("at,known,y\n2024-03-13,2024-04-01,1\n", r#""time": "at", "label-time": "known""#);
    read_with("t.csv", text, members).has_rows(&["+ at:weekday=Wed:1"]);
    read_with("t.csv", text, &format!(r#"{members}, "calendar": ["at"]"#))
        .has_rows(&["+ at:weekday=Wed:1 at:month=Mar:1"]);
}
