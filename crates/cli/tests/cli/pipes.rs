//! Pipelines, signals and crashes.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use crate::workbench::Workbench;

/// Only there to turn a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(60);

/// A running command whose input stays open.
struct Filter {
    child: Child,
    lines: Receiver<String>,
}

impl Filter {
    fn start(bench: &Workbench, arguments: &str) -> Self {
        let mut child = bench
            .command(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (stdout, (sender, lines)) =
            (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    /// Sends some text and waits for the prediction of `row`.
    fn ask(&mut self, text: &str, row: usize) {
        self.child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
        while !self
            .lines
            .recv_timeout(PATIENCE)
            .expect("no answer came")
            .starts_with(&format!("{row},"))
        {}
    }

    fn signal(mut self, name: &str) -> (Option<i32>, String) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let (stderr, (sender, notes)) = (self.child.stderr.take().unwrap(), mpsc::channel());
        thread::spawn(move || sender.send(std::io::read_to_string(stderr).unwrap()));
        let notes = notes.recv_timeout(PATIENCE).inspect_err(|_| _ = self.child.kill());
        let notes = notes.expect("the signal did not end it");
        (self.child.wait().unwrap().code(), notes)
    }
}

#[test]
fn a_slow_pipe_is_answered_row_by_row() {
    let bench = Workbench::new();
    for (header, row) in [
        ("", "1 1:0.5\n"),
        ("x,y\n", "0.5,1\n"),
        ("", "1 |f x:0.5\n"),
        ("", "{\"x\": 0.5, \"y\": 1}\n"),
        ("@relation r\n@attribute x numeric\n@attribute y {0,1}\n@data\n", "0.5,1\n"),
    ] {
        for command in ["run - --predictions - --save m", "predict m -"] {
            let mut filter = Filter::start(&bench, command);
            filter.ask(&format!("{header}{row}"), 1);
            filter.ask(row, 2);
            assert!(filter.child.wait().unwrap().success());
        }
    }
}

#[test]
fn a_drift_is_printed_while_the_pipe_is_open() {
    let bench = Workbench::new();
    for (detector, text, row) in [
        ("ddm", "0\n".repeat(40) + "1\n", 41),
        ("kswin", format!("x,z\n{}{}", "1,1\n".repeat(100), "1,2\n".repeat(100)), 200),
    ] {
        let mut filter = Filter::start(&bench, &format!("detect - --detector {detector}"));
        filter.ask(&text, row);
        assert!(filter.child.wait().unwrap().success());
    }
}

#[test]
fn a_signal_saves_what_was_learned() {
    for (name, status) in [("INT", 130), ("TERM", 143), ("HUP", 129)] {
        let bench = Workbench::new();
        let mut filter = Filter::start(&bench, "run - --predictions - --save m");
        filter.ask("1 1:1\n0 1:2\n1 1:1\n", 3);
        let (code, notes) = filter.signal(name);
        assert!(code == Some(status) && notes.contains("learned 3 rows"), "{code:?} {notes}");
        assert_eq!(bench.json("inspect m")["rows_learned"], 3);
    }
}

#[test]
fn a_signal_is_heeded_while_nobody_reads_the_predictions() {
    let bench = Workbench::new();
    bench.ok("generate sea --output sea.svm");
    let mut command = bench.command("run sea.svm --predictions - --save m");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 20_000]).unwrap();
    let (code, notes) = Filter { child, lines: mpsc::channel().1 }.signal("TERM");
    assert!(code == Some(143) && notes.contains("saved m"), "{code:?} {notes}");
}

#[test]
fn a_label_that_comes_after_the_first_row_takes_over_from_the_guess() {
    let bench = Workbench::new();
    let mut filter = Filter::start(&bench, "run - --predictions - --save m");
    filter.ask("{\"x\": 1, \"mobile\": false}\n", 1);
    filter.ask("{\"x\": 1, \"mobile\": false, \"label\": \"yes\"}\n", 2);
    assert!(filter.signal("TERM").1.contains("`label` is the label from here on"));
    let model = bench.ok("inspect m");
    assert!(model.contains("label: `label`") && model.contains("categorical columns: mobile"));
}

#[test]
fn a_kill_during_checkpoints_leaves_a_model_that_loads() {
    let bench = Workbench::new();
    bench.ok("generate hyperplane:features=200,rows=3000 --output wide.svm");
    for rows in (4..40).step_by(3) {
        let mut filter =
            Filter::start(&bench, "run wide.svm --save m --checkpoint-every 2 --predictions -");
        filter.ask("", rows);
        assert_eq!(filter.signal("KILL").0, None);
        let learned = bench.json("inspect m")["rows_learned"].as_u64().unwrap() as usize;
        assert!(learned.is_multiple_of(2) && learned + 2 >= rows, "{learned} after {rows}");
    }
}

#[test]
fn a_failed_save_leaves_the_last_good_model() {
    let bench = Workbench::new();
    bench.ok("generate hyperplane:features=100,rows=50 --output wide.svm");
    bench.ok("run wide.svm --save m");
    let good = bench.bytes("m");
    // A limit on file size fails the write as a full disk does. The job's own files fit under it.
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" run wide.svm --load m --save m";
    let shell = Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_driftline")])
        .current_dir(bench.path(""))
        .output()
        .unwrap();
    assert_eq!(shell.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&shell.stderr).contains("cannot write m"));
    assert_eq!(bench.bytes("m"), good);
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let bench = Workbench::new();
    bench.ok("generate sea --output sea.svm");
    for arguments in ["generate sea", "run sea.svm --predictions - --save m", "predict m sea.svm"] {
        let mut child =
            bench.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
        let output = child.wait_with_output().unwrap();
        let notes = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !notes.contains("error"), "{arguments}: {notes}");
    }
}
