//! The process's clock, memory, threads and standard error.

use std::fmt::Display;
use std::io::Write;
use std::time::SystemTime;

use driftline::Time;
use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

pub fn now() -> Time {
    let micros = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
    Time::from_unix_micros(micros as i64).expect("it is not yet the year 10000")
}

/// Writes to standard error, which may be a file on the very disk that is full.
pub fn note(text: impl Display) {
    writeln!(std::io::stderr(), "{text}").ok();
}

fn of_this_process<T>(read: impl FnOnce(&Process) -> Option<T>) -> Option<T> {
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, memory);
    read(system.process(own)?)
}

pub fn resident_bytes() -> Option<u64> {
    of_this_process(|own| Some(own.memory()))
}

/// The least of the machine's memory, its control group's and what `ulimit` allows.
pub fn memory_limit() -> u64 {
    let of_machine = System::new().ok().map(|mut system| {
        system.refresh_memory();
        system.total_memory()
    });
    let of_group = of_this_process(Process::cgroup_limits).map(|group| group.total_memory);
    let limits = of_machine.into_iter().chain(of_group);
    #[cfg(unix)]
    let limits = limits
        .chain([rlimit::Resource::AS, rlimit::Resource::DATA].map(|it| it.get_soft().unwrap_or(0)));
    limits.filter(|&bytes| bytes > 0).min().unwrap_or(u64::MAX)
}

/// Lets every other thread go first. Only on Linux has a thread a priority of its own.
fn lower_priority_of_thread() {
    #[cfg(target_os = "linux")]
    rustix::process::setpriority_process(None, 19).ok();
}

/// Does `work` on a thread of its own at the lowest priority, as a thread cannot raise its own again.
pub fn at_lowest_priority<T: Send>(work: impl Fn() -> T + Sync) -> T {
    let lowered = || {
        lower_priority_of_thread();
        work()
    };
    std::thread::scope(|scope| match std::thread::Builder::new().spawn_scoped(scope, lowered) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => work(),
    })
}
