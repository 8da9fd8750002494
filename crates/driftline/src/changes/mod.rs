//! What changed in a stream, by the names of its columns.

mod familiarity;
mod of_labels;
mod wording;

use drift_detect::{ChangeKind, Evidence, Finding, Watched};
use eval::{Cohorts, Prequential};
use serde::Serialize;
use stream_core::{Task, Time};
use stream_io::{Origin, Schema};

pub use self::familiarity::Familiarity;

/// A learner may signal a change so many rows after the watch has found it.
const SIGNAL_LAG: u64 = 1000;
const MANY_MORE_MISSING: f64 = 0.25;

/// A point at which the stream changed. It displays as a sentence.
///
/// Rows are counted as in the [`Report`](crate::Report) that it is part of, from 1. Row 0 is
/// any before those.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// About the first row that had changed.
    pub row: u64,
    /// That row's time, if there is a clock.
    pub time: Option<Time>,
    /// The row by which it was found.
    pub found_at_row: u64,
    /// The row at which the learner signalled a drift for it, if it did.
    pub signalled_at_row: Option<u64>,
    /// The columns whose values moved, the surest first.
    pub values: Vec<ColumnChange>,
    /// The other columns whose effect on the label changed, the surest first.
    pub effects: Vec<ColumnChange>,
    /// How the labels themselves moved, if they did.
    pub label: Option<ColumnChange>,
}

/// How one column changed. It displays as a clause.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ColumnChange {
    /// Its name in the input.
    pub column: String,
    /// What changed, and so what `before` and `after` are.
    pub kind: ChangeKind,
    /// The category, class or word that it is about, if any.
    pub category: Option<String>,
    /// The figure before the change.
    pub before: f64,
    /// The figure after it.
    pub after: f64,
    /// If it went on in further steps, about the row of the latest, after which `after` was taken.
    pub until_row: Option<u64>,
    /// The first and the last row that `before` was taken over, and the same for `after`, where
    /// those are known. Row 0 is any before the run.
    pub rows: Option<[[u64; 2]; 2]>,
    /// The share of its values that would have to move back. An effect has 0.
    pub distance: f64,
}

impl ColumnChange {
    /// Whether many more of its values are missing.
    pub(crate) fn has_lost_values(&self) -> bool {
        self.kind == ChangeKind::Missing && self.after - self.before >= MANY_MORE_MISSING
    }

    /// Whether it mostly had values and has lost nearly all, so that its source has surely broken.
    pub(crate) fn has_gone_missing(&self) -> bool {
        self.has_lost_values() && self.before < 0.5 && self.after > 0.9
    }

    /// How much it deserves a reader's attention. From [`Self::GRAVE`] on, it is likely a fault.
    pub(crate) fn gravity(&self) -> f64 {
        let size = if self.kind.is_of_effect() { 0.4 } else { self.distance };
        size + 0.3 * f64::from(self.has_lost_values()) + f64::from(self.has_gone_missing())
    }

    pub(crate) const GRAVE: f64 = 0.6;

    /// Whether a `later` change has taken most of it back.
    pub(crate) fn is_undone_by(&self, later: &Self) -> bool {
        (&self.column, self.kind, &self.category) == (&later.column, later.kind, &later.category)
            && (later.after - self.before).abs() < 0.5 * (self.after - self.before).abs()
    }
}

impl Change {
    /// Every column that is named: those whose values moved, those whose effect did, and the label.
    pub fn columns(&self) -> impl Iterator<Item = &ColumnChange> {
        self.values.iter().chain(&self.effects).chain(&self.label)
    }

