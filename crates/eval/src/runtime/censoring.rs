//! What a row's wait says about its class, where one class is reported sooner than the other.
//!
//! The two labels are competing risks, and rows that wait or were dropped are censored. The
//! Aalen-Johansen estimator gives the share of all rows that get each label at each age. From it
//! come `S1(a)` and `S0(a)`, the chances that a row of each class is still unlabelled at age `a`, and
//! the evidence of that wait is `ln(S1(a) / S0(a))` (Chapelle, KDD 2014). Each of the
//! [`Strata`] has an estimate of its own.

use serde::{Deserialize, Serialize};
use stream_core::math::{ln, quarter_octave};
use stream_core::state::bulk;
use stream_core::{Code, Row};

use super::strata::{STRATA, Strata};

/// Ages are binned in quarters of an octave.
const BINS: usize = 256;
/// Fewer rows than this at an age say nothing about it.
const LEAST_AT_RISK: f64 = 30.0;
/// The classes are taken to wait alike until their mean ages are this many standard errors apart.
const SIGNIFICANT: f64 = 4.0;
/// The oldest bins, from whose mix of classes that of still older rows is extrapolated.
const LATE_BINS: usize = 4;
/// If less than this share of the unlabelled rows get a label in those bins, the rest are taken never
/// to get one, whatever their class.
const LIVE_HAZARD: f64 = 0.05;
/// Steadies the ratio of two shares that may both be near 0.
const LEAST_SHARE: f64 = 0.02;
/// Keeps the evidence finite where no row of a class has ever waited so long.
const LEAST_SURVIVAL: f64 = 0.002;

/// The first waits to end are the shortest, and would sort the rows that wait longest by chance.
const LEAST_RANKED: u64 = 2000;

/// The ages at which waits have ended, and the evidence that was last worked out from them.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Censoring {
    #[serde(with = "bulk")]
    pub strata: Strata,
    #[serde(with = "bulk")]
    tables: [LifeTable; STRATA],
    /// By bin of age, the share of all rows that were no longer waiting by its middle.
    #[serde(with = "bulk")]
    ranks: Vec<f32>,
    /// The waits that have been ranked.
    #[serde(default)]
    ranked: u64,
    /// The row at which the evidence is next worked out.
    pub next_fit: u64,
    /// The number of the waiting row that was last looked at.
    pub cursor: u64,
    /// The rows and their clock at the latest label. Waits count only up to there, as a feed that
    /// has stopped says nothing of them.
    #[serde(default)]
    pub heard_at: Option<(u64, i64)>,
}

#[derive(Default, Serialize, Deserialize)]
struct LifeTable {
    /// By bin of age: negatives, positives, and rows dropped without a label.
    endings: Vec<[f64; 3]>,
    /// By bin of age; empty while the classes wait alike.
    evidence: Vec<f32>,
}

/// How many rows are waiting in each bin of age.
type Waiting = [f64; BINS];

/// The share of all rows that get each label in each bin, and the share that is unlabelled after.
struct Incidence {
    bins: Vec<[f64; 2]>,
    unlabelled: f64,
}

fn total(bins: &[[f64; 2]]) -> [f64; 2] {
    [0, 1].map(|class| bins.iter().map(|bin| bin[class]).sum())
}

fn shares(counts: [f64; 2]) -> [f64; 2] {
    counts.map(|count| count / (counts[0] + counts[1]).max(f64::MIN_POSITIVE))
}

impl Censoring {
    pub fn record(
        &mut self,
        row: Row<'_>,
        codes: &[Code],
        stratum: u8,
        age: u64,
        is_positive: Option<bool>,
    ) {
        let endings = &mut self.tables[usize::from(stratum) % STRATA].endings;
        endings.resize(BINS, [0.0; 3]);
        endings[quarter_octave(age)][is_positive.map_or(2, usize::from)] += 1.0;
        if let Some(&rank) = self.ranks.get(quarter_octave(age)).or(self.ranks.last()) {
            self.ranked = self.ranked.saturating_add(1);
            if self.ranked >= LEAST_RANKED || !self.strata.is_new() {
                self.strata.learn(row, codes, rank);
            }
        }
    }

    pub fn is_informative(&self) -> bool {
        self.tables.iter().any(|table| !table.evidence.is_empty())
    }

    pub fn evidence_at(&self, stratum: u8, age: u64) -> f32 {
        let evidence = &self.tables[usize::from(stratum) % STRATA].evidence;
        evidence.get(quarter_octave(age)).or(evidence.last()).copied().unwrap_or(0.0)
    }

    /// Takes the stratum and the age of each waiting row.
    pub fn fit(&mut self, rows: impl Iterator<Item = (u8, u64)>) {
        let (mut waiting, mut all_waiting) = ([[0.0; BINS]; STRATA], [0.0; BINS]);
        for (stratum, age) in rows {
            waiting[usize::from(stratum) % STRATA][quarter_octave(age)] += 1.0;
            all_waiting[quarter_octave(age)] += 1.0;
        }
        let mut pooled = LifeTable { endings: vec![[0.0; 3]; BINS], evidence: Vec::new() };
        for table in &self.tables {
            let sums = pooled.endings.as_flattened_mut().iter_mut();
            sums.zip(table.endings.as_flattened()).for_each(|(sum, count)| *sum += count);
        }
        let overall = pooled.incidence(&all_waiting);
        let mut ended = 0.0;
        let rank = |[negatives, positives]: &[f64; 2]| {
            ended += negatives + positives;
            (ended - (negatives + positives) / 2.0) as f32
        };
        self.ranks = overall.bins.iter().map(rank).collect();
        let base_rates = shares(total(&overall.bins));
        let differ = self.tables.iter().chain([&pooled]).any(LifeTable::classes_differ);
        for (table, waiting) in self.tables.iter_mut().zip(&waiting) {
            table.evidence =
                if differ { table.incidence(waiting).evidence(base_rates) } else { Vec::new() };
        }
    }

