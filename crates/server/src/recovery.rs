//! Opens a state folder, or refuses to; and `--recover`, which goes on from the snapshots.
//!
//! A recovery writes a new database and keeps the old one. It changes no snapshot.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;

use crate::error::Error;
use crate::model::newest_sound_snapshot;
use crate::registry::check_name;
use crate::store::{
    Draft, Folder, Found, Mismatch, Snapshot, Snapshots, Store, StoredModel, Survey,
};

/// The store, and what its operator is to be told.
pub fn open(path: &Path, kept_events: u64, recover: bool) -> Result<(Store, Vec<String>), Error> {
    let (folder, mut notes) = (Folder::lock(path)?, Vec::new());
    let mut old_database = folder.finish_exchange()?;
    let survey = Survey::of(&folder, recover)?;
    match &survey.fault {
        Some(fault) if recover => {
            let losses = rebuild(&folder, &survey);
            let losses = losses.inspect_err(|_| _ = std::fs::remove_file(Draft::path(&folder)))?;
            let report = format!("recovered, as {fault}:\n{losses}");
            folder.begin_exchange(&Draft::path(&folder), &report)?;
            notes.push(report.trim_end().to_owned());
        }
        Some(fault) => return Err(Error(refusal(path, &folder, &survey, fault)?)),
        None if recover && old_database.is_none() => {
            notes.push("nothing to recover: the database and the snapshots agree".into());
        }
        None => {}
    }
    drop(survey);
    old_database = folder.finish_exchange()?.or(old_database);
    notes.extend(old_database.map(|place| {
        format!("{} has the recovery's report, and any database that it replaced", place.display())
    }));
    Ok((Store::open(folder, kept_events)?, notes))
}

/// What a model can go on from without its log.
struct Remains {
    model: StoredModel,
    /// The newest that is sound.
    snapshot: Option<Snapshot>,
    /// Its name and its folder, and how far the database and the snapshots each go.
    description: String,
}

impl Remains {
    fn of(folder: &Folder, found: &Found) -> Result<Self, Error> {
        let (key, manifest) = (found.key, found.manifest.as_ref());
        let stored = found.stored.as_ref().filter(|_| found.mismatch != Some(Mismatch::Other));
        let known_name =
            manifest.map(|own| own.name.clone()).or(stored.and_then(|s| s.name.clone()));
        let name = known_name.clone().unwrap_or_else(|| format!("recovered-{key}"));
        let title = format!("`{name}` (snapshots/{key})");
        check_name(&name).map_err(|refusal| Error(format!("{title}: {}", refusal.error)))?;
        let (sound, damaged) = newest_sound_snapshot(&Snapshots::new(folder.of_model(key)))
            .map_err(|why| Error(format!("{title}: {why}")))?;
        let mut description = match found.mismatch {
            Some(Mismatch::Unknown) => format!("{title}: it is not found in the database"),
            Some(Mismatch::Other) => {
                format!("{title}: the database has another model in its place")
            }
            Some(Mismatch::EndsAt(last)) => format!("{title}: the database ends at event {last}"),
            Some(Mismatch::Unreadable) | None => format!("{title}: its log cannot be read"),
        };
        description += &format!(". It had at least {} events", found.reach());
        description += &match &sound {
            Some((Snapshot { event, time, .. }, _)) => {
                format!(". Its newest sound snapshot is after event {event}, of {time} UTC")
            }
            None => ". It has no sound snapshot".to_owned(),
        };
        description.extend(damaged.iter().map(|one| format!("; its {one}")));
        let latest_settings = sound.as_ref().map(|(_, state)| state.settings.to_json());
        if known_name.is_none() {
            let kind = sound.as_ref().map(|(_, state)| state.live.engine().model());
            let kind = kind.map(|model| format!(" ({}, {})", model.task(), model.spec()));
            description += &format!(". The name of this model{} is lost", kind.unwrap_or_default());
        }
        let settings = (stored.map(|stored| stored.settings.clone()))
            .or(manifest.and_then(|own| Some(own.settings.as_ref()?.to_string())))
            .or(latest_settings);
        let model = StoredModel { key, name: Some(name), settings: settings.unwrap_or_default() };
        Ok(Self { model, snapshot: sound.map(|(snapshot, _)| snapshot), description })
    }
}

