//! Whatever the stream and however its labels come, `auto` is about as good as a constant or
//! better, and right on average. `FLOOR_SEEDS=1000` tries more streams.

use driftline::{Batch, Record, RowBuf, Task};
use eval::Answer;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stream_core::Arrival;
use stream_core::math::{exp, ln};

use crate::minute;

const SLICES: usize = 20;
const NEVER: usize = 10_000_000;

/// What the wait for a label depends on.
#[derive(Clone, Copy, Debug)]
enum Wait {
    Nothing,
    Chance,
    HighLabelsFirst,
    LowLabelsFirst,
    Feature,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    AsTheyCome,
    Batches,
    Outage,
    Lossy,
    Scheduled,
}

#[derive(Debug)]
struct Case {
    task: Task,
    rows: usize,
    /// The log odds of a positive, where the features are 0.
    bias: f64,
    signal: f64,
    /// Of the features, and of a number that is predicted.
    unit: f64,
    /// Whether the rows come in the order of a feature that the label does not depend on.
    is_sorted: bool,
    wait: Wait,
    longest_wait: usize,
    way: Way,
}

struct Drawn {
    features: RowBuf,
    label: f64,
    /// The first row that can use the label.
    due: usize,
}

impl Case {
    fn draw(rng: &mut ChaCha8Rng) -> Self {
        fn one_of<T: Copy>(rng: &mut ChaCha8Rng, choices: &[T]) -> T {
            *choices.choose(rng).unwrap()
        }
        use {Wait::*, Way::*};
        let rows = one_of(rng, &[1000, 4000, 10_000]);
        Self {
            task: one_of(rng, &[Task::Binary, Task::Binary, Task::Regression, Task::Multiclass]),
            rows,
            bias: one_of(rng, &[0.0, -2.0, -4.0, 3.0]),
            signal: one_of(rng, &[0.0, 0.5, 2.0]),
            unit: one_of(rng, &[1e-6, 1.0, 1e6]),
            is_sorted: rng.random_bool(0.2),
            wait: one_of(rng, &[Nothing, Chance, HighLabelsFirst, LowLabelsFirst, Feature]),
            longest_wait: rows / one_of(rng, &[100, 10, 4]),
            way: one_of(rng, &[AsTheyCome, Batches, Outage, Lossy, Scheduled]),
        }
    }

    fn row(&self, at: usize, rng: &mut ChaCha8Rng) -> Drawn {
        let mut values: [f64; 4] = std::array::from_fn(|_| rng.random_range(-1.0..1.0));
        if self.is_sorted {
            values[3] = at as f64 / self.rows as f64;
        }
        let effect = self.signal * (values[0] + values[1] * values[2]);
        let logistic_noise = ln(1.0 / rng.random_range(1e-9..1.0) - 1.0);
        let score = effect + logistic_noise;
        let (label, is_high) = match self.task {
            Task::Binary => (f64::from(score + self.bias > 0.0), score + self.bias > 0.0),
            Task::Multiclass => (f64::from(score > -1.5) + f64::from(score > 1.5), score > 1.5),
            Task::Regression => (self.unit * exp(score / 4.0), score > 0.0),
        };
        let is_quick = match self.wait {
            Wait::HighLabelsFirst => is_high,
            Wait::LowLabelsFirst => !is_high,
            Wait::Feature => values[0] > 0.0,
            Wait::Nothing | Wait::Chance => false,
        };
        let wait = match self.wait {
            Wait::Nothing => 0,
            _ => rng.random_range(0..self.longest_wait) / if is_quick { 20 } else { 1 },
        };
        let (due, outage) = (at + 1 + wait, self.rows * 6 / 10..self.rows * 7 / 10);
        let due = match self.way {
            Way::Batches => due.next_multiple_of(self.rows / SLICES),
            Way::Outage if outage.contains(&due) => outage.end,
            Way::Lossy if rng.random_bool(0.7) => NEVER,
            _ => due,
        };
        Drawn { features: RowBuf::from_dense(&values.map(|it| it * self.unit)), label, due }
    }

