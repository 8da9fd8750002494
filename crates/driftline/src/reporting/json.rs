//! The report for a program. Its keys are a promise: add to them, and never rename or remove one.

use eval::{
    Decisions, Health, MulticlassSummary, OperatingPoint, Policy, RegressionSummary, Summary,
};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use stream_core::{Delay, Gauge, Task};

use super::{Report, class_name};

/// The keys that a run and a comparison share. A score that is undefined is null.
pub(super) fn add_metrics<M: SerializeMap>(
    map: &mut M,
    summary: &Summary,
    class_names: &[String],
) -> Result<(), M::Error> {
    map.serialize_entry("task", &summary.task())?;
    map.serialize_entry("rows", &summary.rows)?;
    map.serialize_entry("unlabelled_rows", &summary.unlabelled_rows)?;
    map.serialize_entry("recent_rows", &summary.recent_rows)?;
    if summary.task() != Task::Regression {
        add_mistakes(map, summary)?;
    }
    if summary.task() == Task::Binary {
        add_binary(map, summary)?;
    }
    summary.multiclass.iter().try_for_each(|own| add_multiclass(map, own, class_names))?;
    summary.regression.iter().try_for_each(|own| add_regression(map, own))?;
    map.serialize_entry("beaten_by", &summary.beaten_by())?;
    map.serialize_entry("drifts", &summary.drifts.count())?;
    map.serialize_entry("drift_rows", &summary.drifts.rows())?;
    map.serialize_entry("drift_times", &summary.drifts.times())?;
    map.serialize_entry("arrivals", &summary.arrivals)
}

/// For two classes and for many.
fn add_mistakes<M: SerializeMap>(map: &mut M, summary: &Summary) -> Result<(), M::Error> {
    let Summary { model, no_change, majority, .. } = summary;
    map.serialize_entry("errors", &model.errors)?;
    map.serialize_entry("error_rate", &model.error_rate)?;
    map.serialize_entry("no_change_error_rate", &no_change.error_rate)?;
    map.serialize_entry("majority_error_rate", &majority.error_rate)?;
    map.serialize_entry("recent_error_rate", &model.recent_error_rate)?;
    map.serialize_entry("no_change_recent_error_rate", &no_change.recent_error_rate)?;
    map.serialize_entry("majority_recent_error_rate", &majority.recent_error_rate)?;
    map.serialize_entry("log_loss", &summary.log_loss)?;
    map.serialize_entry("kappa", &model.kappa)?;
    map.serialize_entry("temporal_kappa", &model.temporal_kappa)
}

fn add_binary<M: SerializeMap>(map: &mut M, summary: &Summary) -> Result<(), M::Error> {
    map.serialize_entry("positives", &summary.positives)?;
    map.serialize_entry("auc", &summary.auc)?;
    map.serialize_entry("pr_auc", &summary.pr_auc)?;
    map.serialize_entry("threshold", &summary.threshold)?;
    map.serialize_entry("precision", &summary.model.precision)?;
    map.serialize_entry("recall", &summary.model.recall)?;
    summary.decisions.map_or(Ok(()), |decisions| add_served(map, decisions))
}

