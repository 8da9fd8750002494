//! Parameters that several detectors have.

use stream_core::{Domain, Param, Settings};

pub(crate) const ROWS: Domain = Domain::Count(1, 1_000_000_000);
/// For rows that are all kept in memory.
pub(crate) const STORED_ROWS: Domain = Domain::Count(2, 10_000_000);
pub(crate) const CHANCE: Domain = Domain::Open(0.0, 1.0);

pub(crate) const WARM_UP: Param =
    Param::new("warm_up", "30", ROWS, "first row at which it can signal");
pub(crate) const WARNING_CHANCE: Param =
    Param::new("warning", "0.005", CHANCE, "significance level of a warning");
pub(crate) const DRIFT_CHANCE: Param =
    Param::new("drift", "0.001", CHANCE, "significance level of a drift");
pub(crate) const DELTA: Param =
    Param::new("delta", "0.002", CHANCE, "accepted chance of a false alarm in one test");
pub(crate) const WINDOW: Param =
    Param::new("window", "100", STORED_ROWS, "rows whose error rate is tested");

pub(crate) const FALLS: Param = Param::new(
    "falls",
    "ignore",
    Domain::Choice(&["ignore", "signal"]),
    "whether a fall in the loss can signal too, as it does in MOA",
);

pub(crate) fn signals_falls(settings: &Settings) -> bool {
    settings.choice(&FALLS) == "signal"
}
