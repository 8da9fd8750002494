//! Whether a stored run is what this build would give. A learner or a reader can change while the
//! version stays the same, so the start of the run is done again.

use super::plan::RunId;
use super::{Experiment, Run};

/// At least so many rows are replayed, if the stream has them.
const ROWS: usize = 2000;

pub(super) fn starts_alike(experiment: &Experiment, id: RunId, stored: &Run) -> bool {
    let stream = &experiment.streams[id.stream];
    let mut scoring = experiment.scoring;
    scoring.curve_points = scoring.curve_points.max(ROWS);
    let Ok((mut contest, timing)) = experiment.contest(&[id], scoring) else { return false };
    let mut rows = 0;
    let poured =
        stream.source.pour_for(timing, experiment.seed_of(&stream.name, id.repeat), |batch| {
            contest.feed(batch);
            rows += batch.len();
            rows < ROWS
        });
    let outcome = contest.finish().pop().and_then(|finish| finish.outcome.ok());
    let (Ok(_), Some(fresh), Some(stored)) = (poured, outcome, stored.summary()) else {
        return false;
    };
    // The last point takes in labels that came after its row, so it is not like the others.
    let fresh = fresh.summary.curve.points().split_last().map_or(&[][..], |(_, others)| others);
    stored.curve.points().iter().all(|point| {
        let same_row = fresh.binary_search_by_key(&point.row, |other| other.row);
        same_row.ok().is_none_or(|at| {
            let mut fresh = fresh[at].clone();
            // The first release's points lack them.
            fresh.outcomes = point.outcomes.and(fresh.outcomes);
            fresh == *point
        })
    })
}
