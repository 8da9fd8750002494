//! The streams behind the questions of Cornuéjols's survey of on-line learning.

mod mixture;
mod rbf;
mod recurring;
mod shift;
mod walk;

use rand::RngExt;
use rand_distr::StandardNormal;
use stream_core::{Domain, Param, RowBuf};

use crate::{GeneratorEntry, Random};

pub static GENERATORS: &[GeneratorEntry] =
    &[recurring::FLIPPING, recurring::ENTRY, mixture::ENTRY, shift::ENTRY, walk::ENTRY, rbf::ENTRY];

const FEATURES: Param = Param::new("features", "4", Domain::Count(1, 1000), "number of features");
const ROW_COUNT: Domain = Domain::Count(0, 1_000_000_000_000);

fn normal(random: &mut Random) -> f64 {
    random.sample(StandardNormal)
}

/// Fills `row` with standard normal features, and says which side of a plane it is on.
fn draw_against(plane: &[f64], random: &mut Random, row: &mut RowBuf) -> bool {
    let terms = (0..).zip(plane).map(|(index, weight)| {
        let value = normal(random);
        row.push_number(index, value);
        weight * value
    });
    terms.sum::<f64>() > 0.0
}
