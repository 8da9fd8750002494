//! Rows that arrive one at a time. A reader that waited for more would hang these tests.

use std::io::{Cursor, Write, pipe};
use std::os::fd::AsRawFd;
use std::time::Duration;

use stream_core::{Batch, RowBuf};
use stream_io::{Fetched, Input, Labels, ReadAhead, Reader};

use crate::{options, read};

const LONG: Duration = Duration::from_secs(60);

#[test]
fn each_row_is_delivered_while_the_pipe_is_still_open() {
    for (head, row, labels) in [
        ("", "1 1:2\n", Labels::Required),
        ("Title\na,y\n", "2,1\n", Labels::Required),
        ("", "2.5,1\n", Labels::Required),
        ("@relation r\n@attribute a real\n@attribute y {0,1}\n@data\n", "2,1\n", Labels::Required),
        ("", "1 | a:2\n", Labels::Required),
        ("", "{\"a\":2,\"y\":1}\n", Labels::Required),
        ("", "1\n", Labels::None),
    ] {
        let (output, mut input) = pipe().unwrap();
        write!(input, "{head}{row}").unwrap();
        let mut options = options("");
        options.labels = labels;
        let path = Input::Path(format!("/dev/fd/{}", output.as_raw_fd()).into());
        let mut ahead = ReadAhead::spawn(Reader::open(&path, &options, None).unwrap());
        let mut batch = Batch::default();
        for _ in 0..3 {
            assert_eq!(ahead.next(&mut batch, LONG).unwrap(), Fetched::Rows, "{row}");
            assert_eq!(batch.len(), 1);
            assert_eq!(ahead.next(&mut batch, Duration::from_millis(1)).unwrap(), Fetched::Idle);
            assert_eq!((ahead.schema().feature_count(), ahead.skipped_rows()), (1, 0));
            write!(input, "{row}").unwrap();
        }
        drop(ahead);
    }
}

#[test]
fn reading_ahead_keeps_the_order_and_puts_the_error_last() {
    let text: String =
        (1..30_000).map(|row| format!("1 1:{row}\n")).collect::<String>() + "1 oops\n";
    let reader = Reader::from_read(Cursor::new(text.clone()), "-", &options(""), None).unwrap();
    let (mut ahead, mut batch, mut rows) = (ReadAhead::spawn(reader), Batch::default(), Vec::new());
    let error = loop {
        match ahead.next(&mut batch, LONG) {
            Ok(fetched) => assert_eq!(fetched, Fetched::Rows),
            Err(error) => break error,
        }
        rows.extend(
            batch.iter().map(|record| (RowBuf::from(record.row), record.label, record.weight)),
        );
    };
    assert!(error.to_string().starts_with("-, line 30000: "), "{error}");
    assert_eq!(ahead.progress(), (text.len() as u64, None));
    assert!(rows == read("-", text).rows);
}
