//! One served model: its queue, its state in memory, and what keeps that equal to the disk.

mod budget;
mod drawing;
mod entries;
mod explaining;
mod following;
mod keeper;
mod loading;
mod queue;
mod rebuilding;
mod replacement;
mod shadowing;
mod snapshotting;
mod state;
mod streaming;
mod succession;
mod traffic;

pub use self::budget::Budget;
pub use self::keeper::Keeper;
pub use self::loading::{load, newest_sound_snapshot};
pub use self::queue::Model;
pub use self::rebuilding::{Omission, change_settings, rebuild};
pub use self::succession::{promote, put_file};
pub use self::traffic::Slot;
#[cfg(feature = "kafka")]
pub use self::{entries::REFUSED, rebuilding::Log, streaming::Batch, streaming::Letter};
