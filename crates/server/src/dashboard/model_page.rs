//! One model: its verdict, the first screen of its report, what only a server has, and the rest.

use report::words::{count, quantity};
use report::{Page, Section, Table};
use serde_json::{Value, json};

use super::feed::add_feed;
use super::health::Health;
use crate::model::Model;
use crate::store::Snapshot;

/// Each section's heading, as text, and its HTML.
pub fn model_page(
    model: &Model,
    status: &Value,
    mut report: Vec<Section>,
    challengers: &[&Value],
    snapshots: &[Snapshot],
) -> Vec<[String; 2]> {
    let (mut above, health) = (Page::new(""), Health::of(model, status));
    above.verdict(health.level, &health.headline, &health.reason);
    add_feed(&mut above, model, status);
    add_comparisons(&mut above, challengers);
    let (mut sections, mut below) = (above.into_sections(), Page::new(""));
    sections.splice(1..1, report.extract_if(.., |section| section.heading.is_empty()));
    add_snapshots(&mut below, snapshots);
    let all = sections.into_iter().chain(report).chain(below.into_sections());
    all.map(|Section { heading, html }| [heading, html]).collect()
}

fn add_comparisons(page: &mut Page, challengers: &[&Value]) {
    page.heading("Challenger");
    for status in challengers {
        let comparison = &status["comparison"];
        let [name, champion] =
            [&status["name"], &comparison["champion"]].map(|it| it.as_str().unwrap_or_default());
        let standing = match comparison["better"].as_str() {
            Some("challenger") => "does better than",
            Some(_) => "does worse than",
            None => "cannot yet be told from",
        };
        let metric = if comparison["metric"] == "mae" { "mean absolute error" } else { "log loss" };
        let behind = count(comparison["events_behind"].as_u64().unwrap_or_default());
        let mut table = Table::new([metric, "rows", champion, name, "difference", "95% interval"]);
        for (which, losses) in [("the later half", &comparison["later_half"]), ("all", comparison)]
        {
            let figure = |value: &Value| quantity(value.as_f64());
            let interval = [0, 1].map(|end| figure(&losses["interval"][end])).join(" to ");
            let rows = count(losses["rows"].as_u64().unwrap_or_default());
            let means =
                ["champion_loss", "challenger_loss", "difference"].map(|it| figure(&losses[it]));
            table.push([which.to_owned(), rows].into_iter().chain(means).chain([interval]));
        }
        page.paragraph(&format!(
            "The challenger `{name}` {standing} its champion `{champion}`, on the same rows. It is \
             {behind} events behind."
        ))
        .table(&table);
    }
}

fn add_snapshots(page: &mut Page, snapshots: &[Snapshot]) {
    page.heading("Snapshots");
    if snapshots.is_empty() {
        page.paragraph("None has been taken yet. The log has every event.");
        return;
    }
    let mut table = Table::new(["after event", "taken, UTC", "why"]);
    for Snapshot { event, time, reason } in snapshots {
        let why = json!(reason).as_str().unwrap_or_default().replace('_', " ");
        table.push([event.to_string(), time.to_string(), why]);
    }
    page.paragraph("The model can go back to any of these.").table(&table);
}
