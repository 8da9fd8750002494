//! When a tree grows, and how far.

use stream_core::math::ln;
use stream_core::{Domain, Param, Settings};

pub(crate) const GRACE: Param = Param::new(
    "grace",
    "200",
    Domain::Count(1, 1_000_000_000),
    "rows of a leaf between attempts to split it",
);
pub(crate) const DELTA: Param = Param::new(
    "delta",
    "1e-7",
    Domain::Open(0.0, 1.0),
    "accepted chance of splitting on the wrong feature",
);
pub(crate) const TIE: Param = Param::new(
    "tie",
    "0.05",
    Domain::Closed(0.0, 1.0),
    "gap in gain, in bits, below which two splits are as good",
);
pub(crate) const DEPTH: Param =
    Param::new("depth", "30", Domain::Count(0, 100), "most tests on the way to a leaf");
pub(crate) const MEMORY: Param = Param::new(
    "memory",
    "32",
    Domain::Closed(0.001, 1e6),
    "megabytes of nodes and statistics at which it stops growing",
);

#[derive(Clone, Copy)]
pub(crate) struct Growth {
    pub grace: f64,
    pub tie: f64,
    pub max_depth: usize,
    log_confidence: f64,
}

impl Growth {
    pub fn new(settings: &Settings) -> Self {
        Self {
            grace: settings.number(&GRACE),
            tie: settings.number(&TIE),
            max_depth: settings.count(&DEPTH),
            log_confidence: -ln(settings.number(&DELTA)),
        }
    }

    /// Whether, by Hoeffding's bound, a `lead` in gain over rows of this `weight` is real or no
    /// longer worth waiting on.
    pub fn is_decided(&self, lead: f64, weight: f64) -> bool {
        let bound = (self.log_confidence / (2.0 * weight)).sqrt();
        lead > bound || bound < self.tie
    }
}
