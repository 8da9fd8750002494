//! `driftline detect --changes`.

use std::path::Path;

use anyhow::Result;
use driftline::io::{Input, Labels, ReadOptions};
use driftline::{Engine, Options, Signal};
use serde_json::json;

use super::alarms::Alarms;
use crate::console::{self, counted};
use crate::feed::Feed;

const DETAILS: [&str; 7] =
    ["since_row", "since_time", "column", "kind", "category", "before", "after"];

pub fn watch(path: &Path, read: ReadOptions, is_json: bool) -> Result<()> {
    let mut options = Options::default();
    (options.read, options.changes) = (read, Some(true));
    options.read.labels =
        if options.read.label.is_some() { Labels::Required } else { Labels::None };
    // The watch goes by the rows and labels alone, so the cheapest learner of every task serves.
    let (mut engine, input) = (Engine::start("no-change", options)?, Input::from_arg(path));
    let mut feed = Feed::new(input.clone(), engine.open(&input)?);
    feed.hide_progress();
    let mut alarms = Alarms::start(is_json, false, &DETAILS)?;
    feed.for_each_batch(|batch, feed| {
        for change in feed.reader.watch(batch) {
            for own in change.columns() {
                let details = [
                    json!(change.row),
                    json!(change.time),
                    json!(own.column),
                    json!(own.kind),
                    json!(own.category),
                    json!(own.before),
                    json!(own.after),
                ];
                alarms.raise(change.found_at_row, || "", Signal::Drift, details)?;
            }
        }
        Ok(alarms.flush()?)
    })?;
    feed.require_rows()?;
    drop(feed);
    console::note(format_args!("watched {}: {alarms}", counted(engine.rows(), "row")));
    Ok(())
}
