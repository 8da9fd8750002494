//! Reads a pipe on a thread of its own, so that one can ask whether more has arrived.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

const CHUNK_BYTES: usize = 64 << 10;
const CHUNKS_AHEAD: usize = 4;

pub(super) struct Pump {
    chunks: Receiver<io::Result<Vec<u8>>>,
    current: io::Cursor<Vec<u8>>,
    failure: Option<io::Error>,
}

impl Pump {
    /// The thread ends with the input, or at its first read after the pump is dropped.
    pub(super) fn start(mut bytes: impl Read + Send + 'static) -> Self {
        let (sender, chunks) = mpsc::sync_channel(CHUNKS_AHEAD);
        thread::spawn(move || {
            let mut buffer = vec![0; CHUNK_BYTES];
            loop {
                let chunk = match bytes.read(&mut buffer) {
                    Ok(0) => return,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    read => read.map(|count| buffer[..count].to_vec()),
                };
                let failed = chunk.is_err();
                if sender.send(chunk).is_err() || failed {
                    return;
                }
            }
        });
        Self { chunks, current: io::Cursor::default(), failure: None }
    }

    /// Waits at most `patience` until a read would return at once, and says whether it would.
    pub(super) fn is_ready(&mut self, patience: Duration) -> bool {
        if self.failure.is_some() || self.current.position() < self.current.get_ref().len() as u64 {
            return true;
        }
        match self.chunks.recv_timeout(patience) {
            Ok(Ok(chunk)) => self.current = io::Cursor::new(chunk),
            Ok(Err(error)) => self.failure = Some(error),
            Err(RecvTimeoutError::Timeout) => return false,
            Err(RecvTimeoutError::Disconnected) => {}
        }
        true
    }
}

impl Read for Pump {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.is_ready(Duration::MAX);
        self.failure.take().map_or_else(|| self.current.read(buffer), Err)
    }
}
