//! What the dashboard shows. It is drawn here, by the code that draws reports, and the page's
//! script only fetches it.

use std::sync::Arc;
use std::time::Duration;

use driftline::Delay;
use driftline::frontend::live::DELAY_BINS;
use report::words::{count, percent, quantity};
use report::{Axis, Bars, Chart, Page, Series, Table};
use serde::Serialize;
use serde_json::Value;

use crate::model::{Drawing, Model, Slot, State};

pub const SCRIPT: &str = include_str!("script.js");

pub fn frame() -> String {
    include_str!("frame.html").replace("/* the style of reports */", Page::STYLE)
}

/// The rows of a table of all models, as HTML.
pub fn overview(models: &[(Arc<Model>, Arc<Value>)]) -> String {
    let mut table = Table::new([
        "model",
        "task",
        "recent error",
        "no-change",
        "scored",
        "waiting",
        "requests/s",
    ]);
    for (model, status) in models {
        let number = |key: &str| status[key].as_u64().map(count).unwrap_or_default();
        let error = |whose: &str| match status.get(format!("{whose}recent_mae")) {
            Some(mae) => quantity(mae.as_f64()),
            None => percent(status[format!("{whose}recent_error_rate")].as_f64()),
        };
        let rate = model.traffic.lock().slots().last().map(Slot::requests_a_second);
        table.push([
            model.name.clone(),
            status["task"].as_str().unwrap_or("unavailable").to_owned(),
            error(""),
            error("no_change_"),
            number("rows"),
            number("pending_rows"),
            count(rate.unwrap_or_default().round() as u64),
        ]);
    }
    table.html()
}

#[derive(Serialize)]
pub struct ModelView {
    /// A caption and a figure each, as text.
    tiles: Vec<(&'static str, String)>,
    /// HTML.
    body: String,
}

/// One model, with figures `width` pixels wide.
pub fn model(state: &mut State, slots: &[Slot], width: f64) -> ModelView {
    let new_page = || Page::new("").with_figure_width(width);
    let (mut above, mut below) = (new_page(), new_page());
    for warning in state.warnings() {
        above.warning(&format!("Warning: {warning}."));
    }
    let engine = state.live.engine();
    let (report, latest) = (engine.report(), slots.last());
    state.drawing.take_if(|drawing| drawing.is_stale(width));
    let drawn = if report.summary.rows == 0 {
        "<p>No label has been learned yet. Scores and figures come with the first.</p>"
    } else {
        &state.drawing.get_or_insert_with(|| Drawing::of(engine, width)).html
    };
    add_label_delays(&mut below, state.live.label_delays());
    add_traffic(&mut below, slots);
    let arrivals = report.summary.arrivals;
    let latency = latest.and_then(|slot| slot.latency(0.99));
    let tiles = vec![
        ("rows scored", count(report.summary.rows)),
        ("waiting for a label", count(report.pending_rows)),
        ("waits expired", count(arrivals.expired_rows)),
        ("labels too late", count(arrivals.late_labels)),
        ("requests a second", count(latest.map_or(0.0, Slot::requests_a_second).round() as u64)),
        ("p99 latency", latency.map_or("–".to_owned(), |ms| format!("{ms:.1} ms"))),
    ];
    ModelView { tiles, body: above.into_body() + drawn + &below.into_body() }
}

fn add_label_delays(page: &mut Page, counts: &[u64]) {
    let is_used = |&count: &u64| count > 0;
    let (Some(first), Some(last)) =
        (counts.iter().position(is_used), counts.iter().rposition(is_used))
    else {
        return;
    };
    let end = |bin: usize| Delay::Time(Duration::from_secs(DELAY_BINS[bin].into()));
    let name = |bin: usize| match bin {
        0 => format!("up to {}", end(0)),
        _ if bin == DELAY_BINS.len() => format!("over {}", end(bin - 1)),
        _ => format!("{} to {}", end(bin - 1), end(bin)),
    };
    let total = counts.iter().sum::<u64>() as f64;
    let bars =
        (first..=last).map(|bin| (name(bin), (1000.0 * counts[bin] as f64 / total).round() / 10.0));
    page.heading("Label delays").figure(Bars::new("Labels by time after their rows, %", bars));
}

fn add_traffic(page: &mut Page, slots: &[Slot]) {
    if slots.len() < 2 {
        return;
    }
    let series = |name, read: fn(&Slot) -> Option<f64>| {
        Series::new(
            name,
            slots.iter().map(|slot| (slot.start as f64, read(slot).unwrap_or(f64::NAN))),
        )
    };
    let chart =
        |title, unit| Chart::new(title, Axis::new("UTC").time(), Axis::new(unit).including(0.0));
    let rate = chart("Requests in the last ten minutes", "a second")
        .line(series("", |slot| Some(slot.requests_a_second())));
    let latency = chart("Latency, with the write to disk", "ms")
        .marked_line(series("median", |slot| slot.latency(0.5)))
        .marked_line(series("p99", |slot| slot.latency(0.99)));
    page.heading("Traffic").figure(rate).figure(latency);
}
