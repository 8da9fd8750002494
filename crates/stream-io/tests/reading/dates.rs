//! Columns of dates besides the clock.

use stream_core::{Persist, RowBuf, Season};
use stream_io::{Deriving, Encoder, Name, Origin, Sample, Schema, Value};

use crate::{options, read, read_with, resume, show};

const CLOCK: &str = r#""time": "at""#;
const TIMED: &str = r#""time": "at", "label-time": "when""#;
/// The calendar of the clock in most of these rows, 2024-03-13 18:00.
const AT: &str = "at:hour=18:1 at:weekday=Wed:1 at:month=Mar:1";

/// What the column `name` gives for each of `cells`.
fn features_of(name: &str, cells: &[&str], members: &str) -> Vec<String> {
    let row = |cell: &&str| format!("2024-03-13 18:00,{cell},2025-01-01,1\n");
    let text = format!("at,{name},when,y\n") + &cells.iter().map(row).collect::<String>();
    let outcome = read_with("t.csv", text, members);
    assert_eq!(outcome.error.as_ref().map(ToString::to_string), None);
    let own = |row: &String| {
        let features = row.split(' ').filter_map(|word| word.strip_prefix(&format!("{name}:")));
        features.collect::<Vec<_>>().join(" ")
    };
    outcome.shown().iter().map(own).collect()
}

