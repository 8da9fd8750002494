//! Critical-difference diagrams.

use anyhow::Result;
use eval::stats::Friedman;
use report::{Figure, RankDiagram};

use super::curves::in_pairs;
use super::palette;
use crate::reproduce::study::{Study, split_profile};

const NOTE: &str = "a bar joins learners that Nemenyi's test cannot tell apart at 5%";

/// A diagram for each stream, with its seeds as the blocks.
pub fn ranks_over_seeds(study: &Study, streams: &[String], learners: &[&str]) -> Result<String> {
    let panel = |stream: &String| {
        Ok(diagram(&split_profile(stream).0, learners, &study.friedman(stream, learners)?))
    };
    let panels = in_pairs(streams).map(panel).collect::<Result<Vec<_>>>()?;
    let title = format!("Mean ranks over {} seeds; {NOTE}", study.experiment.repeats);
    Ok(Figure::grid(&title, 2, panels).svg_with(&mut palette()))
}

/// One diagram, with the streams as the blocks. A single stream allows no test, and gives none.
pub fn ranks_over_streams(study: &Study, learners: &[&str]) -> String {
    let block = |stream| learners.iter().map(|learner| study.error(stream, learner).mean).collect();
    let friedman = Friedman::test(&study.streams().map(block).collect::<Vec<_>>());
    let streams = study.streams().collect::<Vec<_>>().join(", ");
    let panel = friedman.ok().map(|friedman| diagram(&streams, learners, &friedman));
    let title = if panel.is_some() {
        format!("Mean ranks; {NOTE}")
    } else {
        "Too few streams to rank".to_owned()
    };
    Figure::grid(&title, 1, panel).svg_with(&mut palette())
}

fn diagram(title: &str, learners: &[&str], friedman: &Friedman) -> RankDiagram {
    let ranks = learners.iter().copied().zip(friedman.mean_ranks.iter().copied());
    let title = format!("{title} (Friedman p = {:.1e})", friedman.p_value);
    RankDiagram::new(&title, ranks, friedman.critical_difference(0.05))
}
