//! Parameters that these generators share.

use stream_core::{Domain, Param};

pub(super) const FEATURES: Param =
    Param::new("features", "4", Domain::Count(1, 1000), "number of features");
pub(super) const ROW_COUNT: Domain = Domain::Count(0, 1_000_000_000_000);
