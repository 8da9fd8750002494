//! What the paper prints, in percent. These figures are shown and compared, and feed no run.

/// The learners of Table 2, in its order.
pub const TABLE2_LEARNERS: [&str; 5] = ["ftrl-p", "ftrl-dp", "ftrl-adp", "ftrl-proximal", "tdap"];

/// Each stream's means and standard deviations.
#[rustfmt::skip]
pub const TABLE2: [(&str, [(f64, f64); 5]); 8] = [
    ("stationary",       [(8.05, 0.38), (8.72, 0.46), (8.25, 0.78), (8.08, 0.96), (9.49, 0.93)]),
    ("dynamic",          [(15.54, 3.91), (10.14, 0.8), (10.02, 1.06), (13.25, 2.68), (10.41, 0.67)]),
    ("sea",              [(8.4, 1.9), (3.93, 2.77), (3.25, 2.14), (7.54, 3.34), (5.58, 4.19)]),
    ("hyperplane",       [(13.36, 4.53), (4.62, 3.71), (9.35, 2.74), (15.15, 6.48), (10.72, 4.23)]),
    ("stationary-noisy", [(23.6, 0.78), (27.88, 0.84), (24.19, 0.9), (23.54, 0.94), (30.71, 0.7)]),
    ("dynamic-noisy",    [(26.78, 2.1), (26.25, 0.54), (23.41, 0.71), (26.42, 1.87), (29.36, 0.77)]),
    ("sea-noisy",        [(26.51, 3.16), (28.51, 2.49), (26.78, 1.88), (25.1, 2.27), (26.64, 2.15)]),
    ("hyperplane-noisy", [(35.98, 2.01), (36.96, 0.71), (34.24, 1.49), (36.03, 2.4), (38.43, 0.83)]),
];

/// The learners of Table 3, in its order.
pub const TABLE3_LEARNERS: [&str; 8] =
    ["ftrl-adp", "ftrl-proximal", "tdap", "pa1", "pa2", "cw", "alma", "ddm-ht"];

/// Each stream's final errors.
#[rustfmt::skip]
pub const TABLE3: [(&str, [f64; 8]); 6] = [
    ("spam",        [13.24, 19.28, 14.71, 11.06, 11.09, 11.5, 11.79, 20.28]),
    ("airline",     [36.3, 38.78, 37.3, 40.73, 40.7, 40.87, 40.84, 35.1]),
    ("url",         [33.91, 35.84, 34.37, 36.94, 36.97, 37.56, 37.56, 35.74]),
    ("weather",     [28.32, 30.13, 26.0, 29.08, 28.97, 26.25, 27.24, 26.71]),
    ("electricity", [15.23, 23.16, 21.63, 15.82, 15.76, 15.71, 15.84, 15.88]),
    ("intrusion",   [0.15, 1.70, 0.48, 2.11, 2.14, 1.77, 1.82, 0.80]),
];

/// Airline's rows from another source, in an order that we restored.
pub const REORDERED: &str = "airline-reordered";

/// The stream of Table 3 that `stream` is, or stands in for.
pub fn original_of(stream: &str) -> &str {
    if stream == REORDERED { "airline" } else { stream }
}

/// The mean and standard deviation in Table 2, if it has the cell.
pub fn table2(stream: &str, learner: &str) -> Option<(f64, f64)> {
    cell(&TABLE2, &TABLE2_LEARNERS, stream, learner)
}

/// The error in Table 3, if it has the cell.
pub fn table3(stream: &str, learner: &str) -> Option<f64> {
    cell(&TABLE3, &TABLE3_LEARNERS, stream, learner)
}

fn cell<T: Copy, const N: usize>(
    table: &[(&str, [T; N])],
    learners: &[&str; N],
    stream: &str,
    learner: &str,
) -> Option<T> {
    let (_, row) = table.iter().find(|(name, _)| *name == stream)?;
    Some(row[learners.iter().position(|name| *name == learner)?])
}