    pub fn is_sound(&self) -> bool {
        let is_sound = |LifeTable { endings, evidence }: &LifeTable| {
            [0, BINS].contains(&endings.len())
                && endings.as_flattened().iter().all(|count| (0.0..1e18).contains(count))
                && evidence.iter().all(|evidence| evidence.is_finite())
        };
        self.tables.iter().all(is_sound)
            && self.strata.is_sound()
            && self.ranks.iter().all(|rank| rank.is_finite())
    }
}

impl Incidence {
    fn evidence(&self, base_rates: [f64; 2]) -> Vec<f32> {
        let Self { bins, unlabelled } = self;
        let seen = total(bins);
        let late = total(&bins[bins.len().saturating_sub(LATE_BINS)..]);
        // Rows older than any so far lean to the class whose share has been rising with age.
        let mix = [0, 1].map(|class| {
            let rise = (shares(late)[class] + LEAST_SHARE) / (shares(seen)[class] + LEAST_SHARE);
            (late[0] + late[1]) * rise * base_rates[class]
                + LIVE_HAZARD * unlabelled * shares(seen)[class]
        });
        let whole = [0, 1].map(|class| seen[class] + unlabelled * shares(mix)[class]);
        if whole.contains(&0.0) {
            return Vec::new();
        }
        let mut left = whole;
        let at_start_of = |bin: &[f64; 2]| {
            let [negative, positive] = [0, 1].map(|c| left[c] / whole[c] + LEAST_SURVIVAL);
            left = [0, 1].map(|class| left[class] - bin[class]);
            ln(positive / negative) as f32
        };
        bins.iter().map(at_start_of).collect()
    }
}

impl LifeTable {
    fn incidence(&self, waiting: &Waiting) -> Incidence {
        let mut reached = self.endings.as_flattened().iter().chain(waiting).sum::<f64>();
        let (mut bins, mut unlabelled) = (Vec::new(), 1.0);
        for (&[negatives, positives, dropped], waiting) in self.endings.iter().zip(waiting) {
            // A censored row has been at risk for half of its last bin.
            let at_risk = reached - (waiting + dropped) / 2.0;
            if at_risk < LEAST_AT_RISK {
                break;
            }
            bins.push([negatives, positives].map(|labels| unlabelled * labels / at_risk));
            unlabelled *= 1.0 - (negatives + positives) / at_risk;
            reached -= negatives + positives + dropped + waiting;
        }
        Incidence { bins, unlabelled }
    }

    /// A two-sample test on the bins in which the labels have come.
    fn classes_differ(&self) -> bool {
        let [negative, positive] = [0, 1].map(|class| {
            let moment = |power| {
                let terms = self.endings.iter().zip(0..);
                terms.map(|(n, bin)| n[class] * f64::from(i32::pow(bin, power))).sum::<f64>()
            };
            [moment(0), moment(1), moment(2)]
        });
        let [rows, sum, squares] = [0, 1, 2].map(|power| negative[power] + positive[power]);
        let variance = squares / rows - (sum / rows) * (sum / rows);
        let gap = positive[1] / positive[0] - negative[1] / negative[0];
        gap * gap > SIGNIFICANT * SIGNIFICANT * variance * (1.0 / negative[0] + 1.0 / positive[0])
    }
}

#[cfg(test)]
mod tests {
    use stream_core::RowBuf;

    use super::*;

    /// Rows come one a tick, a third of them positive, with waits spread evenly up to a limit.
    fn fitted(longest_wait: [u64; 2]) -> Censoring {
        let (mut censoring, mut waiting) = (Censoring::default(), Vec::new());
        for age in 0..30_000_u64 {
            let is_positive = age % 3 == 0;
            match age * 7919 % 10_007 * longest_wait[usize::from(is_positive)] / 10_007 {
                wait if wait <= age => {
                    censoring.record(RowBuf::default().as_row(), &[], 0, wait, Some(is_positive))
                }
                _ => waiting.push((0, age)),
            }
        }
        censoring.fit(waiting.into_iter());
        censoring
    }

    #[test]
    fn the_evidence_is_the_log_ratio_of_the_chances_of_waiting_so_long() {
        let censoring = fitted([16_384, 8192]);
        for (age, positive, negative) in [(0, 1.0, 1.0), (4096, 0.5, 0.75), (6144, 0.25, 0.625)] {
            let found = f64::from(censoring.evidence_at(0, age));
            assert!((found - ln(positive / negative)).abs() < 0.03, "{found} at {age}");
        }
    }

    #[test]
    fn classes_that_wait_alike_give_no_evidence() {
        assert!(!fitted([16_384, 16_384]).is_informative());
    }

    #[test]
    fn bins_rise_with_age_and_none_is_skipped() {
        assert!((0..5000).all(|age| quarter_octave(age + 1) - quarter_octave(age) <= 1));
        assert!(quarter_octave(u64::MAX) < BINS);
    }
}
