//! Target statistics: for each group of rows, running means of its labels and of their residuals.

use featurizer::Groups;
use serde::{Deserialize, Serialize};
use stream_core::state::bulk;

use super::keys::{Keys, MAX_GROUPS, MAX_KEYS};
use crate::loss::{Objective, WeightedLabel};
use crate::simd::{Lanes, Portable, vectorised};

/// The values that each key gives: means of labels over four spans, then of residuals over three.
pub(crate) const PER_KEY: usize = 7;
pub(crate) const LABEL_SPANS: usize = 4;
/// The places of the longest spans.
pub(crate) const SLOW_LABEL: usize = LABEL_SPANS - 1;
pub(crate) const SLOW_RESIDUAL: usize = PER_KEY - 1;
/// The labels that each mean is over.
const SPANS: Portable = Lanes([1.0, 8.0, 64.0, 512.0, 1.0, 12.0, 128.0, 1.0]);

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Means {
    sums: Portable,
    /// The weight of the labels, and the Hessian of the residuals.
    masses: Portable,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct TargetStatistics {
    #[serde(with = "bulk")]
    groups: Groups<Means>,
}

fn by_kind(label: f32, residual: f32) -> Portable {
    Lanes(std::array::from_fn(|lane| if lane < LABEL_SPANS { label } else { residual }))
}

impl TargetStatistics {
    /// Each group's means in turn, as margins. Those of labels are less `base`. A group with few
    /// labels leans to the first group's slowest mean, and to a residual of zero.
    pub fn recall(&self, groups: &[u64], objective: Objective, base: f32, out: &mut Vec<f32>) {
        let (mut prior, doubt) = match objective {
            Objective::Squared => {
                (by_kind(base, 0.0), Lanes([1e-4, 0.01, 0.1, 1.0, 0.01, 0.5, 2.0, 1.0]))
            }
            _ => (by_kind(0.5, 0.0), Lanes([1.0, 1.0, 2.0, 4.0, 1.0, 1.0, 2.0, 1.0])),
        };
        // With nothing between them, the look-ups wait for memory together.
        let mut found = [Means::default(); MAX_KEYS];
        for (found, &group) in found.iter_mut().zip(groups) {
            *found = self.groups.get(group).copied().unwrap_or_default();
        }
        vectorised!(for (position, &Means { sums, masses }) in
            found[..groups.len()].iter().enumerate()
        {
            let means = (sums + doubt * prior) / (masses + doubt);
            if position == 0 {
                prior = by_kind(means.0[SLOW_LABEL], 0.0);
            }
            out.extend(&(objective.link(means) - base).0[..LABEL_SPANS]);
            out.extend(&means.0[LABEL_SPANS..PER_KEY]);
        });
    }

    /// Takes a label, with the gradient and Hessian of its log likelihood at the served margin.
    pub fn learn(
        &mut self,
        keys: &mut Keys,
        groups: impl IntoIterator<Item = (usize, u64)>,
        WeightedLabel { target, weight }: WeightedLabel,
        (gradient, hessian): (f32, f32),
    ) {
        let kept = SPANS.map(|span| (span - 1.0) / (span + 1.0));
        let (sum, mass) = (by_kind(target, gradient) * weight, by_kind(1.0, hessian) * weight);
        for (key, group) in groups {
            let means = self.groups.slot(group, MAX_GROUPS, |means| means.masses.0[SLOW_LABEL]);
            if means.masses.0[SLOW_LABEL] == 0.0 {
                keys.count_new_group(key);
            }
            // The tiny term keeps a long run of zeros from fading into subnormal numbers.
            *means =
                Means { sums: means.sums * kept + sum + 1e-20, masses: means.masses * kept + mass };
        }
    }

    pub fn is_sound(&self) -> bool {
        self.groups
            .values()
            .all(|means| means.sums.all(f32::is_finite) && means.masses.all(|mass| mass >= 0.0))
    }
}