#[test]
fn every_format_and_rows_in_memory_give_the_distance_and_the_calendar() {
    let expected = [
        format!("+ {AT} due:days:5 due:weekday=Mon:1 due:month=Mar:1"),
        format!("- {AT} due:days:-0.25 due:hour=12:1 due:weekday=Wed:1 due:month=Mar:1"),
        format!("+ {AT} due:weekday=Wed:1 due:month=Mar:1"),
        format!("- {AT} due:days:?"),
    ];
    let dues = ["2024-03-18", "2024-03-13T12:00", "2024-03-13", ""];
    let lines = |dues: [&str; 4], line: fn(&str, usize) -> String| -> String {
        dues.iter().zip([1, 0, 1, 0]).map(|(due, label)| line(due, label)).collect()
    };
    let csv = |dues| lines(dues, |due, y| format!("2024-03-13T18:00,{due},{y}\n"));
    let json = |due: &str, y| format!("{{\"at\":\"2024-03-13T18:00\",{due}\"y\":{y}}}\n");
    let members =
        [r#""due":"2024-03-18","#, r#""due":"2024-03-13T12:00","#, r#""due":1710288000000,"#, ""];
    let arff = "@attribute at date\n@attribute due date\n@attribute y {0,1}\n@data\n";
    for (name, text) in [
        ("t.csv", format!("at,due,y\n{}", csv(dues))),
        ("t.csv", format!("at,due,y\n{}", csv(["3/18/24", "3/13/24 12:00", "3/13/24", "NA"]))),
        ("t.arff", format!("{arff}{}", csv([dues[0], dues[1], dues[2], "?"]))),
        ("t.jsonl", lines(members, json)),
    ] {
        read_with(name, text, CLOCK)
            .has_rows(&expected.each_ref().map(|row| &**row))
            .says("dates, as days from the clock and a calendar: due");
    }

    let (mut schema, mut row) = (Schema::default(), RowBuf::default());
    let mut encoder = Encoder::new(&options(CLOCK), &mut schema).unwrap();
    for (due, expected) in dues.into_iter().zip(expected) {
        encoder.push(Name::Text("due"), due.parse().map_or(Value::Missing, Value::Time));
        encoder.push(Name::Text("at"), Value::Text("2024-03-13 18:00"));
        encoder.encode(&mut schema, &mut row).unwrap();
        assert_eq!(show(row.as_row(), &schema), expected[1..]);
        schema = crate::restored(&schema.saved_state()).unwrap();
    }
}

#[test]
fn a_later_date_counts_only_if_something_says_that_it_was_known() {
    let cells = ["2024-03-14", "2024-03-11", "2024-03-14", "2024-03-13", ""];
    let earlier = "days:-2 weekday=Mon:1";
    let only_past =
        |month| ["", &format!("{earlier}{month}"), "days:?", "days:?", "days:?"].map(String::from);
    assert_eq!(features_of("visit", &cells, CLOCK), only_past(" month=Mar:1"));
    assert_eq!(features_of("resolved_at", &cells, TIMED), only_past(""));
    let later = "days:1 weekday=Thu:1";
    assert_eq!(
        features_of("visit", &cells, TIMED),
        [later, earlier, later, "weekday=Wed:1", "days:?"]
    );
    let named = format!(r#"{CLOCK}, "calendar": ["known"]"#);
    assert_eq!(features_of("known", &cells, &named)[0], format!("{later} month=Mar:1"));
}

#[test]
fn label_times_ids_dropped_dates_and_times_of_day_give_nothing() {
    let text =
        "at,known,due,eta,opens,y\n2024-03-13 18:00,2024-03-14,2024-03-15,2024-03-16,09:30,1\n";
    let members = r#""time": "at", "id": "due", "drop": ["eta"]"#;
    read_with("t.csv", text, members)
        .has_rows(&[&format!("+ {AT}")])
        .says("dates that count only before the clock: known")
        .says("left out as dates or times: opens");
    read_with("t.csv", text, &format!(r#"{members}, "label-time": "known""#))
        .has_rows(&["+ at:hour=18:1 at:weekday=Wed:1"]);
    read("t.csv", text).has_rows(&["+"]).says("left out as dates or times: at, known, due");
    let mut plain = options(CLOCK);
    plain.deriving = Deriving::Nothing;
    resume("t.csv", text, &plain, None).has_rows(&[&format!("+ {AT}")]);
}

#[test]
fn a_column_that_holds_the_label_times_of_a_frame_is_left_out() {
    let (mut schema, mut row) = (Schema::default(), RowBuf::default());
    let (mut encoder, date) = (Encoder::default(), Value::Text("2024-03-14"));
    let mut samples = ["visit", "verdict"].map(|name| Sample::new(name, false));
    samples.iter_mut().for_each(|sample| sample.add(date));
    encoder.adopt(samples.into(), true, &mut schema).unwrap();
    schema.expect_uneven_waits();
    schema.drop_label_times(|name| name == "verdict");
    ["visit", "verdict"].into_iter().for_each(|name| encoder.push(Name::Text(name), date));
    encoder.push_time("2024-03-13".parse().unwrap());
    encoder.encode(&mut schema, &mut row).unwrap();
    assert_eq!(show(row.as_row(), &schema), " time:weekday=Wed:1 visit:days:1 visit:weekday=Thu:1");
    assert!(schema.take_warnings().is_empty());
}

#[test]
fn placeholders_are_missing() {
    let cells =
        ["9999-12-31", "0001-01-01", "31/12/9999", "1900-01-01", "1970-01-01", "2999-01-01"];
    for members in [CLOCK, r#""time": "at", "calendar": ["due"]"#] {
        assert_eq!(features_of("due", &cells, members), ["days:?"; 6]);
    }
    let cells = ["1931-03-13", "2054-03-13", "soon"];
    assert_eq!(
        features_of("due", &cells, TIMED),
        ["days:-33969 weekday=Fri:1", "days:10957 weekday=Fri:1", "days:?"]
    );
}

#[test]
fn a_date_that_has_yet_to_come_is_an_empty_cell_in_every_format() {
    let arff = "@attribute at date\n@attribute due date\n@attribute y {0,1}\n@data\n";
    let table = |head: &str, none: &str| {
        let row = |due| format!("2024-03-13T18:00,{due},1\n");
        head.to_owned() + &[none, none, "2024-03-18", none].map(row).concat()
    };
    let json = |none: &str, date: &str| {
        let row = |due| format!("{{\"at\":\"2024-03-13T18:00\",\"due_date\":{due},\"y\":1}}\n");
        [none, none, date, none].map(row).concat()
    };
    let csv = |none| table("at,due_date,y\n", none);
    for members in ["", CLOCK] {
        let expected = read_with("t.csv", csv(""), members).rows;
        assert_eq!(expected.len(), 4);
        for (name, text) in [
            ("t.csv", csv("9999-12-31")),
            ("t.csv", csv("0000-00-00 00:00:00")),
            ("t.csv", csv("infinity")),
            ("t.jsonl", json("\"9999-12-31T23:59:59Z\"", "\"2024-03-18\"")),
            ("t.jsonl", json("253402214400000", "1710720000000")),
        ] {
            assert_eq!(read_with(name, &text, members).rows, expected, "{text}");
        }
    }
    let [late, empty] =
        ["9999-12-31", "?"].map(|none| read_with("t.arff", table(arff, none), CLOCK));
    assert_eq!((late.rows.len(), late.rows), (4, empty.rows));
}

#[test]
fn an_unclear_order_of_day_and_month_is_not_guessed() {
    let text = "at,due,y\n2024-03-13 18:00,01/04/2024,1\n";
    read_with("t.csv", text, CLOCK).has_rows(&[&format!("+ {AT} due:days:?")]).says("day-first");
    let told = features_of("due", &["01/04/2024"], r#""time": "at", "date-format": "day-first""#);
    assert_eq!(told, ["days:19 weekday=Mon:1 month=Apr:1"]);
}

#[test]
fn a_later_table_may_lack_the_dates_and_not_the_clock() {
    let first = read_with("t.csv", "at,due,known,y\n2024-03-13,2024-03-14,2024-03-15,1\n", CLOCK);
    let later = |text| resume("t.csv", text, &options(""), first.saved());
    let lacking = later("at,y\n2024-03-13 18:00,1\n");
    lacking.has_rows(&[&format!("+ {AT} due:days:?")]);
    assert!(lacking.notes.ends_with("count as missing: due"), "{}", lacking.notes);
    later("due,y\n2024-03-14,1\n").fails_with(&["missing here: at"]);

    let found = "at,due,y\n2024-03-13,2024-03-14,1\n,2024-03-14,0\n";
    let found = read_with("t.csv", found, r#""calendar": ["due"]"#);
    assert_eq!(found.shown()[1], "- due:weekday=Thu:1 due:month=Mar:1 due:days:?");
}

#[test]
fn the_seasons_of_the_clock_and_a_distance_can_be_told_from_the_rest() {
    let text = "signup,t,y\n2024-03-01,2024-03-13,1\n,2024-03-13,0\n";
    let outcome = read_with("t.csv", text, r#""time": "t", "calendar": ["signup"]"#);
    let of_clock = |row: usize| -> Vec<_> {
        let seasons = outcome.rows[row].0.as_row().features().iter().filter_map(|f| f.season());
        seasons.map(|own| (own.column() < Season::FIRST_OTHER_DATE, own.position())).collect()
    };
    assert_eq!(of_clock(0), [(true, 2), (true, 2), (false, 4), (false, 2)]);
    assert_eq!(of_clock(1), [(true, 2), (true, 2)]);
    assert_eq!(outcome.rows[1].0.as_row().missing(), [2]);
    let schema = &outcome.schema;
    assert_eq!([schema.origin(2), schema.origin(3)], [Origin::Number(2), Origin::Column(0)]);
    assert_eq!(schema.column_of(Origin::Number(2)), "signup:days");
}
