//! The columns that matter most, in the summary and on the page.

use report::Page;
use stream_core::Task;

use super::Report;
use crate::Importance;

const IN_SUMMARY: usize = 5;
const ON_PAGE: usize = 15;

impl Report {
    pub(super) fn importance_lines(&self) -> Vec<String> {
        let columns = self.importance.iter().flatten().take(IN_SUMMARY);
        let named =
            columns.map(|own| format!("`{}` {:.0}%", own.column.escape_debug(), 100.0 * own.share));
        let list = named.reduce(|all, more| format!("{all}, {more}"));
        list.map(|list| format!("columns that matter most: {list}")).into_iter().collect()
    }

    pub(super) fn add_importance(&self, page: &mut Page) {
        let mut columns = self.importance.clone().unwrap_or_default();
        columns.truncate(ON_PAGE);
        columns.retain(|own| own.share > 0.0);
        if columns.is_empty() {
            return;
        }
        let answer = match self.summary.task() {
            Task::Binary => {
                "the log-odds of the positive class, where 0.7 doubles or halves the odds"
            }
            Task::Multiclass => {
                "the log-odds of the predicted class, where 0.7 doubles or halves its odds"
            }
            Task::Regression => "the forecast, in the label's own unit",
        };
        page.heading("Which columns matter")
            .paragraph(&format!(
                "How far each column's value moves {answer}. This is the mean over a sample of \
                 recent rows, with the model as it now stands; `driftline explain` gives it for any one row."
            ))
            .table(&Importance::table(&columns, self.summary.task()));
    }
}
