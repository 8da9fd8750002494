//! What driftline sets out to reach, worked out from the records.

use std::collections::BTreeSet;

use super::jobs::on_vw_text;
use super::nightly_jobs::{HISTORY, NIGHT, ORDERS, PASTS};
use super::path_jobs::{LIMITS, PATHS, PLAIN};
use super::records::{Records, Run};
use super::series_jobs::{SETS, UPDATES, WEEKLY};
use super::server_jobs::{
    ARRAYS, ENDURANCE, KAFKA, LATENCY, MODELS, NARROW_MODELS, NEW_VALUES, REQUESTS, SHADOW, SPARK,
};
use super::task_jobs::{
    EXPLAINING, FOREST, GROWING, LENGTHS, LIGHTGBM, MANY_CLASSES, NEWS, SCORING, TABLE, WATCHING,
    pipe_of,
};
use super::tools::RELEASE;

pub struct Target {
    pub name: String,
    pub goal: Goal,
    /// One figure for each round.
    pub figures: Vec<f64>,
}

#[derive(Clone, Copy)]
pub enum Goal {
    AtLeast(f64),
    AtMost(f64),
    /// Shown for fairness.
    None,
}

impl Goal {
    pub fn is_met_by(self, figure: f64) -> Option<bool> {
        match self {
            Self::AtLeast(goal) => Some(figure >= goal),
            Self::AtMost(goal) => Some(figure <= goal),
            Self::None => None,
        }
    }
}

pub type Measure = fn(&Run) -> f64;
pub const SECONDS: Measure = |run| run.seconds;
const SECONDS_PER_BYTE: Measure =
    |run| run.seconds / run.bytes.map_or(f64::NAN, |bytes| bytes as f64);
pub const SECONDS_PER_ROW: Measure = |run| run.seconds / run.rows as f64;
pub const A_SECOND: Measure = |run| 1.0 / SECONDS_PER_ROW(run);
pub const CPU_SECONDS: Measure = |run| run.cpu_seconds.unwrap_or(run.seconds);
pub const MILLISECONDS: Measure = |run| 1e3 * run.seconds;
pub const PEAK_MB: Measure = |run| run.peak_mb.unwrap_or(f64::NAN);

/// How many times our CPU time each peer on the real tables is to take.
pub const TABLE_PEERS: [(&str, f64); 2] = [(LIGHTGBM, 20.0), (FOREST, 20.0)];
pub const TABLE_MB: f64 = 300.0;
pub const SLOWEST_ROW_MS: f64 = 20.0;

/// `above` over `below` within each round, and a mark if they were not recorded together. A job that
/// ran once stands in every round.
pub fn ratios(above: &[&Run], below: &[&Run], measure: Measure) -> (Vec<f64>, &'static str) {
    let pairs =
        || above.iter().cycle().zip(below.iter().cycle()).take(above.len().max(below.len()));
    let mark = if pairs().all(|(a, b)| a.recording == b.recording) { "" } else { " †" };
    (pairs().map(|(a, b)| measure(a) / measure(b)).collect(), mark)
}

/// The name of the work on each real table that has a record.
pub fn table_works(records: &Records) -> BTreeSet<&str> {
    records.runs.iter().map(|run| &*run.work).filter(|work| work.starts_with(TABLE)).collect()
}

/// For each real table that has both tools, the middle ratio of the first to the second.
pub fn over_tables(records: &Records, tools: [&str; 2], measure: Measure) -> Vec<f64> {
    let middle = |work| {
        let [above, below] = tools.map(|tool| records.of(work, tool));
        median(&mut ratios(&above, &below, measure).0)
    };
    table_works(records).into_iter().filter_map(middle).collect()
}

/// The middle of some figures, which it sorts.
pub fn median(figures: &mut [f64]) -> Option<f64> {
    figures.sort_by(f64::total_cmp);
    let count = figures.len();
    Some((figures.get(count / 2)? + figures[(count - 1) / 2]) / 2.0)
}

struct Targets<'a> {
    records: &'a Records,
    found: Vec<Target>,
}

impl Targets<'_> {
    fn figure(&mut self, name: &str, goal: Goal, (work, tool): (&str, &str), measure: Measure) {
        let figures = self.records.of(work, tool).into_iter().map(measure).collect();
        self.found.push(Target { name: format!("{work}: {name}"), goal, figures });
    }

    /// `above` over `below`, within each round.
    fn ratio(
        &mut self,
        name: String,
        goal: Goal,
        [above, below]: [(&str, &str); 2],
        measure: Measure,
    ) {
        let [above, below] = [above, below].map(|(work, tool)| self.records.of(work, tool));
        let (figures, mark) = ratios(&above, &below, measure);
        self.found.push(Target { name: name + mark, goal, figures });
    }

    /// Memory and time per row at two lengths of a stream, the longer first.
    fn growth(&mut self, work: &str, lengths: [&str; 2]) {
        for (what, measure) in [("peak memory", PEAK_MB), ("time per row", SECONDS_PER_ROW)] {
            let name = format!("{work}: {what} at {} over {}", lengths[0], lengths[1]);
            self.ratio(name, Goal::AtMost(1.2), lengths.map(|tool| (work, tool)), measure);
        }
    }

    fn speed_up(&mut self, work: &str, ours: &str, peer: &str, goal: Goal) {
        self.ratio(
            format!("{work}: {ours}, times as fast as {peer}"),
            goal,
            [(work, peer), (work, ours)],
            SECONDS,
        );
    }
}

