//! The report for a program. Its keys are a promise: add to them, and never rename or remove one.

use eval::{
    Arrivals, Decisions, MulticlassSummary, OperatingPoint, Policy, RegressionSummary, Summary,
};
use serde::{Serialize, Serializer};
use stream_core::{Delay, Gauge, Task, Time};

use super::{Report, class_name};

/// The keys that a run and a comparison share. A score that is undefined is null.
#[derive(Serialize)]
pub(super) struct Metrics<'a> {
    learner: &'a str,
    task: Task,
    rows: u64,
    unlabelled_rows: u64,
    recent_rows: u64,
    #[serde(flatten)]
    mistakes: Option<Mistakes>,
    #[serde(flatten)]
    binary: Option<Binary>,
    #[serde(flatten)]
    multiclass: Option<Multiclass>,
    #[serde(flatten)]
    regression: Option<Regression>,
    beaten_by: Vec<&'static str>,
    drifts: u64,
    drift_rows: Vec<u64>,
    drift_times: Vec<Option<Time>>,
    arrivals: Arrivals,
}

/// For two classes and for many.
#[derive(Serialize)]
struct Mistakes {
    errors: u64,
    error_rate: Option<f64>,
    no_change_error_rate: Option<f64>,
    majority_error_rate: Option<f64>,
    recent_error_rate: Option<f64>,
    no_change_recent_error_rate: Option<f64>,
    majority_recent_error_rate: Option<f64>,
    log_loss: Option<f64>,
    kappa: Option<f64>,
    temporal_kappa: Option<f64>,
}

#[derive(Serialize)]
struct Binary {
    positives: u64,
    auc: Option<f64>,
    pr_auc: Option<f64>,
    threshold: f64,
    precision: Option<f64>,
    recall: Option<f64>,
    #[serde(flatten)]
    served: Option<Served>,
}

#[derive(Serialize)]
struct Served {
    f1: Option<f64>,
    recent_precision: Option<f64>,
    recent_recall: Option<f64>,
    true_positives: u64,
    false_positives: u64,
    false_negatives: u64,
    alerts: u64,
    alert_rate: Option<f64>,
    target_alert_rate: Option<f64>,
    cost_fp: Option<f64>,
    cost_fn: Option<f64>,
    cost: Option<f64>,
    always_yes_cost: Option<f64>,
    always_no_cost: Option<f64>,
}

impl Served {
    fn new(decisions: Decisions) -> Self {
        let Decisions { policy, alerts, outcomes, recent, .. } = decisions;
        let costs = policy.and_then(Policy::costs);
        Self {
            f1: outcomes.f1(),
            recent_precision: recent.precision(),
            recent_recall: recent.recall(),
            true_positives: outcomes.true_positives,
            false_positives: outcomes.false_positives,
            false_negatives: outcomes.false_negatives,
            alerts,
            alert_rate: decisions.alert_rate(),
            target_alert_rate: policy.and_then(Policy::alert_rate),
            cost_fp: costs.map(|[false_positive, _]| false_positive),
            cost_fn: costs.map(|[_, false_negative]| false_negative),
            cost: decisions.cost(),
            always_yes_cost: costs.map(|costs| outcomes.always(true).cost(costs)),
            always_no_cost: costs.map(|costs| outcomes.always(false).cost(costs)),
        }
    }
}

#[derive(Serialize)]
struct Threshold {
    threshold: f64,
    alert_rate: Option<f64>,
    precision: Option<f64>,
    recall: Option<f64>,
    f1: Option<f64>,
    cost: Option<f64>,
}

#[derive(Serialize)]
struct Multiclass {
    macro_f1: Option<f64>,
    classes: Vec<OneClass>,
    confusion: Vec<Confusion>,
}

#[derive(Serialize)]
struct OneClass {
    class: String,
    rows: u64,
    precision: Option<f64>,
    recall: Option<f64>,
}

#[derive(Serialize)]
struct Confusion {
    label: String,
    prediction: String,
    rows: u64,
}

#[derive(Serialize)]
struct Regression {
    mae: Option<f64>,
    no_change_mae: Option<f64>,
    mean_mae: Option<f64>,
    recent_mae: Option<f64>,
    no_change_recent_mae: Option<f64>,
    mean_recent_mae: Option<f64>,
    rmse: Option<f64>,
    no_change_rmse: Option<f64>,
    mean_rmse: Option<f64>,
    r2: Option<f64>,
    coverage: Option<f64>,
    interval_width: Option<f64>,
    blind_rows: u64,
    informed_mae: Option<f64>,
}

