//! What a row's wait says about its class, where one class is reported sooner than the other.
//!
//! The two labels are competing risks, and rows that wait or were dropped are censored. The
//! Aalen-Johansen estimator gives the share of all rows that get each label at each age. From it
//! come `S1(a)` and `S0(a)`, the chances that a row of each class is still silent at age `a`, and
//! the evidence of that silence is `ln(S1(a) / S0(a))` (Chapelle, KDD 2014).

use serde::{Deserialize, Serialize};
use stream_core::math::ln;

/// Ages are binned in quarters of an octave.
const BINS: usize = 256;
/// Fewer rows than this at an age say nothing about it.
const LEAST_AT_RISK: f64 = 30.0;
/// The classes are taken to wait alike until their mean ages are this many standard errors apart.
const SIGNIFICANT: f64 = 4.0;
/// The oldest bins, whose mix of classes stands for the rows that are older still.
const LATE_BINS: usize = 4;
/// If less than this share of the silent rows get a label in those bins, the rest are taken never
/// to get one, whatever their class.
const LIVE_HAZARD: f64 = 0.05;
/// Keeps the evidence finite where no row of a class has ever waited so long.
const LEAST_SURVIVAL: f64 = 0.002;

/// The ages at which waits have ended, and the evidence that was last worked out from them.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Censoring {
    /// By bin of age: negatives, positives, and rows dropped without a label.
    endings: Vec<[u64; 3]>,
    /// By bin of age; empty while the classes wait alike.
    evidence: Vec<f32>,
    /// The row at which the evidence is next worked out.
    pub next_fit: u64,
    /// The number of the waiting row that was last looked at.
    pub cursor: u64,
}

fn bin_of(age: u64) -> usize {
    match age.checked_ilog2() {
        Some(octave @ 2..) => (4 * octave - 4) as usize + ((age >> (octave - 2)) & 3) as usize,
        _ => age as usize,
    }
}

impl Censoring {
    pub fn record(&mut self, age: u64, is_positive: Option<bool>) {
        self.endings.resize(BINS, [0; 3]);
        let count = &mut self.endings[bin_of(age)][is_positive.map_or(2, usize::from)];
        *count = count.saturating_add(1);
    }

    pub fn is_informative(&self) -> bool {
        !self.evidence.is_empty()
    }

    pub fn evidence_at(&self, age: u64) -> f32 {
        self.evidence.get(bin_of(age)).or(self.evidence.last()).copied().unwrap_or(0.0)
    }

    pub fn fit(&mut self, waiting_ages: impl Iterator<Item = u64>) {
        self.evidence.clear();
        if !self.classes_differ() {
            return;
        }
        let (incidence, silent) = self.incidence(waiting_ages);
        let sum =
            |bins: &[[f64; 2]]| [0, 1].map(|class| bins.iter().map(|b| b[class]).sum::<f64>());
        let seen = sum(&incidence);
        if seen.contains(&0.0) {
            return;
        }
        let late = sum(&incidence[incidence.len().saturating_sub(LATE_BINS)..]);
        let mix = [0, 1].map(|c| late[c] + LIVE_HAZARD * silent * seen[c] / (seen[0] + seen[1]));
        let beyond = mix.map(|part| silent * part / (mix[0] + mix[1]).max(f64::MIN_POSITIVE));
        let whole = [0, 1].map(|class| seen[class] + beyond[class]);
        let mut left = whole;
        for bin in &incidence {
            let [negative, positive] = [0, 1].map(|c| left[c] / whole[c] + LEAST_SURVIVAL);
            self.evidence.push(ln(positive / negative) as f32);
            left = [0, 1].map(|class| left[class] - bin[class]);
        }
    }

    /// The share of all rows that get each label in each bin, and the share that is silent after.
    fn incidence(&self, waiting_ages: impl Iterator<Item = u64>) -> (Vec<[f64; 2]>, f64) {
        let mut waiting = [0.0; BINS];
        waiting_ages.for_each(|age| waiting[bin_of(age)] += 1.0);
        let endings = self.endings.iter().map(|counts| counts.map(|count| count as f64));
        let mut reached = endings.clone().flatten().chain(waiting).sum::<f64>();
        let (mut incidence, mut silent) = (Vec::new(), 1.0);
        for ([negatives, positives, dropped], waiting) in endings.zip(waiting) {
            // A censored row has been at risk for half of its last bin.
            let at_risk = reached - (waiting + dropped) / 2.0;
            if at_risk < LEAST_AT_RISK {
                break;
            }
            incidence.push([negatives, positives].map(|labels| silent * labels / at_risk));
            silent *= 1.0 - (negatives + positives) / at_risk;
            reached -= negatives + positives + dropped + waiting;
        }
        (incidence, silent)
    }

    /// A two-sample test on the bins in which the labels have come.
    fn classes_differ(&self) -> bool {
        let [negative, positive] = [0, 1].map(|class| {
            let moment = |power| {
                let terms = self.endings.iter().zip(0..);
                terms.map(|(n, bin)| n[class] as f64 * f64::from(i32::pow(bin, power))).sum::<f64>()
            };
            [moment(0), moment(1), moment(2)]
        });
        let [rows, sum, squares] = [0, 1, 2].map(|power| negative[power] + positive[power]);
        let variance = squares / rows - (sum / rows) * (sum / rows);
        let gap = positive[1] / positive[0] - negative[1] / negative[0];
        gap * gap > SIGNIFICANT * SIGNIFICANT * variance * (1.0 / negative[0] + 1.0 / positive[0])
    }

    pub fn is_sound(&self) -> bool {
        [0, BINS].contains(&self.endings.len()) && self.evidence.iter().all(|e| e.is_finite())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Rows come one a tick, a third of them positive, with waits spread evenly up to a limit.
    fn fitted(longest_wait: [u64; 2]) -> Censoring {
        let (mut censoring, mut waiting) = (Censoring::default(), Vec::new());
        for age in 0..30_000_u64 {
            let is_positive = age % 3 == 0;
            match age * 7919 % 10_007 * longest_wait[usize::from(is_positive)] / 10_007 {
                wait if wait <= age => censoring.record(wait, Some(is_positive)),
                _ => waiting.push(age),
            }
        }
        censoring.fit(waiting.into_iter());
        censoring
    }

    #[test]
    fn the_evidence_is_the_log_ratio_of_the_chances_of_waiting_so_long() {
        let censoring = fitted([16_384, 8192]);
        for (age, positive, negative) in [(0, 1.0, 1.0), (4096, 0.5, 0.75), (6144, 0.25, 0.625)] {
            let found = f64::from(censoring.evidence_at(age));
            assert!((found - ln(positive / negative)).abs() < 0.03, "{found} at {age}");
        }
    }

    #[test]
    fn classes_that_wait_alike_give_no_evidence() {
        assert!(!fitted([16_384, 16_384]).is_informative());
    }

    #[test]
    fn bins_rise_with_age_and_none_is_skipped() {
        assert!((0..5000).all(|age| bin_of(age + 1) - bin_of(age) <= 1));
        assert!(bin_of(u64::MAX) < BINS);
    }
}
