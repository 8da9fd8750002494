//! Gives each model that has topics a connection to Kafka, for as long as it has them.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use crate::error::Error;
#[cfg(feature = "kafka")]
use crate::kafka::{Connection, Properties};
use crate::model::Model;
use crate::subscription::{Link, Subscription};

#[cfg(not(feature = "kafka"))]
enum Properties {}

#[cfg(not(feature = "kafka"))]
struct Connection;

#[cfg(not(feature = "kafka"))]
impl Properties {
    fn read(_: &Path) -> Result<Self, Error> {
        Err(Error::of(
            "this build leaves Kafka out; in a checkout, run `cargo install --locked --path crates/cli \
             --features kafka`, which needs make and OpenSSL's headers",
        ))
    }

    fn connect(&self, _: &Arc<Model>, _: &Subscription) -> Connection {
        match *self {}
    }
}

pub struct Feeds {
    properties: Option<Properties>,
    /// By each model's key. A connection ends when it is dropped.
    open: HashMap<i64, (Subscription, Option<Connection>)>,
}

impl Feeds {
    pub fn new(properties: Option<&Path>) -> Result<Self, Error> {
        Ok(Self { properties: properties.map(Properties::read).transpose()?, open: HashMap::new() })
    }

    /// Opens and ends connections, so that these `models` have those that their settings ask for.
    pub fn follow(&mut self, models: &[Arc<Model>]) {
        let mut earlier = std::mem::take(&mut self.open);
        for model in models {
            let (key, wanted) = (model.as_champion.key, model.subscription.lock().clone());
            if wanted.is_active() {
                let kept = earlier.remove(&key).filter(|(own, _)| *own == wanted);
                let feed = kept.unwrap_or_else(|| (wanted.clone(), self.connect(model, &wanted)));
                self.open.insert(key, feed);
            }
        }
    }

    fn connect(&self, model: &Arc<Model>, subscription: &Subscription) -> Option<Connection> {
        if self.properties.is_none() {
            drop(model.visit(|keeper| {
                keeper.set_link(Link::broken(
                    "it has topics, and the server was started without --kafka",
                ));
                Ok(())
            }));
        }
        self.properties.as_ref().map(|properties| properties.connect(model, subscription))
    }
}
