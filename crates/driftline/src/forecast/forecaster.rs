//! A history, and the trees that were last fitted to it.

use std::path::Path;

use eval::Level;
use forecaster::{GlobalModel, MOST_COLUMNS};
use rayon::prelude::*;
use report::words::counted;
use stream_core::{Message, Section, StateError, StateReader, message};
use stream_io::{Input, Labels, LongTable, ReadOptions};

use super::forecasts::{Forecasts, band_of};
use super::grid::Grid;
use super::history::History;
use super::layout::Layout;
use super::newcomers::Newcomers;
use super::options::{Columns, Request, Settings};
use super::targets::{Targets, Wanted};
use super::{backtest, notes, past};
use crate::envelope::{self, FORECASTER};
use crate::timing_options::refuse;
use crate::whole_file::WholeFile;
use crate::{Error, ModelError};

const HISTORY: Section = Section::new("history", 1);
const TREES: Section = Section::derived("trees", 1);

/// Learns many time series, and forecasts them.
///
/// Its forecasts depend on the rows that it has learned and on nothing else: not on their order, on
/// how they were split among inputs and saves, or on the number of threads.
#[derive(Clone, Debug, Default)]
pub struct Forecaster {
    settings: Settings,
    history: History,
    fitted: Option<GlobalModel>,
}

/// Rayon's own pool would hang in a process that was forked after it had started.
fn on_all_cores<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    let pool = rayon::ThreadPoolBuilder::new().build();
    pool.map_err(|cause| Error::Options(format!("cannot start a thread: {cause}").into()))?
        .install(work)
}

fn within(input: &Input) -> impl Fn(Message) -> Error {
    move |fault| Error::Options(message!("{}: {}", input.to_string(), fault))
}

impl Forecaster {
    /// Adds the rows of a table, in any order, and returns what there is to warn of. A row for a
    /// series and time that it has already replaces the earlier one. After an error, it is as it was.
    pub fn learn(&mut self, input: &Input, columns: &Columns) -> Result<Vec<Message>, Error> {
        let mut settings = self.settings.with(columns, !self.history.series.is_empty())?;
        if settings.time.is_none() {
            return refuse(message!("name the column of times with {--time}"));
        }
        let mut table = self.read(input, &settings, settings.reading(&columns.read))?;
        if table.rows.is_empty() && self.history.series.is_empty() {
            return refuse(message!("{} has no rows", input.to_string()));
        }
        settings.label = settings.label.or(table.label_name.take());
        settings.date_format = table.date_format.take().or(settings.date_format);
        let mut warnings = std::mem::take(&mut table.warnings);
        let (history, revised) =
            self.history.with(History::of(table, settings.repeats).map_err(within(input))?);
        if let Some(grid) = Grid::new(&history, settings.frequency) {
            on_all_cores(|| {
                Layout::new(&history, grid, &settings, Vec::new()).map(drop).map_err(within(input))
            })?;
        }
        if revised > 0 {
            warnings.push(message!(
                "{} replaced what had been learned for the same series and time",
                counted(revised as u64, "label")
            ));
        }
        (self.settings, self.history) = (settings, history);
        Ok(warnings)
    }

    /// Takes the `frequency`, `gaps` and `repeats` of these columns, with no new rows.
    pub fn configure(&mut self, columns: &Columns) -> Result<(), Error> {
        self.settings = self.settings.with(columns, !self.history.series.is_empty())?;
        Ok(())
    }

    fn read(
        &self,
        input: &Input,
        settings: &Settings,
        read: ReadOptions,
    ) -> Result<LongTable, Error> {
        Ok(LongTable::read(input, &settings.series, &read, self.history.spelling)?)
    }

    /// Forecasts each series. This fits the trees, unless those of an earlier call are still the right ones.
    pub fn forecast(&mut self, request: &Request) -> Result<Forecasts, Error> {
        let mut warnings = Vec::new();
        let plan = match &request.future {
            Some(_) if request.horizon.is_some() => {
                return refuse(message!(
                    "{--future} says which periods to forecast; leave out {--horizon}"
                ));
            }
            Some(input) => {
                let mut read = self.settings.reading(&request.read);
                read.labels = Labels::None;
                let mut table = self.read(input, &self.settings, read)?;
                warnings = std::mem::take(&mut table.warnings);
                Some(History::of(table, self.settings.repeats).map_err(within(input))?)
            }
            None => None,
        };
        let forecasts =
            on_all_cores(|| self.forecast_by(request, plan.as_ref()).map_err(Error::Options))?;
        self.settings.horizon = request.horizon.or(self.settings.horizon);
        self.settings.quantiles = Some(forecasts.levels.clone());
        Ok(Forecasts { warnings, ..forecasts })
    }

