//! Arithmetic on many numbers at once.

mod lanes;
mod search;

pub(crate) use lanes::{LANES, Lanes, Portable, logit, sigmoid};
pub(crate) use search::{BLOCK, Octet, count_below, distance, distances};

/// The bound makes a closure one that is called once, which needs no shim that would not be inlined.
#[inline(always)]
pub(crate) fn dispatch<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// Evaluates an expression as compiled for the best vectors that the processor has. That covers only
/// what is inlined into it. The compiler never reorders floating-point work, so the bits are the same.
macro_rules! vectorised {
    ($work:expr) => {
        $crate::simd::dispatch(
            #[inline(always)]
            || $work,
        )
    };
}

pub(crate) use vectorised;
