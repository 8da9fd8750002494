//! The paper's figures, as SVG.

mod curves;
mod ranks;
mod scatters;

pub use curves::{decay, errors, sensitivity};
pub use ranks::{ranks_over_seeds, ranks_over_streams};
use report::Palette;
pub use scatters::scatters;

use super::layout::{OURS, shown_name};

/// One style for each learner in every figure. Learners that share a colour share no figure, but
/// for the two settings of FTRL-ADP.
fn palette() -> Palette {
    let learners = [
        "ftrl-adp",
        "ftrl-p",
        "ftrl-dp",
        "ftrl-proximal",
        "tdap",
        "ftrl-proximal:alpha=0.1",
        OURS,
        "pa1",
        "pa2",
        "cw",
        "alma",
        "ftrl-adp:tuned",
        "ddm-ht",
        "no-change",
    ];
    Palette::new(learners.map(shown_name))
}
