//! SIGINT, SIGTERM and SIGHUP, turned into an error so that work can be saved first.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// SIGHUP, unless it is being ignored, as under `nohup`.
#[cfg(unix)]
#[allow(unsafe_code)]
fn hang_up() -> Option<i32> {
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only fills it in.
    let current = unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut current);
        current
    };
    (current.sa_sigaction != libc::SIG_IGN).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn hang_up() -> Option<i32> {
    None
}

/// Holds the number of the signal that has come, or 0.
#[derive(Clone, Default)]
pub struct Interrupts(Arc<AtomicUsize>);

impl Interrupts {
    /// From now on a signal is only noted. A second Ctrl-C still ends the program at once.
    pub fn catch(&self) -> io::Result<()> {
        let pressed = Arc::default();
        flag::register_conditional_default(SIGINT, Arc::clone(&pressed))?;
        flag::register(SIGINT, pressed)?;
        for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up()) {
            flag::register_usize(signal, Arc::clone(&self.0), signal as usize)?;
        }
        Ok(())
    }

    pub fn check(&self) -> Result<(), Interrupted> {
        match self.0.load(Ordering::Relaxed) {
            0 => Ok(()),
            signal => Err(Interrupted(signal as u8)),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("interrupted before the end of the input")]
pub struct Interrupted(u8);

impl Interrupted {
    /// What a shell reports for a program that the signal killed.
    pub fn exit_status(&self) -> u8 {
        128 + self.0
    }
}
