//! The models of a server, by name.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, RwLock};
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use crate::error::Error;
use crate::limits;
use crate::model::{Budget, Keeper, Model};
use crate::process::note;
use crate::refusal::{Refusal, Result};
use crate::settings::Settings;
use crate::store::{Store, StoredModel};

/// How long a list of all models waits for those that are busy.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Registry {
    store: Arc<Store>,
    pub budget: Arc<Budget>,
    models: RwLock<BTreeMap<String, Arc<Model>>>,
    max_models: usize,
    /// It is held while a model is created or deleted.
    last_key: Mutex<i64>,
}

impl Registry {
    pub fn open(store: Store, budget: Budget, max_models: usize) -> Result<Arc<Self>, Error> {
        let (reader, store, budget) = (store.database.reader()?, Arc::new(store), Arc::new(budget));
        let stored = reader.models()?;
        // A folder that has only files that were set aside is no new model's.
        let keys = stored.iter().map(|model| model.key).chain(store.folder.keys()?);
        let last_key = Mutex::new(keys.max().unwrap_or(0));
        let models = RwLock::default();
        let registry = Arc::new(Self { store, budget, models, max_models, last_key });
        // A champion is older than its challengers.
        for StoredModel { key, name, settings } in stored {
            let Some(name) = name else {
                registry.purge(key);
                continue;
            };
            let model = registry.host(key, name, settings);
            // A crash has cut its creation short.
            if model.shadow_of.is_some() && reader.logged(key)?.is_empty() {
                let registry = Arc::clone(&registry);
                drop(model.visit(move |keeper| registry.delete(keeper)));
            }
        }
        Ok(registry)
    }

    fn host(&self, key: i64, name: String, settings: String) -> Arc<Model> {
        let shared = (Arc::clone(&self.store), Arc::clone(&self.budget));
        let mut keeper = Keeper::new(shared, key, name.clone(), settings);
        let champion = keeper.shadow_of.as_ref().and_then(|name| self.get(name).ok());
        keeper.champion = champion.map(|champion| champion.as_champion.clone());
        let model = Model::new(keeper);
        self.models.write().insert(name, Arc::clone(&model));
        model
    }

    pub fn get(&self, name: &str) -> Result<Arc<Model>> {
        self.models.read().get(name).cloned().ok_or_else(|| Refusal::no_model(name))
    }

    pub fn all(&self) -> Vec<Arc<Model>> {
        self.models.read().values().cloned().collect()
    }

    /// The names of a model's challengers, in backticks, if it has any.
    pub fn challengers_of(&self, name: &str) -> Option<String> {
        let all = self.models.read();
        let own = all.values().filter(|model| model.shadow_of.as_deref() == Some(name));
        own.map(|model| format!("`{}`", model.name)).reduce(|list, name| list + ", " + &name)
    }

    /// The size of SQLite's write-ahead log, which grows for as long as someone's query is open.
    pub fn wal_bytes(&self) -> u64 {
        self.store.folder.database("-wal").metadata().map_or(0, |file| file.len())
    }

    /// Each model with its status, which for a slow one is the last that it gave.
    pub async fn statuses(&self) -> Vec<(Arc<Model>, Arc<Value>)> {
        let (models, deadline) = (self.all(), Instant::now() + PATIENCE);
        for refreshed in models.iter().map(Model::status).collect::<Vec<_>>() {
            timeout_at(deadline, refreshed).await.ok();
        }
        models.into_iter().map(|model| (Arc::clone(&model), model.last_status())).collect()
    }

    /// The model of this name, and whether it is new. It blocks until a new one is on disk.
    pub fn get_or_create(&self, name: &str, settings: &Settings) -> Result<(Arc<Model>, bool)> {
        let mut last_key = self.last_key.lock();
        if let Ok(model) = self.get(name) {
            return Ok((model, false));
        }
        if self.models.read().len() >= self.max_models {
            let error = format!(
                "the server has {} models, which is its limit; raise --max-models, or delete one that is not needed",
                self.max_models
            );
            return Err(Refusal::conflict(error));
        }
        settings.shadow_of.iter().try_for_each(|champion| self.get(champion).map(drop))?;
        *last_key += 1;
        let created = self.store.database.create(*last_key, name.to_owned(), settings.to_json());
        created.map_err(Refusal::cannot_write)?;
        self.store.update_manifest(*last_key);
        Ok((self.host(*last_key, name.to_owned(), settings.to_json()), true))
    }

    pub fn delete(&self, keeper: &mut Keeper) -> Result<()> {
        let _no_creation = self.last_key.lock();
        if let Some(challengers) = self.challengers_of(&keeper.name) {
            let error = format!("its events go to {challengers}; delete each challenger first");
            return Err(Refusal::conflict(error));
        }
        keeper.delete()?;
        self.models.write().remove(&keeper.name);
        self.purge(keeper.key);
        Ok(())
    }

    fn purge(&self, key: i64) {
        let store = Arc::clone(&self.store);
        tokio::task::spawn_blocking(move || {
            if let Err(cause) = store.purge(key) {
                note(format_args!(
                    "warning: a deleted model stays on disk until a restart: {cause}"
                ));
            }
        });
    }

    /// Does `work` for every model, as many at a time as there are cores.
    pub async fn visit_all(&self, work: fn(&mut Keeper)) {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        for models in self.all().chunks(cores) {
            let visit = |model: &Arc<Model>| {
                model.visit(move |keeper| {
                    work(keeper);
                    Ok(())
                })
            };
            for visited in models.iter().map(visit).collect::<Vec<_>>() {
                visited.await.ok();
            }
        }
    }
}

pub fn check_name(name: &str) -> Result<()> {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
    if name.len() <= limits::NAME_BYTES
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(is_allowed)
    {
        return Ok(());
    }
    let error = format!(
        "give up to {} letters, digits, `_`, `-` and `.`, starting with a letter or a digit",
        limits::NAME_BYTES
    );
    Err(Refusal::invalid(error).in_field("name"))
}
