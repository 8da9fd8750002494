//! One served model: its queue, its state in memory, and what keeps that equal to the disk.

mod drawing;
mod keeper;
mod loading;
mod queue;
mod rebuilding;
mod replacement;
mod snapshotting;
mod state;
mod traffic;

pub use self::drawing::Drawing;
pub use self::keeper::Keeper;
pub use self::loading::{load, newest_sound_snapshot};
pub use self::queue::Model;
pub use self::rebuilding::Omission;
pub use self::state::State;
pub use self::traffic::Slot;
