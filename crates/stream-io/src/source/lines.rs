//! A reused buffer of whole lines.

use std::io::{self, Read};
use std::time::{Duration, Instant};

use memchr::{memchr, memchr_iter, memrchr};
use stream_core::message;

use super::pump::Pump;
use crate::error::{InputError, Result};

const READ_BYTES: usize = 128 << 10;
/// Format and column kinds are decided from this many lines, or this many bytes if that is less.
const SAMPLE_LINES: usize = 1024;
const SAMPLE_BYTES: usize = 4 << 20;
/// How long a pipe gets to deliver a sample, so that `cat FILE |` is judged as the file would be.
const PIPE_GRACE: Duration = Duration::from_millis(40);

pub(crate) type Bytes = Box<dyn Read + Send>;

enum Feed {
    File(Bytes),
    Pipe(Pump),
}

pub(crate) struct Lines {
    feed: Feed,
    buffer: Vec<u8>,
    /// `start..whole` holds whole lines, and `whole..end` the beginning of the next.
    start: usize,
    whole: usize,
    end: usize,
    /// What ends a line, once one has ended. A lone carriage return is turned into a line feed.
    terminator: Option<u8>,
    ended: bool,
    /// Kept until the lines before it have been used.
    failure: Option<InputError>,
    pub(crate) max_row_bytes: usize,
}

impl Lines {
    pub(crate) fn new(bytes: Bytes, is_pipe: bool, max_row_bytes: usize) -> Self {
        Self {
            feed: if is_pipe { Feed::Pipe(Pump::start(bytes)) } else { Feed::File(bytes) },
            buffer: Vec::new(),
            start: 0,
            whole: 0,
            end: 0,
            terminator: None,
            ended: false,
            failure: None,
            max_row_bytes,
        }
    }

    /// The whole lines at hand. The last too ends in a line feed.
    #[inline]
    pub(crate) fn text(&self) -> &[u8] {
        &self.buffer[self.start..self.whole]
    }

    #[inline]
    pub(crate) fn consume(&mut self, bytes: usize) {
        self.start += bytes;
    }

    /// Whether nothing follows [`text`](Self::text).
    pub(crate) fn has_ended(&self) -> bool {
        self.ended
    }

    pub(crate) fn too_long(&self) -> InputError {
        InputError::new(message!(
            "the row is longer than {} bytes; check for a quote that is never closed and that the \
             file is text with one row a line, or raise {--max-row-bytes}",
            self.max_row_bytes
        ))
    }

    /// Waits for another whole line or the end. To be called when what is at hand is not a row.
    pub(crate) fn wait(&mut self) -> Result<()> {
        let before = self.text().len();
        if before > self.max_row_bytes {
            return Err(self.too_long());
        }
        self.wait_for_line()?;
        // Doubling what is at hand keeps the rescanning of a row of many lines linear.
        while self.text().len() < 2 * before && self.read_within(Duration::ZERO) {}
        Ok(())
    }

    pub(crate) fn wait_for_line(&mut self) -> Result<()> {
        let before = self.text().len();
        while self.text().len() == before && !self.ended {
            if let Some(failure) = &self.failure {
                return Err(failure.clone());
            }
            self.read();
        }
        Ok(())
    }

    /// The first lines, as many as a file has or a pipe has delivered, and whether waiting could
    /// add none.
    pub(crate) fn sample(&mut self) -> (&[u8], bool) {
        let deadline = Instant::now() + PIPE_GRACE;
        let (mut length, mut lines) = (0, 0);
        loop {
            while lines < SAMPLE_LINES
                && length < SAMPLE_BYTES
                && let Some(at) = memchr(b'\n', &self.text()[length..])
            {
                (length, lines) = (length + at + 1, lines + 1);
            }
            let is_full = lines == SAMPLE_LINES || length >= SAMPLE_BYTES;
            if is_full || !self.read_within(deadline.saturating_duration_since(Instant::now())) {
                return (&self.text()[..length], is_full || self.ended);
            }
        }
    }

    /// At least so many bytes of whole lines, or as many as are at hand without waiting.
    pub(crate) fn look_ahead(&mut self, bytes: usize) -> &[u8] {
        while self.text().len() < bytes && self.read_within(Duration::ZERO) {}
        self.text()
    }

    fn read_within(&mut self, patience: Duration) -> bool {
        let can_read = !self.ended
            && self.failure.is_none()
            && match &mut self.feed {
                Feed::File(_) => true,
                Feed::Pipe(pump) => pump.is_ready(patience),
            };
        if can_read {
            self.read();
        }
        can_read
    }

    fn read(&mut self) {
        if self.end - self.whole > self.max_row_bytes {
            self.failure = Some(self.too_long());
            return;
        }
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.whole, self.end) =
                (0, self.whole - self.start, self.end - self.start);
        }
        if self.buffer.len() < self.end + READ_BYTES {
            self.buffer.resize(self.end + READ_BYTES, 0);
        }
        let space = &mut self.buffer[self.end..self.end + READ_BYTES];
        let read = match &mut self.feed {
            Feed::File(bytes) => bytes.read(space),
            Feed::Pipe(pump) => pump.read(space),
        };
        match read {
            Ok(0) => {
                self.ended = true;
                if self.end > self.whole {
                    self.buffer[self.end] = b'\n';
                    self.take_in(1);
                    self.whole = self.end;
                }
            }
            Ok(count) => self.take_in(count),
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            Err(cause) => self.failure = Some(InputError::io("cannot read on", &cause)),
        }
    }

    fn take_in(&mut self, count: usize) {
        // One byte back, as only the byte after a carriage return tells what it is.
        let mut from = self.end.saturating_sub(1).max(self.whole);
        self.end += count;
        if self.terminator.is_none() {
            let fresh = &self.buffer[from..self.end];
            let first_feed = memchr(b'\n', fresh);
            let mut returns = memchr_iter(b'\r', &fresh[..first_feed.unwrap_or(fresh.len())]);
            let lone = returns.any(|at| !matches!(fresh.get(at + 1), None | Some(b'\n' | b'\r')));
            self.terminator = if lone { Some(b'\r') } else { first_feed.map(|_| b'\n') };
            if lone {
                // The run of returns may have begun in an earlier read.
                from = self.whole;
            }
        }
        let fresh = &mut self.buffer[from..self.end];
        if self.terminator == Some(b'\r') {
            fresh.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        if let Some(at) = memrchr(b'\n', fresh) {
            self.whole = from + at + 1;
        }
    }
}
