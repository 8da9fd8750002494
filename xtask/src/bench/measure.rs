//! Runs one job, times it, and checks its answer.

use std::ffi::{OsStr, OsString};
use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use wait4::Wait4;

use super::inputs::Input;
use super::records::Run;

/// A command to be measured.
pub struct Job {
    pub work: String,
    pub tool: String,
    /// Too slow to repeat, or not a matter of timing.
    pub once: bool,
    command: Vec<OsString>,
    /// Run first and untimed, in the first round only.
    warm_up: bool,
    report: Report,
    rows: Option<u64>,
    bytes: Option<u64>,
}

/// How a tool says what it did.
#[derive(Clone, Copy)]
pub enum Report {
    /// A line of JSON for each thing measured, with `rows`, and perhaps its own `seconds`.
    JsonLines,
    /// `driftline compare --json`, whose speed leaves out reading.
    Comparison(&'static str),
    VowpalWabbit,
    Moa,
    /// It only has to succeed.
    Nothing,
    /// It has to exit with status 2 and this text.
    Refusal(&'static str),
}

#[derive(Default, Deserialize)]
struct Reading {
    work: Option<String>,
    tool: Option<String>,
    rows: u64,
    errors: Option<u64>,
    seconds: Option<f64>,
    peak_mb: Option<f64>,
}

impl Job {
    pub fn new(work: &str, tool: &str, report: Report, program: impl AsRef<OsStr>) -> Self {
        let (work, tool, command) =
            (work.to_owned(), tool.to_owned(), vec![program.as_ref().to_owned()]);
        Self { work, tool, once: false, command, warm_up: false, report, rows: None, bytes: None }
    }

    pub fn args(mut self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.command.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    /// Says what the command reads, so that its count of rows is checked.
    pub fn reading(self, input: &Input) -> Self {
        Self {
            bytes: input.path.metadata().ok().map(|file| file.len()),
            ..self.expecting(input.rows)
        }
    }

    pub fn expecting(self, rows: u64) -> Self {
        Self { rows: Some(rows), ..self }
    }

    pub fn once(self) -> Self {
        Self { once: true, ..self }
    }

    pub fn warmed_up(self) -> Self {
        Self { warm_up: true, ..self }
    }

    pub fn measure(&self, round: u32) -> Result<Vec<Run>> {
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).stdin(Stdio::null());
        if self.warm_up && round == 1 {
            command.output()?;
        }
        let mut files = [tempfile::tempfile()?, tempfile::tempfile()?];
        command.stdout(files[0].try_clone()?).stderr(files[1].try_clone()?);
        let start = Instant::now();
        let ended = command.spawn().with_context(|| format!("cannot run {command:?}"))?.wait4()?;
        let wall = start.elapsed().as_secs_f64();

        let mut texts = [String::new(), String::new()];
        for (file, text) in files.iter_mut().zip(&mut texts) {
            file.rewind()?;
            file.read_to_string(text)?;
        }
        let [stdout, stderr] = texts;
        let status = if matches!(self.report, Report::Refusal(_)) { 2 } else { 0 };
        ensure!(
            ended.status.code() == Some(status),
            "{command:?} ended with {}:\n{stdout}{stderr}",
            ended.status
        );

        let readings = self
            .report
            .read(&stdout, &stderr)
            .with_context(|| format!("cannot understand:\n{stdout}{stderr}"))?;
        let record = |reading: Reading| {
            ensure!(
                self.rows.is_none_or(|rows| rows == reading.rows),
                "it read {} rows of {:?}",
                reading.rows,
                self.rows
            );
            let whole = |value: f64| reading.seconds.is_none().then_some(rounded(value));
            Ok(Run {
                work: reading
                    .work
                    .map_or(self.work.clone(), |part| format!("{}, {part}", self.work)),
                tool: reading.tool.unwrap_or(self.tool.clone()),
                recording: 0,
                round,
                rows: reading.rows,
                errors: reading.errors,
                bytes: self.bytes,
                seconds: rounded(reading.seconds.unwrap_or(wall)),
                cpu_seconds: whole((ended.rusage.utime + ended.rusage.stime).as_secs_f64()),
                peak_mb: reading.peak_mb.map(rounded).or(whole(ended.rusage.maxrss as f64 / 1e6)),
            })
        };
        readings.into_iter().map(record).collect()
    }
}

fn rounded(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}

impl Report {
    fn read(self, stdout: &str, stderr: &str) -> Option<Vec<Reading>> {
        let from_rate = |rows: f64, error_rate: f64, seconds| {
            let errors = Some((rows * error_rate).round() as u64);
            Some(vec![Reading { rows: rows as u64, errors, seconds, ..Reading::default() }])
        };
        match self {
            Self::JsonLines => stdout.lines().map(|line| serde_json::from_str(line).ok()).collect(),
            Self::Comparison(learner) => {
                let ranking: Vec<serde_json::Value> = serde_json::from_str(stdout).ok()?;
                let entry = ranking.iter().find(|entry| entry["learner"] == learner)?;
                let [rows, error_rate, speed] =
                    ["rows", "error_rate", "rows_per_second"].map(|key| entry[key].as_f64());
                from_rate(rows?, error_rate?, Some(rows? / speed?))
            }
            Self::VowpalWabbit => {
                let text = format!("{stdout}{stderr}");
                let value = |name| {
                    text.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok())
                };
                from_rate(value("number of examples =")?, value("average loss =")?, None)
            }
            Self::Moa => {
                let mut lines = stdout.lines().filter(|line| line.contains(','));
                let (header, last) = (lines.next()?, lines.next_back()?);
                let value = |name| {
                    header
                        .split(',')
                        .zip(last.split(','))
                        .find(|(key, _)| *key == name)?
                        .1
                        .parse::<f64>()
                        .ok()
                };
                let error_rate = 1.0 - value("classifications correct (percent)")? / 100.0;
                from_rate(
                    value("classified instances")?,
                    error_rate,
                    Some(value("evaluation time (cpu seconds)")?),
                )
            }
            Self::Nothing => Some(vec![Reading::default()]),
            Self::Refusal(text) => stderr.contains(text).then(|| vec![Reading::default()]),
        }
    }
}
