//! The paper's two theorems, on rows without zeros.

use core_ftrl::{FixedDecay, Ftrl, Penalties};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stream_core::math::sigmoid;
use stream_core::{Example, Learner, RowBuf};

/// The bias, then two features.
type Vector = [f64; 3];

struct Round {
    x: Vector,
    y: f64,
    /// The weights that predicted this row.
    w: Vector,
    gradient: Vector,
}

fn dot(a: Vector, b: Vector) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn norm(a: Vector) -> f64 {
    dot(a, a).sqrt()
}

fn play([l1, l2, lp]: [f64; 3], decay: f64, rows: usize) -> Vec<Round> {
    let mut rng = ChaCha8Rng::seed_from_u64(5);
    let mut model = Ftrl::new(Penalties::new(l1, l2, lp).unwrap(), FixedDecay::new(decay).unwrap());
    let round = |_| {
        let x = [1.0, rng.random_range(-2.0..2.0), rng.random_range(-2.0..2.0)];
        let label = rng.random::<f64>() < sigmoid(dot([0.3, 2.0, -1.0], x));
        let w = [model.bias(), model.weight(0), model.weight(1)];
        let p = model.learn(Example::new(RowBuf::from_dense(&x[1..]).as_row(), label)).prediction;
        let y = f64::from(label);
        Round { x, y, w, gradient: x.map(|x| (p - y) * x) }
    };
    (0..rows).map(round).collect()
}

/// Equation 5 along one coordinate. Algorithm 2 starts at r = 1, which takes the proximal sum from
/// s = 0 with w_0 = 0; Equation 6 as printed starts one term later.
fn objective(past: &[Round], [l1, l2, lp]: [f64; 3], decay: f64, i: usize, w: f64) -> f64 {
    let linear: f64 = past.iter().map(|round| round.gradient[i] * w).sum();
    let newest_first = past.iter().rev().map(|round| round.w[i]).chain([0.0]);
    let proximal: f64 =
        (0..).zip(newest_first).map(|(age, old)| decay.powi(age) * (w - old).powi(2)).sum();
    linear + l1 * w.abs() + l2 * w * w / 2.0 + lp * proximal / 2.0
}

#[test]
fn theorem_1_the_closed_form_minimises_the_objective() {
    for (penalties, decay) in
        [([1.0; 3], 1.0), ([1.0; 3], 0.9), ([0.0, 0.0, 2.0], 0.5), ([3.0, 0.2, 0.1], 0.99)]
    {
        let rounds = play(penalties, decay, 80);
        for (t, i) in (1..rounds.len()).flat_map(|t| (0..3).map(move |i| (t, i))) {
            // The objective is convex, so a point that beats both neighbours is its minimum.
            let at = |shift| objective(&rounds[..t], penalties, decay, i, rounds[t].w[i] + shift);
            assert!(at(0.0) < at(1e-5).min(at(-1e-5)), "{penalties:?}, decay {decay}, row {t}");
        }
    }
}

fn loss(rounds: &[Round], weights: impl Fn(&Round) -> Vector) -> f64 {
    rounds
        .iter()
        .map(|round| (1.0 + ((1.0 - 2.0 * round.y) * dot(weights(round), round.x)).exp()).ln())
        .sum()
}

fn best_in_hindsight(rounds: &[Round]) -> Vector {
    (0..300).fold([0.0; 3], |w, _| {
        let gradient =
            |i: usize| rounds.iter().map(|r| (sigmoid(dot(w, r.x)) - r.y) * r.x[i]).sum::<f64>();
        std::array::from_fn(|i| w[i] - 2.0 * gradient(i) / rounds.len() as f64)
    })
}

#[test]
fn theorem_2_regret_stays_under_the_bound() {
    let mut mean_regrets = Vec::new();
    for rows in [100, 1000, 10_000] {
        let t = f64::from(rows);
        let decay = 1.0 - t.ln() / (2.0 * t);
        let rounds = play([0.0, 0.0, 1.0], decay, rows as usize);
        let best = best_in_hindsight(&rounds);
        let regret = loss(&rounds, |round| round.w) - loss(&rounds, |_| best);

        let r = rounds.iter().map(|round| norm(round.w)).fold(norm(best), f64::max);
        let g = rounds.iter().map(|round| norm(round.gradient)).fold(0.0, f64::max);
        let series: f64 = (1..=rows).map(|t| decay.powi(t) / (1.0 - decay.powi(t))).sum();
        let last = decay.powi(rows);
        let equation_7 = 2.0 * r * r * (1.0 - last) / (1.0 - decay)
            + g * g / 2.0 * (1.0 - decay) / last * series;
        let equation_8 = 4.0 * r * r * t / t.ln() + g * g / 2.0 * (1.0 + t.ln()) / last;
        assert!(
            0.0 < regret && regret < equation_7 && equation_7 < equation_8,
            "{regret} {equation_7} {equation_8}"
        );
        mean_regrets.push(regret / t);
    }
    // The bound is loose enough for a poor learner to meet, so also check that mean regret falls.
    assert!(mean_regrets.is_sorted_by(|earlier, later| later < earlier), "{mean_regrets:?}");
}
