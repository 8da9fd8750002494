//! Equation 15 of the survey, for experiments with `movement = true`.

use eval::Criterion;
use report::Table;

use crate::experiment::{Experiment, Results};

impl Results {
    /// The mean terms of Equation 15 over the runs of one learner on one stream; `None` unless
    /// movement was measured, the learner is linear, and every run succeeded.
    pub fn criterion(&self, stream: &str, learner: &str) -> Option<Criterion> {
        let runs = self.of(stream, learner).iter().map(|run| {
            let measured = run.measured()?;
            Criterion::of(&measured.summary, measured.model_bytes)
        });
        Criterion::mean(&runs.collect::<Option<Vec<_>>>()?)
    }

    /// Those terms for each stream and linear learner, with the λ for which it is the best.
    pub fn criterion_table(&self, experiment: &Experiment) -> Table {
        let mut table =
            Table::new(["stream", "learner", "loss", "movement", "capacity, bytes", "best for λ"]);
        for stream in &experiment.streams {
            let (names, criteria): (Vec<_>, Vec<_>) = (experiment.learners.iter())
                .filter_map(|plan| Some((&plan.name, self.criterion(&stream.name, &plan.name)?)))
                .unzip();
            let ranges = Criterion::winning_ranges(&criteria);
            for ((name, terms), range) in names.into_iter().zip(criteria).zip(ranges) {
                let range = match range {
                    Some((low, f64::INFINITY)) => format!("{low:.2} and up"),
                    Some((low, high)) => format!("{low:.2} to {high:.2}"),
                    None => "never".to_owned(),
                };
                let [loss, movement] = [terms.loss, terms.movement].map(|sum| format!("{sum:.2}"));
                let capacity = terms.capacity_bytes.to_string();
                table.push([&stream.name, name, &loss, &movement, &capacity, &range]);
            }
        }
        table
    }
}
