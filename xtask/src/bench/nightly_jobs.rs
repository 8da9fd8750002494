//! The scheduled job on made-up orders: a long history in any order, and one night after it.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::inputs::{Input, Inputs, once};
use super::jobs::run;
use super::measure::Job;
use super::tools::{Tools, succeed};

pub const HISTORY: &str = "a history of ten million rows";
pub const ORDERS: [&str; 3] = ["sorted", "unsorted", "unsorted, as two files"];
pub const NIGHT: &str = "a night of 10,000 rows";
/// The window of the trees is full after the first, and the ids after the second.
pub const PASTS: [(&str, u64); 3] =
    [("after 200,000", 200_000), ("after a million", 1_000_000), ("after 5 million", 5_000_000)];

const HISTORY_ROWS: u64 = 10_000_000;
const NIGHT_ROWS: u64 = 10_000;
const ROLES: [&str; 6] = ["--id", "id", "--time", "time", "--label-time", "known"];
/// It shares no factor with the counts of rows, so its multiples visit each once.
const SCATTER: u64 = 6_180_339;

#[derive(Clone, Copy, Debug)]
enum Columns {
    All,
    Rows,
    Outcomes,
}

/// The orders of these numbers, three seconds apart, taken in steps of `step`.
fn table(inputs: &Inputs, columns: Columns, numbers: Range<u64>, step: u64) -> Result<Input> {
    let rows = numbers.end - numbers.start;
    let pick = |row: String, outcome: String| match columns {
        Columns::All => format!("{row},{outcome}"),
        Columns::Rows => row,
        Columns::Outcomes => outcome,
    };
    let write = |out: &mut BufWriter<File>| {
        writeln!(out, "id,{}", pick("time,amount,share,shop".into(), "label,known".into()))?;
        (0..rows).map(|turn| numbers.start + turn * step % rows).try_for_each(|number| {
            let mut random = ChaCha8Rng::seed_from_u64(number);
            let (amount, share, shop): (f64, f64, u8) = random.random();
            let label = amount + f64::from(shop % 3) / 3.0 + random.random::<f64>() > 1.6;
            let time = 1_700_000_000 + 3 * number;
            let known = time + random.random_range(60..20_000);
            let row = format!("{time},{amount:.3},{share:.3},s{shop}");
            writeln!(out, "{number},{}", pick(row, format!("{},{known}", u8::from(label))))
        })
    };
    let name = format!("orders-{columns:?}-{}-{rows}-{step}.csv", numbers.start);
    Ok(Input { path: once(inputs.folder.join(name), write)?, rows })
}

/// A model that has served so many orders, and waits for the labels of the last night's.
fn model_after(tools: &Tools, inputs: &Inputs, past: u64) -> Result<PathBuf> {
    let model = inputs.folder.join(format!("orders-{past}.model"));
    let rows = table(inputs, Columns::Rows, 0..past, 1)?;
    let outcomes = table(inputs, Columns::Outcomes, 0..past - NIGHT_ROWS, 1)?;
    let mut train = Command::new(&tools.driftline);
    train.arg("run").arg(rows.path).arg("--labels").arg(outcomes.path).args(ROLES);
    succeed(train.arg("--save").arg(&model).stdout(Stdio::null()).stderr(Stdio::null()))?;
    Ok(model)
}

pub fn nightly(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    let whole = |columns, step| table(inputs, columns, 0..HISTORY_ROWS, step);
    let replay = |order, input: &Input| {
        let job = run(tools, HISTORY, order, "auto", input).args(ROLES).once();
        job.args(["--predictions"]).args([inputs.folder.join("orders-scores.csv")])
    };
    let [sorted, unsorted, two_files] = ORDERS;
    let mut jobs = vec![
        replay(sorted, &whole(Columns::All, 1)?),
        replay(unsorted, &whole(Columns::All, SCATTER)?),
        replay(two_files, &whole(Columns::Rows, SCATTER)?).args(["--labels"]).args([whole(
            Columns::Outcomes,
            SCATTER,
        )?
        .path]),
    ];
    for (tool, past) in PASTS {
        let today = table(inputs, Columns::Rows, past..past + NIGHT_ROWS, SCATTER)?;
        let outcomes = table(inputs, Columns::Outcomes, past - NIGHT_ROWS..past, SCATTER)?;
        let files = [
            ("--labels", outcomes.path),
            ("--load", model_after(tools, inputs, past)?),
            ("--save", inputs.folder.join("orders-next.model")),
            ("--predictions", inputs.folder.join("orders-night.csv")),
        ];
        let job = run(tools, NIGHT, tool, "auto", &today);
        jobs.push(files.into_iter().fold(job, |job, (flag, path)| job.args([flag]).args([path])));
    }
    Ok(jobs)
}
