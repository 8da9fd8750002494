//! Importance weights for covariate shift.

use rand::SeedableRng;
use rand::seq::index;
use rand_chacha::ChaCha8Rng;
use stream_core::Row;
use stream_core::math::{exp, ln};

use crate::geometry::{Points, Probe, Scale, Surveyor};

const CENTRES: usize = 100;
const FOLDS: usize = 5;
const MIN_ROWS: usize = 2 * FOLDS;
/// Larger inputs are sampled down to these sizes.
const MAX_TARGET_ROWS: usize = 2000;
const MAX_TRAINING_ROWS: usize = 10_000;
/// The widths that are tried, in median distances between target rows.
const WIDTHS: [f64; 9] = [2.0, 1.0, 0.7, 0.5, 0.35, 0.25, 0.18, 0.12, 0.06];
const MAX_ITERATIONS: usize = 200;
/// Fitting stops when an iteration adds less than this to the mean log-likelihood.
const TOLERANCE: f64 = 2e-5;
/// Added to every ratio, so that one stray row cannot decide a likelihood.
const FLOOR: f64 = 1e-6;

/// How much more common a row is among target rows than among training rows, estimated without
/// estimating either density. Training with these weights minimises the loss on the target.
///
/// # Equations
///
/// ```text
/// w(x) = Σ_l α_l exp(-|x - c_l|² / 2σ²)
/// ```
///
/// The centres `c_l` are up to 100 target rows, and distances are those of [`KNN`](crate::KNN). The
/// `α_l ≥ 0` maximise the mean of `ln w` over the target rows while `w` averages 1 over the training
/// rows; that is fitting a mixture, and is done by expectation-maximisation. Each kernel counts its
/// own centre as one more training row, or a kernel far from all of them would promise any
/// likelihood at all.
///
/// # Parameters
///
/// None. The width σ is the one of nine with the best five-fold cross-validated likelihood. If none
/// beats equal weights, every weight is 1.
///
/// # Example
///
/// ```
/// use forgetting::Kliep;
/// use stream_core::RowBuf;
///
/// // Training rows cover 0 to 2, and target rows only 1 to 2.
/// let rows: Vec<_> = (0..400).map(|i| RowBuf::from_dense(&[f64::from(i) / 200.0])).collect();
/// let rows: Vec<_> = rows.iter().map(RowBuf::as_row).collect();
/// let ratio = Kliep::fit(&rows, &rows[200..])?;
/// assert!(ratio.weight(rows[100]) < 0.1);
/// assert!((1.5..3.0).contains(&ratio.weight(rows[300])));
/// # Ok::<(), forgetting::KliepError>(())
/// ```
///
/// # Paper
///
/// The Kullback-Leibler importance estimation procedure of Sugiyama et al.; the survey, section 4.3
/// and Equation 11.
pub struct Kliep {
    centres: Points,
    /// Absent if equal weights were best.
    width: Option<f64>,
    coefficients: Vec<f64>,
    /// The mean ratio over the training rows, which is divided out.
    mean: f64,
    gain: f64,
}

/// Rows from which no ratio can be estimated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("weights need at least {MIN_ROWS} {side} rows, and there are {rows}")]
pub struct KliepError {
    side: &'static str,
    rows: usize,
}

impl Kliep {
    /// Estimates the ratio. The same rows always give the same result.
    pub fn fit(training: &[Row<'_>], target: &[Row<'_>]) -> Result<Self, KliepError> {
        for (side, rows) in [("training", training.len()), ("target", target.len())] {
            if rows < MIN_ROWS {
                return Err(KliepError { side, rows });
            }
        }
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let sampled = shuffled(training, MAX_TRAINING_ROWS, &mut rng);
        let target = shuffled(target, MAX_TARGET_ROWS, &mut rng);
        let mut centres = Points::new(Scale::Range);
        centres
            .reset(Surveyor::default().axes(sampled.iter().chain(&target).copied(), Scale::Range));
        // A centre would vouch for its own kernel, so the likelihood is that of the other rows.
        let (chosen, others) = target.split_at(CENTRES.min(target.len() / 2));
        chosen.iter().enumerate().for_each(|(slot, &row)| centres.put(slot, row));
        let [from_training, from_target] = [&sampled, others].map(|rows| distances(&centres, rows));

        let mut sorted: Vec<_> = from_target.iter().copied().filter(|&d| d > 0.0).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let typical = sorted.get(sorted.len() / 2).map_or(1.0, |squared| squared.sqrt());
        let mixture = |width| Mixture::new(&from_training, &from_target, chosen.len(), width);
        let mut ratio =
            Self { centres, width: None, coefficients: Vec::new(), mean: 1.0, gain: 0.0 };
        for width in WIDTHS.map(|factor| factor * typical) {
            let gain = mixture(width).cross_validate();
            if gain > ratio.gain {
                (ratio.width, ratio.gain) = (Some(width), gain);
            }
        }
        if let Some(width) = ratio.width {
            ratio.coefficients = mixture(width).coefficients();
            let total: f64 = training.iter().map(|&row| ratio.weight(row)).sum();
            ratio.mean = total / training.len() as f64;
        }
        Ok(ratio)
    }

