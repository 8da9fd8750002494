//! Asking for memory before it is read.
//!
//! A wide model's state is far larger than the caches. Read as a row is worked through, each
//! feature waits its turn for memory; asked for beforehand, they all wait together.

/// State of fewer bytes stays in a core's cache.
pub const CACHED_BYTES: usize = 1 << 20;

/// Starts to fetch `values[index]`, which need not exist.
#[inline(always)]
pub fn prefetch<T>(values: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    // SAFETY: every x86-64 processor has SSE, and a prefetch of any address has no visible effect.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(values.as_ptr().wrapping_add(index).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (values, index);
}
