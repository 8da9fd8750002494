//! Many small numbers in a ticket's notes, at half precision and four to a note.

use half::f16;

const PER_NOTE: usize = 4;

/// What is left of a value once it has been noted. A prediction goes by this too, so that a late
/// label teaches exactly what a prompt one would.
#[inline]
pub(crate) fn rounded(value: f32) -> f32 {
    half_of(value).to_f32()
}

/// Finite, which keeps the whole note finite.
#[inline]
fn half_of(value: f32) -> f16 {
    let limit = f16::MAX.to_f32_const();
    f16::from_f32(if value.is_nan() { 0.0 } else { value.clamp(-limit, limit) })
}

/// Appends the values, and zeros to fill the last note.
pub(crate) fn pack(values: &[f32], notes: &mut Vec<f64>) {
    notes.extend(values.chunks(PER_NOTE).map(|four| {
        f64::from_bits(
            four.iter().rfold(0, |bits, &value| bits << 16 | u64::from(half_of(value).to_bits())),
        )
    }));
}

pub(crate) fn unpack(notes: &[f64]) -> impl Iterator<Item = f32> {
    let values = |note: &f64| {
        let bits = note.to_bits();
        (0..PER_NOTE).map(move |at| f16::from_bits((bits >> (16 * at)) as u16).to_f32())
    };
    notes.iter().flat_map(values).map(|value| if value.is_finite() { value } else { 0.0 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_come_back_as_rounded_from_finite_notes() {
        let (values, mut notes) = ([0.1, -3.0, f32::NAN, f32::INFINITY, -1e-3], Vec::new());
        pack(&values, &mut notes);
        assert!(notes.iter().all(|note| note.is_finite()));
        assert!(unpack(&notes).eq(values.map(rounded).into_iter().chain([0.0; 3])));
    }
}