    fn answers(&self, rows: &[Drawn]) -> Vec<f64> {
        let mut options = driftline::Options::default();
        options.read.task = Some(self.task);
        let mut engine = driftline::Engine::start("auto", options).unwrap();
        let number = |answer: &Answer| match answer {
            Answer::Decision(decision) => decision.probability,
            Answer::Classes(classes) => classes.prediction().map_or(-1.0, f64::from),
            Answer::Forecast(forecast) => forecast.prediction,
        };
        let mut answers = Vec::new();
        for slice in rows.chunks(self.rows / SLICES) {
            let (mut batch, first) = (Batch::default(), answers.len());
            for (row, at) in slice.iter().zip(first..) {
                batch.push(Record::new(row.features.as_row(), Some(row.label), 1.0));
                batch.time_last_row(Some(minute(at as u64)), Some(minute(row.due as u64)));
            }
            batch.set_arrival(Arrival::AtLabelTime);
            let is_scheduled = self.way == Way::Scheduled && first >= self.rows / 2;
            if is_scheduled {
                let model = engine.model().prequential();
                answers.extend(batch.iter().map(|it| number(&model.predict_in_batch(it.row))));
            }
            let note = |reply: eval::Reply| {
                answers.extend(reply.answer().map(number).filter(|_| !is_scheduled));
            };
            engine.run(&batch, note).unwrap();
        }
        answers
    }

    /// What is wrong with the answers to the second half of the rows.
    fn fault(&self, rows: &[Drawn]) -> Option<String> {
        let half = self.rows / 2;
        let (said, count) = (&self.answers(rows)[half..], half as f64);
        let labels = || rows[half..].iter().map(|row| row.label);
        let loss = |said: f64, label: f64| match self.task {
            Task::Binary => -ln((1.0 - label - said).abs().clamp(1e-4, 1.0 - 1e-4)),
            Task::Multiclass => f64::from(said != label),
            Task::Regression => (said - label).powi(2),
        };
        // The middle class is the commonest.
        let known = rows.iter().filter(|row| row.due <= half + half / 2).map(|row| row.label);
        let known_mean = known.clone().sum::<f64>() / known.count() as f64;
        let constant = if self.task == Task::Multiclass { 1.0 } else { known_mean };
        let ours: f64 = said.iter().zip(labels()).map(|(&said, label)| loss(said, label)).sum();
        let floor: f64 = labels().map(|label| loss(constant, label)).sum();

        let mean = labels().sum::<f64>() / count;
        let variance = labels().map(|label| (label - mean).powi(2)).sum::<f64>() / count;
        // On few rows, or few positives, chance alone is worth a few usual errors.
        let allowed = match self.task {
            Task::Binary => 1.02 * floor + 8.0,
            Task::Multiclass => 1.02 * floor + count.sqrt(),
            Task::Regression => 1.02 * 1.02 * floor + 16.0 * variance,
        };
        let heard = if self.way == Way::Lossy { 0.3 * count } else { count };
        let slack = (0.1 + 4.0 / heard.sqrt()) * variance.sqrt();
        let mean_said = said.iter().sum::<f64>() / count;
        let is_biased = self.task != Task::Multiclass && (mean_said - mean).abs() > slack;
        (ours > allowed || is_biased).then(|| {
            format!("{:.3} times the constant, says {mean_said:.3e} for {mean:.3e}", ours / floor)
        })
    }
}

#[test]
fn auto_keeps_to_the_floor_and_to_the_mean() {
    let seeds = std::env::var("FLOOR_SEEDS").map_or(60, |seeds| seeds.parse().unwrap());
    let fault = |seed| {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let case = Case::draw(&mut rng);
        let rows: Vec<_> = (0..case.rows).map(|at| case.row(at, &mut rng)).collect();
        case.fault(&rows).map(|fault| format!("seed {seed}: {fault}: {case:?}"))
    };
    let faults: Vec<_> = (0..seeds).filter_map(fault).collect();
    assert!(faults.is_empty(), "{} of {seeds}:\n{}", faults.len(), faults.join("\n"));
}
