//! The same rows of `flights` through each format and each option of the reader.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::process::Command;

use anyhow::Result;
use flate2::read::MultiGzDecoder;
use serde::{Deserialize, Serialize};

use super::inputs::{Input, Inputs, once};
use super::jobs::run;
use super::measure::Job;
use super::tools::{Tools, succeed};

pub const PATHS: &str = "flights x5 into ftrl-adp";
pub const PLAIN: &str = "plain CSV";
/// Each path, and how many times the time of plain CSV it may take.
pub const LIMITS: [(&str, f64); 8] = [
    ("--id", 1.5),
    ("--weight", 1.5),
    ("--time", 1.5),
    ("--hash-bits", 1.5),
    ("reordered columns", 1.5),
    ("Vowpal Wabbit text", 1.5),
    ("Parquet", 1.0),
    ("JSON Lines", 2.5),
];

const TIMES: usize = 5;
const HEADER: &str = "carrier,tailnum,origin,dest,distance,flight,label";
const TO_PARQUET: &str = "import sys, pyarrow.csv as c, pyarrow.parquet as p
p.write_table(c.read_csv(sys.argv[1]), sys.argv[2])";

#[derive(Deserialize, Serialize)]
struct Flight {
    #[serde(skip_serializing)]
    time: String,
    carrier: String,
    tailnum: String,
    origin: String,
    dest: String,
    distance: u32,
    flight: String,
    label: u8,
}

impl Flight {
    fn cells(&self) -> String {
        let Self { carrier, tailnum, origin, dest, distance, flight, label, .. } = self;
        format!("{carrier},{tailnum},{origin},{dest},{distance},{flight},{label}")
    }

    fn vw_line(&self) -> String {
        let Self { carrier, tailnum, origin, dest, distance, flight, label, .. } = self;
        format!(
            "{} | carrier={carrier} tailnum={tailnum} origin={origin} dest={dest} \
             distance:{distance} flight={flight}",
            2 * i32::from(*label) - 1
        )
    }
}

pub fn paths(tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
    let table = MultiGzDecoder::new(File::open(inputs.table("flights")?.path)?);
    let flights: Vec<Flight> =
        csv::Reader::from_reader(table).deserialize().collect::<Result<_, _>>()?;
    let file = |name: &str, header: Option<String>, line: &dyn Fn(usize, &Flight) -> String| {
        let write = |out: &mut BufWriter<File>| -> io::Result<()> {
            header.iter().try_for_each(|header| writeln!(out, "{header}"))?;
            let mut rows = std::iter::repeat_n(&flights, TIMES).flatten().enumerate();
            rows.try_for_each(|(row, flight)| writeln!(out, "{}", line(row, flight)))
        };
        let path = once(inputs.folder.join(format!("flights-x{TIMES}{name}")), write)?;
        anyhow::Ok(Input { path, rows: (TIMES * flights.len()) as u64 })
    };
    let with_column = |name: &str, cell: &dyn Fn(usize, &Flight) -> String| {
        let line = |row, flight: &Flight| format!("{},{}", cell(row, flight), flight.cells());
        file(&format!("-{name}.csv"), Some(format!("{name},{HEADER}")), &line)
    };
    let reversed = |cells: &str| cells.rsplit(',').collect::<Vec<_>>().join(",");

    let plain = file(".csv", Some(HEADER.to_owned()), &|_, flight| flight.cells())?;
    let ids = with_column("id", &|row, _| format!("order-{row}"))?;
    let weights = with_column("weight", &|row, _| format!("{}.5", row % 3))?;
    let next_year = |row, flight: &Flight| {
        format!("{}{}", 2013 + row / flights.len(), &flight.time["2013".len()..])
    };
    let times = with_column("time", &next_year)?;
    let reordered =
        file("-reordered.csv", Some(reversed(HEADER)), &|_, flight| reversed(&flight.cells()))?;
    let vw = file(".vw", None, &|_, flight| flight.vw_line())?;
    let json =
        file(".jsonl", None, &|_, flight| serde_json::to_string(flight).unwrap_or_default())?;
    let parquet = Input { path: plain.path.with_extension("parquet"), ..plain.clone() };
    if !parquet.path.exists() {
        let mut convert = Command::new(tools.peers.python()?);
        succeed(convert.args(["-c", TO_PARQUET]).args([&plain.path, &parquet.path]))?;
    }
    let model = plain.path.with_extension("model");
    let mut train = Command::new(&tools.driftline);
    train.args(["run", "--json", "--learner", "ftrl-adp", "--save"]).args([&model, &plain.path]);
    succeed(train.stdout(std::process::Stdio::null()))?;

    let job = |tool, input| run(tools, PATHS, tool, "ftrl-adp", input);
    let [id, weight, time, hashed, other_order, as_vw, as_parquet, as_json] =
        LIMITS.map(|(tool, _)| tool);
    Ok(vec![
        job(PLAIN, &plain),
        job(id, &ids).args(["--id", "id"]),
        job(weight, &weights).args(["--weight", "weight"]),
        job(time, &times).args(["--time", "time"]),
        job(hashed, &plain).args(["--hash-bits", "18"]),
        job(other_order, &reordered).args(["--load"]).args([&model]),
        job(as_vw, &vw),
        job(as_parquet, &parquet),
        job(as_json, &json),
    ])
}
