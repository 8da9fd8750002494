//! AUC, average precision and the outcomes of other thresholds, in bounded memory.
//!
//! Probabilities are counted in bins that follow the data, as in a t-digest (Dunning and Ertl 2019).
//! A bin holds under 1% as many rows as rank above it, so the top of the ranking, on which average
//! precision turns, is exact, and so is a run of under a thousand rows. Equal probabilities may
//! fill a bin of any size. A row whose bin is full stays loose until the bins are next cut.

use serde::{Deserialize, Serialize};

use super::ratio::ratio;
use crate::{OperatingPoint, Outcomes};

/// A bin is cut to hold one row for so many above it, or for so many below it, whichever is less.
/// It may then grow to twice that.
const ROWS_ABOVE: u64 = 256;
const ROWS_BELOW: u64 = 32;
/// The first and last millionth of the rows are cut evenly, which bounds the number of bins.
const EVEN_ENDS: u64 = 1 << 20;
const MOST_LOOSE: usize = 1024;
/// Bins are looked up for so many rows at a time, so that no search waits for another.
const ABREAST: usize = 8;
/// From one operating point to the next, the alerts grow by the less of these shares of themselves
/// and of all rows.
const STEP_OF_ALERTS: u64 = 16;
const STEP_OF_ROWS: u64 = 64;

/// Probabilities are held as their bits, which are in the same order.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Ranking {
    /// Where each bin starts, rising. They stand apart so that a search reads nothing else.
    starts: Vec<u64>,
    bins: Vec<Bin>,
    loose: Vec<(u64, bool)>,
    /// The latest rows, whose bins are still to be looked up.
    fresh: Vec<(u64, bool)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Bin {
    /// Negatives and positives.
    counts: [u64; 2],
    /// The highest of its probabilities. If that is its start, they are all equal.
    end: u64,
    room: u64,
}

impl Bin {
    fn rows(&self) -> u64 {
        self.counts[0] + self.counts[1]
    }

    /// The counts above a probability, if the rows are evenly spread from `start`.
    fn counts_above(&self, start: u64, score: u64) -> [u64; 2] {
        let [start, end, score] = [start, self.end, score].map(f64::from_bits);
        let share = ratio(end - score, end - start).unwrap_or(0.0).clamp(0.0, 1.0);
        self.counts.map(|rows| ((share * rows as f64).round() as u64).min(rows))
    }
}

fn sum(one: [u64; 2], other: [u64; 2]) -> [u64; 2] {
    [one[0] + other[0], one[1] + other[1]]
}

fn difference(whole: [u64; 2], part: [u64; 2]) -> [u64; 2] {
    [whole[0] - part[0], whole[1] - part[1]]
}

impl Ranking {
    #[inline]
    pub fn add(&mut self, probability: f64, label: bool) {
        self.fresh.push((probability.abs().to_bits(), label));
        if self.fresh.len() >= ABREAST {
            self.place_fresh();
        }
    }

    /// Gives the other label to a row that was added with this one.
    pub fn flip(&mut self, probability: f64, label: bool) {
        let (score, side) = (probability.abs().to_bits(), usize::from(label));
        if let Some(row) =
            self.fresh.iter_mut().chain(&mut self.loose).find(|it| **it == (score, label))
        {
            return row.1 = !label;
        }
        // A bin that was split may have left the row's label with a neighbour.
        let own = self.starts.partition_point(|&start| start <= score).saturating_sub(1);
        let mut nearest =
            (0..self.bins.len()).flat_map(|step| [own + step, own.wrapping_sub(step)]);
        if let Some(at) =
            nearest.find(|&at| self.bins.get(at).is_some_and(|it| it.counts[side] > 0))
        {
            self.bins[at].counts[side] -= 1;
            self.bins[at].counts[1 - side] += 1;
        }
    }

    fn place_fresh(&mut self) {
        let Some(&fresh) = self.fresh.first_chunk::<ABREAST>() else { return };
        self.fresh.clear();
        let (mut places, mut width) = ([0; ABREAST], self.starts.len());
        while width > 1 {
            let half = width / 2;
            for (place, (score, _)) in places.iter_mut().zip(&fresh) {
                let is_above = self.starts[*place + half] <= *score;
                *place = std::hint::select_unpredictable(is_above, *place + half, *place);
            }
            width -= half;
        }
        for (place, (score, label)) in places.into_iter().zip(fresh) {
            match self.starts.get(place).zip(self.bins.get_mut(place)) {
                Some((&start, bin))
                    if (bin.room > 0 && score >= start) || (score == start && score == bin.end) =>
                {
                    bin.counts[usize::from(label)] += 1;
                    bin.room = bin.room.saturating_sub(1);
                    bin.end = bin.end.max(score);
                }
                _ => self.loose.push((score, label)),
            }
        }
        if self.loose.len() + ABREAST > MOST_LOOSE {
            self.cut();
        }
    }

