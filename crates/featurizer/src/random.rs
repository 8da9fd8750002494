//! Random bits without a generator.

/// Thirty-two random bits that depend on nothing else, so that no generator has to be saved.
#[inline]
pub fn draw(seed: u32, position: u32) -> u32 {
    let mixed = (position ^ seed.wrapping_mul(0x85EB_CA6B)).wrapping_mul(0x9E37_79B9);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x2C1B_3C6D);
    mixed ^ mixed >> 13
}
