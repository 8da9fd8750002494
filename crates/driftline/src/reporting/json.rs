//! The report for a program. Its keys are a promise: add to them, and never rename or remove one.

use eval::{Arrivals, Summary};
use serde::{Serialize, Serializer};
use stream_core::{Delay, Gauge, Time};

use super::Report;

/// The keys that a run and a comparison share. A score that is undefined is null.
#[derive(Serialize)]
pub(super) struct Metrics<'a> {
    learner: &'a str,
    rows: u64,
    unlabelled_rows: u64,
    positives: u64,
    errors: u64,
    error_rate: Option<f64>,
    no_change_error_rate: Option<f64>,
    majority_error_rate: Option<f64>,
    recent_rows: u64,
    recent_error_rate: Option<f64>,
    no_change_recent_error_rate: Option<f64>,
    majority_recent_error_rate: Option<f64>,
    log_loss: Option<f64>,
    auc: Option<f64>,
    pr_auc: Option<f64>,
    threshold: f64,
    precision: Option<f64>,
    recall: Option<f64>,
    kappa: Option<f64>,
    temporal_kappa: Option<f64>,
    beaten_by: Vec<&'static str>,
    drifts: u64,
    drift_rows: Vec<u64>,
    drift_times: Vec<Option<Time>>,
    arrivals: Arrivals,
}

impl<'a> Metrics<'a> {
    pub(super) fn new(learner: &'a str, summary: &Summary) -> Self {
        let Summary { model, no_change, majority, .. } = summary;
        Self {
            learner,
            rows: summary.rows,
            unlabelled_rows: summary.unlabelled_rows,
            positives: summary.positives,
            errors: model.errors,
            error_rate: model.error_rate,
            no_change_error_rate: no_change.error_rate,
            majority_error_rate: majority.error_rate,
            recent_rows: summary.recent_rows,
            recent_error_rate: model.recent_error_rate,
            no_change_recent_error_rate: no_change.recent_error_rate,
            majority_recent_error_rate: majority.recent_error_rate,
            log_loss: summary.log_loss,
            auc: summary.auc,
            pr_auc: summary.pr_auc,
            threshold: summary.threshold,
            precision: model.precision,
            recall: model.recall,
            kappa: model.kappa,
            temporal_kappa: model.temporal_kappa,
            beaten_by: summary.beaten_by(),
            drifts: summary.drifts.count(),
            drift_rows: summary.drifts.rows(),
            drift_times: summary.drifts.times(),
            arrivals: summary.arrivals,
        }
    }
}

#[derive(Serialize)]
struct Run<'a> {
    #[serde(flatten)]
    metrics: Metrics<'a>,
    skipped_rows: u64,
    /// In rows.
    delay: u64,
    delay_seconds: Option<f64>,
    pending_rows: u64,
    clock: Option<Time>,
    #[serde(serialize_with = "by_name")]
    gauges: &'a [Gauge],
    warnings: Vec<String>,
}

fn by_name<S: Serializer>(gauges: &[Gauge], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(gauges.iter().map(|gauge| (gauge.name, gauge.value)))
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (delay, delay_seconds) = match self.timing.delay {
            Delay::Rows(rows) => (rows, None),
            Delay::Time(time) => (0, Some(time.as_secs_f64())),
        };
        let run = Run {
            metrics: Metrics::new(&self.learner, &self.summary),
            skipped_rows: self.skipped_rows,
            delay,
            delay_seconds,
            pending_rows: self.pending_rows,
            clock: self.clock,
            gauges: &self.gauges,
            warnings: self.warnings(),
        };
        run.serialize(out)
    }
}
