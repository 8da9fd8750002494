//! What Prometheus is told.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use driftline::Time;
use parking_lot::Mutex;
use prometheus::core::Collector;
use prometheus::{
    CounterVec, Gauge, GaugeVec, HistogramOpts, HistogramVec, IntCounterVec, Opts, Registry,
    TextEncoder,
};
use serde_json::Value;

use crate::model::Model;
use crate::process::now;

const LATENCY_BINS: [f64; 12] =
    [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0];

/// Each figure of a model: its name, its place in the model's status or one place for each task, and
/// its meaning. A name that ends in `_total` is a counter.
const FIGURES: [(&str, &str, &str); 33] = [
    ("events_total", "/events", "Events in its log, with those no longer kept"),
    ("scored_rows_total", "/rows", "Rows whose predictions have been scored by their labels"),
    ("pending_rows", "/pending_rows", "Rows that wait for their labels"),
    ("expired_rows_total", "/arrivals/expired_rows", "Rows whose waits ended without a label"),
    ("evicted_rows_total", "/arrivals/evicted_rows", "Waits that ended for lack of room"),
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
    ("recent_rows", "/recent_rows", "The labelled rows that the recent figures cover"),
    (
        "recent_loss",
        "/recent_log_loss /recent_mae",
        "The log loss, or in regression the mean absolute error, over the latest 1,000 labels",
    ),
    (
        "constant_recent_loss",
        "/constant_recent_log_loss /mean_recent_mae",
        "That of a constant: the class shares or the mean of all labels",
    ),
    ("recent_mean_prediction", "/recent_mean_prediction", "The mean prediction for those rows"),
    ("recent_mean_label", "/recent_mean_label", "Their label rate, or their mean label"),
    ("waiting_bytes", "/waiting_bytes", "The memory of the rows that wait for their labels"),
    (
        "missing_feature_rows_total",
        "/feed/rows_with_missing_features",
        "Rows that lacked a feature which rows have always had",
    ),
    (
        "unknown_feature_rows_total",
        "/feed/rows_with_unknown_features",
        "Rows with a feature that the model had never met",
    ),
    (
        "challenger_loss_difference",
        "/comparison/later_half/difference",
        "A challenger's loss less its champion's, over the later half of their rows",
    ),
    ("challenger_loss_difference_lower", "/comparison/later_half/interval/0", "Its 95% interval"),
    ("challenger_loss_difference_upper", "/comparison/later_half/interval/1", "Its 95% interval"),
    ("challenger_events_behind", "/comparison/events_behind", "Events that it has yet to take"),
    ("kafka_lag", "/kafka/lag", "Messages that it has yet to read; absent while Kafka is away"),
    ("kafka_refused_messages_total", "/kafka/refused_messages", "Messages that were set aside"),
    ("kafka_lost_messages_total", "/kafka/lost_messages", "Offsets that were deleted unread"),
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

    /// `models` are in the order of their names. `sizes` are the server's, with their meanings.
    pub fn text_with(
        &self,
        models: &[(Arc<Model>, Arc<Value>)],
        sizes: &[(&str, &str, Option<u64>)],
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
        for (name, help, bytes) in sizes.iter().filter_map(|it| Some((it.0, it.1, it.2?))) {
            let gauge = Gauge::new(format!("driftline_{name}"), help)?;
            gauge.set(bytes as f64);
            all.register(Box::new(gauge))?;
        }
        for (name, places, help) in FIGURES {
            let read = |_: &Model, status: &Value| {
                places.split(' ').find_map(|place| status.pointer(place)?.as_f64())
            };
            all.register(of_models(name, help, &read)?)?;
        }
        let help = "Since the newest label was learned, or before any since the first event";
        all.register(of_models("label_age_seconds", help, &|_, status| label_age(status))?)?;
        let requests = |model: &Model, _: &Value| Some(model.traffic.lock().requests as f64);
        all.register(of_models("requests_total", "Requests of events", &requests)?)?;
        let refusals = |model: &Model, _: &Value| Some(model.traffic.lock().refusals as f64);
        all.register(of_models("refusals_total", "Those that were refused", &refusals)?)?;
        let is_up = |_: &Model, status: &Value| Some(f64::from(status.get("error").is_none()));
        all.register(of_models("up", "Whether it has been loaded from the disk", &is_up)?)?;
        let queued = |model: &Model, _: &Value| Some(model.queued_requests() as f64);
        all.register(of_models("queued_requests", "Requests that wait their turn", &queued)?)?;
        TextEncoder::new().encode_to_string(&all.gather())
    }
}

fn label_age(status: &Value) -> Option<f64> {
    let feed = &status["feed"];
    let since: Time =
        feed["last_label_at"].as_str().or(feed["first_event_at"].as_str())?.parse().ok()?;
    Some((now().unix_micros() - since.unix_micros()).max(0) as f64 / 1e6)
}
