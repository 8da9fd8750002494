//! Friedman's test, with the tie correction and Iman and Davenport's F.

use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor};

use super::{StatsError, rank};

/// Whether several learners differ over the same blocks (streams, or seeds of one stream).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Friedman {
    /// The number of blocks.
    pub blocks: usize,
    /// Each learner's mean rank; 1 is best.
    pub mean_ranks: Vec<f64>,
    /// The statistic without the tie correction, as Demšar gives it.
    pub uncorrected_chi_squared: f64,
    /// The statistic with the tie correction.
    pub chi_squared: f64,
    /// Its p-value.
    pub p_value: f64,
    /// Iman and Davenport's F; infinite when every block ranks the learners alike.
    pub iman_davenport: f64,
    /// Its p-value.
    pub iman_davenport_p_value: f64,
}

impl Friedman {
    /// Tests `scores[block][learner]`.
    pub fn test(scores: &[Vec<f64>]) -> Result<Self, StatsError> {
        let learners = scores.first().map_or(0, Vec::len);
        if scores.len() < 2 || learners < 2 {
            return Err(StatsError("the Friedman test needs at least two learners and two blocks"));
        }
        if !scores
            .iter()
            .all(|block| block.len() == learners && block.iter().all(|score| score.is_finite()))
        {
            return Err(StatsError(
                "the Friedman test needs a score for every learner in every block",
            ));
        }
        let (n, k) = (scores.len() as f64, learners as f64);
        let (mut rank_sums, mut ties) = (vec![0.0; learners], 0.0);
        for (ranks, block_ties) in scores.iter().map(|block| rank(block)) {
            rank_sums.iter_mut().zip(ranks).for_each(|(sum, rank)| *sum += rank);
            ties += block_ties;
        }
        let spread: f64 = rank_sums.iter().map(|sum| (sum - n * (k + 1.0) / 2.0).powi(2)).sum();
        let untied = n * k * (k + 1.0) - ties / (k - 1.0);
        let chi_squared = if spread > 0.0 { 12.0 * spread / untied } else { 0.0 };
        let iman_davenport = (n - 1.0) * chi_squared / (n * (k - 1.0) - chi_squared).max(0.0);

        let chi = ChiSquared::new(k - 1.0).expect("there are two learners or more");
        let fisher =
            FisherSnedecor::new(k - 1.0, (k - 1.0) * (n - 1.0)).expect("and two blocks or more");
        Ok(Self {
            blocks: scores.len(),
            mean_ranks: rank_sums.iter().map(|sum| sum / n).collect(),
            uncorrected_chi_squared: 12.0 * spread / (n * k * (k + 1.0)),
            chi_squared,
            p_value: chi.sf(chi_squared),
            iman_davenport,
            iman_davenport_p_value: fisher.sf(iman_davenport),
        })
    }
}
