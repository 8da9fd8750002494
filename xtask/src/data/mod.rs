//! The outside data: found or downloaded, checked, and unpacked into an ignored cache.
//!
//! A file appears under its final name only when it is whole and checked.

mod download;
mod flights;
mod manifest;
mod unpack;

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
pub use download::Downloader;
pub use manifest::{Checksum, Layout, Manifest, Source};
use tempfile::NamedTempFile;

use crate::workspace;

const PATIENCE: Duration = Duration::from_secs(20);

/// The unpacked text of the stream `name`, whose published file is in `folder`.
/// It never uses the network.
pub fn libsvm_path(folder: &Path, name: &str) -> Result<PathBuf> {
    let manifest = Manifest::builtin();
    let source = manifest.sources().find(|source| source.name == name);
    let source = source.with_context(|| format!("data-gen/real/manifest.toml has no `{name}`"))?;
    Ok(Store::local(folder, &cache())?.get(source)?.path)
}

/// The project's ignored cache.
pub fn cache() -> PathBuf {
    workspace::root().join(".cache")
}

/// Where a command gets its data.
#[derive(Debug, clap::Args)]
pub struct DataOptions {
    /// Read the published files from this folder, and download nothing
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Download the files by name from under this address, not from their sources
    #[arg(long, value_name = "URL", conflicts_with = "data")]
    mirror: Option<String>,
}

impl DataOptions {
    /// The store that the options ask for.
    pub fn store(&self) -> Result<Store> {
        match &self.data {
            Some(folder) => Store::local(folder, &cache()),
            None => Store::downloading(Downloader::new(self.mirror.as_deref(), PATIENCE), &cache()),
        }
    }
}

/// A stream that is ready to read.
#[derive(Clone, Debug)]
pub struct Unpacked {
    /// Its LIBSVM text, or its CSV if it has categories.
    pub path: PathBuf,
    /// The checksum of the published file that it came from.
    pub checksum: Checksum,
}

/// Why a stream cannot be had. It prints with the remedy.
#[derive(Debug, thiserror::Error)]
#[error("{cause}\n    fetch {url}\n    and save it as {}", path.display())]
pub struct Unavailable {
    /// Whether there is a file, but not the right one.
    pub damaged: bool,
    path: PathBuf,
    url: String,
    cause: String,
}

/// A folder of published files, and the cache of their unpacked forms.
#[derive(Debug)]
pub struct Store {
    published: PathBuf,
    unpacked: PathBuf,
    downloader: Option<Downloader>,
}

impl Store {
    /// A store that reads `folder`, and neither writes to it nor uses the network.
    pub fn local(folder: &Path, cache: &Path) -> Result<Self> {
        ensure!(
            folder.is_dir(),
            "{} is not a folder; give the one that holds the published files, such as spam.zip",
            folder.display()
        );
        Ok(Self {
            published: folder.to_owned(),
            unpacked: made(cache.join("streams"))?,
            downloader: None,
        })
    }

    /// A store that downloads what it lacks into `downloads` under `cache`.
    pub fn downloading(downloader: Downloader, cache: &Path) -> Result<Self> {
        Ok(Self {
            downloader: Some(downloader),
            ..Self::local(&made(cache.join("downloads"))?, cache)?
        })
    }

    /// Makes the stream ready. What is in the cache never stands in for an absent published file.
    pub fn get(&mut self, source: &Source) -> Result<Unpacked, Unavailable> {
        let path = self.published.join(source.file());
        let damaged = path.exists();
        let mut cause = "the file is absent".to_owned();
        if damaged {
            match prepare(source, &path, &self.unpacked) {
                Ok(unpacked) => return Ok(unpacked),
                Err(error) => cause = format!("the file cannot be used: {error:#}"),
            }
        }
        if let Some(downloader) = &mut self.downloader {
            let mut download = || -> Result<Unpacked> {
                let partial =
                    NamedTempFile::with_suffix_in(".part", &self.published)?.into_temp_path();
                downloader.fetch(source, &partial)?;
                let unpacked = prepare(source, &partial, &self.unpacked)?;
                partial.persist(&path)?;
                Ok(unpacked)
            };
            match download() {
                Ok(unpacked) => return Ok(unpacked),
                Err(error) => cause += &format!(", and the download failed: {error:#}"),
            }
        }
        Err(Unavailable { damaged, path, url: source.url.clone(), cause })
    }
}

/// Checks `published`, and unpacks it into `folder` unless a stamp there shows that this was done.
fn prepare(source: &Source, published: &Path, folder: &Path) -> Result<Unpacked> {
    let checksum = source.verify(published)?;
    let path = folder.join(format!("{}.{}", source.name, source.layout.extension()));
    let stamp_path = path.with_extension("stamp");
    let stamp = || {
        let file = path.metadata()?;
        anyhow::Ok(format!("{checksum}\n{source:?}\n{} {:?}\n", file.len(), file.modified()?))
    };
    if !stamp().is_ok_and(|stamp| fs::read_to_string(&stamp_path).is_ok_and(|old| old == stamp)) {
        let partial = NamedTempFile::with_suffix_in(".part", folder)?;
        let mut out = BufWriter::new(partial.as_file());
        unpack::unpack(&source.layout, published, &mut out).context("cannot unpack it")?;
        out.flush()?;
        drop(out);
        if source.checksum.is_none() {
            let rows = BufReader::new(File::open(&partial)?).split(b'\n').count() as u64;
            ensure!(rows == source.rows, "it has {rows} rows where {} are expected", source.rows);
        }
        partial.persist(&path)?;
        fs::write(&stamp_path, stamp()?)?;
    }
    Ok(Unpacked { path, checksum })
}

fn made(folder: PathBuf) -> Result<PathBuf> {
    fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    Ok(folder)
}