    /// The weight of a row: positive, and 1 on average over the training rows.
    pub fn weight(&self, row: Row<'_>) -> f64 {
        let Some(width) = self.width else {
            return 1.0;
        };
        let mut probe = Probe::default();
        self.centres.measure(row, &mut probe);
        let terms = probe.distances.iter().zip(&self.coefficients);
        let sum: f64 = terms.map(|(&distance, alpha)| alpha * kernel(distance.into(), width)).sum();
        (sum + FLOOR) / self.mean
    }

    /// The kernel's width, in column ranges; `None` if equal weights were best.
    pub fn width(&self) -> Option<f64> {
        self.width
    }

    /// The mean of `ln w` over held-out target rows, which estimates the Kullback-Leibler divergence
    /// of the target from the training rows. Near 0 there is no shift to correct.
    pub fn divergence(&self) -> f64 {
        self.gain
    }
}

fn shuffled<'a>(rows: &[Row<'a>], limit: usize, rng: &mut ChaCha8Rng) -> Vec<Row<'a>> {
    index::sample(rng, rows.len(), limit.min(rows.len())).iter().map(|at| rows[at]).collect()
}

/// The squared distance from each row to each centre, row by row.
fn distances(centres: &Points, rows: &[Row<'_>]) -> Vec<f64> {
    let (mut probe, mut all) = (Probe::default(), Vec::new());
    for &row in rows {
        centres.measure(row, &mut probe);
        all.extend(probe.distances.iter().copied().map(f64::from));
    }
    all
}

fn kernel(squared_distance: f64, width: f64) -> f64 {
    exp(-squared_distance / (2.0 * width * width))
}

/// The problem at one width. With each kernel divided by its mean over the training rows, the
/// constraint says that the kernels' shares add up to 1.
struct Mixture {
    training_means: Vec<f64>,
    /// The divided kernels at each target row, row by row.
    kernels: Vec<f64>,
}

impl Mixture {
    fn new(from_training: &[f64], from_target: &[f64], centres: usize, width: f64) -> Self {
        let rows = (from_training.len() / centres + 1) as f64;
        let mut training_means = vec![1.0 / rows; centres];
        for row in from_training.chunks(centres) {
            for (mean, &distance) in training_means.iter_mut().zip(row) {
                *mean += kernel(distance, width) / rows;
            }
        }
        let cells = from_target.iter().zip(training_means.iter().cycle());
        // Flushing to zero keeps slow subnormal numbers out of the fit.
        let divided = cells.map(|(&distance, mean)| kernel(distance, width) / mean);
        let kernels = divided.map(|value| if value < 1e-30 { 0.0 } else { value }).collect();
        Self { training_means, kernels }
    }

    fn rows(&self) -> impl Iterator<Item = &[f64]> + Clone {
        self.kernels.chunks(self.training_means.len())
    }

    fn shares<'a>(&self, rows: impl Iterator<Item = &'a [f64]> + Clone) -> Vec<f64> {
        let (centres, count) = (self.training_means.len(), rows.clone().count() as f64);
        let (mut shares, mut pulls) = (vec![1.0 / centres as f64; centres], vec![0.0; centres]);
        let mut previous = f64::NEG_INFINITY;
        for _ in 0..MAX_ITERATIONS {
            pulls.fill(0.0);
            let mut likelihood = 0.0;
            for row in rows.clone() {
                let ratio = ratio_at(row, &shares);
                likelihood += ln(ratio) / count;
                let inverse = 1.0 / (ratio * count);
                pulls.iter_mut().zip(row).for_each(|(pull, kernel)| *pull += kernel * inverse);
            }
            if likelihood - previous < TOLERANCE {
                break;
            }
            previous = likelihood;
            shares.iter_mut().zip(&pulls).for_each(|(share, pull)| *share *= pull);
        }
        shares
    }

    fn cross_validate(&self) -> f64 {
        let likelihood_of = |fold| {
            let rest = self.rows().enumerate().filter(move |(at, _)| at % FOLDS != fold);
            let shares = self.shares(rest.map(|(_, row)| row));
            let held_out = self.rows().skip(fold).step_by(FOLDS);
            held_out.map(|row| ln(ratio_at(row, &shares))).sum::<f64>()
        };
        (0..FOLDS).map(likelihood_of).sum::<f64>() / self.rows().count() as f64
    }

    fn coefficients(&self) -> Vec<f64> {
        let shares = self.shares(self.rows());
        shares.iter().zip(&self.training_means).map(|(share, mean)| share / mean).collect()
    }
}

fn ratio_at(kernels: &[f64], shares: &[f64]) -> f64 {
    // Four running sums do not wait for one another.
    let mut sums = [0.0; 4];
    let ((kernels, last_kernels), (shares, last_shares)) =
        (kernels.as_chunks::<4>(), shares.as_chunks::<4>());
    for (kernels, shares) in kernels.iter().zip(shares) {
        sums = std::array::from_fn(|lane| sums[lane] + kernels[lane] * shares[lane]);
    }
    let last = last_kernels.iter().zip(last_shares).map(|(kernel, share)| kernel * share);
    FLOOR + last.chain(sums).sum::<f64>()
}
