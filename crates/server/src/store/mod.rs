//! The state folder: a lock, the database of models and events, and each model's snapshots.

mod copy;
mod database;
mod draft;
mod folder;
mod open;
mod reader;
mod snapshots;
mod survey;

pub use self::copy::copy_folder;
pub use self::database::Entry;
pub use self::draft::{Draft, RECOVERY};
pub use self::folder::{Folder, move_file, unused};
pub use self::open::Store;
pub use self::reader::{LogRow, Stamp, StoredModel};
pub use self::snapshots::{Reason, Snapshot, Snapshots};
pub use self::survey::{Found, Mismatch, Survey};
