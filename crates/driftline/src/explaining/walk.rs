//! From the reference rows to the row to explain, one part at a time.

use std::num::NonZero;
use std::thread;

use eval::Answer;
use stream_core::{Row, RowBuf};

use super::reference::shuffled;
use super::scorer::{Part, Parts, score};
use super::{Explanation, Reference, Scorer, naming};

/// Fewer rows are not worth a thread.
const ROWS_OF_A_THREAD: usize = 32;

fn part_of(parts: &Parts, origin: Part) -> Row<'_> {
    parts.get(&origin).map(RowBuf::as_row).unwrap_or_default()
}

impl Reference {
    pub fn explain(&self, scorer: Scorer<'_>, row: Row<'_>) -> Explanation {
        let answer = scorer.answer(row);
        let class = if let Answer::Classes(own) = &answer { own.prediction() } else { None };
        let output = class.unwrap_or(0) as usize;
        let score = |answer: &Answer| score(answer, output);
        let of_output = |scores: &Vec<f64>| scores.get(output).copied().unwrap_or(0.0);

        let mut parts = scorer.split(row);
        self.biases.keys().for_each(|&origin| _ = parts.entry(origin).or_default());
        let own: Vec<Row<'_>> = parts.values().map(RowBuf::as_row).collect();
        let mut shares: Vec<f64> =
            parts.keys().map(|origin| self.biases.get(origin).map_or(0.0, of_output)).collect();
        let (total, mut base) = (score(&answer), -shares.iter().sum::<f64>());
        let (walks, mut buffer) = (2.0 * self.rows.len() as f64, RowBuf::default());

        for (seed, (reference, start)) in self.rows.iter().zip(&self.scores).enumerate() {
            let usual: Vec<_> = parts.keys().map(|&origin| part_of(reference, origin)).collect();
            let mut steps = shuffled(own.len(), seed);
            steps.retain(|&at| usual[at] != own[at]);
            // The two directions together are exact for any interaction of two columns.
            for _ in 0..2 {
                let (mut mixed, mut before) = (usual.clone(), of_output(start));
                base += if steps.is_empty() { total } else { before } / walks;
                for (step, &at) in (1..).zip(&steps) {
                    mixed[at] = own[at];
                    let after = match step == steps.len() {
                        true => total,
                        false => score(&scorer.answer_to(mixed.iter().copied(), &mut buffer)),
                    };
                    shares[at] += (after - before) / walks;
                    before = after;
                }
                steps.reverse();
            }
        }
        let name = |class: u32| scorer.schema.class_names().nth(class as usize).map(str::to_owned);
        let class = class.map(|class| name(class).unwrap_or_else(|| class.to_string()));
        let effects = naming::by_column(scorer, &parts, &shares);
        Explanation { answer, class, total, base, effects }
    }

    /// Explains many rows, on every core.
    pub fn explain_each(&self, scorer: Scorer<'_>, rows: &[Row<'_>]) -> Vec<Explanation> {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let explain = |rows: &[Row<'_>]| -> Vec<_> {
            rows.iter().map(|&row| self.explain(scorer, row)).collect()
        };
        let mut shares = rows.chunks(rows.len().div_ceil(cores).max(ROWS_OF_A_THREAD));
        let first = shares.next().unwrap_or_default();
        thread::scope(|scope| {
            let others: Vec<_> = shares.map(|rows| scope.spawn(move || explain(rows))).collect();
            let first = explain(first);
            let others = others.into_iter().flat_map(|other| {
                other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            first.into_iter().chain(others).collect()
        })
    }
}
