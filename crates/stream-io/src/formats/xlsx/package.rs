//! Opens the ZIP archive that a workbook is, once it is known to be of a size that can be read.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::{Reader, Xlsx};
use zip::ZipArchive;

use crate::error::{InputError, Result, printable};

/// The most that is taken from a pipe, as all of it must be held.
const MAX_PIPED_BYTES: u64 = 1 << 30;
/// Sheets unpack to some twenty times their size, and the texts among them are held in memory.
const MAX_RATIO: u64 = 200;
const ALWAYS_UNPACKED_BYTES: u64 = 16 << 20;

pub(super) trait Stored: Read + Seek + Send {}

impl<T: Read + Seek + Send> Stored for T {}

pub(super) type Workbook = Xlsx<Box<dyn Stored>>;

pub(super) fn damaged(cause: impl Display) -> InputError {
    InputError::new(format!(
        "the workbook or ZIP archive is cut short or damaged ({}); fetch or save it again",
        printable(cause.to_string().as_bytes())
    ))
}

/// Runs a step of decoding, which panics at some kinds of damage.
pub(super) fn guarded<T>(step: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(step));
    outcome.unwrap_or_else(|_| Err(damaged("its parts contradict each other")))
}

/// The workbook in `file` or else in `bytes`, and the most bytes that it may unpack to.
pub(super) fn open(bytes: impl Read, file: Option<File>) -> Result<(Workbook, u64)> {
    let unreadable = |cause| InputError::io("cannot read it", &cause);
    let mut stored: Box<dyn Stored> = match file {
        Some(file) => Box::new(BufReader::new(file)),
        None => {
            let mut held = Vec::new();
            if bytes.take(MAX_PIPED_BYTES).read_to_end(&mut held).map_err(unreadable)? as u64
                == MAX_PIPED_BYTES
            {
                return Err(InputError::new(
                    "a workbook or ZIP archive of 1 GiB cannot be piped or compressed whole; give \
                     the path of the plain file",
                ));
            }
            Box::new(Cursor::new(held))
        }
    };
    let size = stored.seek(SeekFrom::End(0)).map_err(unreadable)?;
    let limit = size.saturating_mul(MAX_RATIO).max(ALWAYS_UNPACKED_BYTES);
    guarded(|| {
        let mut archive = ZipArchive::new(&mut stored).map_err(damaged)?;
        check_is_workbook(&archive)?;
        check_size(&mut archive, limit)?;
        Ok((Xlsx::new(stored).map_err(damaged)?, limit))
    })
}

fn check_is_workbook(archive: &ZipArchive<impl Read + Seek>) -> Result<()> {
    let has = |name: &str| archive.index_for_name(name).is_some();
    let (what, remedy) = if has("xl/workbook.bin") {
        ("a binary Excel workbook (.xlsb)", "save it as .xlsx or CSV")
    } else if has("mimetype") && has("content.xml") {
        ("an OpenDocument file, such as .ods", "save it as .xlsx or CSV")
    } else if has("word/document.xml") || has("ppt/presentation.xml") {
        ("a Word or PowerPoint document", "copy its table to a workbook")
    } else if !has("[Content_Types].xml") {
        ("a ZIP archive", "unpack it first; only gzip, zstd, bzip2 and xz are read directly")
    } else {
        return Ok(());
    };
    Err(InputError::new(format!("this is {what}; {remedy}")))
}

/// The sizes that an archive states may be false, so it is unpacked. That tests its checksums too.
fn check_size(archive: &mut ZipArchive<impl Read + Seek>, limit: u64) -> Result<()> {
    let mut left = limit;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(damaged)?;
        left -= io::copy(&mut entry.take(left), &mut io::sink()).map_err(damaged)?;
        if left == 0 {
            return Err(InputError::new(format!(
                "the workbook unpacks to more than {MAX_RATIO} times its size, as a zip bomb does; \
                 if it is sound, save the sheet as CSV"
            )));
        }
    }
    Ok(())
}
