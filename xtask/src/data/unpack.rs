//! From each published layout to LIBSVM text or CSV.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use super::{Layout, flights};

/// Writes the rows of `published` to `out`.
pub(super) fn unpack(layout: &Layout, published: &Path, out: &mut impl Write) -> Result<()> {
    match layout {
        Layout::Libsvm => Ok(io::copy(&mut File::open(published)?, out).map(drop)?),
        Layout::Rar { member } => {
            let text =
                rars::ArchiveReader::read_path(published)?.read_member(member.as_bytes(), None)?;
            Ok(out.write_all(&text.with_context(|| format!("the archive has no {member}"))?)?)
        }
        Layout::DenseZip { features, labels } => {
            let mut archive = ZipArchive::new(File::open(published)?)?;
            let labels = io::read_to_string(archive.by_name(labels)?)?;
            sparsify(archive.by_name(features)?, &labels, out)
        }
        Layout::DailyTar { prefix, days } => join_days(published, prefix, *days, out),
        Layout::FlightsByAirport { member } => {
            flights::reorder(ZipArchive::new(File::open(published)?)?.by_name(member)?, out)
        }
    }
}

/// Spam is 744 MB of almost nothing but zeros, so this leaps from one 1 to the next.
fn sparsify(dense: impl Read, labels: &str, out: &mut impl Write) -> Result<()> {
    let mut dense = BufReader::with_capacity(1 << 18, dense);
    let mut line = Vec::new();
    for label in labels.lines() {
        line.clear();
        ensure!(dense.read_until(b'\n', &mut line)? > 0, "there are more labels than rows");
        out.write_all(label.as_bytes())?;
        for position in memchr::memchr_iter(b'1', &line) {
            ensure!(position % 2 == 0, "a row is not zeros and ones with single spaces");
            write!(out, " {}:1", position / 2)?;
        }
        writeln!(out)?;
    }
    ensure!(dense.fill_buf()?.is_empty(), "there are more rows than labels");
    Ok(())
}

/// The days may come in any order, so each waits in a file of its own.
fn join_days(published: &Path, prefix: &str, days: usize, out: &mut impl Write) -> Result<()> {
    let name = |day: usize| format!("{prefix}{day}.svm");
    let mut found: Vec<Option<File>> = (0..days).map(|_| None).collect();
    let mut archive = tar::Archive::new(MultiGzDecoder::new(File::open(published)?));
    for entry in archive.entries()? {
        let mut entry = entry?;
        let path = entry.path()?.into_owned();
        if let Some(day) = (0..days).find(|&day| path.ends_with(name(day))) {
            io::copy(&mut entry, found[day].insert(tempfile::tempfile()?))?;
        }
    }
    // gzip checks its own sum only at the very end.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    for (day, file) in found.into_iter().enumerate() {
        let mut file = file.with_context(|| format!("the archive has no {}", name(day)))?;
        file.rewind()?;
        for line in BufReader::new(file).lines() {
            writeln!(out, "{}", line?)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dense_rows_become_sparse_and_must_match_their_labels() {
        let convert = |dense: &str, labels| {
            let mut out = Vec::new();
            sparsify(dense.as_bytes(), labels, &mut out).map(|()| out).map_err(|e| e.to_string())
        };
        assert_eq!(convert("1 0 1\n0 0 0\n", "0\n1\n").unwrap(), b"0 0:1 2:1\n1\n");
        assert!(convert("1 0 1\n", "0\n1\n").unwrap_err().contains("more labels"));
        assert!(convert("1\n1\n", "0\n").unwrap_err().contains("more rows"));
        assert!(convert("0  1\n", "0\n").unwrap_err().contains("single spaces"));
    }
}
