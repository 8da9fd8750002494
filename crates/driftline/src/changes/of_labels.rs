//! Findings that rest on labels, checked against the rows that those belong to.
//!
//! The watch sees joined labels in the order in which they come. So a change in how long they take
//! looks to it like one in what they say.

use drift_detect::{ChangeKind, Finding, Watched};
use eval::{Cohort, Cohorts};
use stream_core::Task;

const LEAST_ROWS: u64 = 512;
/// Two stretches are compared if each has this share of the other's labels.
const ALIKE: f64 = 0.99;
/// Waits differ if one mean is this many times the other, and so many rows more.
const OTHER_WAITS: (f64, f64) = (1.5, 32.0);

/// The finding as the `cohorts` bear it out, if they do. They count from after the `earlier_rows`.
pub(super) fn checked(
    mut finding: Finding,
    cohorts: &Cohorts,
    earlier_rows: u64,
    task: Task,
) -> Option<Finding> {
    if finding.column != Watched::Label && !finding.kind.is_of_effect() {
        return Some(finding);
    }
    let [first, last] = [finding.row, finding.latest_row].map(|it| it.saturating_sub(earlier_rows));
    let reach = (finding.span / 2).max(LEAST_ROWS).max(2 * cohorts.resolution());
    let before = cohorts.between(first.saturating_sub(reach), first);
    let after = cohorts.between(last + 1, last.saturating_add(2 * reach));
    if before.rows == 0 || after.rows == 0 {
        return Some(finding);
    }
    if !before.is_as_complete_as(&after, ALIKE) || !after.is_as_complete_as(&before, ALIKE) {
        return None;
    }
    let is_of_mean = matches!(finding.kind, ChangeKind::Mean | ChangeKind::Share);
    if finding.kind.is_of_effect() || task == Task::Multiclass || !is_of_mean {
        let wait = |own: &Cohort| own.sums.waits / own.sums.rows;
        // A change in the waits shows again when the first slow labels come.
        let back = reach.saturating_add((4.0 * wait(&after)) as u64);
        let start = first.saturating_sub(back);
        let earlier = cohorts.between(start.saturating_sub(reach), start);
        let (times, more) = OTHER_WAITS;
        let differs = |own: &Cohort| {
            wait(own) > times * wait(&after) + more || wait(&after) > times * wait(own) + more
        };
        let has_settled = finding.row > back || wait(&after) <= more;
        return (has_settled && !differs(&before) && !differs(&earlier)).then_some(finding);
    }
    let [from, to] = [before, after].map(|own| own.sums.labels / own.sums.rows);
    let [from, to] = if finding.category == Some(0) { [1.0 - from, 1.0 - to] } else { [from, to] };
    let held = (to - from) / (finding.after - finding.before);
    let ends = |own: Cohort| [own.first_row, own.last_row()].map(|row| row + earlier_rows);
    (finding.before, finding.after) = (from, to);
    finding.evidence.rows = Some([before, after].map(ends));
    (held >= 0.5).then_some(finding)
}
