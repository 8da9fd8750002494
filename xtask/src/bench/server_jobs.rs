//! The jobs on `driftline serve` and on Spark, which scripts in `peers/` carry out.

use std::path::PathBuf;

use anyhow::Result;

use super::inputs::Inputs;
use super::measure::{Job, Report};
use super::tools::Tools;
use crate::workspace::root;

pub const REQUESTS: &str = "serving flights, an event a request";
pub const LATENCY: &str = "serving 130,000 flights";
pub const SHADOW: &str = "serving 60,000 flights at a quarter of the peak";
pub const NEW_VALUES: &str = "serving ten million events with ten new values each";
pub const ARRAYS: &str = "serving flights in arrays";
pub const ENDURANCE: &str = "serving ten million events";
pub const MODELS: &str = "serving 1,000 models";
pub const NARROW_MODELS: &str = "serving 1,000 models of three columns";
pub const KAFKA: &str = "flights from Kafka";
pub const SPARK: &str = "1,000 keys on Spark";

fn job(work: &str, name: &str, tools: &Tools, inputs: &Inputs) -> Result<Job> {
    let script = root().join("xtask/peers/serving.py");
    Ok(Job::new(work, "the server", Report::JsonLines, tools.peers.python()?)
        .args([script.as_path(), name.as_ref(), &tools.driftline, &inputs.folder])
        .args([inputs.table("flights")?.path]))
}

pub fn speed(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    Ok(vec![
        job(REQUESTS, "requests", tools, inputs)?,
        job(LATENCY, "latency", tools, inputs)?,
        job(SHADOW, "shadow", tools, inputs)?.once(),
        job(ARRAYS, "arrays", tools, inputs)?,
    ])
}

/// These go by `peers/streaming.py`.
fn streaming(
    work: &str,
    name: &str,
    python: PathBuf,
    tools: &Tools,
    inputs: &Inputs,
) -> Result<Vec<Job>> {
    let script = root().join("xtask/peers/streaming.py");
    let job = Job::new(work, "", Report::JsonLines, python);
    let job = job.args([script.as_path(), name.as_ref(), &tools.driftline, &inputs.folder]);
    Ok(vec![job.args([inputs.table("flights")?.path])])
}

pub fn kafka(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    streaming(KAFKA, "kafka", tools.peers.python()?, tools, inputs)
}

pub fn spark(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    streaming(SPARK, "spark", tools.peers.python_with_driftline()?, tools, inputs)
}

pub fn size(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    let jobs = [
        (ENDURANCE, "endurance"),
        (NEW_VALUES, "new_values"),
        (MODELS, "models"),
        (NARROW_MODELS, "narrow_models"),
    ]
    .into_iter();
    jobs.map(|(work, name)| Ok(job(work, name, tools, inputs)?.once())).collect()
}
