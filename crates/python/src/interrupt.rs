//! Long work that lets other Python threads run, and that Ctrl-C can stop.

use std::ops::Range;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

/// Taking the GIL back from a busy thread costs 5 ms, so signals are not looked for more often.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);
const BLOCK_ROWS: usize = 256;

/// Calls `work` on consecutive blocks of `0..rows`, without the GIL.
pub fn in_blocks(
    py: Python<'_>,
    rows: usize,
    work: impl FnMut(Range<usize>) -> PyResult<()> + Send,
) -> PyResult<()> {
    in_blocks_of(BLOCK_ROWS, py, rows, work)
}

pub fn in_blocks_of(
    size: usize,
    py: Python<'_>,
    rows: usize,
    mut work: impl FnMut(Range<usize>) -> PyResult<()> + Send,
) -> PyResult<()> {
    let mut next = 0;
    while next < rows {
        py.check_signals()?;
        py.detach(|| {
            let start = Instant::now();
            while next < rows && start.elapsed() < SIGNAL_INTERVAL {
                let block = next..rows.min(next + size);
                next = block.end;
                work(block)?;
            }
            PyResult::Ok(())
        })?;
    }
    Ok(())
}

/// Does `work` on another thread. At a signal, it sets the flag and waits for `work` to return.
pub fn on_thread<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&AtomicBool) -> T + Send,
) -> PyResult<T> {
    let stop = AtomicBool::new(false);
    let (working, ended) = mpsc::channel::<()>();
    let ended = Mutex::new(ended);
    let is_working = || {
        let waited = ended.lock().map(|ended| ended.recv_timeout(SIGNAL_INTERVAL));
        matches!(waited, Ok(Err(mpsc::RecvTimeoutError::Timeout)))
    };
    thread::scope(|scope| {
        let worker = scope.spawn(|| {
            let _hangs_up_at_the_end = working;
            work(&stop)
        });
        let mut signal = Ok(());
        while signal.is_ok() && py.detach(is_working) {
            signal = py.check_signals();
        }
        stop.store(signal.is_err(), Ordering::Relaxed);
        let result = py.detach(|| worker.join()).unwrap_or_else(|panic| resume_unwind(panic));
        signal.map(|()| result)
    })
}
