//! How a model's events come.

use std::time::Duration;

use driftline::Delay;
use driftline::frontend::live::DELAY_BINS;
use report::words::{bytes, count};
use report::{Axis, Bars, Cell, Chart, Page, Series, Table};
use serde_json::Value;

use crate::model::{Model, Slot};

const NAMES_SHOWN: usize = 5;

pub fn add_feed(page: &mut Page, model: &Model, status: &Value) {
    let (slots, requests, refusals, last_refusal) = {
        let traffic = model.traffic.lock();
        (traffic.slots(), traffic.requests, traffic.refusals, traffic.last_refusal.clone())
    };
    let number = |place: &str| status.pointer(place).and_then(Value::as_u64).unwrap_or_default();
    let time = |key: &str| status["feed"][key].as_str().and_then(|time| time.get(..19));
    let tile =
        |caption: &str, figure: u64, beside: String| [caption.to_owned(), count(figure), beside];
    let p99 = slots.last().and_then(|slot| slot.latency(0.99));
    let p99 = p99.map(|ms| format!("; p99 now {ms:.1} ms")).unwrap_or_default();
    let last_label =
        time("last_label_at").map_or("none yet".to_owned(), |at| format!("the last at {at} UTC"));
    let mut tiles = vec![
        tile("requests since the start", requests, format!("{} refused{p99}", count(refusals))),
        tile("rows waiting for a label", number("/pending_rows"), bytes(number("/waiting_bytes"))),
        tile("labels scored", number("/rows"), last_label),
    ];
    let kafka = |key: &str| {
        status["kafka"][key].as_str().map(|it| format!("the last: {it}")).unwrap_or_default()
    };
    if status["kafka"].is_object() {
        let lag = status["kafka"]["lag"]
            .as_u64()
            .map_or("the lag is unknown".to_owned(), |lag| format!("{} to go", count(lag)));
        tiles.insert(0, tile("messages from Kafka", number("/kafka/messages"), lag));
    }
    page.heading("Feed").tiles(tiles);

    let names = |key: &str| {
        let mut all: Vec<_> = status["feed"][key].as_object().into_iter().flatten().collect();
        all.sort_by_key(|(_, rows)| std::cmp::Reverse(rows.as_u64()));
        let shown = all.iter().take(NAMES_SHOWN).map(|(name, _)| format!("`{name}`"));
        shown.collect::<Vec<_>>().join(", ")
    };
    let mishaps = [
        (
            "requests refused",
            refusals,
            last_refusal.map(|why| format!("the last: {why}")).unwrap_or_default(),
        ),
        ("messages set aside", number("/kafka/refused_messages"), kafka("last_refusal")),
        (
            "messages deleted before they were read",
            number("/kafka/lost_messages"),
            kafka("last_loss"),
        ),
        ("labels that matched no row", number("/arrivals/unmatched_labels"), String::new()),
        ("labels that came after the wait", number("/arrivals/late_labels"), String::new()),
        ("waits that ended with no label", number("/arrivals/expired_rows"), String::new()),
        ("waits cut short for lack of room", number("/arrivals/evicted_rows"), String::new()),
        (
            "rows that lacked a feature",
            number("/feed/rows_with_missing_features"),
            names("missing_features"),
        ),
        (
            "rows with an unknown feature",
            number("/feed/rows_with_unknown_features"),
            names("unknown_features"),
        ),
    ];
    let mut table = Table::new(["what went amiss", "times", ""]);
    let happened: Vec<_> = mishaps.iter().filter(|(_, times, _)| *times > 0).collect();
    for (what, times, detail) in &happened {
        table.push([what.into(), count(*times).into(), Cell::prose(detail)]);
    }
    if happened.is_empty() {
        page.paragraph(
            "No request was refused, no label was unmatched or late, and no feature was missing.",
        );
    } else {
        page.table(&table);
    }
    let delays = status["label_delays"].as_array().into_iter().flatten();
    add_label_delays(page, &delays.filter_map(|bin| bin["labels"].as_u64()).collect::<Vec<_>>());
    add_traffic(page, &slots);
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
    page.subheading("Label delays")
        .fitted_figure(Bars::new("Labels by time after their rows, %", bars));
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
    page.subheading("Traffic").chart(rate).chart(latency);
}
