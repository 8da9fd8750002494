//! Forecasts of many time series, several steps ahead.
//!
//! A [`Forecaster`] learns long tables, with a row for each series and time, and answers a
//! [`Request`] with [`Forecasts`].
//!
//! ```no_run
//! use driftline::forecast::{Columns, Forecaster, Request};
//! use driftline::io::Input;
//!
//! let mut columns = Columns::default();
//! columns.series = vec!["store".to_owned()];
//! (columns.read.time, columns.read.label) = (Some("week".to_owned()), Some("units".to_owned()));
//! let mut forecaster = Forecaster::default();
//! forecaster.learn(&Input::Path("sales.csv".into()), &columns)?;
//! for row in forecaster.forecast(&Request::for_horizon(8))?.rows() {
//!     println!("{:?} {}: {}", row.keys, row.time, row.mean());
//! }
//! forecaster.save("sales.forecaster")?;
//! # Ok::<(), driftline::Error>(())
//! ```

mod backtest;
mod forecaster;
mod forecasts;
mod grid;
mod history;
mod layout;
mod newcomers;
mod notes;
mod options;
mod page;
mod past;
mod summary;
mod table;
mod targets;

pub use self::backtest::StepScores;
pub use self::forecaster::Forecaster;
pub use self::forecasts::{ForecastRow, Forecasts};
pub use self::options::{Columns, Frequency, Gaps, Repeats, Request};