fn refusal(path: &Path, folder: &Folder, survey: &Survey, fault: &str) -> Result<String, Error> {
    let mut text = format!("{fault}. Nothing has been changed.\n");
    for found in &survey.models {
        match (found.mismatch, found.stored.as_ref().and_then(|model| model.name.as_ref())) {
            (Some(_), _) => writeln!(text, "  {}.", Remains::of(folder, found)?.description),
            (None, Some(name)) => {
                writeln!(text, "  `{name}`: its snapshots agree with the database.")
            }
            (None, None) => Ok(()),
        }
        .map_err(Error::of)?;
    }
    let name_is_known = |found: &Found| {
        found.manifest.is_some() || found.stored.as_ref().is_some_and(|model| model.name.is_some())
    };
    if survey.models.iter().any(|found| found.mismatch.is_some() && !name_is_known(found)) {
        text += "To name a model before a recovery, write {\"name\": \"NAME\"} to model.json in its folder.\n";
    }
    Ok(format!(
        "{text}If you have the database that belongs here, put it back, with its driftline.db-wal if \
         it has one. Otherwise\n  driftline serve --dir {} --recover\ngoes on from the newest \
         snapshots, without the events after them, and keeps this database in {}",
        path.display(),
        folder.set_aside().display()
    ))
}

/// Writes the draft of a database that accounts for every snapshot, and says what each model lost.
fn rebuild(folder: &Folder, survey: &Survey) -> Result<String, Error> {
    let (draft, mut report) = (Draft::create(folder)?, String::new());
    let mut keys_by_name = HashMap::new();
    // A name goes to the model with a folder. One without may have been deleted since.
    let has_folder = |found: &&Found| found.manifest.is_some() || !found.snapshots.is_empty();
    let (with, without): (Vec<_>, Vec<_>) = survey.models.iter().partition(has_folder);
    for found in with.into_iter().chain(without) {
        let name = found.stored.as_ref().and_then(|model| model.name.as_ref());
        if let Some(name) =
            name.filter(|name| !has_folder(&found) && keys_by_name.contains_key(*name))
        {
            report +=
                &format!("  Another `{name}`, without snapshots, stays in the old database.\n");
            continue;
        }
        let reader = survey.reader.as_ref();
        let copy = |after| reader.map_or(Ok(false), |old| draft.copy_log(old, found.key, after));
        let model = match &found.stored {
            Some(stored) if found.mismatch.is_none() && (copy(0)? || name.is_none()) => {
                report.extend(
                    name.map(|name| format!("  `{name}` keeps all that the database had.\n")),
                );
                stored.clone()
            }
            _ => {
                let Remains { model, snapshot, description } = Remains::of(folder, found)?;
                // A model whose snapshots are all damaged must not start afresh unnoticed.
                let base = snapshot.or(found.snapshots.last().copied()).map_or(0, |one| one.event);
                if !matches!(found.mismatch, Some(Mismatch::Unknown | Mismatch::Other)) {
                    copy(base)?;
                }
                let kept = draft.bridge(found, base)?;
                report += &if snapshot.is_some() || found.snapshots.is_empty() {
                    format!(
                        "  {description}. It goes on from event {kept}; any later ones are lost.\n"
                    )
                } else {
                    format!("  {description}. Put a model file in its place, or delete it.\n")
                };
                if let Some(other) = name.filter(|_| found.mismatch == Some(Mismatch::Other)) {
                    report +=
                        &format!("  The database's own `{other}` stays in the old database.\n");
                }
                model
            }
        };
        if let Some(other) =
            model.name.clone().and_then(|name| keys_by_name.insert(name, model.key))
        {
            return Err(Error(format!(
                "snapshots/{other} and snapshots/{} are both of a model `{}`; move away the one \
                 that was deleted, or change the name in its model.json",
                model.key,
                model.name.unwrap_or_default()
            )));
        }
        draft.add(&model)?;
    }
    draft.finish()?;
    Ok(report)
}
