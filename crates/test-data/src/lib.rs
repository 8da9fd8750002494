//! Finds the outside data that some of driftline's tests need.

use std::io::Write;
use std::path::{Path, PathBuf};

/// The root of the workspace.
pub fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The folder that `DRIFTLINE_DATA` names, which holds `streams/`, `tables/`, `samples/` and `reference/`.
/// A relative path starts at the workspace root.
///
/// Without the variable, this says that `what` is left out. With it, a missing folder fails the test.
pub fn folder(what: &str) -> Option<PathBuf> {
    let Some(named) = std::env::var_os("DRIFTLINE_DATA") else {
        // Not eprintln!, whose output the test harness hides when a test passes.
        writeln!(std::io::stderr(), "left out, as DRIFTLINE_DATA is not set: {what}").ok();
        return None;
    };
    let folder = workspace().join(named);
    assert!(
        folder.join("streams").is_dir(),
        "DRIFTLINE_DATA: {} has no streams/",
        folder.display()
    );
    Some(folder)
}
