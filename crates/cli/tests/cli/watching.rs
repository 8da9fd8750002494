//! `run --every`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::Value;

use crate::workbench::Workbench;

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn rows(lines: &[Value]) -> Vec<u64> {
    lines.iter().map(|line| line["rows"].as_u64().unwrap()).collect()
}

#[test]
fn each_line_is_the_summary_of_the_rows_so_far_and_the_run_is_the_same() {
    let bench = Workbench::with_shop();
    let run = "run shop.csv --id order --label colour";
    let ticks = lines(
        &bench.ok(&format!("{run} --every 250 --save a --checkpoint-every 99 --predictions a.csv")),
    );
    assert_eq!(rows(&ticks), [250, 500, 600]);
    assert_eq!(ticks[2], bench.json(&format!("{run} --save b --predictions b.csv")));
    assert_eq!([bench.bytes("a"), bench.bytes("a.csv")], [bench.bytes("b"), bench.bytes("b.csv")]);
    assert_eq!(rows(&lines(&bench.ok(&format!("{run} --every 300")))), [300, 600]);

    let whole = bench.read("shop.csv");
    bench.write("shop.csv", whole.split_inclusive('\n').take(251).collect::<String>());
    assert_eq!(ticks[0], bench.json(&format!("{run} --save c --resume")));
    bench.write("shop.csv", whole);
    let resumed = lines(&bench.ok(&format!("{run} --save c --resume --every 200")));
    assert_eq!(rows(&resumed), [150, 350]);
}

#[test]
fn a_time_goes_by_whole_periods_of_the_inputs_clock() {
    let bench = Workbench::new();
    let times = ["09:40", "09:59", "10:00", "10:30", "10:30", "10:59", "14:20", "15:00"];
    let row = |(n, time)| format!("2025-03-01 {time}+05:30,{n},{}\n", n % 2);
    bench.write("t.csv", format!("at,x,y\n{}", (0..).zip(times).map(row).collect::<String>()));
    assert_eq!(rows(&lines(&bench.ok("run t.csv --time at --every 1h"))), [2, 6, 7, 8]);
}

#[test]
fn a_silent_pipe_without_a_clock_still_gets_lines_and_a_page() {
    let bench = Workbench::with_shop();
    let mut command = bench.command("run - --id order --every 50ms --report live.html");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(&bench.bytes("shop.csv")).unwrap();
    let is_up_to_date = |line: &str| {
        let page = std::fs::read_to_string(bench.path("live.html")).unwrap_or_default();
        rows(&lines(line)) == [600] && page.contains("600 labelled rows")
    };
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(output.by_ref().take(300).any(|line| is_up_to_date(&line)));
    drop(input);
    output.for_each(drop);
    assert!(child.wait().unwrap().success());
}
