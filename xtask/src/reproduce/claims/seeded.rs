//! The kinds of claim that can be tested over the seeds of generated streams.

use anyhow::Result;
use eval::stats::{Wilcoxon, holm};

use super::{Check, Claim, Verdict, triples};
use crate::reproduce::paper::TABLE2_LEARNERS;
use crate::reproduce::study::{Study, estimate, in_profile};

const LEVEL: f64 = 0.05;
/// With paired seeds even a tiny gap is significant; one below this many points is called near.
const NEAR: f64 = 0.5;
/// A drift counts as found if it is signalled within this many rows.
const FOUND_WITHIN: u64 = 1000;
const WILCOXON: &str = "Wilcoxon, Holm";

/// Two samples, of which a claim says whether the first is lower.
pub struct Pair {
    place: String,
    sides: [(String, Vec<f64>); 2],
}

impl Pair {
    fn gap(&self) -> f64 {
        estimate(&self.sides[0].1).mean - estimate(&self.sides[1].1).mean
    }

    fn evidence(&self, p_value: f64) -> String {
        let [first, second] = self
            .sides
            .each_ref()
            .map(|(name, sample)| format!("{name} {:.2}", estimate(sample).mean));
        let p = if p_value < 0.001 { "p < 0.001".to_owned() } else { format!("p = {p_value:.3}") };
        format!("{}: {first}, {second}, {p}", self.place)
    }
}

/// The first of each pair is significantly lower.
pub fn lower(text: &str, pairs: Vec<Pair>) -> Result<Claim> {
    signed_rank(text, &pairs, true)
}

/// The first of no pair is significantly lower.
pub fn not_lower(text: &str, pairs: Vec<Pair>) -> Result<Claim> {
    signed_rank(text, &pairs, false)
}

fn signed_rank(text: &str, pairs: &[Pair], claims_lower: bool) -> Result<Claim> {
    let test = |pair: &Pair| Ok(Wilcoxon::test(&pair.sides[0].1, &pair.sides[1].1)?.p_value);
    let p_values = holm(&pairs.iter().map(test).collect::<Result<Vec<_>>>()?);
    let checks = pairs.iter().zip(p_values).map(|(pair, p_value)| {
        let is_lower = p_value < LEVEL && pair.gap() < 0.0;
        Check {
            verdict: Verdict::from_bool(is_lower == claims_lower),
            evidence: pair.evidence(p_value),
        }
    });
    Ok(Claim::new(text, WILCOXON, checks))
}

/// The runs on one profile of the streams.
pub struct Seeds<'a> {
    pub study: &'a Study,
    pub profile: &'a str,
}