    /// Every bin with its start, falling. Each probability that is in none gets one of its own, and
    /// splits any that it lies within.
    fn falling(&self) -> Vec<(u64, Bin)> {
        let mut unbinned = [&self.loose[..], &self.fresh].concat();
        unbinned.sort_unstable_by_key(|&(score, _)| score);
        let mut all = Vec::<(u64, Bin)>::with_capacity(self.bins.len() + unbinned.len());
        let mut push = |start: u64, end: u64, counts: [u64; 2]| match all.last_mut() {
            _ if counts == [0, 0] => {}
            Some((_, last)) if last.end == start => last.counts = sum(last.counts, counts),
            _ => all.push((start, Bin { counts, end, room: 0 })),
        };
        let mut groups = unbinned.chunk_by(|one, next| one.0 == next.0).rev().peekable();
        let below_all = (&0, &Bin { counts: [0, 0], end: 0, room: 0 });
        for (&start, bin) in self.starts.iter().zip(&self.bins).rev().chain([below_all]) {
            let (mut end, mut split_off) = (bin.end, [0, 0]);
            while let Some(equals) = groups.next_if(|equals| equals[0].0 >= start) {
                let score = equals[0].0;
                if score < end {
                    let above = bin.counts_above(start, score);
                    push(score + 1, end, difference(above, split_off));
                    (end, split_off) = (score, above);
                }
                let positives = equals.iter().filter(|&&(_, label)| label).count() as u64;
                push(score, score, [equals.len() as u64 - positives, positives]);
            }
            push(start, end, difference(bin.counts, split_off));
        }
        all
    }

    /// Takes in the loose rows, joins neighbours that are small, and gives each bin new room.
    #[cold]
    fn cut(&mut self) {
        let mut bins = self.falling();
        let rows: u64 = bins.iter().map(|(_, bin)| bin.rows()).sum();
        let size_below = |above: u64| {
            let [above, below] = [above, rows - above].map(|rank| rank.max(rows / EVEN_ENDS));
            (above / ROWS_ABOVE).min(below / ROWS_BELOW)
        };
        let mut above = 0;
        bins.dedup_by(|(lower_start, lower), (start, bin)| {
            let fits = bin.rows() + lower.rows() <= size_below(above);
            if fits {
                *start = *lower_start;
                bin.counts = sum(bin.counts, lower.counts);
            } else {
                above += bin.rows();
            }
            fits
        });
        above = 0;
        for (_, bin) in &mut bins {
            bin.room = (2 * size_below(above)).saturating_sub(bin.rows());
            above += bin.rows();
        }
        (self.starts, self.bins) = bins.into_iter().rev().unzip();
        self.loose.clear();
    }

    /// The area under the ROC curve, and the average precision.
    pub fn areas(&self) -> (Option<f64>, Option<f64>) {
        let (mut negatives, mut positives, mut ordered_pairs, mut precisions) =
            (0.0, 0.0, 0.0, 0.0);
        for (start, bin) in self.falling() {
            let [new_negatives, new_positives] = bin.counts.map(|count| count as f64);
            // Equal rows pass a threshold together. Of others, a positive is halfway on average.
            let passed = |rows: f64| if bin.end == start { rows } else { (rows + 1.0) / 2.0 };
            precisions += new_positives * (positives + passed(new_positives))
                / (positives + negatives + passed(new_positives + new_negatives));
            ordered_pairs += new_negatives * (positives + new_positives / 2.0);
            negatives += new_negatives;
            positives += new_positives;
        }
        (ratio(ordered_pairs, positives * negatives), ratio(precisions, positives))
    }

    /// A spread of round thresholds, falling, each of which says yes to more rows than the last.
    pub fn operating_points(&self) -> Vec<OperatingPoint> {
        let bins = self.falling();
        // For each bin and for the end, the negatives and positives above it.
        let mut above = vec![[0, 0]];
        for (place, (_, bin)) in bins.iter().enumerate() {
            above.push(sum(above[place], bin.counts));
        }
        let (all, rank) = (above[bins.len()], |place: usize| above[place][0] + above[place][1]);
        let start = |place: usize| f64::from_bits(bins[place].0);
        let (mut points, mut first) = (Vec::<OperatingPoint>::new(), 1);
        while first < bins.len() {
            let step = (rank(first) / STEP_OF_ALERTS).min(rank(bins.len()) / STEP_OF_ROWS);
            let within_step = (first..bins.len()).take_while(|&at| rank(at) <= rank(first) + step);
            let last = within_step.last().unwrap_or(first);
            let threshold = roundest(start(last), start(first - 1));
            let cut = (first..last).find(|&place| start(place) <= threshold).unwrap_or(last);
            let alerts =
                sum(above[cut], bins[cut].1.counts_above(bins[cut].0, threshold.to_bits()));
            let noes = difference(all, alerts);
            let outcomes = Outcomes::of([0, 1].map(|label| [noes[label], alerts[label]]));
            if points.last().is_none_or(|before| before.threshold > threshold) {
                points.push(OperatingPoint { threshold, outcomes });
            }
            first = last + 1;
        }
        points
    }
}

