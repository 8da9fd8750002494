//! From the draft to the table, in the order of the input.

use std::io::{self, Read, Write};

use csv::ByteRecord;
use stream_io::{Sorted, Sorter};

use super::PredictionLines;

/// No UTF-8 text has this byte.
const SEPARATOR: u8 = 0xff;

/// The lines of a draft, by the numbers of their rows.
pub(super) struct Lines(Sorted);

impl Lines {
    pub(super) fn next(&mut self) -> io::Result<Option<impl Iterator<Item = &[u8]>>> {
        let line = self.0.next_record().map_err(io::Error::other)?;
        Ok(line.map(|line| line.split(|&byte| byte == SEPARATOR).skip(1)))
    }
}

fn whole(cell: &[u8]) -> Option<i64> {
    let whole: i64 = str::from_utf8(cell).ok()?.parse().ok()?;
    (itoa::Buffer::new().format(whole).as_bytes() == cell).then_some(whole)
}

impl PredictionLines {
    /// Writes the table whose header and lines are in `draft`.
    pub fn publish(&self, draft: impl Read, out: impl Write + Send) -> io::Result<()> {
        let (mut draft, mut sorter) = (csv::Reader::from_reader(draft), Sorter::default());
        let (mut record, mut line, mut has_whole_ids) = (ByteRecord::new(), Vec::new(), true);
        while draft.read_byte_record(&mut record)? {
            let number =
                whole(&record[0]).ok_or_else(|| io::Error::other("its draft is damaged"))?;
            has_whole_ids = has_whole_ids && self.is_parquet && whole(&record[1]).is_some();
            line.clear();
            record.iter().for_each(|cell| line.extend([SEPARATOR].iter().chain(cell)));
            sorter.push(&number.to_be_bytes(), &line).map_err(io::Error::other)?;
        }
        let mut lines = Lines(sorter.finish().map_err(io::Error::other)?);
        #[cfg(feature = "parquet")]
        if self.is_parquet {
            return self.write_parquet(lines, has_whole_ids, out);
        }
        let mut out = csv::Writer::from_writer(out);
        out.write_byte_record(draft.byte_headers()?)?;
        while let Some(cells) = lines.next()? {
            out.write_record(cells)?;
        }
        out.flush()
    }
}
