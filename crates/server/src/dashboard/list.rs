//! All models, the least healthy first.

use std::sync::Arc;

use report::words::{count, percent, quantity};
use serde::Serialize;
use serde_json::Value;

use super::health::{Health, LEVELS};
use crate::model::{Model, Slot};

/// The script sets all of it as text.
#[derive(Serialize)]
pub struct Line {
    name: String,
    health: Health,
    /// The recent loss, the best baseline's, the labelled rows, the waiting rows and the requests a second.
    figures: [String; 5],
}

pub fn list(models: &[(Arc<Model>, Arc<Value>)]) -> Vec<Line> {
    let line = |(model, status): &(Arc<Model>, Arc<Value>)| {
        let figure = |key: &str| status[key].as_f64();
        let least = |keys: &[&str]| keys.iter().filter_map(|key| figure(key)).reduce(f64::min);
        let of_all_rows = match status["task"].as_str() {
            Some("regression") => {
                [figure("mae"), least(&["no_change_mae", "mean_mae", "median_mae"])]
            }
            Some("multiclass") => {
                [figure("error_rate"), least(&["no_change_error_rate", "majority_error_rate"])]
            }
            _ => [figure("log_loss"), figure("constant_log_loss")],
        };
        let latest = ["loss", "baseline_loss"].map(|key| status["latest"][key].as_f64());
        let spell = if status["task"] == "multiclass" { percent } else { quantity };
        let losses = if latest[0].is_some() { latest } else { of_all_rows }.map(spell);
        let rate = model.traffic.lock().slots().last().map(Slot::requests_a_second);
        let counts = [figure("rows"), figure("pending_rows"), rate];
        let ([own, baseline], [rows, waiting, rate]) =
            (losses, counts.map(|it| count(it.unwrap_or_default().round() as u64)));
        let (name, health) = (model.name.clone(), Health::of(model, status));
        Line { name, health, figures: [own, baseline, rows, waiting, rate] }
    };
    let mut lines: Vec<_> = models.iter().map(line).collect();
    lines.sort_by_key(|line| LEVELS.iter().position(|&level| level == line.health.level));
    lines
}