/// A number with the fewest decimals from `low` up to, but not including, `high`.
fn roundest(low: f64, high: f64) -> f64 {
    let scales = std::iter::successors(Some(1.0), |scale| Some(scale * 10.0)).take(17);
    let mut rounded = scales.map(|scale| (low * scale).ceil() / scale);
    rounded.find(|number| (low..high).contains(number)).unwrap_or(low)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// From how far the stream has got and a row's true chance, to the probability that it gets.
    const SHAPES: [fn(f64, f64) -> f64; 7] = [
        |_, chance| chance,
        |_, chance| 0.9 + chance / 1e9,
        |_, chance| chance * 1e-200,
        |_, chance| (chance * 5.0).round() / 5.0,
        |_, chance| (chance * 2000.0).round() / 2000.0,
        |_, chance| (3.0 * chance).min(1.0),
        |progress, chance| if progress < 0.3 { chance } else { 0.6 + (progress + chance) / 1e3 },
    ];

    fn draw(rows: u32, rarity: i32, shape: fn(f64, f64) -> f64) -> (Vec<(f64, bool)>, Ranking) {
        let (mut rng, mut ranking) = (ChaCha8Rng::seed_from_u64(rows.into()), Ranking::default());
        let row = |number: u32| {
            let chance = rng.random::<f64>().powi(rarity);
            (shape(f64::from(number) / f64::from(rows), chance), rng.random_bool(0.9 * chance))
        };
        let rows: Vec<_> = (0..rows).map(row).collect();
        rows.iter().for_each(|&(probability, label)| ranking.add(probability, label));
        (rows, ranking)
    }

    /// By the definitions that scikit-learn uses.
    fn exact_areas(mut rows: Vec<(f64, bool)>) -> [f64; 2] {
        rows.sort_by(|one, other| other.0.total_cmp(&one.0));
        let (mut hits, mut false_alarms, mut roc, mut precisions) = (0.0, 0.0, 0.0, 0.0);
        for equals in rows.chunk_by(|one, next| one.0 == next.0) {
            let positives = equals.iter().filter(|row| row.1).count() as f64;
            let negatives = equals.len() as f64 - positives;
            roc += negatives * (hits + positives / 2.0);
            (hits, false_alarms) = (hits + positives, false_alarms + negatives);
            precisions += positives * hits / (hits + false_alarms);
        }
        [roc / hits / false_alarms, precisions / hits]
    }

    #[test]
    fn the_areas_are_those_of_the_sorted_rows_however_the_probabilities_crowd() {
        for (number, shape) in SHAPES.into_iter().enumerate() {
            for (count, rarity, tolerance) in
                [(900, 30, 1e-12), (4000, 60, 1e-3), (60_000, 1, 1e-3), (60_000, 60, 1e-3)]
            {
                let (rows, ranking) = draw(count, rarity, shape);
                let found: [Option<f64>; 2] = ranking.areas().into();
                for (found, exact) in found.into_iter().zip(exact_areas(rows)) {
                    let gap = found.unwrap() - exact;
                    assert!(gap.abs() < tolerance, "shape {number}, {count} rows: {gap}");
                }
            }
        }
    }

    #[test]
    fn an_operating_point_has_the_outcomes_of_its_threshold() {
        for (number, shape) in SHAPES.into_iter().enumerate() {
            let (rows, ranking) = draw(30_000, 4, shape);
            let points = ranking.operating_points();
            assert!((5..200).contains(&points.len()), "shape {number}: {}", points.len());
            for OperatingPoint { threshold, outcomes } in points {
                let alerts = rows.iter().filter(|row| row.0 > threshold);
                let exact = [alerts.clone().count(), alerts.filter(|row| row.1).count()];
                for (found, count) in [outcomes.yeses(), outcomes.true_positives].iter().zip(exact)
                {
                    let gap = found.abs_diff(count as u64);
                    assert!(gap <= exact[0] as u64 / 50, "shape {number} at {threshold}: {gap}");
                }
            }
        }
    }

    #[test]
    fn the_bins_of_a_million_rows_take_under_200_kilobytes() {
        let (_, ranking) = draw(1_000_000, 1, |progress, chance| (progress + chance) / 2.0);
        let bytes = ranking.bins.capacity() * (size_of::<Bin>() + size_of::<u64>())
            + ranking.loose.capacity() * size_of::<(u64, bool)>();
        assert!(bytes < 200_000, "{bytes}");
    }
}
