//! Forecasts of many series: the real sets beside their peers, and a large made-up one.

use std::f64::consts::TAU;
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::inputs::{Input, Inputs, once};
use super::measure::{Job, Report};
use super::tools::Tools;
use crate::workspace::root;

pub const SETS: &str = "forecasts of the real sets of series";
pub const WEEKLY: &str = "100,000 weekly series";
/// The trees are fitted again every fourth week, as they are in the last of these.
pub const UPDATES: [&str; 3] = ["three years", "a week more", "a week more, with a fit"];

const SERIES: u64 = 100_000;
const WEEKS: u64 = 156;

pub fn real_sets(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    let folder = inputs.series.as_ref().context("the jobs on real series need --series")?;
    let python = tools.peers.python_for_series()?;
    let job = |tool| {
        let job = Job::new(SETS, tool, Report::JsonLines, &python);
        let job = job.args([&root().join("xtask/peers/series_peers.py"), folder]);
        job.args(["--record", "--tools", tool, "--driftline"]).args([&tools.driftline])
    };
    Ok(vec![job("driftline"), job("LightGBM").once(), job("AutoETS").once()])
}

/// Counts with a level, a season and a trend of each series' own, week after week.
fn sales(inputs: &Inputs, weeks: Range<u64>) -> Result<Input> {
    let path =
        once(inputs.folder.join(format!("sales-{}-{}.csv", weeks.start, weeks.end)), |out| {
            writeln!(out, "store,product,week,units")?;
            let mut random = ChaCha8Rng::seed_from_u64(0);
            let traits: Vec<[f64; 3]> = (0..SERIES).map(|_| random.random()).collect();
            for week in weeks.clone() {
                let time = driftline::Time::from_unix_micros(
                    (1_609_718_400 + 604_800 * week as i64) * 1_000_000,
                );
                let (date, mut random) = (
                    time.expect("it is in range").local().date(),
                    ChaCha8Rng::seed_from_u64(1 + week),
                );
                for (series, [size, phase, trend]) in traits.iter().enumerate() {
                    let years = week as f64 / 52.18;
                    let usual = (6.0 * size
                        + 0.4 * (TAU * (years + phase)).sin()
                        + 0.3 * (trend - 0.5) * years)
                        .exp();
                    let units = (usual * (0.5 + random.random::<f64>())) as u64;
                    writeln!(out, "{},p{},{date},{units}", series % 100, series / 100)?;
                }
            }
            Ok(())
        })?;
    Ok(Input { path, rows: SERIES * weeks.end })
}

pub fn many_series(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    let saved = |stage: usize| inputs.folder.join(format!("sales-{stage}.model"));
    let stage = |(stage, weeks): (usize, Range<u64>)| {
        let input = sales(inputs, weeks)?;
        let job = Job::new(WEEKLY, UPDATES[stage], Report::JsonLines, &tools.driftline);
        let job =
            job.args("forecast --json --series store,product --time week --horizon 8".split(' '));
        let load = stage.checked_sub(1).map(|earlier| ("--load", saved(earlier)));
        let files =
            [("--save", saved(stage)), ("--predictions", inputs.folder.join("sales-next.csv"))];
        let job = files
            .into_iter()
            .chain(load)
            .fold(job, |job, (flag, path)| job.args([Path::new(flag), &path]));
        Ok(job.args([&input.path]).expecting(input.rows))
    };
    [0..WEEKS, WEEKS..WEEKS + 1, WEEKS + 1..WEEKS + 2].into_iter().enumerate().map(stage).collect()
}
