//! What changed.

use crate::explaining::{draw, table, town, yes_or_no};
use crate::workbench::{Workbench, column};

#[test]
fn a_change_is_named_in_the_summary_the_json_the_page_and_by_detect() {
    let bench = Workbench::new();
    let margin = |row, [a, b, ..]: [f64; 4]| 2.0 * a + if row < 2000 { 3.0 * b } else { -3.0 * b };
    bench.write("flip.csv", table(4000, |row, x| yes_or_no(row, margin(row, x))));
    assert!(bench.json("run flip.csv").get("changes").is_none());
    let text = bench.ok("run flip.csv --delay 100 --report page.html");
    let sentence = "the effect of `b` reversed";
    assert!(text.contains("changes found: 1\n") && text.contains(sentence), "{text}");
    assert_eq!(bench.read("page.html").matches("the effect of <code>b</code> reversed").count(), 2);

    let report = bench.json("run flip.csv --changes --importance --learner restart:base=sgd");
    let change = &report["changes"][0];
    assert!(
        change["row"].as_u64().unwrap().abs_diff(2000) < 50
            && change["signalled_at_row"].as_u64() > Some(2000),
        "{change}"
    );
    assert_eq!([&change["effects"][0]["column"], &report["importance"][0]["column"]], ["b"; 2]);
    let alarms = bench.ok("detect flip.csv --changes --label label");
    assert_eq!([column(&alarms, "column"), column(&alarms, "kind")], [["b"], ["reversed"]]);
}

#[test]
fn a_change_that_goes_on_says_until_when() {
    let bench = Workbench::new();
    let line = |row: usize| {
        let level = [2000, 2350].iter().filter(|&&step| row >= step).count() as f64;
        format!("{},{}\n", draw(row, 0) + level, yes_or_no(row, 0.0))
    };
    bench.write("steps.csv", format!("size,label\n{}", (0..4000).map(line).collect::<String>()));
    let report = bench.json("run steps.csv --changes --learner sgd");
    let [change] = &report["changes"].as_array().unwrap()[..] else { panic!("{report}") };
    let size = &change["values"][0];
    assert!((size["after"].as_f64().unwrap() - 2.0).abs() < 0.2, "{change}");
    assert!(size["until_row"].as_u64().unwrap().abs_diff(2350) < 50, "{change}");
    assert!(bench.ok("run steps.csv --changes --learner sgd").contains("in steps until row 2,3"));
}

#[test]
fn the_watch_needs_no_labels_and_goes_on_from_one_run_to_the_next() {
    let bench = Workbench::new();
    let rows = |rows: std::ops::Range<usize>, has_labels: bool| {
        let line = |row| {
            let size = if row < 1500 { draw(row, 0).to_string() } else { String::new() };
            let town = if row > 2500 && draw(row, 1) < 0.5 { "York" } else { town(row) };
            format!(
                "{size},{town}{}\n",
                if has_labels { format!(",{}", yes_or_no(row, 0.0)) } else { String::new() }
            )
        };
        format!(
            "size,town{}\n{}",
            if has_labels { ",label" } else { "" },
            rows.map(line).collect::<String>()
        )
    };
    bench.write("bare.csv", rows(0..3500, false));
    let alarms = bench.ok("detect bare.csv --changes");
    let found = ["column", "kind", "category"].map(|name| column(&alarms, name));
    assert_eq!(found, [["size", "town"], ["missing", "share"], ["", "York"]]);

    bench.write("all.csv", rows(0..3500, true));
    bench.write("first.csv", rows(0..1400, true));
    bench.write("second.csv", rows(1400..3500, true));
    bench.ok("run all.csv --changes --save whole");
    bench.ok("run first.csv --changes --save parts");
    let change = &bench.json("run second.csv --changes --load parts --save parts")["changes"][0];
    assert_eq!(change["values"][0]["kind"], "missing");
    assert!(change["row"].as_u64().unwrap().abs_diff(101) < 10, "{change}");
    assert!(bench.bytes("whole") == bench.bytes("parts"));
}
