//! The raw results of a benchmark.

use anyhow::Result;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
pub struct Records {
    pub machine: Machine,
    pub runs: Vec<Run>,
}

#[derive(Serialize, Deserialize)]
pub struct Machine {
    pub processor: String,
    pub cores: usize,
    pub versions: Vec<String>,
}

/// One tool on one piece of work, once.
#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    pub work: String,
    pub tool: String,
    pub round: u32,
    pub rows: u64,
    pub errors: Option<u64>,
    /// The size of the file read.
    pub bytes: Option<u64>,
    /// The wall-clock time of the process, unless the tool times its own work.
    pub seconds: f64,
    /// These two are of the whole process, and so absent when it times only a part.
    pub cpu_seconds: Option<f64>,
    pub peak_mb: Option<f64>,
}

impl Machine {
    pub fn describe(versions: Vec<String>) -> Self {
        let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let name = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
        let processor = name.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).to_owned();
        Self {
            processor,
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            versions,
        }
    }
}

impl Records {
    /// Each round of one tool on one piece of work.
    pub fn of(&self, work: &str, tool: &str) -> Vec<&Run> {
        self.runs.iter().filter(|run| run.work == work && run.tool == tool).collect()
    }

    /// JSON with a run to a line.
    pub fn to_json(&self) -> Result<String> {
        let runs: Vec<String> =
            self.runs.iter().map(serde_json::to_string).collect::<Result<_, _>>()?;
        Ok(format!(
            "{{\"machine\":{},\"runs\":[\n{}\n]}}\n",
            serde_json::to_string(&self.machine)?,
            runs.join(",\n")
        ))
    }
}
