//! `driftline generate`.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use driftline::{Batch, Row, Spec, Task};
use synth::{Definition, Stream};

use crate::outputs;

const EXAMPLES: &str = "\
Examples:
  driftline generate sea-noisy --seed 7 > sea.svm
  driftline generate hyperplane:features=5,step=0.01 --rows 1000 --output plane.csv
  driftline generate clusters:classes=100 --output classes.csv
  driftline generate my-stream.toml | driftline run -";

/// Write a synthetic stream
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// NAME or NAME:key=value,key=value (see `driftline list`), or a definition's FILE.toml
    stream: String,

    /// The same seed always gives the same rows
    #[arg(long, default_value_t = 0)]
    seed: u64,

    /// The length. The stream's changes are spread over it
    #[arg(long)]
    rows: Option<u64>,

    /// One of the stream's profiles, such as released or printed
    #[arg(long)]
    profile: Option<String>,

    /// Default: csv for an output that ends in .csv and for multiclass on standard output, else
    /// libsvm. In csv, the classes of multiclass are named c0, c1, ...
    #[arg(long)]
    format: Option<Format>,

    /// Write where the rule changes, as CSV, instead of the rows
    #[arg(long, conflicts_with = "format")]
    change_points: bool,

    /// Where to write; - is standard output
    #[arg(long, short, alias = "out", value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Libsvm,
    Csv,
}

impl Args {
    pub fn run(&self) -> Result<()> {
        let stream = self.definition()?.stream(self.seed);
        let mut out = BufWriter::with_capacity(1 << 16, outputs::create(&self.output)?);
        // LIBSVM's labels are numbers, and a reader would take many of them for a regression.
        let is_csv = (stream.task() == Task::Multiclass && self.output == Path::new("-"))
            || self.output.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("csv"));
        match self.format.unwrap_or(if is_csv { Format::Csv } else { Format::Libsvm }) {
            _ if self.change_points => write_change_points(stream, &mut out),
            Format::Libsvm => write_libsvm(stream, &mut out),
            Format::Csv => write_csv(stream, &mut out),
        }
        .and_then(|()| out.flush())
        .with_context(|| format!("cannot write {}", self.output.display()))
    }

    fn definition(&self) -> Result<Definition> {
        let mut spec = if Definition::is_file_name(&self.stream) {
            Spec::named(&self.stream)
        } else {
            self.stream.parse()?
        };
        self.rows.inspect(|rows| spec.set("rows", rows));
        self.profile.as_ref().inspect(|profile| spec.set("profile", profile));
        let name = spec.name();
        if !Definition::is_file_name(name) {
            return Ok(Definition::builtin(&spec.to_string())?);
        }
        outputs::keep_apart(
            &[("the definition", Some(name.as_ref()))],
            &[("--output", Some(&self.output))],
        )?;
        Ok(driftline::frontend::load_definition(name.as_ref(), &spec)?)
    }
}

/// Hands over each row with the text of its label.
fn for_each_row(
    mut stream: Stream,
    mut write: impl FnMut(Row<'_>, &str) -> io::Result<()>,
) -> io::Result<()> {
    let (mut batch, mut whole, mut real) =
        (Batch::default(), itoa::Buffer::new(), ryu::Buffer::new());
    while stream.fill(&mut batch) {
        for event in batch.events() {
            let label = match event.record.label {
                Some(number) if stream.task() == Task::Regression => real.format(number),
                class => whole.format(class.unwrap_or_default() as u32),
            };
            write(event.record.row, label)?;
        }
    }
    Ok(())
}

fn write_libsvm(stream: Stream, out: &mut impl Write) -> io::Result<()> {
    let (mut whole, mut real) = (itoa::Buffer::new(), ryu::Buffer::new());
    for_each_row(stream, |row, label| {
        out.write_all(label.as_bytes())?;
        for feature in row.features() {
            for part in [" ", whole.format(feature.index()), ":", real.format(feature.value())] {
                out.write_all(part.as_bytes())?;
            }
        }
        out.write_all(b"\n")
    })
}

fn write_csv(stream: Stream, out: &mut impl Write) -> io::Result<()> {
    let mut cells = vec![Some(0.0); stream.width()];
    (0..cells.len()).try_for_each(|index| write!(out, "x{index},"))?;
    writeln!(out, "label")?;
    let prefix = if stream.task() == Task::Multiclass { "c" } else { "" };
    for_each_row(stream, |row, label| {
        cells.fill(Some(0.0));
        row.features().iter().for_each(|f| cells[f.index() as usize] = Some(f.value()));
        row.missing().iter().for_each(|&index| cells[index as usize] = None);
        let mut real = ryu::Buffer::new();
        for cell in &cells {
            out.write_all(cell.map_or("", |value| real.format(value)).as_bytes())?;
            out.write_all(b",")?;
        }
        [prefix, label, "\n"].iter().try_for_each(|part| out.write_all(part.as_bytes()))
    })
}

fn write_change_points(mut stream: Stream, out: &mut impl Write) -> io::Result<()> {
    // A rule that changes at random only knows its changes once it has been drawn.
    let mut batch = Batch::default();
    while stream.fill(&mut batch) {}
    writeln!(out, "row,duration")?;
    stream
        .change_points()
        .iter()
        .try_for_each(|change| writeln!(out, "{},{}", change.position + 1, change.duration))
}
