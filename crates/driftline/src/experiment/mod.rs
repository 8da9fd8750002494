//! Experiments as data: streams x learners x seeds, in TOML. See `docs/guides/experiments.md`.
//!
//! ```
//! use driftline::experiment::{Experiment, Runner};
//!
//! let text = r#"
//!     repeats = 3
//!     streams = ["sea:rows=2000"]
//!     learners = ["ftrl-adp", { spec = "ftrl-dp", grid = { decay = [0.8, 0.9] } }]
//! "#;
//! let experiment = Experiment::parse("example.toml", text, |path| Some(path.to_owned()))?;
//! let results = Runner::default().run(&experiment)?;
//! assert_eq!(results.runs().len(), 9);
//! assert!(results.error("sea:rows=2000", "ftrl-dp:decay=0.8").unwrap().mean < 0.3);
//! # Ok::<(), driftline::Error>(())
//! ```

pub(crate) mod backlog;
mod definition;
mod journal;
mod learners;
mod output;
mod plan;
mod replay;
mod results;
mod run;
mod runner;
mod shard;
mod streams;

pub(crate) use backlog::{Backlog, Pass};
pub use learners::LearnerPlan;
pub use output::{Column, Findings};
pub use plan::Experiment;
pub use results::Results;
pub use run::Run;
pub use runner::Runner;
pub use shard::Shard;
pub use streams::{Source, StreamPlan};
