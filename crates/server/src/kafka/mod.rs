//! Events from Kafka's topics, and answers to them.
//!
//! Each model with topics has a thread, which runs one `session` after another. A session starts
//! from the position that the model has on disk, and ends at any fault. `partitions` reads and `merge`
//! orders the messages, and `publisher` follows the model's log. No group is joined, so there is no rebalancing.

mod merge;
mod partitions;
mod properties;
mod publisher;
mod session;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::runtime::Handle;

use self::partitions::Ending;
pub use self::properties::Properties;
use self::session::Session;
use crate::model::Model;
use crate::subscription::{Link, Subscription};

/// Between sessions.
const PAUSE: Duration = Duration::from_secs(1);

/// Its thread ends soon after it is dropped. Nobody waits for that, as a broker that is away would hold it up.
pub struct Connection {
    is_ended: Arc<AtomicBool>,
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.is_ended.store(true, Ordering::SeqCst);
    }
}

impl Properties {
    pub fn connect(&self, model: &Arc<Model>, subscription: &Subscription) -> Connection {
        let connection = Connection { is_ended: Arc::default() };
        let (properties, model, subscription) =
            (self.clone(), Arc::clone(model), subscription.clone());
        let (is_ended, runtime) = (Arc::clone(&connection.is_ended), Handle::current());
        std::thread::spawn(move || {
            let _inside = runtime.enter();
            let mut ending = Ending::Changed;
            while !is_ended.load(Ordering::SeqCst) {
                let (opened, mut session) =
                    (Session::open(&properties, &model, &subscription, &ending), None);
                let ended =
                    opened.map_err(Ending::from).and_then(|it| session.insert(it).run(&is_ended));
                let Some(why) = ended.err().filter(|_| !is_ended.load(Ordering::SeqCst)) else {
                    return;
                };
                let problem =
                    if let Ending::Problem(problem) = &why { Some(problem.clone()) } else { None };
                // The model is told first, as a broker that is away holds up the end of a session.
                session::tell(&model, Link { problem, ..Link::default() });
                drop(session);
                ending = why;
                std::thread::sleep(PAUSE);
            }
        });
        connection
    }
}
