//! The final mixture of the live prediction, the slow one and a constant.

use serde::{Deserialize, Serialize};
use stream_core::math::exp;

use super::cohorts::{Cohort, Cohorts};
use super::contest::{Evidence, Pair};
use super::life_table::{Imputed, LifeTable, OLDEST, Outlook, Unanswered};
use crate::loss::Objective;
use crate::trace::{Candidates, STALENESS_LEVELS};

/// Labels are prompt once this many rows in a row have each had theirs before the next.
const PROMPT_RUN: u64 = 64;
/// The rows whose answers the shares mostly go by.
const MEMORY: f64 = 16_384.0;
/// Without evidence, the live prediction keeps this much of its share at each level of staleness
/// past the first two.
const FADING: f64 = 0.6;
/// One class says little of the others, so its evidence counts for this many times less.
const ONE_OF_MANY: f64 = 8.0;
/// The labels over which the usual sample weight is averaged.
const WEIGHT_MEMORY: u64 = 1024;
/// The shares are fitted again after this many rows and labels, or an eighth of all so far.
const REVIEW_EVERY: u64 = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Arbiter {
    objective: Objective,
    table: LifeTable,
    cohorts: Cohorts,
    labels: u64,
    mean_weight: f64,
    /// The rows that had been served at the latest label. Waits count only up to there, as a feed
    /// that has stopped says nothing of them.
    heard_at: u64,
    /// The latest row whose label did not come before the next row.
    last_late: u64,
    default_label: Option<f64>,
    outlook: Outlook,
    slow_share: f64,
    live_shares: [f64; STALENESS_LEVELS],
    /// Rows and labels since the shares were fitted.
    unreviewed: u64,
}

/// The sums over some cohorts.
#[derive(Default)]
struct Tally {
    slow: Evidence,
    live: [Evidence; STALENESS_LEVELS],
    squares: f64,
    weight: f64,
}

impl Arbiter {
    pub fn new(objective: Objective) -> Self {
        let (table, cohorts, labels, heard_at, last_late, default_label, outlook) =
            Default::default();
        let mut arbiter = Self {
            objective,
            table,
            cohorts,
            labels,
            mean_weight: 1.0,
            heard_at,
            last_late,
            default_label,
            outlook,
            slow_share: 1.0,
            live_shares: [1.0; STALENESS_LEVELS],
            unreviewed: 0,
        };
        arbiter.review();
        arbiter
    }

    /// The rows that have been served.
    #[inline]
    pub fn rows(&self) -> u64 {
        self.cohorts.rows()
    }

    pub fn labels(&self) -> u64 {
        self.labels
    }

    /// The rows that have been served since the latest label.
    #[inline]
    pub fn staleness(&self) -> u64 {
        self.rows() - self.heard_at
    }

    /// Whether each recent row has had its label before the next. The live experts are then judged
    /// by the very task that they are set, and need no arbiter.
    #[inline]
    pub fn is_prompt(&self) -> bool {
        self.staleness() == 0 && (self.last_late == 0 || self.rows() >= self.last_late + PROMPT_RUN)
    }

    /// The mean label, counting the rows that wait.
    #[inline]
    fn constant(&self) -> Option<f64> {
        let margin = 0.5 / (1 + self.heard_at) as f64;
        let is_quantity = self.objective == Objective::Squared;
        self.outlook
            .mean
            .map(|mean| if is_quantity { mean } else { mean.clamp(margin, 1.0 - margin) })
    }

    /// What there is to choose from for the next row.
    #[inline]
    pub fn candidates(&self, live: f64, slow: f64) -> Candidates {
        let level = (self.staleness().max(1).ilog2() as usize / 2).min(STALENESS_LEVELS - 1);
        let constant = self.constant().unwrap_or(slow);
        Candidates::new(self.rows() + 1, level, [live, slow, constant], self.slow_share)
    }

    #[inline]
    pub fn live_share(&self, staleness: usize) -> f64 {
        if self.is_prompt() { 1.0 } else { self.live_shares[staleness] }
    }

    #[inline]
    pub fn answer(&self, candidates: &Candidates) -> f64 {
        let share = self.live_share(candidates.staleness);
        candidates.live + (1.0 - share) * (candidates.anchor() - candidates.live)
    }

    /// A prediction that leans on nothing recent, drawn towards the constant as far as such need to be.
    pub fn anchor(&self, slow: f64) -> f64 {
        self.candidates(slow, slow).anchor()
    }

    /// What a row that is so many rows old and still waits stands for, if its wait says anything.
    pub fn impute(&self, age: u64) -> Option<Imputed> {
        Some(self.outlook.at(age.checked_sub(self.staleness())?)).filter(|it| it.weight > 0.0)
    }

    /// No row that is older than this stands for much.
    pub fn longest_wait(&self) -> u64 {
        let counts = |age: &u64| self.outlook.at(*age).weight > 0.01;
        let last = (0..56).map(|octave| 1 << octave).rfind(counts);
        last.map_or(0, |age| 2 * age + self.staleness())
    }

    pub fn slow_share(&self) -> f64 {
        self.slow_share
    }

    #[inline]
    fn pairs(&self, candidates: &Candidates) -> [Pair; 2] {
        let Candidates { live, slow, constant, .. } = *candidates;
        [(constant, slow), (candidates.anchor(), live)]
            .map(|(a, b)| Pair::new(self.objective, a, b))
    }

    pub fn set_default_label(&mut self, label: Option<f64>) {
        if std::mem::replace(&mut self.default_label, label) != label {
            self.review();
        }
    }

    #[inline]
    fn admit(&mut self) -> &mut Cohort {
        if self.staleness() > 0 {
            self.last_late = self.rows();
        }
        self.cohorts.admit()
    }

