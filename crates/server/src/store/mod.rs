//! The state folder: a lock, the database of models and events, and each model's snapshots.

mod database;
mod draft;
mod folder;
mod open;
mod reader;
mod snapshots;
mod survey;

pub use self::database::Entry;
pub use self::draft::{Draft, RECOVERY};
pub use self::folder::Folder;
pub use self::open::Store;
pub use self::reader::{LogRow, StoredModel};
pub use self::snapshots::{Reason, Snapshot, Snapshots};
pub use self::survey::{Found, Mismatch, Survey};