    /// The changes that were found after the model's first `earlier_rows`, if it is watching.
    pub(crate) fn all(
        model: &Prequential,
        schema: &Schema,
        earlier_rows: u64,
        cohorts: Option<&Cohorts>,
    ) -> Option<Vec<Self>> {
        let findings = model.watch()?.findings().filter(|own| own.found_at > earlier_rows);
        let checked = |finding: &Finding| match cohorts {
            Some(cohorts) => of_labels::checked(*finding, cohorts, earlier_rows, schema.task()),
            None => Some(*finding),
        };
        let mut findings: Vec<Finding> = findings.filter_map(checked).collect();
        findings.sort_by_key(|own| own.row);
        let mut groups: Vec<Vec<&Finding>> = Vec::new();
        for finding in &findings {
            match groups.last_mut().filter(|group| belongs(finding, group)) {
                Some(group) => group.push(finding),
                None => groups.push(vec![finding]),
            }
        }
        let mut signals = model.drifts().rows();
        let of_group = |group: Vec<&Finding>| {
            let reach = |own: &&Finding| (own.row.saturating_sub(own.span / 8), own.found_at);
            let (from, to) =
                group.iter().map(reach).fold((u64::MAX, 0), |a, b| (a.0.min(b.0), a.1.max(b.1)));
            let during = from.max(earlier_rows + 1)..=to.saturating_add(SIGNAL_LAG);
            let signal =
                signals.iter().position(|row| during.contains(row)).map(|at| signals.remove(at));
            let signalled_at_row = signal.map(|row| row - earlier_rows);
            Self { signalled_at_row, ..Self::of(group, schema, earlier_rows) }
        };
        Some(groups.into_iter().map(of_group).collect())
    }

    /// One or more findings of the same moment.
    pub(crate) fn of(mut findings: Vec<&Finding>, schema: &Schema, earlier_rows: u64) -> Self {
        findings.sort_by(|a, b| b.surprise.total_cmp(&a.surprise));
        let sharpest = findings.iter().min_by_key(|own| own.span).expect("there is a finding");
        let found_at = findings.iter().fold(u64::MAX, |first, own| first.min(own.found_at));
        let named = |is_wanted: &dyn Fn(&Finding) -> bool| -> Vec<_> {
            findings
                .iter()
                .filter(|own| is_wanted(own))
                .map(|own| name(own, schema, earlier_rows))
                .collect()
        };
        let has_moved =
            |column| findings.iter().any(|own| own.column == column && !own.kind.is_of_effect());
        Self {
            row: sharpest.row.saturating_sub(earlier_rows),
            time: sharpest.time,
            found_at_row: found_at.saturating_sub(earlier_rows),
            signalled_at_row: None,
            values: named(&|own| own.column != Watched::Label && !own.kind.is_of_effect()),
            effects: named(&|own| !has_moved(own.column)),
            label: named(&|own| own.column == Watched::Label).pop(),
        }
    }
}

/// Whether a finding is of the same moment as a group, as far as their windows can tell.
fn belongs(finding: &Finding, group: &[&Finding]) -> bool {
    let is_near = |own: &&Finding| own.row.abs_diff(finding.row) <= own.span.max(finding.span) / 4;
    let is_again = |own: &&Finding| {
        own.column == finding.column && own.kind.is_of_effect() == finding.kind.is_of_effect()
    };
    group.iter().any(is_near) && !group.iter().any(is_again)
}

fn name(finding: &Finding, schema: &Schema, earlier_rows: u64) -> ColumnChange {
    let Finding { mut kind, mut before, mut after, category, .. } = *finding;
    let (column, category) = match finding.column {
        Watched::Number(index) => match schema.origin(index) {
            origin @ Origin::Number(_) => (schema.column_of(origin), None),
            Origin::Cross(..) => (schema.feature_name(index), None),
            origin => {
                kind = if kind == ChangeKind::Mean { ChangeKind::Share } else { kind };
                (schema.column_of(origin), schema.value_of(index))
            }
        },
        Watched::Category(group) => {
            let column = schema.column_of_group(Some(group)).map(str::to_owned);
            let column = column.unwrap_or_else(|| format!("column {group}"));
            (column, category.and_then(|index| schema.value_of(index)))
        }
        Watched::Label => {
            let is_binary = schema.task() == Task::Binary;
            if is_binary && category == Some(0) {
                (before, after) = (1.0 - before, 1.0 - after);
            }
            let class =
                category.map(|class| schema.label_text(if is_binary { 1 } else { class }.into()));
            (schema.column_of_group(None).unwrap_or("label").to_owned(), class)
        }
    };
    let until_row =
        (finding.latest_row > finding.row).then(|| finding.latest_row.saturating_sub(earlier_rows));
    let Evidence { rows, distance, .. } = finding.evidence;
    let rows = rows.map(|sides| sides.map(|ends| ends.map(|row| row.saturating_sub(earlier_rows))));
    ColumnChange { column, kind, category, before, after, until_row, rows, distance }
}
