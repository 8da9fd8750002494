//! The scores of each task, as tables.

use std::cmp::Reverse;

use eval::{ClassScores, MulticlassScores, Policy, RegressionScores, RegressionSummary, Scores};
use report::Table;
use report::words::{count, decimal, percent, quantity};
use stream_core::Task;

use super::{Report, class_name};

/// A table with a column for the model and for each of its baselines.
struct BesideRivals<'a, S> {
    table: Table,
    scores: [&'a S; 3],
}

impl<'a, S> BesideRivals<'a, S> {
    fn new(second_rival: &str, scores: [&'a S; 3]) -> Self {
        Self { table: Table::new(["", "model", "no-change", second_rival]), scores }
    }

    fn row(&mut self, name: &str, cell: fn(&S) -> String) {
        self.table.push([name.to_owned()].into_iter().chain(self.scores.map(cell)));
    }
}

impl Report {
    pub(super) fn table(&self) -> Table {
        let summary = &self.summary;
        if let Some(numbers) = &summary.regression {
            return self.table_of_numbers(numbers);
        }
        let scores = [&summary.model, &summary.no_change, &summary.majority];
        let mut table = BesideRivals::<Scores>::new("majority", scores);
        // A policy's answers have a table of their own.
        let at = if self.policy().is_some() { " at 0.5" } else { "" };
        table.row(&format!("errors{at}"), |scores| count(scores.errors));
        table.row(&format!("error{at}"), |scores| percent(scores.error_rate));
        let recent = format!("error{at}, last {}", count(summary.recent_rows));
        table.row(&recent, |scores| percent(scores.recent_error_rate));
        let mut own = Vec::new();
        if let Some(classes) = &summary.multiclass {
            let scores: [&MulticlassScores; 3] =
                [&classes.model, &classes.no_change, &classes.majority];
            let cells = scores.map(|scores| decimal(scores.macro_f1));
            table.table.push(["macro F1".to_owned()].into_iter().chain(cells));
        } else {
            let at = match self.policy() {
                None | Some(Policy::Threshold(_)) if self.rows_of_earlier_policies == 0 => {
                    format!("at {}", summary.threshold)
                }
                _ => "as served".to_owned(),
            };
            table.row(&format!("precision {at}"), |scores| percent(scores.precision));
            table.row(&format!("recall {at}"), |scores| percent(scores.recall));
            own.extend([("AUC", summary.auc), ("precision-recall AUC", summary.pr_auc)]);
        }
        table.row("kappa", |scores| decimal(scores.kappa));
        table.row("temporal kappa", |scores| decimal(scores.temporal_kappa));
        // The majority is a constant too, and this is the best one.
        let [log_loss, constant] = [summary.log_loss, self.health.constant_log_loss].map(decimal);
        table.table.push(["log loss", &log_loss, "", &constant]);
        own.into_iter().for_each(|(name, value)| table.table.push([name, &decimal(value)]));
        table.table
    }

    fn table_of_numbers(&self, numbers: &RegressionSummary) -> Table {
        let scores = [&numbers.model, &numbers.no_change, &numbers.mean];
        let mut table = BesideRivals::<RegressionScores>::new("mean", scores);
        table.row("MAE", |errors| quantity(errors.mae));
        let recent = format!("MAE, last {}", count(self.summary.recent_rows));
        table.row(&recent, |errors| quantity(errors.recent_mae));
        table.row("RMSE", |errors| quantity(errors.rmse));
        table.row("R²", |errors| match errors.r2 {
            Some(r2) if r2 < -1e4 => quantity(Some(r2)),
            r2 => decimal(r2),
        });
        let mut table = table.table;
        if let Some(mae) = self.health.median_mae {
            table.push(["MAE of the median label", "", "", &quantity(Some(mae))]);
        }
        table.push([
            format!("within the {} interval", self.interval_name()),
            percent(numbers.coverage),
        ]);
        table.push(["its mean width".to_owned(), quantity(numbers.width)]);
        if numbers.pinball_loss.is_some() {
            table.push(["MAE of each row's median", &quantity(numbers.median_prediction_mae)]);
            let levels = match &*numbers.pinball_levels {
                [first, _, _, .., last] => format!("{first} to {last}"),
                few => few.iter().map(f64::to_string).collect::<Vec<_>>().join(", "),
            };
            table.push([format!("pinball loss at {levels}"), quantity(numbers.pinball_loss)]);
        }
        table
    }

    /// What the names in [`table`](Self::table) mean.
    pub(super) fn glossary(&self) -> String {
        let kappas = "Kappa is the share of errors saved against guessing, and temporal kappa \
                      against no-change. Log loss is lower the better the probabilities are. Beside it \
                      is that of a constant, which gives every row the class shares.";
        let (second_rival, scores) = match self.summary.task() {
            Task::Binary => (
                "majority gives the commonest",
                "Precision is the share of yeses that were right, and recall the share of positives \
                 that got a yes. AUC is the chance that a positive gets a higher probability than a \
                 negative, so 0.5 is guessing. The precision-recall AUC is the average precision \
                 over all thresholds, where guessing gets the share of positives. F1 is a balance \
                 of precision and recall.",
            ),
            Task::Multiclass => (
                "majority gives the commonest",
                "Macro F1 counts each class alike, however rare, and is 1 if none is ever mistaken.",
            ),
            Task::Regression => (
                "mean gives their average",
                "MAE is the average size of an error, and RMSE counts large errors more. R² is the \
                 share of the labels' variance that is explained. The pinball loss scores the \
                 quantiles, and is lower the better they are.",
            ),
        };
        let kappas = if self.summary.task() == Task::Regression { "" } else { kappas };
        format!("No-change repeats the last known label, and {second_rival}. {scores} {kappas}")
    }

    /// Such as `90%`.
    pub(super) fn interval_name(&self) -> String {
        format!("{}%", (1e6 * self.target_coverage.unwrap_or_default()).round() / 1e4)
    }

    /// The classes that were scored, the commonest first.
    pub(super) fn commonest_classes(&self) -> Vec<&ClassScores> {
        let mut classes: Vec<_> =
            self.summary.multiclass.iter().flat_map(|own| &own.classes).collect();
        classes.sort_by_key(|scores| Reverse(scores.rows));
        classes
    }

    /// The precision and recall of the `most` commonest classes, if there are any.
    pub(super) fn class_table(&self, most: usize) -> Option<Table> {
        let classes = self.commonest_classes();
        let mut table = Table::new(["class", "rows", "precision", "recall"]);
        for scores in classes.iter().take(most) {
            let name = class_name(&self.class_names, scores.class);
            table.push([
                name,
                count(scores.rows),
                percent(scores.precision),
                percent(scores.recall),
            ]);
        }
        if let Some(rest) = classes.get(most..).filter(|rest| !rest.is_empty()) {
            let rows = rest.iter().map(|scores| scores.rows).sum();
            table.push([format!("({} more)", count(rest.len() as u64)), count(rows)]);
        }
        (!classes.is_empty()).then_some(table)
    }
}
