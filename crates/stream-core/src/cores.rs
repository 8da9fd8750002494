//! One job on every core.

use std::num::NonZero;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));

/// What `work` makes of each item, in order. A thread takes a `share` of them at a time.
///
/// Its threads end with it. A pool's would be missing in a forked process, which would then hang.
pub fn map_on_every_core<T: Sync, R: Send>(
    items: &[T],
    share: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let mut results: Vec<Vec<R>> = items.chunks(share).map(|_| Vec::new()).collect();
    let helpers = results.len().min(*CORES).saturating_sub(1);
    let shares = Mutex::new(items.chunks(share).zip(&mut results));
    let next = || shares.lock().unwrap_or_else(PoisonError::into_inner).next();
    let take_turns = || {
        while let Some((items, results)) = next() {
            results.extend(items.iter().map(&work));
        }
    };
    thread::scope(|scope| {
        // The work of a thread that cannot be started falls to the others.
        (0..helpers).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, take_turns)));
        take_turns();
    });
    results.into_iter().flatten().collect()
}

#[test]
fn results_are_in_the_order_of_the_items() {
    for count in [0, 1, 7, 1000] {
        let items: Vec<_> = (0..count).collect();
        assert!(
            map_on_every_core(&items, 7, |it| 2 * it).into_iter().eq((0..count).map(|it| 2 * it))
        );
    }
}
