//! The part of a page about a multiclass task.

use std::cmp::Reverse;

use eval::MulticlassSummary;
use report::words::{count, percent};
use report::{HeatMap, Page, Table};

use super::{Report, class_name};

/// More columns than this leave no room for their names.
const CLASSES_IN_MATRIX: usize = 12;
const MISTAKES_SHOWN: usize = 10;
const CLASSES_IN_TABLE: usize = 200;

impl Report {
    pub(super) fn add_classes(&self, page: &mut Page, scores: &MulticlassSummary) {
        let Some(table) = self.class_table(CLASSES_IN_TABLE) else { return };
        page.subheading("Confusion matrix")
            .paragraph("Each row is a label, the commonest first, and shows in percent what was predicted for it.")
            .figure(self.confusion_matrix(scores));
        if let Some(mistakes) = self.commonest_mistakes(scores) {
            page.subheading("Commonest mistakes").table(&mistakes);
        }
        page.subheading("Each class").table(&table);
    }

    fn confusion_matrix(&self, scores: &MulticlassSummary) -> HeatMap {
        let classes = self.commonest_classes();
        let shown = &classes[..classes.len().min(CLASSES_IN_MATRIX)];
        let mut names: Vec<_> =
            shown.iter().map(|own| class_name(&self.class_names, own.class)).collect();
        if classes.len() > shown.len() {
            names.push("(others)".to_owned());
        }
        let place = |class| shown.iter().position(|own| own.class == class).unwrap_or(shown.len());
        let mut counts = vec![vec![0.0; names.len()]; names.len()];
        for &(label, said, rows) in &scores.confusion {
            counts[place(label)][place(said)] += rows as f64;
        }
        let map = HeatMap::new("Labels down, predictions across, % of each row", names.clone());
        // The other classes get no row, in which their mistakes among themselves would look right.
        names.iter().zip(counts).take(shown.len()).fold(map, |map, (name, row)| {
            let total: f64 = row.iter().sum();
            map.row(name, row.iter().map(|rows| (1000.0 * rows / total).round() / 10.0))
        })
    }

    fn commonest_mistakes(&self, scores: &MulticlassSummary) -> Option<Table> {
        let mut mistakes: Vec<_> =
            scores.confusion.iter().filter(|(label, said, _)| label != said).collect();
        mistakes.sort_by_key(|&&(.., rows)| Reverse(rows));
        let mut table = Table::new(["label", "prediction", "rows", "share of all errors"]);
        for &&(label, said, rows) in mistakes.iter().take(MISTAKES_SHOWN) {
            let [label, said] = [label, said].map(|class| class_name(&self.class_names, class));
            table.push([
                label,
                said,
                count(rows),
                percent(Some(rows as f64 / scores.model.errors as f64)),
            ]);
        }
        (!mistakes.is_empty()).then_some(table)
    }
}
