//! Everything that can be built by name, as the command line and Python list it.

use stream_core::{Listing, Param, Task};
use synth::{Definition, generators_of};

use crate::catalog::catalog;

/// A learner, detector, generator or built-in stream.
pub struct Item {
    /// Its name in a spec.
    pub name: &'static str,
    /// What it is, in a line.
    pub summary: String,
    /// Its parameters. A stream's are those of its generator, and are not repeated.
    pub params: &'static [Param],
}

fn items(listings: impl IntoIterator<Item = impl Into<Listing>>) -> Vec<Item> {
    let item =
        |Listing { name, summary, params }| Item { name, summary: summary.to_owned(), params };
    listings.into_iter().map(Into::into).map(item).collect()
}

/// The items by their kind. `summarise` gives the summary of a stream.
pub fn listing(summarise: fn(&Definition) -> String) -> [(&'static str, Vec<Item>); 10] {
    let stream = |(name, definition)| Item { name, summary: summarise(&definition), params: &[] };
    let streams = |task| Definition::builtins_of(task).map(stream).collect();
    [
        ("learners", items(catalog().learners(Task::Binary))),
        ("multiclass_learners", items(catalog().learners(Task::Multiclass))),
        ("regression_learners", items(catalog().learners(Task::Regression))),
        ("detectors", items(catalog().detectors().iter().copied())),
        ("generators", items(generators_of(Task::Binary))),
        ("multiclass_generators", items(generators_of(Task::Multiclass))),
        ("regression_generators", items(generators_of(Task::Regression))),
        ("streams", streams(Task::Binary)),
        ("multiclass_streams", streams(Task::Multiclass)),
        ("regression_streams", streams(Task::Regression)),
    ]
}
