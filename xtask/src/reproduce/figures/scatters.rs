//! Figures 2 to 4: what the streams look like, over the same rows as in the paper. Figure 3
//! adds the first rows, as the weights wander and may be alike in the other two panels.

use anyhow::Result;
use driftline::experiment::Experiment;
use report::{Axis, Chart, Figure, Series};
use synth::Definition;

use crate::reproduce::Output;
use crate::reproduce::study::in_profile;

const ROWS_SHOWN: usize = 300;

struct Scatter {
    number: u8,
    stream: &'static str,
    title: &'static str,
    range: (f64, f64),
    /// The number of rows before each panel's first.
    starts: &'static [usize],
}

const SCATTERS: [Scatter; 3] = [
    Scatter {
        number: 2,
        stream: "sea",
        title: "An abrupt drift in SEA",
        range: (0.0, 10.0),
        starts: &[9_700, 10_000],
    },
    Scatter {
        number: 3,
        stream: "hyperplane",
        title: "Gradual drift in Hyperplane",
        range: (0.0, 1.0),
        starts: &[0, 10_000, 30_000],
    },
    Scatter {
        number: 4,
        stream: "dynamic",
        title: "A gradual drift in Dynamic",
        range: (-4.5, 4.5),
        starts: &[10_000, 14_000, 19_700],
    },
];

/// Draws from the experiment's first seed of each released stream.
pub fn scatters(experiment: &Experiment, output: &mut Output) -> Result<()> {
    for Scatter { number, stream, title, range, starts } in SCATTERS {
        let name = in_profile(stream, "released");
        let rows: Vec<_> =
            Definition::builtin(&name)?.stream(experiment.seed_of(&name, 0)).collect();
        let panel = |&start: &usize| {
            let class = |label: bool| {
                let shown = rows.iter().skip(start).take(ROWS_SHOWN).filter(|row| row.1 == label);
                let points = shown.map(|(row, _)| {
                    let features = row.as_row().features();
                    let value = |index| {
                        features.iter().find(|f| f.index() == index).map_or(0.0, |f| f.value())
                    };
                    (value(0), value(1))
                });
                Series::new(&format!("class {}", u8::from(label)), points)
            };
            let axis = |label| Axis::new(label).range(range.0, range.1);
            let title = format!("rows {} to {}", start + 1, start + ROWS_SHOWN);
            Chart::new(&title, axis("feature 1"), axis("feature 2"))
                .scatter(class(false))
                .scatter(class(true))
        };
        let figure = Figure::grid(
            &format!("Figure {number}. {title}"),
            starts.len(),
            starts.iter().map(panel),
        );
        output.file(&format!("figures/figure{number}-{stream}.svg"), figure.svg());
    }
    Ok(())
}
