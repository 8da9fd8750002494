//! The pages on performance, from the records, `page.md` and `report.md`.

use report::{Cell, Table};

use super::figures::{spread, three_digits};
use super::headlines;
use super::jobs::NAMESAKES;
use super::records::{Machine, Records, Run};
use super::targets::{
    self, CPU_SECONDS, Goal, MILLISECONDS, Measure, PEAK_MB, SECONDS, SLOWEST_ROW_MS, TABLE_MB,
    TABLE_PEERS, median, ratios, table_works,
};
use super::task_jobs::{SLOWEST_ROW, TABLE};
use super::tools::RELEASE;

pub fn manual(records: &Records) -> String {
    include_str!("page.md")
        .replace("{headlines}\n", &headlines::table(records).markdown())
        .replace("{sizing}\n", &headlines::sizing(records).markdown())
        .replace("{growth}\n", &headlines::growth(records).markdown())
}

pub fn report(records: &Records) -> String {
    let describe = |(recording, Machine { processor, cores, versions }): (usize, &Machine)| {
        let runs = records.runs.iter().filter(|run| run.recording == recording);
        let rounds = runs.map(|run| run.round).max().unwrap_or(0);
        let plural = if rounds == 1 { "" } else { "s" };
        format!(
            "{}. {rounds} round{plural} on {cores} cores of an {processor}, with {}.",
            recording + 1,
            versions.join(", ")
        )
    };
    let setting = records.machines.iter().enumerate().map(describe).collect::<Vec<_>>().join("\n");
    include_str!("report.md")
        .replace("{setting}", &setting)
        .replace("{targets}\n", &targets(records).markdown())
        .replace("{tables}\n", &tables(records).markdown())
        .replace("{namesakes}\n", &namesakes(records).markdown())
        .replace("{measurements}\n", &measurements(records).markdown())
}

pub fn targets(records: &Records) -> Table {
    let mut table = Table::new(["what", "median", "range", "target", "verdict"]);
    for target in targets::all(records) {
        let Some((middle, range)) = spread(target.figures) else { continue };
        let goal = match target.goal {
            Goal::AtLeast(goal) => format!("{goal} or more"),
            Goal::AtMost(goal) => format!("{goal} or less"),
            Goal::None => String::new(),
        };
        let verdict = match target.goal.is_met_by(middle) {
            Some(true) => Cell::from("met"),
            Some(false) => Cell::from("missed").strong(),
            None => Cell::from(""),
        };
        table.push(
            [target.name, three_digits(middle), range, goal]
                .map(Cell::from)
                .into_iter()
                .chain([verdict]),
        );
    }
    table
}

/// The costs on each real table. A missed target is bold.
pub fn tables(records: &Records) -> Table {
    let mut table = Table::new([
        "table",
        "auto-fast, CPU seconds",
        "auto",
        "auto, wall seconds",
        "over the release's",
        "CPU over the release's",
        "peer",
        "peer's",
        "times auto's",
        "auto, peak MB",
        "slowest row, ms",
    ]);
    let cell = |mut figures: Vec<f64>, mark: &str, goal: Goal| {
        median(&mut figures).map_or_else(Cell::default, |middle| {
            Cell::from(three_digits(middle) + mark).strong_if(goal.is_met_by(middle) == Some(false))
        })
    };
    for work in table_works(records) {
        let of = |tool, measure: Measure, goal| {
            cell(records.of(work, tool).into_iter().map(measure).collect(), "", goal)
        };
        let over_release = |measure, most| {
            let (figures, mark) =
                ratios(&records.of(work, "auto"), &records.of(work, RELEASE), measure);
            cell(figures, mark, Goal::AtMost(most))
        };
        let has_run = |(peer, _): &(&str, f64)| !records.of(work, peer).is_empty();
        let (peer, times) = TABLE_PEERS.into_iter().find(has_run).unwrap_or_default();
        let (figures, mark) =
            ratios(&records.of(work, peer), &records.of(work, "auto"), CPU_SECONDS);
        table.push([
            work[TABLE.len()..].into(),
            of("auto-fast", CPU_SECONDS, Goal::None),
            of("auto", CPU_SECONDS, Goal::None),
            of("auto", SECONDS, Goal::None),
            over_release(SECONDS, 0.5),
            over_release(CPU_SECONDS, 1.0),
            peer.into(),
            of(peer, CPU_SECONDS, Goal::None),
            cell(figures, mark, Goal::AtLeast(times)),
            of("auto", PEAK_MB, Goal::AtMost(TABLE_MB)),
            of(SLOWEST_ROW, MILLISECONDS, Goal::AtMost(SLOWEST_ROW_MS)),
        ]);
    }
    table
}

pub fn namesakes(records: &Records) -> Table {
    let mut table = Table::new(["work", "peer", "CPU seconds", "peer's", "times as fast"]);
    for peer in records.runs.iter().filter(|run| run.tool != "driftline") {
        let Some(work) = peer.work.strip_prefix(NAMESAKES) else { continue };
        let Some(ours) = records.of(&peer.work, "driftline").pop() else { continue };
        let ratio = peer.seconds / ours.seconds;
        let cells = [
            work.trim_start_matches(", ").to_owned(),
            peer.tool.clone(),
            three_digits(ours.seconds),
            three_digits(peer.seconds),
        ];
        table.push(
            cells
                .map(Cell::from)
                .into_iter()
                .chain([Cell::from(three_digits(ratio)).strong_if(ratio < 1.0)]),
        );
    }
    table
}

pub fn measurements(records: &Records) -> Table {
    let mut table = Table::new([
        "work",
        "tool",
        "rows",
        "error %",
        "seconds",
        "range",
        "CPU seconds",
        "peak MB",
        "recording",
    ]);
    let has_own_table = |run: &Run| [NAMESAKES, TABLE].iter().any(|w| run.work.starts_with(w));
    for first in records.runs.iter().filter(|run| run.round == 1 && !has_own_table(run)) {
        let rounds = records.of(&first.work, &first.tool);
        let of = |measure: fn(&Run) -> Option<f64>| {
            let spread = spread(rounds.iter().filter_map(|run| measure(run)).collect());
            spread.map(|(middle, range)| (three_digits(middle), range)).unwrap_or_default()
        };
        let (seconds, range) = of(|run| Some(run.seconds));
        let rows = if first.rows > 0 {
            indicatif::HumanCount(first.rows).to_string()
        } else {
            String::new()
        };
        let error =
            first.errors.map(|errors| format!("{:.2}", 100.0 * errors as f64 / first.rows as f64));
        let [cpu, memory] = [of(|run| run.cpu_seconds).0, of(|run| run.peak_mb).0];
        table.push([
            first.work.clone(),
            first.tool.clone(),
            rows,
            error.unwrap_or_default(),
            seconds,
            range,
            cpu,
            memory,
            (first.recording + 1).to_string(),
        ]);
    }
    table
}