impl Seeds<'_> {
    pub fn errors(&self, stream: &str, learner: &str) -> Vec<f64> {
        self.study.errors(&in_profile(stream, self.profile), learner)
    }

    fn pair(&self, [stream, learners @ ..]: [&str; 3]) -> Pair {
        Pair {
            place: stream.to_owned(),
            sides: learners.map(|name| (name.to_owned(), self.errors(stream, name))),
        }
    }

    /// The final errors of each of `ours` against each of `others`.
    pub fn against(&self, streams: &[&str], ours: &[&str], others: &[&str]) -> Vec<Pair> {
        triples(streams, ours, others).into_iter().map(|triple| self.pair(triple)).collect()
    }

    /// Each learner on the clean form of each stream against itself on the noisy form.
    pub fn clean_against_noisy(&self, streams: &[&str], learners: &[&str]) -> Vec<Pair> {
        let pair = |[stream, learner, _]: [&str; 3]| {
            let sides = [("clean", stream), ("noisy", &format!("{stream}-noisy"))];
            let sides = sides.map(|(name, stream)| (name.to_owned(), self.errors(stream, learner)));
            Pair { place: format!("{learner} on {stream}"), sides }
        };
        triples(streams, learners, &[""]).into_iter().map(pair).collect()
    }

    /// What noise adds to the error of each of `ours` against what it adds for each of `others`.
    pub fn cost_of_noise(&self, stream: &str, ours: &[&str], others: &[&str]) -> Vec<Pair> {
        let cost = |learner: &str| {
            let noisy = self.errors(&format!("{stream}-noisy"), learner);
            let rises =
                noisy.iter().zip(self.errors(stream, learner)).map(|(noisy, clean)| noisy - clean);
            (learner.to_owned(), rises.collect())
        };
        let pair = |[_, learners @ ..]: [&str; 3]| Pair {
            place: format!("rise on {stream}"),
            sides: learners.map(cost),
        };
        triples(&[stream], ours, others).into_iter().map(pair).collect()
    }

    /// The paper's own test, over its five learners, finds no difference within each pair.
    pub fn comparable(&self, text: &str, streams: &[&str], pairs: &[[&str; 2]]) -> Result<Claim> {
        let mut checks = Vec::new();
        for stream in streams {
            let friedman =
                self.study.friedman(&in_profile(stream, self.profile), &TABLE2_LEARNERS)?;
            for &[first, second] in pairs {
                let [a, b] = [first, second].map(|name| {
                    TABLE2_LEARNERS
                        .iter()
                        .position(|known| *known == name)
                        .expect("a learner of Table 2")
                });
                let p_value = friedman.nemenyi_p_value(a, b).max(friedman.p_value);
                let pair = self.pair([stream, first, second]);
                let verdict = graded(p_value >= LEVEL, pair.gap().abs() < NEAR);
                checks.push(Check { verdict, evidence: pair.evidence(p_value) });
            }
        }
        Ok(Claim::new(
            text,
            &format!("Friedman, Nemenyi; nearly if the gap is under {NEAR}"),
            checks,
        ))
    }

    /// FTRL-ADP signals no drift.
    pub fn silent(&self, text: &str, streams: &[&str]) -> Claim {
        let check = |stream: &&str| {
            let runs = self.study.summaries(&in_profile(stream, self.profile), "ftrl-adp");
            let silent = runs.iter().filter(|run| run.drifts.count() == 0).count();
            let evidence = format!("{stream}: no signal in {silent} of {} seeds", runs.len());
            Check { verdict: graded(silent == runs.len(), 2 * silent > runs.len()), evidence }
        };
        Claim::new(text, "in every seed; nearly if in most", streams.iter().map(check))
    }

    /// FTRL-ADP signals a drift soon after each abrupt change.
    pub fn alert(&self, text: &str, streams: &[&str]) -> Claim {
        let check = |stream: &&str| {
            let (mut found, mut changes) = (0, 0);
            for run in self.study.runs(&in_profile(stream, self.profile), "ftrl-adp") {
                let signals =
                    run.summary().map(|summary| summary.drifts.rows()).unwrap_or_default();
                for change in run.change_points.iter().filter(|change| change.duration == 0) {
                    let soon = change.position + 1..=change.position + FOUND_WITHIN;
                    found += usize::from(signals.iter().any(|row| soon.contains(row)));
                    changes += 1;
                }
            }
            let evidence = format!("{stream}: {found} of {changes} changes, over all seeds");
            Check { verdict: graded(found == changes, 2 * found > changes), evidence }
        };
        let test = format!("each within {FOUND_WITHIN} rows; nearly if most");
        Claim::new(text, &test, streams.iter().map(check))
    }
}

fn graded(holds: bool, nearly: bool) -> Verdict {
    if !holds && nearly { Verdict::Nearly } else { Verdict::from_bool(holds) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lower_needs_both_the_direction_and_significance() {
        let verdicts = |shift: fn(f64) -> f64| {
            let base: Vec<f64> = (0..30).map(f64::from).collect();
            let sides = [base.iter().map(|&x| x + shift(x)).collect(), base]
                .map(|sample| (String::new(), sample));
            let pair = || vec![Pair { place: String::new(), sides: sides.clone() }];
            [lower("", pair()), not_lower("", pair())].map(|claim| claim.unwrap().verdict())
        };
        assert_eq!(verdicts(|_| -1.0), [Verdict::Holds, Verdict::Fails]);
        assert_eq!(verdicts(|_| 1.0), [Verdict::Fails, Verdict::Holds]);
        assert_eq!(
            verdicts(|x| if x < 17.0 { -1.0 } else { 1.0 }),
            [Verdict::Fails, Verdict::Holds]
        );
    }
}
