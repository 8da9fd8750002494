//! The same jobs at ten times the columns, the categories and the series, on made-up tables.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::inputs::{Input, Inputs, once};
use super::jobs::run;
use super::measure::{Job, Report};
use super::tools::Tools;

/// Each piece of work, with its smaller size. The larger is ten times that.
pub const COLUMNS: (&str, u64) = ("run by columns", 1000);
pub const IMPORTANCE: (&str, u64) = ("inspect by columns", COLUMNS.1);
pub const CATEGORIES: (&str, u64) = ("run by categories", 10_000);
pub const SERIES: (&str, u64) = ("forecast by series", 1000);

const WIDE_ROWS: u64 = 2000;
const CATEGORICAL_ROWS: u64 = 200_000;
const MONTHS: u64 = 60;

/// The names of the two sizes, the larger first.
pub fn sizes((_, size): (&str, u64)) -> [String; 2] {
    [10 * size, size].map(|size| indicatif::HumanCount(size).to_string())
}

fn table(
    inputs: &Inputs,
    name: String,
    (header, rows): (String, u64),
    line: impl Fn(u64, &mut ChaCha8Rng) -> String,
) -> Result<Input> {
    let path = once(inputs.folder.join(name), |out| {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        writeln!(out, "{header}")?;
        (0..rows).try_for_each(|row| writeln!(out, "{}", line(row, &mut rng)))
    })?;
    Ok(Input { path, rows })
}

fn wide(inputs: &Inputs, columns: u64) -> Result<Input> {
    let header: String = (0..columns).map(|column| format!("x{column},")).collect();
    table(inputs, format!("columns-{columns}.csv"), (header + "label", WIDE_ROWS), |_, rng| {
        let values: Vec<f64> = (0..columns).map(|_| rng.random_range(-1.0..1.0)).collect();
        let label = values[..5].iter().sum::<f64>() > rng.random_range(-1.0..1.0);
        values.iter().map(|value| format!("{value:.3},")).collect::<String>() + &label.to_string()
    })
}

fn categorical(inputs: &Inputs, values: u64) -> Result<Input> {
    let shape = ("a,b,c,d,label".to_owned(), CATEGORICAL_ROWS);
    table(inputs, format!("categories-{values}.csv"), shape, |_, rng| {
        let [a, b, c, d] = [(); 4].map(|()| rng.random_range(0..values));
        format!("v{a},v{b},v{c},v{d},{}", a % 10 > rng.random_range(0..10))
    })
}

fn sales(inputs: &Inputs, series: u64) -> Result<PathBuf> {
    let shape = ("product,month,units".to_owned(), series * MONTHS);
    let line = |row: u64, rng: &mut ChaCha8Rng| {
        let (product, month) = (row / MONTHS, row % MONTHS);
        let units = rng.random_range(0..=product % 50 + month % 12);
        format!("p{product},{}-{:02},{units}", 2020 + month / 12, 1 + month % 12)
    };
    Ok(table(inputs, format!("series-{series}.csv"), shape, line)?.path)
}

pub fn ten_times(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    for (at, times) in [10, 1].into_iter().enumerate() {
        let command = |work: (&str, u64)| {
            Job::new(work.0, &sizes(work)[at], Report::Nothing, &tools.driftline)
        };
        let learn =
            |work: (&str, u64), input: &Input| run(tools, work.0, &sizes(work)[at], "auto", input);
        let wide = wide(inputs, times * COLUMNS.1)?;
        let model = wide.path.with_extension("model");
        jobs.extend([
            learn(COLUMNS, &wide).args(["--save"]).args([&model]),
            command(IMPORTANCE).args(["inspect"]).args([&model]),
            learn(CATEGORIES, &categorical(inputs, times * CATEGORIES.1)?),
            command(SERIES)
                .args("forecast --series product --time month --label units --horizon 6".split(' '))
                .args([sales(inputs, times * SERIES.1)?]),
        ]);
    }
    Ok(jobs)
}