fn add_served<M: SerializeMap>(map: &mut M, decisions: Decisions) -> Result<(), M::Error> {
    let Decisions { policy, alerts, outcomes, recent, .. } = decisions;
    let costs = policy.and_then(Policy::costs);
    map.serialize_entry("f1", &outcomes.f1())?;
    map.serialize_entry("recent_precision", &recent.precision())?;
    map.serialize_entry("recent_recall", &recent.recall())?;
    map.serialize_entry("true_positives", &outcomes.true_positives)?;
    map.serialize_entry("false_positives", &outcomes.false_positives)?;
    map.serialize_entry("false_negatives", &outcomes.false_negatives)?;
    map.serialize_entry("alerts", &alerts)?;
    map.serialize_entry("alert_rate", &decisions.alert_rate())?;
    map.serialize_entry("target_alert_rate", &policy.and_then(Policy::alert_rate))?;
    map.serialize_entry("cost_fp", &costs.map(|[false_positive, _]| false_positive))?;
    map.serialize_entry("cost_fn", &costs.map(|[_, false_negative]| false_negative))?;
    map.serialize_entry("cost", &decisions.cost())?;
    map.serialize_entry("always_yes_cost", &costs.map(|costs| outcomes.always(true).cost(costs)))?;
    map.serialize_entry("always_no_cost", &costs.map(|costs| outcomes.always(false).cost(costs)))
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

fn add_multiclass<M: SerializeMap>(
    map: &mut M,
    summary: &MulticlassSummary,
    names: &[String],
) -> Result<(), M::Error> {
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
    map.serialize_entry("macro_f1", &summary.model.macro_f1)?;
    map.serialize_entry("classes", &classes.collect::<Vec<_>>())?;
    map.serialize_entry("confusion", &confusion.collect::<Vec<_>>())
}

fn add_regression<M: SerializeMap>(
    map: &mut M,
    summary: &RegressionSummary,
) -> Result<(), M::Error> {
    let RegressionSummary { model, no_change, mean, .. } = summary;
    map.serialize_entry("mae", &model.mae)?;
    map.serialize_entry("no_change_mae", &no_change.mae)?;
    map.serialize_entry("mean_mae", &mean.mae)?;
    map.serialize_entry("recent_mae", &model.recent_mae)?;
    map.serialize_entry("no_change_recent_mae", &no_change.recent_mae)?;
    map.serialize_entry("mean_recent_mae", &mean.recent_mae)?;
    map.serialize_entry("rmse", &model.rmse)?;
    map.serialize_entry("no_change_rmse", &no_change.rmse)?;
    map.serialize_entry("mean_rmse", &mean.rmse)?;
    map.serialize_entry("r2", &model.r2)?;
    map.serialize_entry("coverage", &summary.coverage)?;
    map.serialize_entry("interval_width", &summary.width)?;
    map.serialize_entry("pinball_loss", &summary.pinball_loss)?;
    map.serialize_entry("pinball_levels", &summary.pinball_levels)?;
    map.serialize_entry("median_prediction_mae", &summary.median_prediction_mae)?;
    map.serialize_entry("blind_rows", &summary.blind_rows)?;
    map.serialize_entry("informed_mae", &summary.informed_mae)
}

fn add_health<M: SerializeMap>(map: &mut M, health: Health, task: Task) -> Result<(), M::Error> {
    if task != Task::Regression {
        map.serialize_entry("recent_log_loss", &health.recent_log_loss)?;
        map.serialize_entry("constant_log_loss", &health.constant_log_loss)?;
        map.serialize_entry("constant_recent_log_loss", &health.constant_recent_log_loss)?;
    }
    if task == Task::Regression {
        map.serialize_entry("median_mae", &health.median_mae)?;
    }
    if task != Task::Multiclass {
        map.serialize_entry("recent_mean_prediction", &health.recent_mean_prediction)?;
        map.serialize_entry("recent_mean_label", &health.recent_mean_label)?;
    }
    Ok(())
}

#[derive(Serialize)]
struct Latest {
    first_row: u64,
    last_row: u64,
    loss: f64,
    baseline_loss: f64,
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

struct ByName<'a>(&'a [Gauge]);

impl Serialize for ByName<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|gauge| (gauge.name, gauge.value)))
    }
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (delay_rows, delay_seconds) = match self.timing.delay {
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
        let mut map = out.serialize_map(None)?;
        map.serialize_entry("learner", &self.learner)?;
        map.serialize_entry("leaks", &self.leaks)?;
        add_metrics(&mut map, &self.summary, &self.class_names)?;
        map.serialize_entry("verdict", &self.verdict())?;
        if self.cohorts.is_some() {
            let latest =
                self.latest.zip(self.latest_losses()).map(|(own, [loss, baseline_loss])| Latest {
                    first_row: own.first_row,
                    last_row: own.last_row(),
                    loss,
                    baseline_loss,
                });
            map.serialize_entry("latest", &latest)?;
        }
        add_health(&mut map, self.health, self.summary.task())?;
        if let Some(share) = &self.target_coverage {
            map.serialize_entry("target_coverage", share)?;
        }
        if self.summary.decisions.is_some() {
            let thresholds: Vec<_> = self.thresholds().into_iter().map(row).collect();
            map.serialize_entry("thresholds", &thresholds)?;
        }
        map.serialize_entry("skipped_rows", &self.skipped_rows)?;
        map.serialize_entry("delay", &delay_rows)?;
        map.serialize_entry("delay_seconds", &delay_seconds)?;
        map.serialize_entry("pending_rows", &self.pending_rows)?;
        map.serialize_entry("clock", &self.clock)?;
        map.serialize_entry("gauges", &ByName(&self.gauges))?;
        map.serialize_entry("treatments", &self.treatments)?;
        if let Some(changes) = &self.changes {
            map.serialize_entry("changes", changes)?;
        }
        if let Some(segments) = &self.segments {
            map.serialize_entry("segments", segments)?;
        }
        if let Some(familiarity) = &self.familiarity {
            map.serialize_entry("familiarity", familiarity)?;
        }
        if let Some(importance) = &self.importance {
            map.serialize_entry("importance", importance)?;
        }
        map.serialize_entry("warnings", &self.warnings())?;
        map.end()
    }
}
