//! Bytes, from wherever they come, as lines of UTF-8.

mod lines;
mod pump;

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use stream_core::message;

use self::lines::Bytes;
pub(crate) use self::lines::Lines;
use crate::error::{InputError, Result, quote};
use crate::{Format, Input, ReadOptions};

/// An input that has been opened and not yet looked at.
pub(crate) struct Source {
    pub(crate) bytes: Bytes,
    /// Whether a read may wait for as long as another program pleases.
    pub(crate) is_pipe: bool,
    /// A second handle to a regular file.
    pub(crate) file: Option<File>,
}

pub(crate) enum Content {
    Text(Lines),
    Parquet(File),
    /// Any ZIP archive, with its file if it is one.
    Workbook(Bytes, Option<File>),
}

const GZIP: &[u8] = b"\x1f\x8b";
const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";
/// Parallel zstd starts with a frame that decoders skip.
const ZSTD_SKIPPABLE: &[u8] = b"\x50\x2a\x4d\x18";
const XZ: &[u8] = b"\xfd7zXZ";
const ZIP: &[u8] = b"PK\x03\x04";
const UNPACK: &str = "unpack it first; only gzip, zstd, bzip2 and xz are read directly";
const EXPORT: &str = "export its rows as CSV or Parquet";
/// Files that are not read: their first bytes, what they are, and the remedy.
const REFUSED: [(&[u8], &str, &str); 7] = [
    (b"Rar!\x1a", "a RAR archive", UNPACK),
    (b"7z\xbc\xaf", "a 7-Zip archive", UNPACK),
    (
        b"\xd0\xcf\x11\xe0",
        "an Excel 97-2003 workbook (.xls), or one with a password",
        "save it as .xlsx with no password, or as CSV",
    ),
    (b"ARROW1\0", "an Arrow file", EXPORT),
    (b"\x93NUMPY", "a NumPy array", EXPORT),
    (b"SQLite format", "an SQLite database", EXPORT),
    (b"%PDF-", "a PDF document", EXPORT),
];

impl Source {
    pub(crate) fn open(input: &Input) -> Result<Self> {
        let Input::Path(path) = input else {
            return Ok(Self { bytes: Box::new(io::stdin()), is_pipe: true, file: None });
        };
        let opened = File::open(path).and_then(|file| {
            let second = file.metadata()?.is_file().then(|| file.try_clone()).transpose()?;
            Ok(Self { bytes: Box::new(file), is_pipe: second.is_none(), file: second })
        });
        opened.map_err(|cause| InputError::io("cannot open it", &cause))
    }

    pub(crate) fn size(&self) -> Option<u64> {
        Some(self.file.as_ref()?.metadata().ok()?.len())
    }

    /// Undoes compression and encoding. `bytes_read` will count the bytes as they are stored.
    pub(crate) fn decode(
        self,
        options: &ReadOptions,
        bytes_read: Arc<AtomicU64>,
    ) -> Result<Content> {
        let unreadable = |cause| InputError::io("cannot read it", &cause);
        let (mut start, mut bytes) =
            peek(Box::new(Counted(self.bytes, bytes_read))).map_err(unreadable)?;
        let mut file = self.file;
        let is_bzip2 =
            matches!(start[..], [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, 0x41 | 0x72, ..]);
        let (unpacked, method): (Bytes, _) = if start.starts_with(GZIP) {
            (Box::new(flate2::read::MultiGzDecoder::new(bytes)), Some("gzip"))
        } else if start.starts_with(ZSTD) || start.starts_with(ZSTD_SKIPPABLE) {
            (Box::new(zstd::Decoder::new(bytes).map_err(unreadable)?), Some("zstd"))
        } else if is_bzip2 {
            (Box::new(bzip2::read::MultiBzDecoder::new(bytes)), Some("bzip2"))
        } else if start.starts_with(XZ) {
            (Box::new(lzma_rust2::XzReader::new(io::BufReader::new(bytes), true)), Some("xz"))
        } else {
            (bytes, None)
        };
        bytes = unpacked;
        if let Some(method) = method {
            (start, bytes) = peek(Box::new(Unpacked(bytes, method))).map_err(unreadable)?;
            file = None;
        }
        if let Some((_, what, remedy)) = REFUSED.iter().find(|(magic, ..)| start.starts_with(magic))
        {
            return Err(InputError::new(format!("this is {what}; {remedy}")));
        }
        if start.starts_with(ZIP) {
            return Ok(Content::Workbook(bytes, file));
        }
        // A page follows, or in a file with no rows an index, and neither starts as text would.
        let is_parquet = matches!(start[..], [b'P', b'A', b'R', b'1', 0x10..0x20, ..]);
        if is_parquet || options.format == Some(Format::Parquet) {
            let message = "Parquet keeps its index at the end, so it cannot be piped or \
                           compressed whole; give the path of the plain file";
            return file.map(Content::Parquet).ok_or_else(|| InputError::new(message));
        }
        let encoding = options.encoding.as_deref().map(encoding_named).transpose()?;
        // The decoder waits for three bytes, and a pipe's whole first row may be two.
        if encoding.is_some() || start.first().is_some_and(|byte| !byte.is_ascii()) {
            let mut decoder = DecodeReaderBytesBuilder::new();
            decoder.encoding(encoding).bom_override(true).strip_bom(true).utf8_passthru(true);
            bytes = Box::new(decoder.build(bytes));
        }
        Ok(Content::Text(Lines::new(bytes, self.is_pipe, options.max_row_bytes)))
    }
}

fn encoding_named(name: &str) -> Result<&'static Encoding> {
    let label = |name: &str| Encoding::for_label_no_replacement(name.as_bytes());
    label(name).or_else(|| label(&name.replace('-', ""))).ok_or_else(|| {
        InputError::new(message!(
            "{--encoding {}} is not known; try utf-8, utf-16le, windows-1252, shift_jis or gbk",
            quote(name)
        ))
    })
}

/// The first bytes, up to the end of a line, and a reader that still has them to give.
fn peek(mut bytes: Bytes) -> io::Result<(Vec<u8>, Bytes)> {
    let mut start = Vec::new();
    while start.len() < 16
        && !start.ends_with(b"\n")
        && bytes.by_ref().take(1).read_to_end(&mut start)? > 0
    {}
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

struct Counted(Bytes, Arc<AtomicU64>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

/// A decompressor whose errors say what they mean.
struct Unpacked<R>(R, &'static str);

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|cause| match cause.raw_os_error() {
            Some(_) => cause,
            None => io::Error::other(format!(
                "the {} data is cut short or damaged ({cause}); fetch or compress it again",
                self.1
            )),
        })
    }
}
