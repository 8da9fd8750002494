//! Each learner against its published formulas, written out plainly on dense vectors.

use std::array::from_fn;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stream_core::math::sigmoid;
use stream_core::{Example, Row, RowBuf};

use crate::{learn_all, learner};

/// The bias, then three features.
type Vector = [f64; 4];

fn dot(a: Vector, b: Vector) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `step(w, x, s)` takes the weights, a row and its label of ±1, and gives the next weights.
#[track_caller]
fn check(spec: &str, mut step: impl FnMut(Vector, Vector, f64) -> Vector) {
    let (mut model, mut rng, mut w) = (learner(spec), ChaCha8Rng::seed_from_u64(1), [0.0; 4]);
    for t in 0..100 {
        let x: Vector = from_fn(|i| if i == 0 { 1.0 } else { rng.random_range(-2.0..2.0) });
        let label = x[1] - x[2] + rng.random_range(-0.5..0.5) > 0.3;
        let answer = model.learn(Example::new(RowBuf::from_dense(&x[1..]).as_row(), label));
        let expected = sigmoid(dot(w, x));
        assert!(
            (answer.prediction - expected).abs() < 1e-9,
            "{spec} at row {t}: {answer:?}, {expected}"
        );
        w = step(w, x, if label { 1.0 } else { -1.0 });
    }
    assert!(w[1] > 0.1 && w[2] < -0.1, "{spec} learned nothing: {w:?}");
}

fn gradient(w: Vector, x: Vector, s: f64) -> Vector {
    x.map(|value| (sigmoid(dot(w, x)) - (s + 1.0) / 2.0) * value)
}

fn shrink(z: f64, l1: f64) -> f64 {
    if z.abs() <= l1 { 0.0 } else { z - l1 * z.signum() }
}

#[test]
fn tdap_and_ftrl_proximal() {
    let (alpha, l1) = (0.5, 0.3);
    for (spec, decay, l2) in [
        ("tdap:alpha=0.5,l1=0.3,l2=2,decay=0.8", 0.8, 2.0),
        ("ftrl-proximal:alpha=0.5,l1=0.3,l2=2,beta=3", 1.0, 2.0 + 3.0 / alpha),
    ] {
        let [mut u, mut v, mut d, mut h] = [[0.0_f64; 4]; 4];
        check(spec, |w, x, s| {
            let g = gradient(w, x, s);
            from_fn(|i| {
                let sigma = ((u[i] + g[i] * g[i]).sqrt() - u[i].sqrt()) / alpha;
                u[i] += g[i] * g[i];
                v[i] += g[i];
                d[i] = decay * (d[i] + sigma);
                h[i] = decay * (h[i] + sigma * w[i]);
                -shrink(v[i] - h[i], l1) / (l2 + d[i])
            })
        });
    }
}

#[test]
fn passive_aggressive() {
    let step = |tau: fn(f64, f64) -> f64| {
        move |w: Vector, x: Vector, s: f64| {
            let tau = tau((1.0 - s * dot(w, x)).max(0.0), dot(x, x));
            from_fn(|i| w[i] + tau * s * x[i])
        }
    };
    check("pa1:c=0.2", step(|loss, norm| (loss / norm).min(0.2)));
    check("pa2:c=0.2", step(|loss, norm| loss / (norm + 1.0 / 0.4)));
}

#[test]
fn alma() {
    let (alpha, mut k) = (0.6, 1.0_f64);
    check("alma:alpha=0.6", |w, x, s| {
        let x = x.map(|value| value / dot(x, x).sqrt());
        if s * dot(w, x) > (1.0 - alpha) / (alpha * k.sqrt()) {
            return w;
        }
        let w: Vector = from_fn(|i| w[i] + (2.0 / k).sqrt() * s * x[i]);
        k += 1.0;
        w.map(|weight| weight / dot(w, w).sqrt().max(1.0))
    });
}

const PHI: f64 = 1.28155;

fn cw_step(m: f64, v: f64) -> f64 {
    let (psi, xi) = (1.0 + PHI * PHI / 2.0, 1.0 + PHI * PHI);
    (-m * psi + (m * m * PHI.powi(4) / 4.0 + v * PHI * PHI * xi).sqrt()) / (v * xi)
}

