//! A served model's verdict, with what only the server knows.

use report::words::count;
use serde::Serialize;
use serde_json::Value;

use crate::model::Model;

/// The share of recent requests that may be refused.
const MOST_REFUSED: f64 = 0.01;
pub const LEVELS: [&str; 4] = ["bad", "watch", "unknown", "good"];

#[derive(Serialize)]
pub struct Health {
    pub level: &'static str,
    pub headline: String,
    pub reason: String,
}

impl Health {
    pub fn of(model: &Model, status: &Value) -> Self {
        let bad =
            |headline: &str, reason| Self { level: "bad", headline: headline.to_owned(), reason };
        if let Some(error) = status["error"].as_str() {
            return bad("It cannot answer", format!("The server says: {error}."));
        }
        if let Some(problem) = status["kafka"]["problem"].as_str() {
            return bad("Its topics need a look", format!("The server says: {problem}."));
        }
        let traffic = model.traffic.lock();
        let [requests, refused] = traffic.latest_refusals();
        if refused as f64 > MOST_REFUSED * requests as f64 {
            let [requests, refused] = [requests, refused].map(count);
            let why = traffic.last_refusal.as_deref().unwrap_or_default();
            let reason = format!(
                "{refused} of the latest {requests} were refused. The last was told: {why}."
            );
            return bad("Requests are being refused", reason);
        }
        let text = |key: &str| status["verdict"][key].as_str().unwrap_or_default().to_owned();
        let level = LEVELS.into_iter().find(|&level| level == text("level")).unwrap_or("unknown");
        Self { level, headline: text("headline"), reason: text("reason") }
    }
}