impl<'a> Metrics<'a> {
    pub(super) fn new(learner: &'a str, summary: &Summary, class_names: &[String]) -> Self {
        let (task, Summary { model, no_change, majority, .. }) = (summary.task(), summary);
        Self {
            learner,
            task,
            rows: summary.rows,
            unlabelled_rows: summary.unlabelled_rows,
            recent_rows: summary.recent_rows,
            mistakes: (task != Task::Regression).then_some(Mistakes {
                errors: model.errors,
                error_rate: model.error_rate,
                no_change_error_rate: no_change.error_rate,
                majority_error_rate: majority.error_rate,
                recent_error_rate: model.recent_error_rate,
                no_change_recent_error_rate: no_change.recent_error_rate,
                majority_recent_error_rate: majority.recent_error_rate,
                log_loss: summary.log_loss,
                kappa: model.kappa,
                temporal_kappa: model.temporal_kappa,
            }),
            binary: (task == Task::Binary).then_some(Binary {
                positives: summary.positives,
                auc: summary.auc,
                pr_auc: summary.pr_auc,
                threshold: summary.threshold,
                precision: model.precision,
                recall: model.recall,
                served: summary.decisions.map(Served::new),
            }),
            multiclass: summary.multiclass.as_ref().map(|own| Multiclass::new(own, class_names)),
            regression: summary.regression.as_deref().map(Regression::new),
            beaten_by: summary.beaten_by(),
            drifts: summary.drifts.count(),
            drift_rows: summary.drifts.rows(),
            drift_times: summary.drifts.times(),
            arrivals: summary.arrivals,
        }
    }
}

impl Multiclass {
    fn new(summary: &MulticlassSummary, names: &[String]) -> Self {
        let classes = summary.classes.iter().map(|scores| OneClass {
            class: class_name(names, scores.class),
            rows: scores.rows,
            precision: scores.precision,
            recall: scores.recall,
        });
        let confusion = summary.confusion.iter().map(|&(label, said, rows)| Confusion {
            label: class_name(names, label),
            prediction: class_name(names, said),
            rows,
        });
        let macro_f1 = summary.model.macro_f1;
        Self { macro_f1, classes: classes.collect(), confusion: confusion.collect() }
    }
}

impl Regression {
    fn new(summary: &RegressionSummary) -> Self {
        let RegressionSummary { model, no_change, mean, coverage, width, .. } = summary;
        Self {
            mae: model.mae,
            no_change_mae: no_change.mae,
            mean_mae: mean.mae,
            recent_mae: model.recent_mae,
            no_change_recent_mae: no_change.recent_mae,
            mean_recent_mae: mean.recent_mae,
            rmse: model.rmse,
            no_change_rmse: no_change.rmse,
            mean_rmse: mean.rmse,
            r2: model.r2,
            coverage: *coverage,
            interval_width: *width,
            blind_rows: summary.blind_rows,
            informed_mae: summary.informed_mae,
        }
    }
}

#[derive(Serialize)]
struct Run<'a> {
    #[serde(flatten)]
    metrics: Metrics<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target_coverage: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thresholds: Option<Vec<Threshold>>,
    skipped_rows: u64,
    /// In rows.
    delay: u64,
    delay_seconds: Option<f64>,
    pending_rows: u64,
    clock: Option<Time>,
    #[serde(serialize_with = "by_name")]
    gauges: &'a [Gauge],
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<&'a [crate::Change]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    importance: Option<&'a [crate::Importance]>,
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
        let row = |OperatingPoint { threshold, outcomes, .. }| Threshold {
            threshold,
            alert_rate: outcomes.alert_rate(),
            precision: outcomes.precision(),
            recall: outcomes.recall(),
            f1: outcomes.f1(),
            cost: self.costs().map(|costs| outcomes.cost(costs)),
        };
        let run = Run {
            metrics: Metrics::new(&self.learner, &self.summary, &self.class_names),
            target_coverage: self.target_coverage,
            thresholds: self
                .summary
                .decisions
                .map(|_| self.thresholds().into_iter().map(row).collect()),
            skipped_rows: self.skipped_rows,
            delay,
            delay_seconds,
            pending_rows: self.pending_rows,
            clock: self.clock,
            gauges: &self.gauges,
            changes: self.changes.as_deref(),
            importance: self.importance.as_deref(),
            warnings: self.warnings(),
        };
        run.serialize(out)
    }
}
