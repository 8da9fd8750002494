//! The table with a row per run.

use eval::Summary;
use report::Table;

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
    /// The columns of `runs.csv`, by name.
    pub fn columns(&self) -> Vec<(&'static str, Column)> {
        let runs = || self.runs().iter();
        let text = |pick: fn(&Run) -> Option<&str>| {
            Column::Text(runs().map(|run| pick(run).map(str::to_owned)).collect())
        };
        let whole = |pick: fn(&Run) -> Option<u64>| Column::Whole(runs().map(pick).collect());
        let real = |pick: fn(&Summary) -> Option<f64>| {
            Column::Real(runs().map(|run| pick(run.summary()?)).collect())
        };
        vec![
            ("stream", text(|run| Some(&run.stream))),
            ("learner", text(|run| Some(&run.learner))),
            ("repeat", whole(|run| Some(run.repeat.into()))),
            ("seed", whole(|run| run.seed)),
            ("status", text(|run| Some(if run.outcome.is_ok() { "ok" } else { "failed" }))),
            ("rows", whole(|run| Some(run.summary()?.rows))),
            ("errors", whole(|run| Some(run.summary()?.model.errors))),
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
        ]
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
