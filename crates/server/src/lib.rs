//! What `driftline serve`, `backup` and `replay` run. The crate is internal to that command.
//!
//! A request goes from `http` to the queue of its model in `model`, whose engine takes it. It is
//! then committed to `store` with its answer, and only then answered. `recovery` decides whether a
//! state folder may be opened at all. `kafka` feeds the same queues from topics.

mod backup;
mod dashboard;
mod error;
mod feeds;
mod http;
#[cfg(feature = "kafka")]
mod kafka;
mod limits;
mod model;
mod process;
mod recovery;
mod refusal;
mod registry;
mod replay;
mod serve;
mod settings;
mod store;
mod subscription;
mod token;
mod wire;

pub use self::{backup::Backup, error::Error, replay::Replay, serve::Serve};
