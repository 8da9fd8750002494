//! Long work on another thread, with no effect of timing on its result.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::{fmt, process, thread};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// It is given a test of whether its result is no longer wanted, and may then return anything.
type Work<T> = Box<dyn Fn(&dyn Fn() -> bool) -> T + Send + Sync>;

/// The result of work that owns its input. Whoever needs it waits for it, or does the work if no
/// thread has begun it. It is saved as that result.
pub struct Background<T> {
    shared: Arc<Shared<T>>,
    process: u32,
    /// A forked process lacks the thread, and would wait for it for ever.
    after_fork: OnceLock<T>,
}

struct Shared<T> {
    work: Work<T>,
    is_unwanted: AtomicBool,
    result: OnceLock<T>,
}

impl<T> Shared<T> {
    fn work_into<'a>(&self, result: &'a OnceLock<T>) -> &'a T {
        result.get_or_init(|| (self.work)(&|| self.is_unwanted.load(Ordering::Relaxed)))
    }
}

impl<T: Send + Sync + 'static> Background<T> {
    /// Begins `work`, which must always give the same result.
    pub fn begin(work: impl Fn(&dyn Fn() -> bool) -> T + Send + Sync + 'static) -> Self {
        let background = Self::of(Box::new(work), OnceLock::new());
        let shared = background.shared.clone();
        let thread = thread::Builder::new().name("background".to_owned());
        thread.spawn(move || _ = shared.work_into(&shared.result)).ok();
        background
    }
}

impl<T> Background<T> {
    fn of(work: Work<T>, result: OnceLock<T>) -> Self {
        let shared = Arc::new(Shared { work, is_unwanted: AtomicBool::new(false), result });
        Self { shared, process: process::id(), after_fork: OnceLock::new() }
    }

    /// The result, once there is one.
    pub fn get(&self) -> &T {
        let Self { shared, process, after_fork } = self;
        let own = || if *process == process::id() { &shared.result } else { after_fork };
        shared.result.get().unwrap_or_else(|| shared.work_into(own()))
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        self.shared.is_unwanted.store(true, Ordering::Relaxed);
    }
}

impl<T> fmt::Debug for Background<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Background")
    }
}

impl<T: Serialize> Serialize for Background<T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.get().serialize(out)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Background<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let work = Box::new(|_: &dyn Fn() -> bool| unreachable!("it has its result"));
        Ok(Self::of(work, T::deserialize(input)?.into()))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn work_stops_once_it_is_dropped() {
        let (stopped, news) = mpsc::channel();
        let background = Background::begin(move |is_unwanted| {
            while !is_unwanted() {
                thread::yield_now();
            }
            stopped.send(()).unwrap();
        });
        drop(background);
        news.recv().unwrap();
    }

    #[test]
    fn another_process_does_the_work_again() {
        let (begun, news) = mpsc::channel();
        let mut background = Background::begin(move |is_unwanted| {
            while thread::current().name() == Some("background") && !is_unwanted() {
                begun.send(()).ok();
                thread::yield_now();
            }
            7
        });
        news.recv().unwrap();
        background.process += 1;
        assert_eq!(postcard::to_stdvec(&background).unwrap(), [14]);
    }
}
