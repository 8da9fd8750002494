//! A model behind its queue. It has a thread only while there is work, and shares it with no other.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use bytes::Bytes;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use super::keeper::{Champion, Keeper};
use super::traffic::Traffic;
use crate::limits;
use crate::process::at_lowest_priority;
use crate::refusal::{Refusal, Result};
use crate::subscription::Subscription;
use crate::wire::Kind;

/// Past this many events, a group is committed though more are queued.
const GROUP_EVENTS: usize = 2048;
/// So it is once it has taken so many times as long as a commit, and its clients can go on meanwhile.
const LEARNING_PER_COMMIT: u32 = 3;

type Answer = oneshot::Sender<Result<Bytes>>;

enum Job {
    Events(Option<Kind>, Bytes, Answer),
    /// It sees only what is on disk.
    Visit(Box<dyn FnOnce(&mut Keeper) + Send>),
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job>,
    bytes: usize,
    has_thread: bool,
}

pub struct Model {
    pub name: String,
    pub shadow_of: Option<String>,
    /// What a challenger needs of it.
    pub as_champion: Champion,
    pub traffic: Mutex<Traffic>,
    /// Its topics, once it has been loaded.
    pub subscription: Mutex<Subscription>,
    /// It is held while this model is promoted.
    pub(super) promotion: Mutex<()>,
    queue: Mutex<Queue>,
    keeper: Mutex<Keeper>,
    /// What was last said of it, for those who must not wait, and whether that still holds.
    status: Mutex<Arc<Value>>,
    is_status_current: AtomicBool,
}

impl Model {
    pub fn new(keeper: Keeper) -> Arc<Self> {
        Arc::new(Self {
            name: keeper.name.clone(),
            shadow_of: keeper.shadow_of.clone(),
            as_champion: Champion { key: keeper.key, latest: Arc::clone(&keeper.published) },
            traffic: Mutex::default(),
            subscription: Mutex::default(),
            promotion: Mutex::default(),
            queue: Mutex::default(),
            status: Mutex::new(Arc::new(json!({"name": keeper.name, "error": "it is loading"}))),
            keeper: Mutex::new(keeper),
            is_status_current: AtomicBool::new(false),
        })
    }

    /// The answers to a body of events, once those are on disk.
    pub async fn take(self: &Arc<Self>, wanted: Option<Kind>, body: Bytes) -> Result<Bytes> {
        let (answer, answered) = oneshot::channel();
        self.push(Job::Events(wanted, body, answer))?;
        answered.await.map_err(|_| interrupted())?
    }

    /// Queues `work` at once. It is done even if nobody waits for its result.
    pub fn visit<T: Send + 'static, W: FnOnce(&mut Keeper) -> Result<T> + Send + 'static>(
        self: &Arc<Self>,
        work: W,
    ) -> impl Future<Output = Result<T>> + use<T, W> {
        let (answer, answered) = oneshot::channel();
        let model = Arc::clone(self);
        let pushed = self.push(Job::Visit(Box::new(move |keeper| {
            let result = work(keeper);
            model.notice_change(keeper);
            keeper.subscription().into_iter().for_each(|own| *model.subscription.lock() = own);
            answer.send(result).ok();
        })));
        async move {
            pushed?;
            answered.await.map_err(|_| interrupted())?
        }
    }

