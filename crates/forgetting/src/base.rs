//! What the learners that wrap another have in common.

use serde::Serialize;
use serde::de::DeserializeOwned;
use stream_core::{
    Domain, Example, Learner, Param, Recipe, Settings, StateError, StateReader, StateWriter,
};

pub(crate) const BASE: Param = Param::new(
    "base",
    "naive-bayes",
    Domain::Learner(stream_core::Task::Binary),
    "the learner that is wrapped",
);
pub(crate) const BATCH: Param =
    Param::new("batch", "100", Domain::Count(2, 10_000_000), "rows in a batch");

pub(crate) type Model = Box<dyn Learner>;

/// A model with what its ensemble has recorded about it.
pub(crate) struct Member<T> {
    pub model: Model,
    pub record: T,
}

/// The source of a wrapper's models.
pub(crate) struct Base(Recipe<dyn Learner>);

impl Base {
    pub fn new(settings: &Settings) -> Self {
        Self(settings.learner(&BASE).clone())
    }

    pub fn fresh(&self) -> Model {
        self.0.build()
    }

    /// A fresh model after one pass over `examples`.
    pub fn fit<'a>(&self, examples: impl Iterator<Item = Example<'a>>) -> Model {
        let mut model = self.fresh();
        for example in examples {
            model.learn(example);
        }
        model
    }

    /// Reads what [`save_members`] wrote, refusing more than `limit` members.
    pub fn restore_members<T: DeserializeOwned>(
        &self,
        input: &mut StateReader<'_>,
        limit: usize,
    ) -> Result<Vec<Member<T>>, StateError> {
        let count: usize = input.read()?;
        StateError::unless(count <= limit, "there are too many models")?;
        let restore = |_| {
            let mut member = Member { record: input.read()?, model: self.fresh() };
            member.model.restore(input)?;
            Ok(member)
        };
        (0..count).map(restore).collect()
    }
}

pub(crate) fn save_members<T: Serialize>(members: &[Member<T>], out: &mut StateWriter) {
    out.write(&members.len());
    for member in members {
        out.write(&member.record);
        member.model.save(out);
    }
}

pub(crate) fn is_miss(probability: f64, example: Example<'_>) -> bool {
    (probability > 0.5) != example.label()
}

/// A weighted mean.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mean {
    sum: f64,
    weight: f64,
}

impl Mean {
    pub fn add(&mut self, value: f64, weight: f64) {
        self.sum += weight * value;
        self.weight += weight;
    }

    /// The mean, or an even 0.5 if nothing has any weight.
    pub fn get(self) -> f64 {
        if self.weight > 0.0 { self.sum / self.weight } else { 0.5 }
    }

    /// The mean of `(value, weight)` pairs.
    pub fn of(pairs: impl Iterator<Item = (f64, f64)>) -> f64 {
        let mut mean = Self::default();
        pairs.for_each(|(value, weight)| mean.add(value, weight));
        mean.get()
    }
}

/// The share of `voters` votes, with half a vote added to each side so that it is never certain.
pub(crate) fn hedged(share: f64, voters: usize) -> f64 {
    (share * voters as f64 + 0.5) / (voters as f64 + 1.0)
}

/// The position of the item with the least key; the first, if several have it.
pub(crate) fn position_of_least(keys: impl Iterator<Item = f64>) -> Option<usize> {
    keys.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map(|(position, _)| position)
}

/// The example in a wrapper's documentation: it follows a label that flips.
macro_rules! flip_example {
    ($spec:literal) => {
        concat!(
            "```
use stream_core::{Example, RowBuf};

let catalog = baselines::catalog().with_learners(forgetting::LEARNERS);
let mut model = catalog.learner(\"",
            $spec,
            "\")?.build();
for step in 0..4000 {
    let x = f64::from(step).sin();
    let label = if step < 3000 { x > 0.0 } else { x < 0.0 };
    model.learn(Example::new(RowBuf::from_dense(&[x]).as_row(), label));
}
assert!(model.predict(RowBuf::from_dense(&[-1.0]).as_row()) > 0.5);
# Ok::<(), stream_core::SpecError>(())
```"
        )
    };
}
pub(crate) use flip_example;
