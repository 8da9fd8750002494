//! What the server takes at most. `docs/reference/http-api.md` states each of these.

use std::time::Duration;

pub const MB: usize = 1 << 20;

pub const BODY_BYTES: usize = 8 * MB;
pub const SETTINGS_BYTES: usize = 64 << 10;
/// The parts of the memory limit that waiting rows and a model file may take. A promotion or an
/// upload holds five copies of a model at once, and the allocator keeps half as much again.
pub const WAITING_SHARE: u64 = 16;
pub const FILE_SHARE: u64 = 4;
pub const LEAST_FILE_BYTES: usize = 256 * MB;
/// Model files on their way in or out.
pub const FILE_TRANSFERS: usize = 2;
/// All the bodies of events, and their answers, that are in memory at once.
pub const BUFFERED_BYTES: usize = 128 * MB;

pub const EVENT_BYTES: usize = 256 << 10;
pub const EVENTS_IN_ARRAY: usize = 10_000;
pub const EXPLANATIONS: usize = 100;
pub const ID_BYTES: usize = 256;
pub const NAME_BYTES: usize = 64;
pub const LEARNER_BYTES: usize = 1000;
pub const FEATURES: usize = 1 << 22;

/// What one model may have queued. It leaves most of `BUFFERED_BYTES` to the others.
pub const QUEUED_REQUESTS: usize = 2048;
pub const QUEUED_BYTES: usize = 32 * MB;

pub const CONNECTIONS: u64 = 4096;
pub const HEADER_BYTES: usize = 32 << 10;
/// For a connection's first head, for each body, and for each part of an answer to be taken.
pub const PATIENCE: Duration = Duration::from_secs(15);
/// Between requests. A load balancer must be the first to close, and many do so after a minute.
pub const IDLENESS: Duration = Duration::from_secs(120);
pub const FILE_PATIENCE: Duration = Duration::from_secs(120);
