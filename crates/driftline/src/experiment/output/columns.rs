//! The table with a row per run.

use eval::{RegressionSummary, Summary};
use report::Table;
use stream_core::Task;

use crate::experiment::{Results, Run};

/// One column of the table of runs, with `None` where a run has no such value.
#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// Names and messages.
    Text(Vec<Option<String>>),
    /// Counts and seeds.
    Whole(Vec<Option<u64>>),
    /// Rates, as fractions, and other measures.
    Real(Vec<Option<f64>>),
}

impl Column {
    fn cell(&self, row: usize) -> Option<String> {
        match self {
            Self::Text(cells) => cells[row].clone(),
            Self::Whole(cells) => cells[row].map(|value| value.to_string()),
            Self::Real(cells) => cells[row].map(|value| format!("{value:?}")),
        }
    }
}

impl Results {
    /// The columns of `runs.csv`, by name. Those of a task that no run had are left out, but for
    /// binary classification's.
    pub fn columns(&self) -> Vec<(&'static str, Column)> {
        let runs = || self.runs().iter();
        let text = |pick: fn(&Run) -> Option<&str>| {
            Column::Text(runs().map(|run| pick(run).map(str::to_owned)).collect())
        };
        let whole = |pick: fn(&Run) -> Option<u64>| Column::Whole(runs().map(pick).collect());
        let real = |pick: fn(&Summary) -> Option<f64>| {
            Column::Real(runs().map(|run| pick(run.summary()?)).collect())
        };
        let of_numbers = |pick: fn(&RegressionSummary) -> Option<f64>| {
            Column::Real(runs().map(|run| pick(run.summary()?.regression.as_ref()?)).collect())
        };
        let has = |task| runs().filter_map(Run::summary).any(|summary| summary.task() == task);
        let mut columns = vec![
            ("stream", text(|run| Some(&run.stream))),
            ("learner", text(|run| Some(&run.learner))),
            ("repeat", whole(|run| Some(run.repeat.into()))),
            ("seed", whole(|run| run.seed)),
            ("status", text(|run| Some(if run.outcome.is_ok() { "ok" } else { "failed" }))),
            ("rows", whole(|run| Some(run.summary()?.rows))),
            (
                "errors",
                whole(|run| {
                    Some(run.summary().filter(|own| own.regression.is_none())?.model.errors)
                }),
            ),
            ("error_rate", real(|summary| summary.model.error_rate)),
            ("recent_error_rate", real(|summary| summary.model.recent_error_rate)),
            ("no_change_error_rate", real(|summary| summary.no_change.error_rate)),
            ("majority_error_rate", real(|summary| summary.majority.error_rate)),
            ("log_loss", real(|summary| summary.log_loss)),
            ("auc", real(|summary| summary.auc)),
            ("pr_auc", real(|summary| summary.pr_auc)),
            ("precision", real(|summary| summary.model.precision)),
            ("recall", real(|summary| summary.model.recall)),
            ("kappa", real(|summary| summary.model.kappa)),
            ("temporal_kappa", real(|summary| summary.model.temporal_kappa)),
            ("drifts", whole(|run| Some(run.summary()?.drifts.count()))),
            ("movement", real(|summary| summary.movement)),
            ("model_bytes", whole(|run| Some(run.measured()?.model_bytes))),
            ("failure", text(|run| run.outcome.as_ref().err().map(String::as_str))),
        ];
        if has(Task::Multiclass) || has(Task::Regression) {
            columns.push(("task", text(|run| Some(run.summary()?.task().name()))));
        }
        if has(Task::Multiclass) {
            columns.push(("macro_f1", real(|summary| summary.multiclass.as_ref()?.model.macro_f1)));
        }
        if has(Task::Regression) {
            columns.extend([
                ("mae", of_numbers(|own| own.model.mae)),
                ("recent_mae", of_numbers(|own| own.model.recent_mae)),
                ("no_change_mae", of_numbers(|own| own.no_change.mae)),
                ("mean_mae", of_numbers(|own| own.mean.mae)),
                ("rmse", of_numbers(|own| own.model.rmse)),
                ("r2", of_numbers(|own| own.model.r2)),
                ("coverage", of_numbers(|own| own.coverage)),
                ("interval_width", of_numbers(|own| own.width)),
            ]);
        }
        columns
    }

    /// The contents of `runs.csv`.
    pub fn runs_csv(&self) -> String {
        let columns = self.columns();
        let mut table = Table::new(columns.iter().map(|(name, _)| name));
        for row in 0..self.runs().len() {
            table.push(columns.iter().map(|(_, column)| column.cell(row).unwrap_or_default()));
        }
        table.csv()
    }
}
