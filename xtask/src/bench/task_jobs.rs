//! The jobs on real tables of each task.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use driftline::Task;

use super::inputs::{Input, Inputs};
use super::jobs::{run, shell, vw};
use super::measure::{Job, Report};
use super::tools::{RELEASE, Tools, succeed};
use crate::tables::{LEARNERS, TableFile};
use crate::workspace::root;

/// The start of the name of the work on each real table.
pub const TABLE: &str = "table ";
pub const LIGHTGBM: &str = "LightGBM with history";
pub const SCORING: [(&str, &str); 2] =
    [("scoring a million flights", "flights"), ("scoring a million rows of rain", "rain")];
pub const FOREST: &str = "MOA ARF 30";
pub const SLOWEST_ROW: &str = "auto's slowest row";
pub const NEWS: [(&str, usize); 2] = [("news x1", 1), ("news x10", 10)];
pub const MANY_CLASSES: &str = "1,000 classes of 20 columns";
pub const EXPLAINING: &str = "explaining rain";
pub const WATCHING: &str = "watching rain";
const EXPLAINED_ROWS: u64 = 10_000;
/// The trees of `auto` have their full window of rows within the shorter.
pub const LENGTHS: [(&str, u64); 2] = [("200,000 rows", 200_000), ("2 million rows", 2_000_000)];
pub const GROWING: [&str; 3] = ["rbf", "clusters", "friedman"];

fn work_on(table: &TableFile) -> String {
    format!("{TABLE}{}", table.name)
}

pub fn ours_on_tables(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    let release = tools.peers.release()?;
    let jobs = |table: &TableFile| {
        let input = Input { path: table.path.clone(), rows: table.rows };
        let ours = LEARNERS.map(|learner| run(tools, &work_on(table), learner, learner, &input));
        let released = Job::new(&work_on(table), RELEASE, Report::JsonLines, &release);
        let all = ours
            .into_iter()
            .chain([released.args(["run", "--json"]).args([&input.path]).reading(&input)]);
        all.map(|job| job.args(table.flags())).collect::<Vec<_>>()
    };
    Ok(inputs.tables()?.iter().flat_map(jobs).collect())
}

/// Neither peer reads free text.
pub fn peers_on_tables(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    let (python, moa) = (tools.peers.python()?, tools.peers.moa()?);
    let job = |table: &TableFile| {
        let peer = if table.task == Task::Multiclass { FOREST } else { LIGHTGBM };
        Job::new(&work_on(table), peer, Report::JsonLines, &python)
            .args([&root().join("xtask/peers/table_peers.py"), &table.path])
            .args(["--peers", peer, "--moa"])
            .args([&moa])
            .expecting(table.rows)
            .once()
    };
    Ok(inputs.tables()?.iter().filter(|table| !table.is_text).map(job).collect())
}

pub fn scoring(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    let job = |(work, table)| {
        let (script, table) = (root().join("xtask/peers/scoring.py"), inputs.table(table)?.path);
        let job = Job::new(work, "", Report::JsonLines, tools.peers.python()?);
        Ok(job.args([&script, &tools.driftline, &inputs.folder, &table]).expecting(1_000_000))
    };
    SCORING.into_iter().map(job).collect()
}

pub fn slowest_rows(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    let job = |table: &TableFile| {
        Job::new(&work_on(table), SLOWEST_ROW, Report::JsonLines, &tools.xtask)
            .args([Path::new("slowest-row"), &table.path, Path::new("auto")])
            .once()
    };
    Ok(inputs.tables()?.iter().map(job).collect())
}

/// `auto` explains the last rows of `rain` once it has learned it, and runs with and without the
/// watch for changes.
pub fn explaining(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    let rain = inputs.table("rain")?;
    let model = inputs.folder.join("rain.model");
    // Were it learned here, no job's peak memory could be reported below what that took.
    let mut learning = Command::new(&tools.driftline);
    succeed(learning.arg("run").arg(&rain.path).args(rain.flags()).arg("--save").arg(&model))?;
    let script = format!(
        r#"gzip -dc "$2" | sed -n '1p;{},$p' | "$0" explain "$1" - | printf '{{"rows":%d}}' "$(grep -c ',(base),')""#,
        rain.rows + 2 - EXPLAINED_ROWS
    );
    let explain = Job::new(EXPLAINING, "auto", Report::JsonLines, "sh")
        .args(["-c", &script])
        .args([&tools.driftline, &model, &rain.path])
        .expecting(EXPLAINED_ROWS);
    let input = Input { path: rain.path.clone(), rows: rain.rows };
    let learn = |tool| run(tools, WATCHING, tool, "auto", &input).args(rain.flags());
    Ok(vec![explain, learn("auto"), learn("auto --changes").args(["--changes"])])
}

pub fn news(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    for (work, times) in NEWS {
        let news = inputs.news(times)?;
        jobs.extend(LEARNERS.map(|learner| run(tools, work, learner, learner, &news.csv)));
        let flags = ["--oaa", &news.classes.to_string(), "-b", "22"];
        jobs.push(vw(tools, work, "vw --oaa", &news.vw)?.args(flags));
    }
    Ok(jobs)
}

fn generated(tools: &Tools, [work, tool]: [&str; 2], stream: &str, rows: u64) -> Job {
    let script = format!(r#""$0" generate {stream} --rows {rows} | "$0" run - --json"#);
    shell(tools, work, tool, Report::JsonLines, &script).expecting(rows)
}

pub fn many_classes(tools: &Tools, _: &Inputs) -> Result<Vec<Job>> {
    let stream = "clusters:classes=1000,features=20,absent=0,speed=0.00001";
    Ok(vec![generated(tools, [MANY_CLASSES, "auto"], stream, 200_000)])
}

pub fn pipe_of(stream: &str) -> String {
    format!("a pipe of {stream} into auto")
}

pub fn growth(tools: &Tools, _: &Inputs) -> Result<Vec<Job>> {
    let jobs = |stream| {
        LENGTHS.map(|(tool, rows)| generated(tools, [&pipe_of(stream), tool], stream, rows))
    };
    Ok(GROWING.into_iter().flat_map(jobs).collect())
}
