//! The raw results of a benchmark.

use anyhow::Result;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
pub struct Records {
    /// That of each recording, oldest first. A recording is one run of the command.
    pub machines: Vec<Machine>,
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
    /// The position of its machine.
    pub recording: usize,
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
    pub fn new(machine: Machine) -> Self {
        Self { machines: vec![machine], runs: Vec::new() }
    }

    /// These records, with the jobs of one `fresh` recording replaced in place or added.
    pub fn updated_with(mut self, fresh: Self) -> Self {
        let job = |run: &Run| (run.work.clone(), run.tool.clone());
        let order: Vec<_> = self.runs.iter().chain(&fresh.runs).map(job).collect();
        self.runs.retain(|old| fresh.of(&old.work, &old.tool).is_empty());
        let recording = self.machines.len();
        self.runs.extend(fresh.runs.into_iter().map(|run| Run { recording, ..run }));
        self.runs.sort_by_cached_key(|run| {
            let own = job(run);
            (run.round, order.iter().position(|other| *other == own))
        });

        let mut machines = Vec::new();
        for (recording, machine) in self.machines.into_iter().chain(fresh.machines).enumerate() {
            let runs = self.runs.iter_mut().filter(|run| run.recording == recording);
            if runs.map(|run| run.recording = machines.len()).count() > 0 {
                machines.push(machine);
            }
        }
        Self { machines, runs: self.runs }
    }

    /// Each round of one tool on one piece of work.
    pub fn of(&self, work: &str, tool: &str) -> Vec<&Run> {
        self.runs.iter().filter(|run| run.work == work && run.tool == tool).collect()
    }

    /// JSON with a run to a line.
    pub fn to_json(&self) -> Result<String> {
        let runs: Vec<String> =
            self.runs.iter().map(serde_json::to_string).collect::<Result<_, _>>()?;
        Ok(format!(
            "{{\"machines\":{},\"runs\":[\n{}\n]}}\n",
            serde_json::to_string(&self.machines)?,
            runs.join(",\n")
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn recording(processor: &str, runs: &[(&str, u32, f64)]) -> Records {
        let machine = serde_json::json!({ "processor": processor, "cores": 1, "versions": [] });
        let run = |&(tool, round, seconds): &(&str, u32, f64)| {
            serde_json::json!({
                "work": "w", "tool": tool, "recording": 0, "round": round, "rows": 1, "seconds": seconds
            })
        };
        let runs: Vec<_> = runs.iter().map(run).collect();
        serde_json::from_value(serde_json::json!({ "machines": [machine], "runs": runs })).unwrap()
    }

    #[test]
    fn a_job_that_is_run_again_replaces_all_its_rounds_and_no_other_job() {
        let records = recording("first", &[("a", 1, 1.0), ("b", 1, 2.0), ("a", 2, 3.0)])
            .updated_with(recording("second", &[("c", 1, 4.0)]))
            .updated_with(recording("third", &[("c", 1, 5.0), ("a", 1, 6.0)]));
        let seen = records
            .runs
            .iter()
            .map(|run| (&*run.tool, run.seconds, &*records.machines[run.recording].processor));
        let expected = [("a", 6.0, "third"), ("b", 2.0, "first"), ("c", 5.0, "third")];
        assert_eq!(seen.collect::<Vec<_>>(), expected);
        assert_eq!(records.machines.len(), 2);
    }
}
