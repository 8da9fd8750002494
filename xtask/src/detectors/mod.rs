//! `score-detectors`: delay, misses and false alarms on series whose changes are known.

mod score;
mod series;

use std::path::PathBuf;

use anyhow::Result;
use driftline::{Detector, catalog};
use report::{Bars, Figure, Table};
use stream_core::Recipe;

use self::score::Score;
use self::series::{Change, DRAWS, Draw, ROWS_AFTER, ROWS_BEFORE};
use crate::workspace;

const SLOW_ROWS: usize = 2000;
const STEADY: [Change; 3] = [Change::steady(1.0), Change::steady(5.0), Change::steady(20.0)];
const RISES: [Change; 6] = [
    Change::abrupt(1.0, 5.0),
    Change::abrupt(5.0, 15.0),
    Change::abrupt(20.0, 30.0),
    Change::abrupt(10.0, 50.0),
    Change { from: 5.0, to: 15.0, rows: SLOW_ROWS },
    Change { from: 10.0, to: 50.0, rows: SLOW_ROWS },
];
const CALM: [Change; 4] = [
    Change::steady(0.0),
    Change::steady(100.0),
    Change::abrupt(50.0, 10.0),
    Change { from: 50.0, to: 10.0, rows: SLOW_ROWS },
];

/// What `score-detectors` takes.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// Write the report to this folder, not to reports/detectors
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// Every detector's score on each of some changes.
struct Grid<'a> {
    detectors: &'a [Recipe<dyn Detector>],
    columns: Vec<(String, Vec<Score>)>,
}

impl<'a> Grid<'a> {
    fn new(
        detectors: &'a [Recipe<dyn Detector>],
        changes: &[Change],
        draw: fn(Change) -> Vec<Draw>,
    ) -> Self {
        let column = |&change: &Change| {
            let draws = draw(change);
            (change.name(), detectors.iter().map(|recipe| Score::of(recipe, &draws)).collect())
        };
        Self { detectors, columns: changes.iter().map(column).collect() }
    }

    fn table(&self, cell: impl Fn(&Score) -> String) -> String {
        let names = self.columns.iter().map(|(name, _)| name.as_str());
        let mut table = Table::new(["detector"].into_iter().chain(names));
        for (at, recipe) in self.detectors.iter().enumerate() {
            let cells = self.columns.iter().map(|(_, scores)| cell(&scores[at]));
            table.push([recipe.name().to_owned()].into_iter().chain(cells));
        }
        table.markdown()
    }

    fn figure(&self, title: &str, value: impl Fn(&Score) -> Option<f64>) -> String {
        let panels = self.columns.iter().map(|(name, scores)| {
            let values = scores.iter().map(|score| value(score).unwrap_or(f64::NAN));
            Bars::new(name, self.detectors.iter().map(Recipe::name).zip(values))
        });
        Figure::grid(title, 3, panels).svg()
    }
}

/// The report's files, by name.
pub fn files() -> Result<Vec<(String, String)>> {
    let detectors = catalog().detectors().iter().map(|entry| catalog().detector(entry.name));
    let detectors = detectors.collect::<Result<Vec<_>, _>>()?;
    let steady = Grid::new(&detectors, &STEADY, Change::draws);
    let rises = Grid::new(&detectors, &RISES, Change::draws);
    let calm = Grid::new(&detectors, &CALM, |change| vec![change.without_noise()]);
    let page = format!(
        include_str!("page.md"),
        draws = DRAWS,
        rows_before = ROWS_BEFORE.start,
        rows_after = ROWS_AFTER,
        slow_rows = SLOW_ROWS,
        false_alarms = steady.table(|score| {
            format!("{:.2} ({:.0}%)", score.drifts_per_10_000_rows(), score.percent_with_a_drift())
        }),
        delays = rises.table(|s| s.median_delay().map_or("-".to_owned(), |rows| rows.to_string())),
        misses = rises.table(|score| format!("{:.0}", score.percent_missed())),
        calm = calm.table(|score| (score.drifts + score.warning_rows).to_string()),
    );
    let false_alarms = steady
        .figure("False alarms in 10,000 rows, by steady error rate", |score| {
            Some(score.drifts_per_10_000_rows())
        });
    let delays =
        rises.figure("Median delay in rows (no bar: half or more are missed)", Score::median_delay);
    let files = [("README.md", page), ("false-alarms.svg", false_alarms), ("delays.svg", delays)];
    Ok(files.map(|(name, text)| (name.to_owned(), text)).into())
}

/// Scores every detector and writes the report.
pub fn score(options: &Options) -> Result<()> {
    let folder = options.out.clone().unwrap_or_else(|| workspace::root().join("reports/detectors"));
    files()?.iter().try_for_each(|(name, text)| workspace::write(&folder.join(name), text))?;
    println!("wrote {}", folder.join("README.md").display());
    Ok(())
}
