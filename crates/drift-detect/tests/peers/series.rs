//! The fixed series that `record.py` wrote.

/// The name and the misses of each series.
pub fn all() -> Vec<(&'static str, Vec<bool>)> {
    let unpack = |digit: char| [8, 4, 2, 1].map(|bit| digit.to_digit(16).unwrap() & bit != 0);
    let lines = include_str!("series.txt").lines().skip(1);
    lines
        .map(|line| line.split_once(' ').unwrap())
        .map(|(name, digits)| (name, digits.chars().flat_map(unpack).collect()))
        .collect()
}
