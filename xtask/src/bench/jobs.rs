//! The jobs on binary streams.

use std::path::Path;

use anyhow::Result;

use super::inputs::{Dense, Input, Inputs, dense, sparse};
use super::measure::{Job, Report};
use super::tools::Tools;
use crate::workspace::root;

/// The start of the name of each piece of work that `parity.py` reports.
pub const NAMESAKES: &str = "namesakes";

pub fn run(tools: &Tools, work: &str, tool: &str, learner: &str, input: &Input) -> Job {
    let job = Job::new(work, tool, Report::JsonLines, &tools.driftline);
    job.args(["run", "--json", "--learner", learner]).args([&input.path]).reading(input)
}

pub fn vw(tools: &Tools, work: &str, tool: &str, input: &Input) -> Result<Job> {
    let job = Job::new(work, tool, Report::VowpalWabbit, tools.peers.python()?);
    Ok(job.args(["-m", "vowpalwabbit", "-d"]).args([&input.path]).reading(input))
}

pub fn on_vw_text(learner: &str) -> String {
    format!("{learner} on vw's text")
}

fn against_vw(tools: &Tools, work: &str, rows: Input, bits: &str) -> Result<Vec<Job>> {
    let rows = sparse(rows)?;
    let ftrl = |tool| {
        let flags = ["--ftrl", "--loss_function", "logistic", "--binary", "-b", bits];
        anyhow::Ok(vw(tools, work, tool, &rows.vw)?.args(flags))
    };
    let ours =
        ["ftrl-adp", "auto", "auto-fast"].map(|name| run(tools, work, name, name, &rows.libsvm));
    let on_its_text =
        ["ftrl-adp", "auto-fast"].map(|name| run(tools, work, &on_vw_text(name), name, &rows.vw));
    Ok(ours
        .into_iter()
        .chain(on_its_text)
        .chain([ftrl("vw")?, ftrl("vw, cached")?.args(["--cache"]).warmed_up()])
        .collect())
}

pub fn intrusion(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    let mut jobs = against_vw(tools, "Intrusion x10", inputs.repeated("intrusion", 10)?, "18")?;
    jobs.push(run(tools, "Intrusion", "ftrl-adp", "ftrl-adp", &inputs.repeated("intrusion", 1)?));
    Ok(jobs)
}

pub fn spam(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    against_vw(tools, "Spam x30", inputs.repeated("spam", 30)?, "18")
}

pub fn url_shape(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    against_vw(tools, "URL's shape", inputs.url_shape()?, "22")
}

fn dense_intrusion(inputs: &Inputs) -> Result<Dense> {
    dense(inputs.repeated("intrusion", 1)?, 122)
}

/// `no-change` costs next to nothing, so these time the reader.
pub fn readers(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    let weather = dense(inputs.repeated("weather", 100)?, 8)?;
    let works =
        [("reading Intrusion", dense_intrusion(inputs)?), ("reading Weather x100", weather)];
    let formats = works.into_iter().flat_map(|(work, rows)| {
        [("LIBSVM", &rows.libsvm), ("CSV", &rows.csv), ("ARFF", &rows.arff)]
            .map(|(format, input)| run(tools, work, format, "no-change", input))
    });
    Ok(formats.collect())
}

pub fn against_moa(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    let jar = tools.peers.moa()?;
    let contest = |(work, input): (&str, &Input)| {
        let task = format!(
            "EvaluateInterleavedTestThenTrain -l (drift.DriftDetectionMethodClassifier -l trees.HoeffdingTree -d DDM) -f {} -s (ArffFileStream -f ({}))",
            input.rows,
            input.path.display()
        );
        let moa = Job::new(work, "MOA", Report::Moa, "java").args(["-cp"]).args([&jar]);
        [
            run(tools, work, "ddm-ht", "ddm-ht", input),
            moa.args(["moa.DoTask", &task]).reading(input),
        ]
    };
    let (intrusion, elec2) = (dense_intrusion(inputs)?.arff, inputs.elec2()?);
    Ok([("Intrusion as ARFF", &intrusion), ("Elec2", &elec2)]
        .into_iter()
        .flat_map(contest)
        .collect())
}

pub fn in_memory(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    let (work, input) = ("Electricity in memory", inputs.repeated("electricity", 1)?);
    let rust = |learner| {
        let job = Job::new(work, learner, Report::Comparison(learner), &tools.driftline);
        job.args(["compare", "--json", "--learners", learner, "--"])
            .args([&input.path])
            .expecting(input.rows)
    };
    let script = root().join("xtask/peers/bench_python.py");
    let python = Job::new(work, "Python", Report::JsonLines, tools.peers.python_with_driftline()?)
        .args([&script, &input.path]);
    Ok(vec![rust("ftrl-adp"), rust("auto-fast"), python.expecting(input.rows)])
}

/// Each other learner and detector that MOA or River has too.
pub fn namesakes(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    let job = Job::new(NAMESAKES, "", Report::JsonLines, tools.peers.python()?)
        .args([root().join("xtask/peers/parity.py")])
        .args(["--json", "--data"])
        .args([
            &inputs.data,
            "--moa".as_ref(),
            &tools.peers.moa()?,
            "--driftline".as_ref(),
            &tools.driftline,
        ] as [&Path; 5]);
    Ok(vec![job.once()])
}

pub fn table2(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    let job = |(tool, threads)| {
        let job = Job::new("Table 2", tool, Report::Nothing, &tools.xtask);
        job.args(["reproduce-table2", "--threads", threads, "--out"])
            .args([inputs.folder.join("reports")])
    };
    Ok([("one thread", "1"), ("two threads", "2")].map(job).into())
}

/// A shell script in which `$0` is driftline.
pub fn shell(tools: &Tools, work: &str, tool: &str, report: Report, script: &str) -> Job {
    Job::new(work, tool, report, "sh").args(["-c", script]).args([&tools.driftline]).once()
}

pub fn long_pipes(tools: &Tools, _: &Inputs) -> Result<Vec<Job>> {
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
    Ok([5, 50].map(job).into())
}

/// The same events but for when the labels come, so that only the number of waiting rows differs.
pub fn waiting_rows(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    let job = |(tool, input): (&str, &Input)| {
        run(tools, "events into auto", tool, "auto", input)
            .args(["--join", "--id", "id", "--time", "time"])
    };
    let (few, many) = (inputs.events(1000)?, inputs.events(1_000_000)?);
    Ok([("a thousand waiting", &few), ("a million waiting", &many)].map(job).into())
}

pub fn limits(tools: &Tools, _: &Inputs) -> Result<Vec<Job>> {
    let job = |(tool, source, flags, report)| {
        let script = format!(r#"ulimit -v 1000000; {source} | "$0" run - --json {flags}"#);
        shell(tools, "under a 1 GB cap", tool, report, &script)
    };
    let endless_features = r#"awk 'BEGIN { for (;;) printf "1 %d:1\n", ++i }'"#;
    Ok([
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
    .into())
}
