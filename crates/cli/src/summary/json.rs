//! The summary for a program. Its keys are a promise: add to them, and never rename or remove one.

use driftline::Learner;
use driftline::eval::Summary;
use serde_json::{Value, json};

use super::RunSummary;

impl RunSummary<'_> {
    pub fn json(&self) -> Value {
        let prequential = self.model.prequential();
        let mut object = metrics_json(&self.model.recipe().to_string(), &self.metrics);
        object["skipped_rows"] = self.skipped_rows.into();
        object["delay"] = prequential.delay().into();
        object["pending_rows"] = prequential.rows_pending().into();
        object["gauges"] = gauges_json(self.model.learner());
        object["warnings"] = self.warnings().into();
        object
    }
}

/// The keys that `run` and `compare` share. A score that is undefined is null.
pub fn metrics_json(learner: &str, metrics: &Summary) -> Value {
    let Summary { model, no_change, majority, .. } = metrics;
    json!({
        "learner": learner,
        "rows": metrics.rows,
        "unlabelled_rows": metrics.unlabelled_rows,
        "positives": metrics.positives,
        "errors": model.errors,
        "error_rate": model.error_rate,
        "no_change_error_rate": no_change.error_rate,
        "majority_error_rate": majority.error_rate,
        "recent_rows": metrics.recent_rows,
        "recent_error_rate": model.recent_error_rate,
        "no_change_recent_error_rate": no_change.recent_error_rate,
        "majority_recent_error_rate": majority.recent_error_rate,
        "log_loss": metrics.log_loss,
        "auc": metrics.auc,
        "pr_auc": metrics.pr_auc,
        "threshold": metrics.threshold,
        "precision": model.precision,
        "recall": model.recall,
        "kappa": model.kappa,
        "temporal_kappa": model.temporal_kappa,
        "beaten_by": metrics.beaten_by(),
        "drifts": metrics.drifts.count(),
        "drift_rows": metrics.drifts.rows(),
    })
}

pub fn gauges_json(learner: &dyn Learner) -> Value {
    learner.gauges().into_iter().map(|gauge| (gauge.name, gauge.value)).collect()
}