/// Every target for which there are records.
pub fn all(records: &Records) -> Vec<Target> {
    use Goal::{AtLeast, AtMost};
    let mut targets = Targets { records, found: Vec::new() };
    for (what, measure, most) in [("wall time", SECONDS, 0.5), ("CPU time", CPU_SECONDS, 1.0)] {
        let name =
            format!("the real tables, each a figure: auto's {what} over that of release {RELEASE}");
        let figures = over_tables(records, ["auto", RELEASE], measure);
        targets.found.push(Target { name, goal: AtMost(most), figures });
    }
    for (work, _) in SCORING {
        targets.speed_up(work, "auto", "LightGBM", AtLeast(2.0));
    }
    for (path, limit) in LIMITS {
        let name = format!("{PATHS}: time of {path} over {PLAIN}");
        targets.ratio(name, AtMost(limit), [(PATHS, path), (PATHS, PLAIN)], SECONDS);
    }
    for (work, adp, fast, has_text_goals) in [
        ("Intrusion x10", 8.0, 2.0, true),
        ("Spam x30", 6.0, 2.0, true),
        ("URL's shape", 2.5, 1.0, false),
    ] {
        for (learner, goal, on_text) in [("ftrl-adp", adp, 5.0), ("auto-fast", fast, 2.0)] {
            targets.speed_up(work, learner, "vw", AtLeast(goal));
            let on_text = if has_text_goals { AtLeast(on_text) } else { Goal::None };
            targets.speed_up(work, &on_vw_text(learner), "vw", on_text);
            targets.speed_up(work, learner, "vw, cached", Goal::None);
        }
        targets.speed_up(work, "auto", "vw", Goal::None);
    }
    for (learner, most) in [("ftrl-adp", 115.0), ("auto-fast", 335.0)] {
        let name = format!("{learner}, peak MB");
        targets.figure(&name, AtMost(most), ("URL's shape", learner), PEAK_MB);
    }
    let intrusion = ("Intrusion", "ftrl-adp");
    targets.figure("ftrl-adp, million rows a second", AtLeast(3.0), intrusion, |run| {
        1e-6 / SECONDS_PER_ROW(run)
    });
    targets.figure("ftrl-adp, peak MB", AtMost(50.0), intrusion, PEAK_MB);
    for work in ["reading Intrusion", "reading Weather x100"] {
        for format in ["CSV", "ARFF"] {
            let name = format!("{work}: {format}'s time per byte over LIBSVM's");
            targets.ratio(name, AtMost(2.0), [(work, format), (work, "LIBSVM")], SECONDS_PER_BYTE);
        }
    }
    for work in ["Intrusion as ARFF", "Elec2"] {
        targets.speed_up(work, "ddm-ht", "MOA", AtLeast(5.0));
    }
    let (work, river) = ("Electricity in memory", "River's FTRL");
    targets.speed_up(work, "ftrl-adp", river, AtLeast(100.0));
    for (learner, times) in [("ftrl-adp", 10.0), ("auto-fast", 4.0)] {
        targets.speed_up(work, &format!("{learner}, dicts"), river, AtLeast(times));
        let (name, array) = (
            format!("{work}: {learner}, time for an array over Rust's"),
            format!("{learner}, array"),
        );
        targets.ratio(name, AtMost(1.5), [(work, &array), (work, learner)], SECONDS);
    }
    targets.speed_up("Table 2", "two threads", "one thread", AtLeast(1.8));
    targets.figure("seconds on two threads", AtMost(10.0), ("Table 2", "two threads"), SECONDS);
    targets.growth("a pipe into auto", ["50 million rows", "5 million rows"]);
    let events = ["a million waiting", "a thousand waiting"].map(|tool| ("events into auto", tool));
    targets.figure("peak MB with a million rows waiting", AtMost(500.0), events[0], PEAK_MB);
    let name = "events into auto: time per row with a million waiting over a thousand";
    targets.ratio(name.to_owned(), AtMost(1.5), events, SECONDS_PER_ROW);
    for stream in GROWING {
        targets.growth(&pipe_of(stream), [LENGTHS[1].0, LENGTHS[0].0]);
    }
    for (work, _) in NEWS {
        targets.speed_up(work, "auto", "vw --oaa", AtLeast(1.0));
        targets.speed_up(work, "auto-fast", "vw --oaa", AtLeast(1.0));
    }
    targets.figure("peak MB", AtMost(500.0), (MANY_CLASSES, "auto"), PEAK_MB);
    let explaining = (EXPLAINING, "auto");
    targets.figure("rows a second", AtLeast(1000.0), explaining, A_SECOND);
    targets.figure("rows a CPU second", Goal::None, explaining, |run| {
        run.rows as f64 / CPU_SECONDS(run)
    });
    let name = format!("{WATCHING}: time with --changes over without");
    targets.ratio(name, Goal::None, [(WATCHING, "auto --changes"), (WATCHING, "auto")], SECONDS);
    add_nightly(&mut targets);
    add_series(&mut targets);
    add_serving(&mut targets);
    targets.found.retain(|target| !target.figures.is_empty());
    targets.found
}

