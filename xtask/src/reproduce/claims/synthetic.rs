//! What the paper says of generated streams, in its order.

use anyhow::Result;

use super::seeded::{Seeds, lower, not_lower};
use super::{Check, Claim, Verdict};
use crate::reproduce::paper::TABLE2_LEARNERS;
use crate::reproduce::study::{Study, estimate};

const P: &str = "ftrl-p";
const DP: &str = "ftrl-dp";
const ADP: &str = "ftrl-adp";
const PROXIMAL: &str = "ftrl-proximal";
const SLOW_PROXIMAL: &str = "ftrl-proximal:alpha=0.1";
const TDAP: &str = "tdap";

/// The learners that the claims of Section 5.1.2 name.
pub const SYNTHETIC_LEARNERS: [&str; 6] = [P, DP, ADP, PROXIMAL, SLOW_PROXIMAL, TDAP];

/// The claims of Section 5.1.2.
pub fn synthetic(study: &Study, profile: &str) -> Result<Vec<Claim>> {
    let seeds = Seeds { study, profile };
    let stationary = &["stationary", "stationary-noisy"];
    let (clean, noisy) = (&["sea", "hyperplane"], &["sea-noisy", "hyperplane-noisy"]);
    let (conservative, decaying) = (&[P, PROXIMAL], &[ADP, DP, TDAP]);
    let mut robustness = seeds.cost_of_noise("stationary", &[ADP], &[DP, TDAP]);
    robustness.extend(seeds.cost_of_noise("stationary", conservative, &[ADP]));
    Ok(vec![
        lower(
            "On both Stationary streams FTRL-P and FTRL-Proximal beat the other three",
            seeds.against(stationary, conservative, decaying),
        )?,
        seeds.comparable(
            "On both Stationary streams FTRL-ADP matches FTRL-P and FTRL-Proximal",
            stationary,
            &[[ADP, P], [ADP, PROXIMAL]],
        )?,
        lower(
            "On both Stationary streams FTRL-ADP beats FTRL-DP and TDAP",
            seeds.against(stationary, &[ADP], &[DP, TDAP]),
        )?,
        seeds.silent("On both Stationary streams FTRL-ADP signals no drift", stationary),
        lower(
            "Noise raises every learner's error on every stream",
            seeds.clean_against_noisy(
                &["stationary", "dynamic", "sea", "hyperplane"],
                &TABLE2_LEARNERS,
            ),
        )?,
        lower(
            "On Stationary noise costs FTRL-ADP less than FTRL-DP and TDAP, and more than the other two",
            robustness,
        )?,
        lower(
            "On Dynamic FTRL-P and FTRL-Proximal are the worst",
            seeds.against(&["dynamic"], decaying, conservative),
        )?,
        lower(
            "On Dynamic FTRL-ADP beats FTRL-Proximal with alpha = 1",
            seeds.against(&["dynamic"], &[ADP], &[PROXIMAL]),
        )?,
        lower(
            "On Dynamic FTRL-ADP beats FTRL-Proximal with alpha = 0.1",
            seeds.against(&["dynamic"], &[ADP], &[SLOW_PROXIMAL]),
        )?,
        seeds.alert("FTRL-ADP detects the abrupt drifts of Dynamic and SEA", &["dynamic", "sea"]),
        lower(
            "On SEA and Hyperplane the three learners with decay usually beat the two without",
            seeds.against(clean, decaying, conservative),
        )?
        .usually(),
        lower(
            "On Noisy SEA and Noisy Hyperplane the two without decay usually win",
            seeds.against(noisy, conservative, decaying),
        )?
        .usually(),
        not_lower(
            "On SEA and Hyperplane FTRL-ADP does not significantly beat FTRL-P",
            seeds.against(clean, &[ADP], &[P]),
        )?,
        not_lower(
            "On SEA and Hyperplane FTRL-ADP does not significantly beat FTRL-Proximal with alpha = 1",
            seeds.against(clean, &[ADP], &[PROXIMAL]),
        )?,
        not_lower(
            "On SEA and Hyperplane FTRL-ADP does not significantly beat FTRL-Proximal with alpha = 0.1",
            seeds.against(clean, &[ADP], &[SLOW_PROXIMAL]),
        )?,
        seeds.comparable(
            "On Dynamic and SEA, FTRL-DP, TDAP and FTRL-ADP are comparable",
            &["dynamic", "sea"],
            &[[ADP, DP], [ADP, TDAP], [DP, TDAP]],
        )?,
        lower(
            "On Noisy Dynamic and Noisy SEA FTRL-ADP beats FTRL-DP and TDAP",
            seeds.against(&["dynamic-noisy", "sea-noisy"], &[ADP], &[DP, TDAP]),
        )?,
    ])
}

/// The claims of Section 5.2.2 about Figure 9.
pub fn sea(study: &Study) -> Result<Vec<Claim>> {
    let seeds = Seeds { study, profile: "released" };
    let error = estimate(&seeds.errors("sea", "cw")).mean;
    let nearly_perfect =
        Check { verdict: Verdict::from_bool(error < 1.0), evidence: format!("sea: cw {error:.2}") };
    Ok(vec![
        Claim::new(
            "On clean SEA CW is nearly perfect (the paper has 0.65)",
            "mean error under 1",
            [nearly_perfect],
        ),
        lower(
            "On clean SEA CW beats all the others",
            seeds.against(&["sea"], &["cw"], &study.learners()),
        )?,
        lower(
            "Noise degrades CW substantially, read as more than it does FTRL-ADP",
            seeds.cost_of_noise("sea", &[ADP], &["cw"]),
        )?,
    ])
}