fn scw2_step(m: f64, v: f64, c: f64) -> f64 {
    let (n, square) = (v + 1.0 / (2.0 * c), PHI * PHI);
    let root = (square * m * m * v * v + 4.0 * n * v * (n + v * square)).sqrt();
    (-(2.0 * m * n + square * m * v) + PHI * root) / (2.0 * (n * n + n * v * square))
}

#[test]
fn confidence_weighted() {
    let step = |size: fn(f64, f64) -> f64| {
        let mut variance = [1.0; 4];
        move |w: Vector, x: Vector, s: f64| {
            let (m, v) = (s * dot(w, x), dot(variance, x.map(|value| value * value)));
            let a = if PHI * v.sqrt() > m { size(m, v).max(0.0) } else { 0.0 };
            let root_u = 2.0 * v / (a * v * PHI + (a * a * v * v * PHI * PHI + 4.0 * v).sqrt());
            let next = from_fn(|i| w[i] + a * s * variance[i] * x[i]);
            variance = from_fn(|i| 1.0 / (1.0 / variance[i] + a * PHI * x[i] * x[i] / root_u));
            next
        }
    };
    check("cw:phi=1.28155", step(cw_step));
    check("scw1:phi=1.28155,c=0.3", step(|m, v| cw_step(m, v).min(0.3)));
    check("scw2:phi=1.28155,c=0.3", step(|m, v| scw2_step(m, v, 0.3)));
}

#[test]
fn the_first_step_of_scw2_on_a_bias_alone() {
    let mut model = learner("scw2:phi=1.28155,c=1");
    model.learn(Example::new(Row::default(), true));
    assert!((model.weights().unwrap().bias - 0.59028).abs() < 1e-5);
}

#[test]
fn sgd() {
    let mut t = 0.0_f64;
    check("sgd:rate=0.7,power=0.5", |w, x, s| {
        t += 1.0;
        from_fn(|i| w[i] - 0.7 / t.sqrt() * gradient(w, x, s)[i])
    });
}

#[test]
fn rda() {
    let (mut t, mut sum) = (0.0_f64, [0.0; 4]);
    check("rda:l1=0.05,gamma=2", |w, x, s| {
        t += 1.0;
        sum = from_fn(|i| sum[i] + gradient(w, x, s)[i]);
        sum.map(|sum| -t.sqrt() / 2.0 * shrink(sum / t, 0.05))
    });
}

#[test]
fn naive_bayes_counts_zeros_and_smooths_categories() {
    // The same number is tried among the first 64 features and beyond, which are kept apart.
    for index in [2, 500] {
        let row = |value: f64, category: u32| {
            let mut row = RowBuf::default();
            row.push_category(category, 0);
            row.push_number(index, value);
            row
        };
        let no = [(0.0, 0), (2.0, 0)].map(|(x, category)| (row(x, category), false));
        let yes = [(1.0, 0), (3.0, 1), (5.0, 1)].map(|(x, category)| (row(x, category), true));
        let mut model = learner("naive-bayes");
        learn_all(&mut *model, &[no.to_vec(), yes.to_vec()].concat());
        let density = |x: f64, mean: f64, variance: f64| {
            (-(x - mean).powi(2) / (2.0 * variance)).exp() / variance.sqrt()
        };
        for x in [0.0, 2.5, f64::NAN] {
            let number = if x.is_nan() { 1.0 } else { density(x, 3.0, 4.0) / density(x, 1.0, 2.0) };
            let odds = 3.0 / 2.0 * number * (3.0 / 5.0) / (1.0 / 4.0);
            let answer = model.predict(row(x, 1).as_row());
            assert!((answer - odds / (1.0 + odds)).abs() < 1e-12, "{x} at {index}: {answer}");
        }
    }
}

#[test]
fn no_change_and_majority() {
    let rows = [true, true, true, false, false, false, false, true].map(|y| (RowBuf::default(), y));
    let answers = |name| -> String {
        let outcomes = learn_all(&mut *learner(name), &rows);
        outcomes.iter().map(|outcome| if outcome.prediction > 0.5 { 'y' } else { 'n' }).collect()
    };
    assert_eq!(["no-change", "majority"].map(answers), ["nyyynnnn", "nyyyyynn"]);
}
