//! Parameters that these generators share.

use stream_core::{Domain, Param};

pub(super) const FEATURES: Param =
    Param::new("features", "10", Domain::Count(2, 1000), "number of features");
