//! One model's reading and writing, from the position that it has on disk until something fails.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tokio::runtime::Handle;

use super::partitions::{Ending, Partitions};
use super::properties::Properties;
use super::publisher::Publisher;
use crate::model::{Batch, Model};
use crate::refusal;
use crate::subscription::{Link, Offsets, Subscription};

/// With nothing to do it sleeps so long, unless a message or an acknowledgement wakes it.
const NAP: Duration = Duration::from_millis(50);
/// How often the group is shown the offsets, and the model its lag.
const REPORTS: Duration = Duration::from_secs(1);
/// How often the broker is asked for new topics and partitions, and what has gone out is noted.
const CHECKS: Duration = Duration::from_secs(5);
/// Reading stops while so many entries of the log have yet to go out.
const MOST_UNPUBLISHED: u64 = 200_000;

type Commit = Pin<Box<dyn Future<Output = refusal::Result<()>>>>;

pub struct Session<'a> {
    model: &'a Arc<Model>,
    subscription: &'a Subscription,
    partitions: Partitions,
    publisher: Option<Publisher>,
    /// The batch that is being gathered, while the model takes the one before it.
    batch: Batch,
    commit: Option<Commit>,
    /// What the model and the group were last told.
    noted: u64,
    link: Option<Link>,
    shown: Offsets,
}

pub fn tell(model: &Arc<Model>, link: Link) {
    drop(model.visit(|keeper| {
        keeper.set_link(link);
        Ok(())
    }));
}

/// Whether an `interval` has passed `since`, which is then now.
fn is_due(since: &mut Instant, interval: Duration) -> bool {
    let is_due = since.elapsed() >= interval;
    *since = if is_due { Instant::now() } else { *since };
    is_due
}

impl<'a> Session<'a> {
    pub fn open(
        properties: &Properties,
        model: &'a Arc<Model>,
        subscription: &'a Subscription,
        last_ending: &Ending,
    ) -> Result<Self, String> {
        let found = model.wait_for(|keeper| Ok((keeper.position()?, keeper.log())));
        let ((position, times), log) = found.map_err(|refusal| refusal.error)?;
        let (config, noted) = (properties.of_model(&model.name), position.published);
        let mut batch =
            Batch { from: position.offsets.clone(), to: position.offsets, ..Batch::default() };
        let partitions = Partitions::open(&config, subscription, (times, last_ending), &mut batch)?;
        let publisher = subscription
            .writes()
            .then(|| Publisher::open(&config, subscription.clone(), log, noted))
            .transpose()?;
        Ok(Self {
            model,
            subscription,
            partitions,
            publisher,
            batch,
            commit: None,
            noted,
            link: None,
            shown: Offsets::new(),
        })
    }

    /// Until it `is_ended`.
    pub fn run(&mut self, is_ended: &AtomicBool) -> Result<(), Ending> {
        let (mut reported, mut checked) = (Instant::now(), Instant::now());
        // What has been lost is committed before another partition can end the session.
        if self.batch.to != self.batch.from {
            self.hand_over();
        }
        while !is_ended.load(Ordering::SeqCst) {
            let latest = self.model.as_champion.latest.load(Ordering::SeqCst);
            self.publisher.iter_mut().try_for_each(|publisher| publisher.advance(latest))?;
            let has_room =
                self.publisher.as_ref().is_none_or(|it| latest < it.published + MOST_UNPUBLISHED);
            if has_room {
                self.partitions.fill(&mut self.batch)?;
            }
            let was_busy = self.commit.is_some();
            self.commit
                .take()
                .map(|it| Handle::current().block_on(it))
                .transpose()
                .map_err(|refusal| refusal.error)?;
            let is_check_due = is_due(&mut checked, CHECKS);
            if is_check_due && self.partitions.have_changed()? {
                return Err(Ending::Changed);
            }
            self.report(is_due(&mut reported, REPORTS));
            let has_published = self.publisher.as_ref().is_some_and(|it| {
                it.last_delivered > self.noted || it.published > self.noted + MOST_UNPUBLISHED
            });
            if self.batch.to != self.batch.from || (is_check_due && has_published) {
                self.hand_over();
            } else if !was_busy {
                std::thread::park_timeout(NAP);
            }
        }
        Ok(())
    }

    fn hand_over(&mut self) {
        self.noted = self.publisher.as_ref().map_or(0, |it| it.published);
        let next =
            Batch { from: self.batch.to.clone(), to: self.batch.to.clone(), ..Batch::default() };
        let batch = Batch { published: self.noted, ..std::mem::replace(&mut self.batch, next) };
        self.commit = Some(Box::pin(self.model.visit(|keeper| keeper.take_batch(batch))));
    }

    /// All that the batch goes from must have been committed. The model is told at once that it has fallen behind.
    fn report(&mut self, is_due: bool) {
        let is_caught_up = self.partitions.are_idle() && self.batch.letters.is_empty();
        let has_fallen_behind =
            self.link.as_ref().is_some_and(|it| it.is_caught_up) && !self.partitions.are_idle();
        if !(is_due || has_fallen_behind) {
            return;
        }
        let problem = self.publisher.as_ref().and_then(|it| it.problem.clone());
        let lag =
            self.partitions.lag(&self.batch.to).map(|lag| lag + self.batch.letters.len() as u64);
        let link = Link {
            problem: problem.or_else(|| self.partitions.absence(self.subscription)),
            lag,
            is_caught_up,
        };
        if self.link.replace(link.clone()).as_ref() != Some(&link) {
            tell(self.model, link);
        }
        if is_due && self.shown != self.batch.from {
            self.shown = self.batch.from.clone();
            self.partitions.show_to_group(&self.shown);
        }
    }
}
