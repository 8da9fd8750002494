//! Figures as the pages print them.

use super::targets::median;

/// The median, and the range as text if there are several figures.
pub fn spread(mut figures: Vec<f64>) -> Option<(f64, String)> {
    let middle = median(&mut figures)?;
    let (low, high) = (*figures.first()?, *figures.last()?);
    let range = if figures.len() > 1 {
        format!("{} to {}", three_digits(low), three_digits(high))
    } else {
        String::new()
    };
    Some((middle, range))
}

pub fn three_digits(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 5.0) as usize)
}
