//! `driftline backup`: a copy of a state folder that is known to open.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::model::load;
use crate::store::{Folder, Store, StoredModel, copy_folder, move_file, unused};

const EXAMPLES: &str = "\
Examples:
  driftline backup --dir state --to monday
  driftline serve --dir monday";

/// Copy a server's state folder while it runs, and check that each model of the copy loads
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Backup {
    /// The server's folder
    #[arg(long, value_name = "STATE")]
    dir: PathBuf,

    /// The folder to create. It is a state folder, which `serve --dir` takes as it is
    #[arg(long, value_name = "FOLDER")]
    to: PathBuf,
}

impl Backup {
    /// Returns a line for each model. The copy gets its name only when it is whole.
    pub fn run(&self) -> Result<String, Error> {
        let (dir, to) = (self.dir.display(), self.to.display());
        if self.to.try_exists()? {
            return Err(Error(format!("{to} exists; give --to a new name")));
        }
        let partial = unused(&self.to.with_added_extension("partial"));
        let copied = self.copy_to(&partial).and_then(|lines| {
            move_file(&partial, &self.to)?;
            Ok(lines)
        });
        copied.map_err(|why| {
            fs::remove_dir_all(&partial).ok();
            Error(format!("cannot back {dir} up to {to}: {why}"))
        })
    }

    fn copy_to(&self, path: &Path) -> Result<String, Error> {
        let folder = Folder::lock(path)?;
        // Whoever may not read the events must not read their copy.
        fs::set_permissions(path, self.dir.metadata()?.permissions())?;
        copy_folder(&self.dir, &folder)?;
        let (store, mut lines) = (Store::open(folder, u64::MAX)?, String::new());
        let reader = store.database.reader()?;
        for StoredModel { key, name, settings } in reader.models()? {
            let name = name.unwrap_or_default();
            load(&store, key, &name, &settings)
                .map_err(|why| Error(format!("the copy of `{name}` cannot be loaded: {why}")))?;
            store.update_manifest(key);
            writeln!(lines, "{name}: up to event {}", reader.logged(key)?.end()).ok();
        }
        Ok(lines)
    }
}
