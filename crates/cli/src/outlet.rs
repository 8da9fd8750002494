//! Where predictions go: a file that a resumed run can go on with, or a pipe that may stall.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::interrupt::Interrupts;
use crate::outputs::is_dash;

/// How long a signal can go unnoticed while a pipe's reader is stalled.
const TICK: Duration = Duration::from_millis(100);

pub const LACKS_PREDICTIONS: &str = "it lacks predictions of the run that --resume would go on \
                                     with; put them back, or save this run to another file";

pub enum Outlet {
    File(File),
    /// A write to a pipe cannot be broken off, so another thread does it.
    Pipe {
        text: Sender<Vec<u8>>,
        written: Receiver<io::Result<()>>,
        interrupts: Interrupts,
    },
}

impl Outlet {
    /// A file keeps its first `kept` bytes.
    pub fn open(path: &Path, kept: u64, interrupts: &Interrupts) -> Result<Self> {
        if is_dash(path) {
            return Ok(Self::pipe(io::stdout(), interrupts));
        }
        let mut file = File::options().write(true).create(true).truncate(kept == 0).open(path)?;
        let found = file.metadata()?;
        if !found.is_file() {
            return Ok(Self::pipe(file, interrupts));
        }
        ensure!(found.len() >= kept, LACKS_PREDICTIONS);
        file.set_len(kept)?;
        file.seek(io::SeekFrom::End(0))?;
        Ok(Self::File(file))
    }

    fn pipe(mut pipe: impl Write + Send + 'static, interrupts: &Interrupts) -> Self {
        let ((text, to_write), (done, written)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
        thread::spawn(move || {
            to_write
                .iter()
                .try_for_each(|text| done.send(pipe.write_all(&text).and_then(|()| pipe.flush())))
        });
        Self::Pipe { text, written, interrupts: interrupts.clone() }
    }

    pub fn write(&mut self, bytes: Vec<u8>) -> Result<()> {
        let (text, written, interrupts) = match self {
            Self::File(file) => return Ok(file.write_all(&bytes)?),
            Self::Pipe { text, written, interrupts } => (text, written, interrupts),
        };
        text.send(bytes)?;
        loop {
            match written.recv_timeout(TICK) {
                Err(RecvTimeoutError::Timeout) => interrupts.check()?,
                outcome => return Ok(outcome??),
            }
        }
    }

    /// Makes what has been written outlast a power cut.
    pub fn sync(&self) -> Result<()> {
        let Self::File(file) = self else { return Ok(()) };
        Ok(file.sync_data()?)
    }
}
