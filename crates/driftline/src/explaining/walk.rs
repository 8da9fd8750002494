//! From the reference rows to the row to explain, one part at a time.

use std::collections::BinaryHeap;

use eval::Answer;
use stream_core::{Row, RowBuf, map_on_every_core};

use super::reference::{MOST_STEPS, shuffled};
use super::scorer::{Part, Parts, score};
use super::{Explanation, Reference, Scorer, naming};

/// Fewer rows are not worth a thread.
const ROWS_OF_A_THREAD: usize = 8;
/// A walk over more parts than it has steps begins with so many strides.
const FIRST_STRIDES: usize = MOST_STEPS / 4;

fn part_of(parts: &Parts, origin: Part) -> Row<'_> {
    parts.get(&origin).map(RowBuf::as_row).unwrap_or_default()
}

/// A place in a walk, and how much higher the score is with the parts before it than with those after.
type Stop = (usize, f64);

/// The effect of each of so many parts, where `lead_at` gives the difference at a [`Stop`] between.
/// Too many are taken in strides, of which the strongest are halved. The rest are shared out evenly.
fn effects_along(parts: usize, whole: f64, mut lead_at: impl FnMut(usize) -> f64) -> Vec<f64> {
    let stride = if parts > MOST_STEPS { parts.div_ceil(FIRST_STRIDES) } else { 1 };
    let inner = (stride..parts).step_by(stride).map(|at| (at, lead_at(at)));
    let mut stops: Vec<Stop> =
        [(0, -whole)].into_iter().chain(inner).chain([(parts, whole)]).collect();
    let ranked = |stops: &[Stop], ends: [usize; 2]| {
        let [from, to] = ends.map(|end| stops[end]);
        (to.0 - from.0 > 1).then(|| ((to.1 - from.1).abs().to_bits(), ends))
    };
    let mut strides: BinaryHeap<_> =
        (1..stops.len()).filter_map(|to| ranked(&stops, [to - 1, to])).collect();
    while stops.len() <= MOST_STEPS
        && let Some((_, [from, to])) = strides.pop()
    {
        let (middle, new) = (stops[from].0.midpoint(stops[to].0), stops.len());
        stops.push((middle, lead_at(middle)));
        strides
            .extend([[from, new], [new, to]].into_iter().filter_map(|ends| ranked(&stops, ends)));
    }
    stops.sort_by_key(|stop| stop.0);
    let shared_out = |&[from, to]: &[Stop; 2]| {
        std::iter::repeat_n((to.1 - from.1) / (2 * (to.0 - from.0)) as f64, to.0 - from.0)
    };
    stops.array_windows().flat_map(shared_out).collect()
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
        let (walks, mut buffer) = (self.rows.len() as f64, RowBuf::default());

        for (seed, (reference, start)) in self.rows.iter().zip(&self.scores).enumerate() {
            let usual: Vec<_> = parts.keys().map(|&origin| part_of(reference, origin)).collect();
            let mut steps = shuffled(own.len(), seed);
            steps.retain(|&at| usual[at] != own[at]);
            let mut places = vec![0; own.len()];
            steps.iter().enumerate().for_each(|(place, &at)| places[at] = place);
            // The two directions together are exact for any interaction of two columns.
            let lead_at = |stop: usize| {
                let [before, after] = [true, false].map(|takes_earlier| {
                    let part = |at: usize| {
                        if (places[at] < stop) == takes_earlier { own[at] } else { usual[at] }
                    };
                    score(&scorer.answer_to((0..own.len()).map(part), &mut buffer))
                });
                before - after
            };
            let start = if steps.is_empty() { total } else { of_output(start) };
            base += start / walks;
            for (&at, effect) in
                steps.iter().zip(effects_along(steps.len(), total - start, lead_at))
            {
                shares[at] += effect / walks;
            }
        }
        let name = |class: u32| scorer.schema.class_names().nth(class as usize).map(str::to_owned);
        let class = class.map(|class| name(class).unwrap_or_else(|| class.to_string()));
        let effects = naming::by_column(scorer, &parts, &shares);
        Explanation { answer, class, total, base, effects }
    }

    /// Explains many rows, on every core.
    pub fn explain_each(&self, scorer: Scorer<'_>, rows: &[Row<'_>]) -> Vec<Explanation> {
        map_on_every_core(rows, ROWS_OF_A_THREAD, |&row| self.explain(scorer, row))
    }
}

#[test]
fn a_wide_row_takes_no_more_steps_and_its_strong_parts_are_still_exact() {
    for parts in [1, 2, MOST_STEPS, 50_000] {
        let effect = |at: usize| {
            if at % 2500 == 1 { 3.0 - (at % 7) as f64 + 0.5 } else { 1e-5 * (at % 3) as f64 }
        };
        let (whole, mut steps) = ((0..parts).map(effect).sum::<f64>(), 0);
        let found = effects_along(parts, whole, |stop| {
            steps += 1;
            2.0 * (0..stop).map(effect).sum::<f64>() - whole
        });
        assert!(steps < MOST_STEPS && (found.iter().sum::<f64>() - whole).abs() < 1e-9);
        let leeway = |at| if parts <= MOST_STEPS || effect(at).abs() > 0.1 { 1e-9 } else { 2e-5 };
        assert!((0..parts).all(|at| (found[at] - effect(at)).abs() < leeway(at)), "{parts}");
    }
}