fn add_nightly(targets: &mut Targets<'_>) {
    let [sorted, others @ ..] = ORDERS;
    for order in others {
        targets.figure(
            &format!("{order}, peak MB"),
            Goal::AtMost(500.0),
            (HISTORY, order),
            PEAK_MB,
        );
        let name = format!("{HISTORY}: time {order}, over {sorted}");
        targets.ratio(name, Goal::AtMost(2.0), [(HISTORY, order), (HISTORY, sorted)], SECONDS);
    }
    let [short, full, long] = PASTS.map(|(tool, _)| tool);
    targets.figure(&format!("seconds {long}"), Goal::None, (NIGHT, long), SECONDS);
    for (shorter, goal) in [(full, Goal::AtMost(1.2)), (short, Goal::None)] {
        let name = format!("{NIGHT}: time {long} over {shorter}");
        targets.ratio(name, goal, [(NIGHT, long), (NIGHT, shorter)], SECONDS);
    }
}

fn add_series(targets: &mut Targets<'_>) {
    targets.speed_up(SETS, "driftline", "AutoETS", Goal::AtLeast(20.0));
    targets.speed_up(SETS, "driftline", "LightGBM", Goal::AtLeast(1.0));
    let whole = (WEEKLY, UPDATES[0]);
    targets.figure("three years, peak MB", Goal::AtMost(2000.0), whole, PEAK_MB);
    for (stage, most) in UPDATES.into_iter().zip([300.0, 30.0, 30.0]) {
        targets.figure(&format!("{stage}, seconds"), Goal::AtMost(most), (WEEKLY, stage), SECONDS);
    }
    let name = format!("{WEEKLY}: time of {} over {}", UPDATES[1], UPDATES[0]);
    targets.ratio(name, Goal::AtMost(0.1), [(WEEKLY, UPDATES[1]), whole], SECONDS);
}

fn add_serving(targets: &mut Targets<'_>) {
    use Goal::{AtLeast, AtMost};
    for learner in ["ftrl-adp", "auto-fast", "auto"] {
        targets.speed_up(REQUESTS, learner, "River behind uvicorn", AtLeast(10.0));
    }
    targets.figure("auto, requests a second", Goal::None, (LATENCY, "auto at its peak"), A_SECOND);
    for (share, goal) in [
        ("half its peak", AtMost(10.0)),
        ("a quarter of its peak", Goal::None),
        ("a quarter of its peak, with explanations", AtMost(10.0)),
    ] {
        let p99 = format!("auto's p99 at {share}");
        targets.figure(&format!("{p99}, ms"), goal, (LATENCY, &p99), MILLISECONDS);
    }
    for (learner, goal) in [("auto-fast", AtLeast(50_000.0)), ("auto", Goal::None)] {
        targets.figure(&format!("{learner}, events a second"), goal, (ARRAYS, learner), A_SECOND);
    }
    targets.figure("auto-fast, events a second", AtLeast(50_000.0), (KAFKA, "auto-fast"), A_SECOND);
    for work in [KAFKA, SPARK] {
        let name = format!("{work}: auto-fast, times as fast as River");
        targets.ratio(name, AtLeast(5.0), [(work, "River"), (work, "auto-fast")], SECONDS_PER_ROW);
    }
    for tool in ["ftrl-adp", "no model"] {
        targets.speed_up(SPARK, tool, "River", Goal::None);
    }
    let memory = ("peak memory", ["10 million", "2 million"]);
    for (what, sizes) in [memory, ("disk", ["10 million, on disk", "2 million, on disk"])] {
        let name = format!("{ENDURANCE}: {what} at 10 million over 2 million");
        targets.ratio(name, AtMost(1.2), sizes.map(|tool| (ENDURANCE, tool)), PEAK_MB);
    }
    let name = format!("{NEW_VALUES}: peak memory at 10 million over 2 million");
    targets.ratio(name, AtMost(1.2), memory.1.map(|tool| (NEW_VALUES, tool)), PEAK_MB);
    let name = format!("{SHADOW}: auto's p99 with a challenger over that without");
    targets.ratio(name, AtMost(1.2), [(SHADOW, "with a challenger"), (SHADOW, "alone")], SECONDS);
    let restart = "a restart after kill -9";
    targets.figure(&format!("{restart}, seconds"), AtMost(10.0), (ENDURANCE, restart), SECONDS);
    for work in [MODELS, NARROW_MODELS] {
        targets.figure("auto, peak MB", AtMost(1500.0), (work, "auto"), PEAK_MB);
    }
}
