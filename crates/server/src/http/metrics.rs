//! What Prometheus is told.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use parking_lot::Mutex;
use prometheus::core::Collector;
use prometheus::{
    CounterVec, Gauge, GaugeVec, HistogramOpts, HistogramVec, IntCounterVec, Opts, Registry,
    TextEncoder,
};
use serde_json::Value;

use crate::model::Model;

const LATENCY_BINS: [f64; 12] =
    [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0];

/// Each figure of a model: its name, its place in the model's status, and its meaning. A name that
/// ends in `_total` is a counter.
const FIGURES: [(&str, &str, &str); 18] = [
    ("events_total", "/events", "Events in its log, with those no longer kept"),
    ("scored_rows_total", "/rows", "Rows whose predictions have been scored by their labels"),
    ("pending_rows", "/pending_rows", "Rows that wait for their labels"),
    ("expired_rows_total", "/arrivals/expired_rows", "Rows whose waits ended without a label"),
    ("evicted_rows_total", "/arrivals/evicted_rows", "Waits that the limit on waiting rows ended"),
    ("late_labels_total", "/arrivals/late_labels", "Labels that came after the wait"),
    ("duplicate_labels_total", "/arrivals/duplicate_labels", "Labels that their ids had already"),
    ("corrected_labels_total", "/arrivals/corrected_labels", "Labels that replaced another"),
    ("unmatched_labels", "/arrivals/unmatched_labels", "Labels whose rows have not come"),
    ("drifts_total", "/drifts", "Drifts that the learner has signalled"),
    ("error_ratio", "/error_rate", "The error rate"),
    ("recent_error_ratio", "/recent_error_rate", "The same, over the latest 1,000 labels"),
    (
        "no_change_recent_error_ratio",
        "/no_change_recent_error_rate",
        "That of the no-change baseline",
    ),
    ("log_loss", "/log_loss", "The mean log loss of the predictions"),
    ("mae", "/mae", "The mean absolute error of the forecasts"),
    ("recent_mae", "/recent_mae", "The same, over the latest 1,000 labels"),
    ("no_change_recent_mae", "/no_change_recent_mae", "That of the no-change baseline"),
    ("coverage_ratio", "/coverage", "The share of labels within their intervals"),
];

pub struct Requests {
    counts: IntCounterVec,
    latencies: HistogramVec,
    /// By the figure's name, and then by the model's.
    tallies: Mutex<HashMap<String, HashMap<String, Tally>>>,
}

/// The rises of a count that falls when its model goes back to another state.
#[derive(Clone, Copy, Default)]
struct Tally {
    latest: f64,
    total: f64,
}

impl Tally {
    fn after(self, count: f64) -> Self {
        Self { latest: count, total: self.total + (count - self.latest).max(0.0) }
    }
}

impl Requests {
    pub fn new() -> Self {
        let counts = Opts::new("driftline_requests_total", "Requests that were answered");
        let latencies =
            HistogramOpts::new("driftline_request_duration_seconds", "The time to an answer");
        Self {
            counts: IntCounterVec::new(counts, &["route", "status"]).expect("the names are valid"),
            latencies: HistogramVec::new(latencies.buckets(LATENCY_BINS.into()), &["route"])
                .expect("the names are valid"),
            tallies: Mutex::default(),
        }
    }

    pub fn record(&self, route: &str, status: StatusCode, latency: Duration) {
        self.counts.with_label_values(&[route, status.as_str()]).inc();
        self.latencies.with_label_values(&[route]).observe(latency.as_secs_f64());
    }

    /// `models` are in the order of their names.
    pub fn text_with(
        &self,
        models: &[(Arc<Model>, Arc<Value>)],
        wal_bytes: u64,
    ) -> prometheus::Result<String> {
        let of_models = |name: &str, help: &str, read: &dyn Fn(&Model, &Value) -> Option<f64>| {
            let options = Opts::new(format!("driftline_model_{name}"), help);
            let values = models
                .iter()
                .filter_map(|(model, status)| Some(([&model.name], read(model, status)?)));
            if name.ends_with("_total") {
                let counters = CounterVec::new(options, &["model"])?;
                let mut tallies = self.tallies.lock();
                let tallies = tallies.entry(name.to_owned()).or_default();
                tallies.retain(|name, _| {
                    models.binary_search_by_key(&name, |(model, _)| &model.name).is_ok()
                });
                for (model, count) in values {
                    let tally = tallies.entry(model[0].clone()).or_default();
                    *tally = tally.after(count);
                    counters.with_label_values(&model).inc_by(tally.total);
                }
                return prometheus::Result::<Box<dyn Collector>>::Ok(Box::new(counters));
            }
            let gauges = GaugeVec::new(options, &["model"])?;
            values.for_each(|(name, value)| gauges.with_label_values(&name).set(value));
            Ok(Box::new(gauges))
        };
        let all = Registry::new();
        all.register(Box::new(self.counts.clone()))?;
        all.register(Box::new(self.latencies.clone()))?;
        let wal = Gauge::new("driftline_wal_bytes", "The size of driftline.db-wal")?;
        wal.set(wal_bytes as f64);
        all.register(Box::new(wal))?;
        for (name, place, help) in FIGURES {
            all.register(of_models(name, help, &|_, status| status.pointer(place)?.as_f64())?)?;
        }
        let is_up = |_: &Model, status: &Value| Some(f64::from(status.get("error").is_none()));
        all.register(of_models("up", "Whether it has been loaded from the disk", &is_up)?)?;
        let queued = |model: &Model, _: &Value| Some(model.queued_requests() as f64);
        all.register(of_models("queued_requests", "Requests that wait their turn", &queued)?)?;
        TextEncoder::new().encode_to_string(&all.gather())
    }
}
