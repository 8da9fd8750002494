//! How a model stands, a line at a time.

use eval::{DriftLog, Timing};
use report::words::{count, counted, decimal};
use stream_core::{Arrival, Delay, Gauge, Task};

use crate::Model;

const DRIFTS_SHOWN: usize = 10;
const TIMED_DRIFTS_SHOWN: usize = 3;

pub(super) fn quoted(name: &str) -> String {
    format!("`{}`", name.escape_debug().take(80).collect::<String>())
}

pub(super) fn is_prompt(model: &Model) -> bool {
    model.prequential.timing() == Timing::default()
        && model.schema.arrival() == Arrival::AfterDelay
        && model.prequential.rows_pending() == 0
}

/// How labels come, and how many are awaited.
pub fn timing_line(model: &Model) -> String {
    let (timing, arrival) = (model.prequential.timing(), model.schema.arrival());
    let pending_rows = model.prequential.rows_pending() as u64;
    let spelled = |target: f64| match model.task() {
        Task::Multiclass => format!("`{}`", model.schema.label_text(target).escape_debug()),
        _ => target.to_string(),
    };
    let length = |delay| match delay {
        Delay::Rows(rows) => counted(rows, "row"),
        time => time.to_string(),
    };
    let way = match arrival {
        Arrival::AtLabelTime => "at their label times".to_owned(),
        _ if timing.delay != Delay::NONE => format!("{} late", length(timing.delay)),
        Arrival::AfterDelay if pending_rows == 0 || timing.labels_every.is_some() => {
            "at once".to_owned()
        }
        _ => "by id".to_owned(),
    };
    let way = timing
        .labels_every
        .iter()
        .fold(way, |way, &it| format!("{way}, handed over every {}", length(it)));
    let wait = timing.wait.map(|wait| match timing.default_label {
        Some(label) => format!(", awaited for {} and then {}", length(wait), spelled(label)),
        None => format!(", awaited for {}", length(wait)),
    });
    format!("{way}{}, {} still to come", wait.unwrap_or_default(), count(pending_rows))
}

/// How often drift was signalled, and the latest rows with their times.
pub fn drift_line(drifts: &DriftLog) -> String {
    let times = drifts.times();
    let most = if times.iter().any(Option::is_some) { TIMED_DRIFTS_SHOWN } else { DRIFTS_SHOWN };
    let latest = drifts.rows().into_iter().zip(&times).skip(times.len().saturating_sub(most));
    let shown: Vec<String> = latest
        .map(|(row, time)| {
            time.map_or_else(|| row.to_string(), |time| format!("{row} ({})", time.to_the_second()))
        })
        .collect();
    match drifts.count() {
        0 => "never".to_owned(),
        1 => format!("once, at row {}", shown.concat()),
        times => {
            let which = if times > shown.len() as u64 { "most recently " } else { "" };
            format!("{} times, {which}at rows {}", count(times), shown.join(", "))
        }
    }
}

/// The name and value of each reading.
pub fn gauge_lines(gauges: &[Gauge]) -> impl Iterator<Item = (String, String)> {
    gauges.iter().map(|gauge| {
        let whole = gauge.value >= 100.0 || (gauge.value >= 0.0 && gauge.value.fract() == 0.0);
        let value =
            if whole { count(gauge.value.round() as u64) } else { decimal(Some(gauge.value)) };
        (gauge.name.replace('_', " "), value)
    })
}
