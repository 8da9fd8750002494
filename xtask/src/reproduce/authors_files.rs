//! Table 2's learners on the one draw of each synthetic stream that the authors released.

use super::inventory::Inventory;
use super::layout::{Comparison, plain};
use super::study::Study;
use super::{Output, paper};

pub fn report(study: &Study, files: &Inventory, output: &mut Output) {
    let learners = study.learners();
    let mut comparison = Comparison::new(&learners);
    for stream in study.streams() {
        comparison.row(stream, "paper", |learner| Some(plain(paper::table2(stream, learner)?.0)));
        comparison.row(stream, "file", |learner| {
            Some(plain(study.error_over_time(stream, learner).mean))
        });
    }
    let caption = "The authors released one draw of each stream but clean Hyperplane. This is the mean over time of its cumulative error.";
    output.section(
        "authors-files",
        format!("{caption} {}\n\n{}", files.gaps(), comparison.table.markdown()),
    );
    output.section("authors-sources", files.checksums());
}
