//! Tells a step in a column's values from a burst, by the long stretches on both sides of it.

use super::figures::{distance, figure};
use super::history::History;
use super::{ChangeKind, Finding, Watched};

/// A step must hold at least half its size over so many rows before it, and so many after.
const LASTING_ROWS: u64 = 1024;
const LEAST_ROWS_BEFORE: usize = 128;

/// The kept rows, of which the latest has this number.
#[derive(Clone, Copy)]
pub(super) struct Kept<'a> {
    pub history: &'a History,
    pub latest: u64,
}

impl Kept<'_> {
    fn first(&self) -> u64 {
        (self.latest + 1).saturating_sub(self.history.kept() as u64)
    }

    fn values(&self, column: Watched, [first, last]: [u64; 2]) -> Option<&[f32]> {
        let column = self.history.columns.iter().find(|own| own.key == column)?;
        let [start, last] = [first, last].map(|row| row.checked_sub(self.first()));
        column.values.get(start? as usize..=last? as usize)
    }

    /// Gives a new finding the figures of the longer stretches. The end of a burst then has no step.
    pub fn restate(&self, finding: &mut Finding) {
        let cut = finding.row.clamp(self.first() + 1, self.latest);
        let reach = LASTING_ROWS.max(finding.span.saturating_sub(self.latest - cut));
        let before = [cut.saturating_sub(reach).max(self.first()), cut - 1];
        if let Some(own) = self.values(finding.column, before).and_then(|it| figure(finding, it)) {
            finding.before = own;
        }
        finding.evidence.rows = Some([before, [cut, cut]]);
        self.follow_up(finding, None);
    }

    /// Takes the figure after a recent finding over more rows, up to the column's `next` step.
    pub fn follow_up(&self, finding: &mut Finding, next: Option<u64>) {
        let Some([before, [cut, end]]) = finding.evidence.rows else { return };
        let last = next.map_or(self.latest, |next| next.saturating_sub(1).clamp(cut, self.latest));
        let Some(values) = self.values(finding.column, [cut, last]) else { return };
        if last == end || (last > end && end - cut >= LASTING_ROWS) {
            return;
        }
        let mix = || {
            let first = before[0].max(self.first());
            let rows_before = Some(cut.checked_sub(first)? as usize);
            let is_categorical = matches!(finding.column, Watched::Category(_));
            let values = self.values(finding.column, [first, last])?;
            Some(distance(
                values,
                rows_before.filter(|&it| it >= LEAST_ROWS_BEFORE)?,
                is_categorical,
            ))
        };
        let Some(after) = figure(finding, values).or_else(mix).filter(|it| !it.is_nan()) else {
            return;
        };
        (finding.after, finding.evidence.rows) = (after, Some([before, [cut, last]]));
        let held = (after - finding.before) / finding.evidence.step;
        finding.evidence.is_burst = held.is_nan() || held < 0.5;
        if !matches!(finding.kind, ChangeKind::Mean | ChangeKind::Spread) {
            finding.evidence.distance = (after - finding.before).abs();
        }
    }
}
