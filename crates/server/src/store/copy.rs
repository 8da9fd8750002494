//! A copy of a state folder, whether or not a server is using it.

use std::path::Path;

use rusqlite::OptionalExtension;

use super::database::VERSION;
use super::draft::Draft;
use super::folder::{DATABASE, Folder, move_file};
use super::reader::Reader;
use super::snapshots::Snapshots;
use super::survey::Survey;
use crate::error::Error;

/// Fills `copy`, which is empty. Each model's log and snapshots are those of one moment.
pub fn copy_folder(path: &Path, copy: &Folder) -> Result<(), Error> {
    if !path.join(DATABASE).try_exists()? {
        return Err(Error(format!("it has no {DATABASE}; name the --dir of `driftline serve`")));
    }
    let (folder, draft) = (Folder::visit(path)?, Draft::create(copy)?);
    let reader = reader_of(&folder)?;
    for key in reader.models()?.into_iter().map(|model| model.key) {
        reader.at_one_moment(|| {
            let Some(model) = reader.model(key).optional()?.filter(|own| own.name.is_some()) else {
                return Ok(());
            };
            let [own, copied] = [&folder, copy].map(|each| Snapshots::new(each.of_model(key)));
            own.copy_to(&copied, *reader.logged(key)?.end())?;
            draft.add(&model)?;
            let is_whole = draft.copy_log(&reader, key, 0)?;
            is_whole.then_some(()).ok_or_else(|| Error(format!("{DATABASE} is damaged")))
        })??;
    }
    draft.finish()?;
    Ok(move_file(&Draft::path(copy), &copy.database(""))?)
}

fn reader_of(folder: &Folder) -> Result<Reader, Error> {
    if folder.is_served() {
        let reader = Reader::open(&folder.database(""), "")?;
        let is_known = reader.value::<i64>("PRAGMA user_version")? <= VERSION;
        let error = "a later version of driftline is serving it; back it up with that version";
        return is_known.then_some(reader).ok_or_else(|| Error::of(error));
    }
    // Merely opening a database that a server would refuse can destroy what is left of it.
    let Survey { reader, fault, .. } = Survey::of(folder, false)?;
    reader.filter(|_| fault.is_none()).ok_or_else(|| {
        let fault = fault.unwrap_or_else(|| format!("{DATABASE} is empty"));
        Error(format!("{fault}; `driftline serve` says what can be saved"))
    })
}