    fn forecast_by(
        &mut self,
        request: &Request,
        plan: Option<&History>,
    ) -> Result<Forecasts, Message> {
        let Self { settings, history, fitted } = self;
        if !history.series.iter().flat_map(|it| &it.labels).any(|it| !it.is_nan()) {
            return Err(message!(
                "no label has been learned, so there is nothing to forecast from"
            ));
        }
        let grid = Grid::new(history, settings.frequency).ok_or_else(|| {
            message!(
                "no series has two times, so the length of a period is unknown; give {--frequency}"
            )
        })?;
        let is_planned =
            |&at: &usize| plan.is_some_and(|plan| plan.columns.contains(&history.columns[at]));
        let columns: Vec<_> = (0..history.columns.len()).filter(is_planned).collect();
        if columns.len() > MOST_COLUMNS {
            return Err(message!(
                "{--future} can have {} columns that are known ahead, not {}; leave some out",
                MOST_COLUMNS,
                columns.len()
            ));
        }
        let mut layout = Layout::new(history, grid, settings, columns)?;
        let targets = match (plan, request.horizon.or(settings.horizon)) {
            (Some(plan), _) => Targets::of_plan(&mut layout, plan, settings.repeats)?,
            (None, Some(horizon)) => Targets::of_horizon(&layout, horizon)?,
            (None, None) => {
                return Err(message!(
                    "say how many periods to forecast with {--horizon}, or which with {--future}"
                ));
            }
        };
        let usual = || [0.1, 0.5, 0.9].into_iter().filter_map(Level::new).collect();
        let levels = request.quantiles.clone().or(settings.quantiles.clone()).unwrap_or_else(usual);
        let backtest = match request.backtest {
            0 => Vec::new(),
            origins => backtest::run(&layout, &targets, origins, (&levels, band_of(&levels)))?,
        };

        let earlier = fitted.take();
        let model = &*fitted.insert(GlobalModel::fit(&layout.panel, targets.reach, earlier));
        let longest = layout.panel.series.iter().map(|it| it.labels.len()).max().unwrap_or(0);
        let seasons: Vec<_> = model.seasons().into_iter().filter(|&it| it < longest).collect();
        let notes = notes::of(&layout, &targets, &seasons, plan.map(|it| &*it.columns));
        let newcomers =
            targets.series.iter().any(|it| it.place.is_none()).then(|| Newcomers::new(&layout));
        let answer = |wanted: Wanted| {
            let distributions = match wanted.place.map(|place| &layout.panel.series[place]) {
                Some(series) => {
                    let all = model.forecast(series);
                    wanted
                        .targets
                        .iter()
                        .map(|it| all[(it.period - series.end()) as usize])
                        .collect()
                }
                None => newcomers
                    .iter()
                    .flat_map(|it| vec![it.forecast(&wanted.keys); wanted.targets.len()])
                    .collect(),
            };
            (wanted, distributions)
        };
        let series: Vec<_> = targets.series.into_par_iter().map(answer).collect();
        let periods_shown =
            (3 * targets.reach).max(2 * seasons.first().copied().unwrap_or(0)).max(36);
        Ok(Forecasts {
            key_names: settings.series.clone(),
            time_name: settings.time.clone().unwrap_or_default(),
            label_name: settings.label.clone().unwrap_or_default(),
            spelling: layout.grid.spelling(history.spelling.expect("it has rows")),
            frequency: layout.grid.name(),
            history_rows: history.rows(),
            horizon: targets.horizon,
            past: past::of(&layout, &series, periods_shown),
            origins: request.backtest,
            warnings: Vec::new(),
            seasons,
            levels,
            series,
            backtest,
            notes,
        })
    }

    /// The horizon of the last request that had one.
    pub fn horizon(&self) -> Option<usize> {
        self.settings.horizon
    }

    /// The rows that it holds, and the series that they are of.
    pub fn size(&self) -> [usize; 2] {
        [self.history.rows(), self.history.series.len()]
    }

    /// The contents of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        envelope::sealed(|out| {
            out.record(FORECASTER, &self.settings);
            out.record(HISTORY, &self.history);
            self.fitted.iter().for_each(|model| out.record(TREES, model));
        })
    }

    /// The forecaster that [`to_bytes`](Self::to_bytes) wrote, in this release or any earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        envelope::format_of(bytes)?;
        let mut input = StateReader::new(envelope::checked_body(bytes)?, 0);
        if !input.comes_next(FORECASTER) {
            return Err(ModelError::NotAForecaster);
        }
        let (settings, history): (Settings, History) =
            (input.record(FORECASTER)?, input.record(HISTORY)?);
        let fitted: Option<GlobalModel> = input.section(TREES, StateReader::read_record)?;
        input.finish()?;
        let is_sound =
            history.is_sound(settings.series.len()) && fitted.iter().all(GlobalModel::is_sound);
        StateError::unless(is_sound, "its series are malformed")?;
        Ok(Self { settings, history, fitted })
    }

    /// Saves it. Whatever interrupts this, `path` holds a whole forecaster or is as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        WholeFile::open(path.as_ref())?.write(self.to_bytes())
    }

    /// Loads a saved one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        envelope::load(path.as_ref(), Self::from_bytes)
    }
}
