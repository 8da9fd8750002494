//! What changed, in the summary and on the page.

use report::words::count;
use report::{Cell, Page, Table};

use super::Report;
use crate::ColumnChange;

const IN_SUMMARY: usize = 5;
const ON_PAGE: usize = 30;
const CLAUSES_OF_A_CHANGE: usize = 5;

impl Report {
    /// The latest changes and the gravest, a line each.
    pub(super) fn change_lines(&self) -> Vec<String> {
        let Some(changes) = &self.changes else { return Vec::new() };
        let shown = &changes[changes.len().saturating_sub(IN_SUMMARY)..];
        let heading = match changes.len() {
            0 => "changes found: none".to_owned(),
            all if all > shown.len() => format!("changes found: {all}, most recently"),
            all => format!("changes found: {all}"),
        };
        let gravest = self.gravest_change().filter(|(change, _)| !shown.contains(change));
        let gravest = gravest
            .map(|(change, own)| format!("  and the largest, near {}: {own}", change.place()));
        let lines = shown.iter().map(|change| format!("  {change}"));
        [heading].into_iter().chain(lines).chain(gravest).collect()
    }

    pub(super) fn add_familiarity(&self, page: &mut Page) {
        let Some(own) = &self.familiarity else { return };
        let mut table = Table::new(["beside the rows that it learned from"]);
        let all = || own.columns.iter().take(ON_PAGE).chain(&own.predictions);
        all().for_each(|change| table.push([Cell::prose(&change.to_string())]));
        page.heading("These rows").paragraph(
            "A sample of these rows is compared with one of the model's latest before them, column \
             by column and by the predictions that they get.",
        );
        match all().next() {
            Some(_) => page.table(&table),
            None => page.paragraph("They look alike."),
        };
    }

    pub(super) fn add_changes(&self, page: &mut Page) {
        let Some(changes) = &self.changes else { return };
        page.heading("What changed");
        if changes.is_empty() {
            page.paragraph(
                "No column's values, and no column's effect on the label, took a lasting step.",
            );
        } else {
            page.paragraph(
                "Lasting steps in a column's values, or in its effect on the label. Bursts, cycles, and a column's \
                 usual ups and downs, are left out. The model adapts to a change by itself, \
                 but check the source of a column that goes missing or jumps.",
            );
            let shown = &changes[changes.len().saturating_sub(ON_PAGE)..];
            let mut table = Table::new(["near", "what changed"]);
            for change in shown {
                let mut lines: Vec<_> = change.columns().map(ColumnChange::to_string).collect();
                if lines.len() > CLAUSES_OF_A_CHANGE + 1 {
                    let more = lines.drain(CLAUSES_OF_A_CHANGE..).count();
                    lines.push(format!("{more} more columns changed"));
                }
                let signal = |row| format!("the learner signalled a drift at row {}", count(row));
                lines.extend(change.signalled_at_row.map(signal));
                let mut place = change.place();
                for line in lines {
                    table.push([std::mem::take(&mut place).into(), Cell::prose(&line)]);
                }
            }
            page.table(&table);
            if shown.len() < changes.len() {
                page.paragraph(&format!("These are the latest {ON_PAGE} of {}.", changes.len()));
            }
        }
        let matched = changes.iter().filter(|change| change.signalled_at_row.is_some()).count();
        let others = self.summary.drifts.count().saturating_sub(matched as u64);
        if others > 0 {
            page.paragraph(&format!(
                "Of the learner's own drift signals, {} matched no such step: it met a change that \
                 was brief, small or spread over many columns, or the signal was a false alarm.",
                count(others)
            ));
        }
    }
}
