//! Everything that the benchmark runs.

use std::path::Path;

use super::inputs::{Input, Inputs, Sparse};
use super::measure::{Job, Report};
use super::tools::Tools;
use crate::workspace::root;

/// The start of the name of each piece of work that `parity.py` reports.
pub const NAMESAKES: &str = "namesakes";

pub fn all(tools: &Tools, inputs: &Inputs) -> Vec<Job> {
    let groups = [
        against_vw,
        readers,
        against_moa,
        in_memory,
        namesakes,
        table2,
        long_pipes,
        waiting_rows,
        limits,
    ];
    groups.into_iter().flat_map(|group| group(tools, inputs)).collect()
}

fn run(tools: &Tools, work: &str, tool: &str, learner: &str, input: &Input) -> Job {
    let job = Job::new(work, tool, Report::JsonLines, &tools.driftline);
    job.args(["run", "--json", "--learner", learner]).args([&input.path]).reading(input)
}

fn against_vw(tools: &Tools, inputs: &Inputs) -> Vec<Job> {
    let contest = |work, rows: &Sparse, bits| {
        let vw = |tool| {
            Job::new(work, tool, Report::VowpalWabbit, &tools.python)
                .args([
                    "-m",
                    "vowpalwabbit",
                    "--ftrl",
                    "--loss_function",
                    "logistic",
                    "--binary",
                    "-b",
                    bits,
                    "-d",
                ])
                .args([&rows.vw.path])
                .reading(&rows.vw)
        };
        [
            run(tools, work, "ftrl-adp", "ftrl-adp", &rows.libsvm),
            run(tools, work, "auto", "auto", &rows.libsvm),
            vw("vw"),
            vw("vw, cached").args(["--cache"]).warmed_up(),
        ]
    };
    let works = [
        ("Intrusion x10", &inputs.intrusion_x10, "18"),
        ("Spam x30", &inputs.spam_x30, "18"),
        ("URL's shape", &inputs.url_shape, "22"),
    ];
    let mut jobs: Vec<Job> =
        works.into_iter().flat_map(|(work, rows, bits)| contest(work, rows, bits)).collect();
    jobs.push(run(tools, "Intrusion", "ftrl-adp", "ftrl-adp", &inputs.intrusion.libsvm));
    jobs
}

/// `no-change` costs next to nothing, so these time the reader.
fn readers(tools: &Tools, inputs: &Inputs) -> Vec<Job> {
    let works =
        [("reading Intrusion", &inputs.intrusion), ("reading Weather x100", &inputs.weather_x100)];
    let formats = works.into_iter().flat_map(|(work, rows)| {
        [("LIBSVM", &rows.libsvm), ("CSV", &rows.csv), ("ARFF", &rows.arff)]
            .map(|(format, input)| run(tools, work, format, "no-change", input))
    });
    formats.collect()
}

fn against_moa(tools: &Tools, inputs: &Inputs) -> Vec<Job> {
    let contest = |(work, input): (&str, &Input)| {
        let task = format!(
            "EvaluateInterleavedTestThenTrain -l (drift.DriftDetectionMethodClassifier -l trees.HoeffdingTree -d DDM) -f {} -s (ArffFileStream -f ({}))",
            input.rows,
            input.path.display()
        );
        let moa = Job::new(work, "MOA", Report::Moa, "java").args(["-cp"]).args([&tools.moa]);
        [
            run(tools, work, "ddm-ht", "ddm-ht", input),
            moa.args(["moa.DoTask", &task]).reading(input),
        ]
    };
    [("Intrusion as ARFF", &inputs.intrusion.arff), ("Elec2", &inputs.elec2)]
        .into_iter()
        .flat_map(contest)
        .collect()
}

fn in_memory(tools: &Tools, inputs: &Inputs) -> Vec<Job> {
    let (work, input) = ("Electricity in memory", &inputs.electricity);
    let rust = |learner| {
        let job = Job::new(work, learner, Report::Comparison(learner), &tools.driftline);
        job.args(["compare", "--json", "--learners", learner, "--"])
            .args([&input.path])
            .expecting(input.rows)
    };
    let script = root().join("xtask/peers/bench_python.py");
    let python =
        Job::new(work, "Python", Report::JsonLines, &tools.python).args([&script, &input.path]);
    vec![rust("ftrl-adp"), rust("auto"), python.expecting(input.rows)]
}

/// Each other learner and detector that MOA or River has too.
fn namesakes(tools: &Tools, inputs: &Inputs) -> Vec<Job> {
    let job = Job::new(NAMESAKES, "", Report::JsonLines, &tools.python)
        .args([root().join("xtask/peers/parity.py")])
        .args(["--json", "--data"])
        .args(
            [&inputs.data, "--moa".as_ref(), &tools.moa, "--driftline".as_ref(), &tools.driftline]
                as [&Path; 5],
        );
    vec![job.once()]
}

fn table2(tools: &Tools, inputs: &Inputs) -> Vec<Job> {
    let job = |(tool, threads)| {
        let job = Job::new("Table 2", tool, Report::Nothing, &tools.xtask);
        job.args(["reproduce-table2", "--threads", threads, "--out"])
            .args([inputs.folder.join("reports")])
    };
    [("one thread", "1"), ("two threads", "2")].map(job).into()
}

/// A shell script in which `$0` is driftline.
fn shell(tools: &Tools, work: &str, tool: &str, report: Report, script: &str) -> Job {
    Job::new(work, tool, report, "sh").args(["-c", script]).args([&tools.driftline]).once()
}

fn long_pipes(tools: &Tools, _: &Inputs) -> Vec<Job> {
    let job = |millions: u64| {
        let script =
            format!(r#""$0" generate sea-noisy --rows {millions}000000 | "$0" run - --json"#);
        shell(
            tools,
            "a pipe into auto",
            &format!("{millions} million rows"),
            Report::JsonLines,
            &script,
        )
        .expecting(millions * 1_000_000)
    };
    [5, 50].map(job).into()
}

/// The same events but for when the labels come, so that only the number of waiting rows differs.
fn waiting_rows(tools: &Tools, inputs: &Inputs) -> Vec<Job> {
    let job = |(tool, input): (&str, &Input)| {
        run(tools, "events into auto", tool, "auto", input)
            .args(["--join", "--id", "id", "--time", "time"])
    };
    let [few, many] = &inputs.events;
    [("a thousand waiting", few), ("a million waiting", many)].map(job).into()
}

fn limits(tools: &Tools, _: &Inputs) -> Vec<Job> {
    let job = |(tool, source, flags, report)| {
        let script = format!(r#"ulimit -v 1000000; {source} | "$0" run - --json {flags}"#);
        shell(tools, "under a 1 GB cap", tool, report, &script)
    };
    let endless_features = r#"awk 'BEGIN { for (;;) printf "1 %d:1\n", ++i }'"#;
    [
        ("an endless row", r"yes '1 1:1' | tr -d '\n'", "", Report::Refusal("--max-row-bytes")),
        (
            "endless features, limit 2^22",
            endless_features,
            "--max-features 4194304",
            Report::Refusal("--max-features"),
        ),
        ("index 4,000,000,000", r"printf '1 4000000000:1\n0 1:1\n'", "", Report::JsonLines),
    ]
    .map(job)
    .into()
}
