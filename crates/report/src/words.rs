//! Numbers as a summary words them.

/// A count with its thousands set apart.
pub fn count(value: u64) -> String {
    match value {
        ..1000 => value.to_string(),
        _ => format!("{},{:03}", count(value / 1000), value % 1000),
    }
}

/// A count of some noun with a regular plural.
pub fn counted(value: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(value), if value == 1 { "" } else { "s" })
}

/// A fraction in hundredths, or a dash.
pub fn percent(fraction: Option<f64>) -> String {
    fraction.map_or_else(|| "-".to_owned(), |fraction| format!("{:.2}%", 100.0 * fraction))
}

/// Four decimal places, or a dash.
pub fn decimal(value: Option<f64>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| format!("{value:.4}"))
}

/// A number in any unit, to five significant digits or to its units, or a dash.
pub fn quantity(value: Option<f64>) -> String {
    match value {
        None => "-".to_owned(),
        Some(0.0) => "0".to_owned(),
        Some(value) if !(1e-4..1e12).contains(&value.abs()) => format!("{value:.4e}"),
        Some(value) if value >= 1e4 => count(value.round() as u64),
        Some(value) => format!("{value:.*}", (4.0 - value.abs().log10().floor()) as usize),
    }
}

/// A size in the largest binary unit that it fills.
pub fn bytes(size: u64) -> String {
    match (size.max(1).ilog2() / 10).min(3) {
        0 => format!("{size} B"),
        power => {
            let unit = ["KiB", "MiB", "GiB"][power as usize - 1];
            format!("{:.2} {unit}", size as f64 / f64::from(1 << (10 * power)))
        }
    }
}
