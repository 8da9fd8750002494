//! What each outside file is, and how to know it.

use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;
use sha1::Sha1;
use sha2::{Digest, Sha256};

/// The contents of `data-gen/real/manifest.toml`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// The streams of the paper's Table 3, in its order.
    pub real: Vec<Source>,
    /// The authors' own draws of their synthetic streams.
    pub synthetic: Vec<Source>,
}

impl Manifest {
    /// The project's manifest.
    pub fn builtin() -> Self {
        toml::from_str(data_gen::MANIFEST).expect("data-gen/real/manifest.toml is well formed")
    }

    /// Every file, real ones first.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.real.iter().chain(&self.synthetic)
    }
}

/// One published file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// The stream's name, in lower case.
    pub name: String,
    /// Who made the data.
    pub credit: String,
    /// Where it is published.
    pub url: String,
    /// Without one, the file is known only by its number of rows.
    pub checksum: Option<Checksum>,
    /// The length of the stream.
    pub rows: u64,
    /// How the rows are stored.
    #[serde(default)]
    pub layout: Layout,
}

impl Source {
    /// The name under which the file is published.
    pub fn file(&self) -> &str {
        self.url.rsplit('/').next().unwrap_or_default()
    }

    /// Checks the file at `path`, and returns its checksum.
    pub(super) fn verify(&self, path: &Path) -> Result<Checksum> {
        let found = match self.checksum {
            Some(Checksum::GitBlob(_)) => {
                let header = format!("blob {}\0", path.metadata()?.len());
                Checksum::GitBlob(digest(Sha1::new_with_prefix(header), path)?)
            }
            Some(Checksum::Sha256(_)) | None => Checksum::Sha256(digest(Sha256::new(), path)?),
        };
        if let Some(expected) = &self.checksum {
            ensure!(found == *expected, "wrong checksum: found {found}, expected {expected}");
        }
        Ok(found)
    }
}

/// A file's checksum, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Checksum {
    /// As `sha256sum` gives it.
    Sha256(String),
    /// As `git hash-object` gives it.
    GitBlob(String),
}

impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sha256(hex) => write!(f, "SHA-256 {hex}"),
            Self::GitBlob(hex) => write!(f, "Git blob {hex}"),
        }
    }
}

/// How a published file holds its rows.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Layout {
    /// LIBSVM text.
    #[default]
    Libsvm,
    /// LIBSVM text in a RAR archive.
    Rar {
        /// Its name in the archive.
        member: String,
    },
    /// Two members of a zip archive, each with one line for a row.
    DenseZip {
        /// Zeros and ones, with single spaces between them.
        features: String,
        /// One label to a line.
        labels: String,
    },
    /// One LIBSVM file for each day in a gzipped tar archive, named `<prefix><day>.svm`.
    DailyTar {
        /// The part of the names before the day.
        prefix: String,
        /// How many days to use, from day 0.
        days: usize,
    },
    /// A NumPy archive of flights, sorted by airport. It is put in order of time, as CSV.
    FlightsByAirport {
        /// The array's name in the archive.
        member: String,
    },
}

impl Layout {
    /// That of the unpacked file.
    pub fn extension(&self) -> &'static str {
        if matches!(self, Self::FlightsByAirport { .. }) { "csv" } else { "txt" }
    }
}

fn digest(mut hasher: impl Digest, path: &Path) -> Result<String> {
    let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
    while let bytes @ [_, ..] = file.fill_buf()? {
        hasher.update(bytes);
        let length = bytes.len();
        file.consume(length);
    }
    Ok(hex::encode(hasher.finalize()))
}
