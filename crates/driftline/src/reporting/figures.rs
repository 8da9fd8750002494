//! Numbers as sentences have them.

use report::words::count;
use stream_core::Task;

/// A number with at most so many significant digits, unless it needs more to be told from 1.
pub(super) fn to_digits(number: f64, digits: usize) -> String {
    let rounded = format!("{number:.*e}", digits - 1).parse().unwrap_or(number);
    match if rounded == 1.0 && number < 1.0 { number } else { rounded } {
        shown @ (0.0 | 1e-6..1e15) => shown.to_string(),
        shown => format!("{shown:e}"),
    }
}

/// A share with the digits that a sentence needs: 82%, 2.1%, 99.96%.
pub(super) fn share(fraction: f64) -> String {
    let to_end = 100.0 * fraction.min(1.0 - fraction);
    let decimals = if to_end > 0.0 { (1.0 - to_end.log10().floor()).clamp(0.0, 4.0) } else { 0.0 };
    format!("{:.*}%", decimals as usize, 100.0 * fraction)
}

/// A number in the label's unit, to three significant digits.
pub(super) fn rounded(number: f64) -> String {
    match number {
        100.0..1e12 => count(number.round() as u64),
        _ => to_digits(number, 3),
    }
}

/// How one loss stands to another.
pub(super) fn compared(own: f64, theirs: f64) -> String {
    match own / theirs {
        ratio if ratio < 0.99 => format!("{} lower", share(1.0 - ratio)),
        ratio if ratio.is_nan() || ratio <= 1.01 => "about the same".to_owned(),
        ratio if ratio < 2.0 => format!("{} higher", share(ratio - 1.0)),
        ratio if ratio.is_finite() => format!("{} times as high", rounded(ratio)),
        _ => "higher".to_owned(),
    }
}

/// The name of the loss that a task is judged by, the name of its baseline, and how both are written.
pub(super) fn loss_of(task: Task) -> (&'static str, &'static str, fn(f64) -> String) {
    match task {
        Task::Binary => ("log loss", "a constant", rounded),
        Task::Multiclass => ("error", "the better baseline", share),
        Task::Regression => ("mean absolute error", "the better baseline", rounded),
    }
}

/// The model's loss and its baseline's, as a clause.
pub(super) fn against_baseline(task: Task, losses: [f64; 2]) -> String {
    let (name, baseline, spell) = loss_of(task);
    let [own, theirs] = losses.map(spell);
    format!("its {name} is {own}, against {theirs} for {baseline}")
}

#[test]
fn a_share_keeps_the_digits_that_tell_it_from_none_and_all() {
    let shares = [0.0, 0.000_42, 0.0213, 0.178, 0.9996, 1.0].map(share);
    assert_eq!(shares, ["0%", "0.042%", "2.1%", "18%", "99.960%", "100%"]);
    let ratios =
        [(1.0, 4.0), (0.0, 0.0), (5.0, 4.0), (9.0, 4.0), (1.0, 0.0)].map(|(a, b)| compared(a, b));
    assert_eq!(
        ratios,
        ["75% lower", "about the same", "25% higher", "2.25 times as high", "higher"]
    );
}
