//! Prints the rows of a file as the learners see them: `cargo run --example rows -- FILE [CLOCK]`.

use std::error::Error;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use stream_core::Batch;
use stream_io::{Input, ReadOptions, Reader};

fn print_rows(input: &Input) -> Result<(), Box<dyn Error>> {
    let mut options = ReadOptions::default();
    options.time = std::env::args().nth(2);
    let mut reader = Reader::open(input, &options, None)?;
    for line in reader.decisions().into_iter().chain(reader.take_warnings()) {
        eprintln!("{line}");
    }
    let mut out = BufWriter::new(std::io::stdout().lock());
    let mut batch = Batch::default();
    while reader.fill(&mut batch)? {
        for record in batch.iter() {
            write!(
                out,
                "{}",
                record.label.map_or("?", |label| if label == 1.0 { "+" } else { "-" })
            )?;
            for feature in record.row.features() {
                write!(out, " {}:{}", feature.index(), feature.value())?;
            }
            for index in record.row.missing() {
                write!(out, " {index}:?")?;
            }
            writeln!(out)?;
        }
    }
    Ok(out.flush()?)
}

fn main() -> ExitCode {
    let path = std::env::args_os().nth(1).map_or_else(|| PathBuf::from("-"), PathBuf::from);
    match print_rows(&Input::from_arg(&path)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
