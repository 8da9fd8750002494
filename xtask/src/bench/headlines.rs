//! The figures that help someone choose a tool and size a job.

use report::{Bars, Figure, Table};

use super::figures::{spread, three_digits};
use super::records::Records;
use super::scaling_jobs::{CATEGORIES, COLUMNS, IMPORTANCE, SERIES, sizes};
use super::series_jobs::{SETS, UPDATES, WEEKLY};
use super::server_jobs::{ARRAYS, KAFKA, LATENCY, MODELS, REQUESTS, SPARK};
use super::targets::{
    A_SECOND, CPU_SECONDS, MILLISECONDS, Measure, PEAK_MB, SECONDS, SECONDS_PER_ROW, median,
    over_tables, ratios,
};
use super::task_jobs::{FOREST, LENGTHS, LIGHTGBM, SCORING, TABLE, pipe_of};

/// A job, what does it on either side, and how many times as long the other tool takes.
struct Headline {
    job: &'static str,
    ours: &'static str,
    peer: &'static str,
    figures: Vec<f64>,
}

/// Beside tools that fit afresh or keep an ensemble, and then beside the other online learners.
fn headlines(records: &Records) -> [Vec<Headline>; 2] {
    let tables = |job, peer, tool| Headline {
        job,
        ours: "auto",
        peer,
        figures: over_tables(records, [tool, "auto"], CPU_SECONDS),
    };
    let one = |job, [ours, peer]: [&'static str; 2], work, tools: [&str; 2]| {
        let [below, above] = tools.map(|tool| records.of(work, tool));
        let has_rows = below.iter().chain(&above).all(|run| run.rows > 0);
        let measure = if has_rows { SECONDS_PER_ROW } else { SECONDS };
        Headline { job, ours, peer, figures: ratios(&above, &below, measure).0 }
    };
    let intrusion =
        |ours| one("A large sparse file", [ours, "Vowpal Wabbit"], "Intrusion x10", [ours, "vw"]);
    [
        vec![
            tables("Real tables, CPU time", "LightGBM, retrained", LIGHTGBM),
            tables("Multiclass tables, CPU time", "MOA's random forest", FOREST),
            one("Six sets of series", ["forecast", "AutoETS"], SETS, ["driftline", "AutoETS"]),
        ],
        vec![
            one("Six sets of series", ["forecast", "LightGBM"], SETS, ["driftline", "LightGBM"]),
            one(
                "Scoring a million flights",
                ["predict", "LightGBM"],
                SCORING[0].0,
                ["auto", "LightGBM"],
            ),
            intrusion("ftrl-adp"),
            intrusion("auto-fast"),
            intrusion("auto"),
            one(
                "Python dicts",
                ["auto-fast", "River"],
                "Electricity in memory",
                ["auto-fast, dicts", "River's FTRL"],
            ),
            one("HTTP", ["auto", "River"], REQUESTS, ["auto", "River behind uvicorn"]),
            one("Kafka", ["auto-fast", "River"], KAFKA, ["auto-fast", "River"]),
            one("Spark", ["auto-fast", "River"], SPARK, ["auto-fast", "River"]),
        ],
    ]
}

pub fn table(records: &Records) -> Table {
    let mut table = Table::new(["job", "driftline", "the other tool", "times as fast", "range"]);
    for Headline { job, ours, peer, figures } in headlines(records).into_iter().flatten() {
        let Some((middle, range)) = spread(figures) else { continue };
        table.push([job.to_owned(), ours.to_owned(), peer.to_owned(), three_digits(middle), range]);
    }
    table
}

pub fn figure(records: &Records) -> String {
    let bar = |Headline { job, ours, peer, mut figures }| {
        Some((format!("{job}: {ours} / {peer}"), median(&mut figures)?))
    };
    let titles = ["The largest gains", "The others, on a scale of their own; below 1 is slower"];
    let panels = titles
        .into_iter()
        .zip(headlines(records))
        .map(|(title, own)| Bars::new(title, own.into_iter().filter_map(bar)));
    Figure::grid("Times as fast as the other tool", 1, panels).svg()
}

pub fn sizing(records: &Records) -> Table {
    let flights = format!("{TABLE}flights");
    let figures: [(&str, &str, &str, Measure); 9] = [
        ("run on 327,346 flights with late labels: rows a second", &flights, "auto", A_SECOND),
        ("the same: peak MB", &flights, "auto", PEAK_MB),
        ("predict on a million flights: seconds", SCORING[0].0, "auto", SECONDS),
        ("serve, one event a request: requests a second", LATENCY, "auto at its peak", A_SECOND),
        (
            "the same at half that load: p99, ms",
            LATENCY,
            "auto's p99 at half its peak",
            MILLISECONDS,
        ),
        ("serve, arrays of 500: events a second", ARRAYS, "auto", A_SECOND),
        ("serve, 1,000 models of 1,000 flights each: peak MB", MODELS, "auto", PEAK_MB),
        ("forecast of 100,000 weekly series of three years: seconds", WEEKLY, UPDATES[0], SECONDS),
        ("the same: peak MB", WEEKLY, UPDATES[0], PEAK_MB),
    ];
    let mut table = Table::new(["job", "figure"]);
    for (job, work, tool, measure) in figures {
        let middle =
            median(&mut records.of(work, tool).into_iter().map(measure).collect::<Vec<_>>());
        table.push([job.to_owned(), middle.map(three_digits).unwrap_or_default()]);
    }
    table
}

pub fn growth(records: &Records) -> Table {
    let rows = [LENGTHS[1].0, LENGTHS[0].0].map(str::to_owned);
    let jobs = [
        ("run", "rows", &*pipe_of("rbf"), rows),
        ("run", "columns", COLUMNS.0, sizes(COLUMNS)),
        ("inspect", "columns", IMPORTANCE.0, sizes(IMPORTANCE)),
        ("run", "categories", CATEGORIES.0, sizes(CATEGORIES)),
        ("forecast", "series", SERIES.0, sizes(SERIES)),
    ];
    let mut table =
        Table::new(["command", "ten times the", "from", "times the time", "times the memory"]);
    for (command, what, work, sizes) in jobs {
        let [large, small] = sizes.each_ref().map(|size| records.of(work, size));
        let [time, memory] = [SECONDS, PEAK_MB].map(|measure| {
            median(&mut ratios(&large, &small, measure).0).map(three_digits).unwrap_or_default()
        });
        table.push([command, what, sizes[1].trim_end_matches(" rows"), &time, &memory]);
    }
    table
}