    /// Counts a row that now waits for its label.
    #[inline]
    pub fn serve(&mut self, candidates: &Candidates) {
        let [slow, live] = self.pairs(candidates);
        let cohort = self.admit();
        cohort.waiting += 1;
        cohort.slow.hold(slow, 1.0);
        cohort.live_at(candidates.staleness).hold(live, 1.0);
        self.tick();
    }

    /// Takes the label of a row. A row that was never served counts as served just now.
    #[inline]
    pub fn learn(&mut self, candidates: &Candidates, label: f64, weight: f64) {
        let rate = 1.0 / (self.labels + 1).min(WEIGHT_MEMORY) as f64;
        self.mean_weight = (1.0 - rate) * self.mean_weight + rate * weight;
        let weight = weight / self.mean_weight;
        let ([slow, live], rows) = (self.pairs(candidates), self.rows());
        let age = candidates.age_at(rows);
        let held = age.and_then(|age| self.cohorts.of_row(rows - age)).filter(|it| it.waiting > 0);
        let (cohort, delay) = match held.zip(age) {
            Some((cohort, age)) => {
                cohort.waiting -= 1;
                cohort.slow.hold(slow, -1.0);
                cohort.live_at(candidates.staleness).hold(live, -1.0);
                (cohort, age)
            }
            None => (self.admit(), 0),
        };
        let error = label - candidates.anchor();
        cohort.weight += weight;
        cohort.squares += weight * error * error;
        cohort.slow.score(slow, label, weight);
        cohort.live_at(candidates.staleness).score(live, label, weight);
        self.table.record(delay, label, weight);
        self.last_late = if delay > 0 { rows } else { self.last_late };
        (self.labels, self.heard_at) = (self.labels + 1, self.rows());
        self.tick();
    }

    #[inline]
    fn tick(&mut self) {
        self.unreviewed += 1;
        let longest = if self.is_prompt() { 16 * REVIEW_EVERY } else { REVIEW_EVERY };
        if self.unreviewed > longest.min(self.labels / 8) {
            self.review();
        }
    }

    /// Where only positives have ever been reported, no news is a negative.
    fn unanswered(&self) -> Unanswered {
        let is_one_sided =
            self.objective == Objective::Logistic && self.table.sole_label() == Some(1.0);
        let label = self.default_label.or(is_one_sided.then_some(0.0));
        Unanswered { share: self.cohorts.waiting_share(OLDEST * self.heard_at as f64), label }
    }

    /// What its waiting rows stand for, and the share of its labels that have come.
    fn standing(&self, cohort: &Cohort) -> (Imputed, f64) {
        let age = self.heard_at.saturating_sub(cohort.after.midpoint(cohort.last));
        let imputed = if cohort.waiting == 0 { Imputed::default() } else { self.outlook.at(age) };
        let arrived = (cohort.rows() - cohort.waiting) as f64;
        (imputed, arrived / (arrived + imputed.weight * cohort.waiting as f64).max(1e-9))
    }

    /// The evidence of the recent cohorts, each trusted by the share of its labels that have come.
    fn weigh(&self, trust: impl Fn(f64) -> f64) -> Tally {
        let heard = || self.cohorts.all().iter().filter(|it| it.after <= self.heard_at).rev();
        let best = heard().map(|cohort| trust(self.standing(cohort).1)).fold(0.0, f64::max);
        let (mut tally, mut counted) = (Tally::default(), 0.0);
        for cohort in heard() {
            let (imputed, completeness) = self.standing(cohort);
            let trust = trust(completeness) / best;
            let rows = trust * (cohort.weight + imputed.weight * cohort.waiting as f64);
            let weight = trust * exp(-(counted + rows / 2.0) / MEMORY);
            counted += rows;
            tally.slow.add(cohort.slow.evidence(imputed), weight);
            for (sum, contest) in tally.live.iter_mut().zip(cohort.live()) {
                sum.add(contest.evidence(imputed), weight);
            }
            tally.squares += weight * cohort.squares;
            tally.weight += weight * cohort.weight;
        }
        tally
    }

    /// Fits the shares to the cohorts that have the most of their labels. Those may be few, so the
    /// prior is what all the cohorts say.
    #[inline(never)]
    fn review(&mut self) {
        self.unreviewed = 0;
        self.outlook = self.table.outlook(self.heard_at, self.unanswered());
        let all = self.weigh(|_| 1.0);
        let mature = self.weigh(|completeness| (completeness + 0.02) * (completeness + 0.02));
        let noise = match self.objective {
            Objective::Squared => all.squares / all.weight,
            Objective::Logistic => 1.0,
            Objective::Softmax(_) => ONE_OF_MANY,
        };
        self.slow_share = mature.slow.share(all.slow.share(1.0, noise), noise);
        let mut prior = 1.0;
        for (level, share) in self.live_shares.iter_mut().enumerate() {
            *share = mature.live[level].share(all.live[level].share(prior, noise), noise);
            prior = *share * if level == 0 { 1.0 } else { FADING };
        }
    }

    pub fn is_sound(&self, objective: Objective) -> bool {
        let mut shares = self.live_shares.iter().chain([&self.slow_share]);
        self.objective == objective
            && self.table.is_sound()
            && self.cohorts.is_sound(STALENESS_LEVELS)
            && self.outlook.is_sound()
            && (1e-31..1e10).contains(&self.mean_weight)
            && shares.all(|share| (0.0..=1.0).contains(share))
            && self.default_label.is_none_or(f64::is_finite)
            && self.heard_at.max(self.last_late) <= self.rows()
            && self.labels.max(self.unreviewed) < 1 << 56
    }
}
