//! How long labels take, and so what a row that has waited for some time is likely to get.
//!
//! A delay of `d` rows can only have been seen for rows that are at least `d` old, so its labels are
//! weighted by the inverse of that share (Kaplan and Meier 1958). A waiting row then stands for the
//! mean of the labels that took longer than it has so far (Efron 1967).

use serde::{Deserialize, Serialize};
use stream_core::math::quarter_octave;
use stream_core::state::bulk;

/// The oldest share of the rows, by which delays too long for the others are judged.
pub(super) const OLDEST: f64 = 0.2;
/// Labels depend on their delay once the correlation is this many standard errors.
const SIGNIFICANT: f64 = 4.0;
/// At most this many times as many labels are still to come as took over half of the stream so far.
/// Any other row that has outwaited them all has lost its label.
const TAIL_REACH: f64 = 2.0;
const MOST_BINS: usize = 256;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Bin {
    rows: f64,
    delays: f64,
    weight: f64,
    /// Weighted, and less the origin.
    labels: f64,
}

/// The labels that have come, by their delay in rows, in quarters of an octave.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct LifeTable {
    #[serde(with = "bulk")]
    bins: Vec<Bin>,
    /// The first label, which keeps the sums precise.
    origin: f64,
    squares: f64,
}

/// What a waiting row is expected to get.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Imputed {
    pub label: f64,
    /// The chance that its label is still to come.
    pub weight: f64,
}

/// The rows that have outwaited every label.
#[derive(Clone, Copy)]
pub(super) struct Unanswered {
    /// Their share of the oldest rows.
    pub share: f64,
    /// The label that they will all get, if that is known.
    pub label: Option<f64>,
}

/// What is expected of waiting rows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Outlook {
    /// The mean label of all rows, unless nothing is known.
    pub mean: Option<f64>,
    /// By bin of age, with the tail last. Empty while a wait says nothing of the label.
    #[serde(with = "bulk")]
    by_age: Vec<Imputed>,
}

impl Outlook {
    pub fn at(&self, age: u64) -> Imputed {
        self.by_age.get(quarter_octave(age)).or(self.by_age.last()).copied().unwrap_or_default()
    }

    pub fn is_sound(&self) -> bool {
        let is_sound = |it: &Imputed| it.label.is_finite() && (0.0..=1.0).contains(&it.weight);
        self.mean.is_none_or(f64::is_finite) && self.by_age.iter().all(is_sound)
    }
}

impl LifeTable {
    #[inline]
    pub fn record(&mut self, delay: u64, label: f64, weight: f64) {
        if self.bins.is_empty() {
            self.origin = label;
        }
        let (at, label) = (quarter_octave(delay), label - self.origin);
        if self.bins.len() <= at {
            self.bins.resize(at + 1, Bin::default());
        }
        let bin = &mut self.bins[at];
        (bin.rows, bin.delays) = (bin.rows + 1.0, bin.delays + delay as f64);
        (bin.weight, bin.labels) = (bin.weight + weight, bin.labels + weight * label);
        self.squares += weight * label * label;
    }

    /// The label that all have been, if any have come and they agree.
    pub fn sole_label(&self) -> Option<f64> {
        (!self.bins.is_empty() && self.squares == 0.0).then_some(self.origin)
    }

    fn sum(&self, term: impl Fn(f64, &Bin) -> f64) -> f64 {
        self.bins.iter().zip(0..).map(|(bin, at)| term(f64::from(at), bin)).sum()
    }

    /// A test of the correlation between labels and the bins of their delays.
    fn depends_on_delay(&self) -> bool {
        let weight = self.sum(|_, bin| bin.weight);
        let centre = self.sum(|at, bin| at * bin.weight) / weight;
        let spread = self.sum(|at, bin| (at - centre) * (at - centre) * bin.weight);
        let mean = self.sum(|_, bin| bin.labels) / weight;
        let variance = self.squares / weight - mean * mean;
        let covariance = self.sum(|at, bin| (at - centre) * bin.labels);
        spread > 1e-6 && covariance.abs() > SIGNIFICANT * spread.sqrt() * variance.sqrt()
    }

    /// For a stream of so many `rows`.
    pub fn outlook(&self, rows: u64, unanswered: Unanswered) -> Outlook {
        let (rows, weight) = (rows.max(1) as f64, self.sum(|_, bin| bin.weight));
        let plain_mean =
            (weight > 0.0).then(|| self.origin + self.sum(|_, bin| bin.labels) / weight);
        let is_tail_known = unanswered.label.is_some() && unanswered.share > 0.0;
        if !is_tail_known && (plain_mean.is_none() || !self.depends_on_delay()) {
            return Outlook { mean: plain_mean.or(unanswered.label), ..Outlook::default() };
        }
        // Each bin's share of all rows, and that times its mean label.
        let masses = self.bins.iter().map(|bin| {
            let delay = bin.delays / bin.rows.max(1.0);
            let mass = bin.rows / (rows - delay).max(OLDEST * rows);
            (delay, mass, mass * bin.labels / bin.weight.max(f64::MIN_POSITIVE))
        });
        let late = masses.clone().filter(|&(delay, ..)| 2.0 * delay > rows);
        let (late_mass, late_labels) =
            late.fold((0.0, 0.0), |sum, it| (sum.0 + it.1, sum.1 + it.2));
        let (tail, tail_label) = match unanswered.label {
            Some(label) => (unanswered.share, label - self.origin),
            None => {
                (unanswered.share.min(TAIL_REACH * late_mass), late_labels / late_mass.max(1e-300))
            }
        };
        let lost = unanswered.share - tail;
        let imputed = |mass: f64, labels: f64| match mass > 0.0 {
            true => Imputed { label: self.origin + labels / mass, weight: mass / (mass + lost) },
            false => Imputed::default(),
        };
        let (mut mass, mut labels) = (tail, tail * tail_label);
        let mut by_age = vec![imputed(mass, labels)];
        for (_, own_mass, own_labels) in masses.rev() {
            // A waiting row is on average half way through its bin.
            by_age.push(imputed(mass + own_mass / 2.0, labels + own_labels / 2.0));
            (mass, labels) = (mass + own_mass, labels + own_labels);
        }
        by_age.reverse();
        Outlook { mean: Some(imputed(mass, labels).label), by_age }
    }

    pub fn is_sound(&self) -> bool {
        let is_sound = |&Bin { rows, delays, weight, labels }: &Bin| {
            [rows, delays, weight].iter().all(|sum| (0.0..1e40).contains(sum))
                && labels.abs() < 1e140
        };
        self.bins.len() <= MOST_BINS
            && self.bins.iter().all(is_sound)
            && self.origin.abs() < 1e101
            && self.squares >= 0.0
    }
}