    /// The same from a thread that may block.
    pub fn wait_for<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut Keeper) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        Handle::current().block_on(self.visit(work))
    }

    /// Its settings and metrics. The work is queued at once.
    pub fn status(self: &Arc<Self>) -> impl Future<Output = Result<Arc<Value>>> + use<> {
        let (model, own) = (Arc::clone(self), Arc::clone(self));
        let refresh = move |keeper: &mut Keeper| {
            let status = keeper.status();
            let failure = |refusal: &Refusal| json!({"name": model.name, "error": refusal.error});
            *model.status.lock() = Arc::new(status.clone().unwrap_or_else(|why| failure(&why)));
            model.is_status_current.store(status.is_ok(), Ordering::SeqCst);
            status.map(drop)
        };
        let is_current = self.shadow_of.is_none() && self.is_status_current.load(Ordering::SeqCst);
        let refreshed = (!is_current).then(|| self.visit(refresh));
        async move {
            if let Some(refreshed) = refreshed {
                refreshed.await?;
            }
            Ok(own.last_status())
        }
    }

    pub fn last_status(&self) -> Arc<Value> {
        Arc::clone(&self.status.lock())
    }

    pub fn queued_requests(&self) -> usize {
        self.queue.lock().jobs.len()
    }

    /// Wakes an idle model that has waits to end or something to save. A busy one sees to that itself.
    pub fn nudge(self: &Arc<Self>) {
        if self.keeper.try_lock().is_some_and(|keeper| keeper.has_chores()) {
            drop(self.visit(|_| Ok(())));
        }
    }

    fn push(self: &Arc<Self>, job: Job) -> Result<()> {
        let mut queue = self.queue.lock();
        if queue.jobs.len() >= limits::QUEUED_REQUESTS || queue.bytes >= limits::QUEUED_BYTES {
            return Err(Refusal::unavailable(
                "this model's queue is full; retry, and send less at once",
            ));
        }
        queue.bytes += job.bytes();
        queue.jobs.push_back(job);
        if !std::mem::replace(&mut queue.has_thread, true) {
            let model = Arc::clone(self);
            tokio::task::spawn_blocking(move || model.work_at_its_priority());
        }
        Ok(())
    }

    fn work_at_its_priority(&self) {
        if self.shadow_of.is_none() {
            return self.work();
        }
        let runtime = Handle::current();
        at_lowest_priority(|| {
            let _inside = runtime.enter();
            self.work();
        });
    }

    fn pop(&self) -> Option<Job> {
        let mut queue = self.queue.lock();
        queue.jobs.pop_front().inspect(|job| queue.bytes -= job.bytes())
    }

    fn work(&self) {
        let mut keeper = self.keeper.lock();
        loop {
            let done = catch_unwind(AssertUnwindSafe(|| self.do_group(&mut keeper)));
            let is_behind = done.inspect_err(|_| keeper.distrust_memory()).unwrap_or(false);
            let mut queue = self.queue.lock();
            if queue.jobs.is_empty() && (!is_behind || keeper.is_closed) {
                queue.has_thread = false;
                return;
            }
        }
    }

    /// Takes the events up to the next visit and commits them together, then lets the visitor in.
    /// Returns whether it is a challenger that has many more to take.
    fn do_group(&self, keeper: &mut Keeper) -> bool {
        let (start, mut unsent, mut visit) = (Instant::now(), Vec::new(), None);
        // Requests that come in the meantime join the next group, so that none waits for ever.
        for job in std::iter::from_fn(|| self.pop()).take(self.queued_requests()) {
            match job {
                Job::Events(wanted, body, answer) => match keeper.take(wanted, &body) {
                    Ok(json) => unsent.push((answer, json)),
                    Err(refusal) => _ = answer.send(Err(refusal)),
                },
                Job::Visit(work) => visit = Some(work),
            }
            let has_taken_long = start.elapsed() > LEARNING_PER_COMMIT * keeper.last_commit;
            if visit.is_some() || has_taken_long || keeper.uncommitted.len() >= GROUP_EVENTS {
                break;
            }
        }
        let is_behind = keeper.follow().unwrap_or(false);
        keeper.end_waits();
        keeper.keep_to_budget();
        let committed = keeper.commit();
        self.notice_change(keeper);
        for (answer, json) in unsent {
            answer.send(committed.clone().map(|()| json)).ok();
        }
        visit.into_iter().for_each(|work| work(keeper));
        keeper.save_what_is_due();
        is_behind
    }

    fn notice_change(&self, keeper: &mut Keeper) {
        if std::mem::take(&mut keeper.has_changed) {
            self.is_status_current.store(false, Ordering::SeqCst);
        }
    }
}

impl Job {
    fn bytes(&self) -> usize {
        if let Self::Events(_, body, _) = self { body.len() } else { 0 }
    }
}

fn interrupted() -> Refusal {
    Refusal::unavailable("the model failed, and has gone back to what is on disk; retry")
}
