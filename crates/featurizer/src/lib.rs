//! What stands between the parser and the learner: it finds, in a raw table, the features that an
//! engineer would have built.
//!
//! | folder | job | needs labels |
//! |---|---|---|
//! | `activity` | follows entities through time. The loop gives it every row | no |
//! | `evidence` | reviews a sample of labelled rows: which columns are codes, which measures of activity and which keys tell something | yes |
//! | `learner` | [`Featurized`] gives a learner the features that have been found | |
//! | `leaks` | watches for a column that gives the label away, under any learner | yes |
//!
//! This crate is internal. Programs use the `driftline` crate.

mod activity;
mod column;
mod evidence;
mod groups;
mod leaks;
mod learner;
mod random;

pub use activity::{ActivityLog, BatchActivity, Meaning};
pub use column::Column;
pub use evidence::{Advice, Key, KeyPart, NewCode};
pub use groups::Groups;
pub use leaks::{Leak, LeakKind, LeakWatch};
pub use learner::{Advised, Featurized, Summarised};
pub use random::draw;
