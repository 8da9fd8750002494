//! Row weights in a file of their own, which suits an input of any format.

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Result, ensure};
use driftline::Batch;
use driftline::io::{Format, Input, Labels, ReadOptions, Reader};
use stream_core::Arrival;

use crate::console::counted;
use crate::outputs;

const COLUMN: &str = "weight";
const REMEDY: &str = "it needs exactly one for each row";

pub fn write(path: &Path, weights: &[f64]) -> Result<()> {
    let mut out = BufWriter::new(outputs::create(path)?);
    writeln!(out, "{COLUMN}")?;
    for &weight in weights {
        writeln!(out, "{}", ryu::Buffer::new().format(weight))?;
    }
    Ok(out.flush()?)
}

/// The weights of a file, and how many have been given to rows.
pub struct WeightFile {
    input: Input,
    weights: Vec<f64>,
    used: usize,
}

impl WeightFile {
    pub fn read(path: &Path) -> Result<Self> {
        let mut options = ReadOptions::default();
        (options.format, options.header) = (Some(Format::Csv), Some(true));
        (options.labels, options.weight) = (Labels::None, Some(COLUMN.to_owned()));
        let input = Input::Path(path.to_owned());
        let mut reader = Reader::open(&input, &options, None)?;
        let (mut batch, mut weights) = (Batch::default(), Vec::new());
        while reader.fill(&mut batch)? {
            weights.extend(batch.iter().map(|record| record.weight));
        }
        Ok(Self { input, weights, used: 0 })
    }

    /// Multiplies the weights of the next rows.
    pub fn apply(&mut self, batch: &mut Batch) -> Result<()> {
        let mut factors = Vec::with_capacity(batch.len());
        for (position, event) in batch.events().enumerate() {
            if event.arrival == Arrival::Outcome {
                factors.push(1.0);
                continue;
            }
            let at =
                batch.row_number(position).map_or(self.used, |it| it.saturating_sub(1) as usize);
            ensure!(
                at < self.weights.len(),
                "{} and the input has more rows; {REMEDY}",
                self.size()
            );
            factors.push(self.weights[at]);
            self.used = self.used.max(at + 1);
        }
        batch.scale_weights(&factors);
        Ok(())
    }

    /// Refuses weights that are left over.
    pub fn finish(&self) -> Result<()> {
        let rows = counted(self.used as u64, "row");
        ensure!(
            self.used == self.weights.len(),
            "{} and the input has {rows}; {REMEDY}",
            self.size()
        );
        Ok(())
    }

    fn size(&self) -> String {
        format!("{} has {}", self.input, counted(self.weights.len() as u64, "weight"))
    }
}
