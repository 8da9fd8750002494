//! A scratch folder in which the command is run.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub struct Workbench(TempDir);

impl Workbench {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A workbench with `shop.csv`, in which a high price means no sale.
    pub fn with_shop() -> Self {
        let bench = Self::new();
        let row = |n: u32| {
            let price = n * 7 % 10;
            format!(
                "o{n},{price},{},{}\n",
                ["red", "blue", "green"][n as usize % 3],
                if price < 4 { "yes" } else { "no" }
            )
        };
        bench.write(
            "shop.csv",
            format!("order,price,colour,sold\n{}", (1..=600).map(row).collect::<String>()),
        );
        bench
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The command, with `arguments` split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_driftline"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        heed_signals(&mut command);
        command
    }

    /// Standard output and standard error, of a command that ends with `status`.
    #[track_caller]
    pub fn expect(&self, status: i32, arguments: &str) -> (String, String) {
        let Output { status: ended, stdout, stderr } = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(ended.code(), Some(status), "driftline {arguments}\n{stderr}");
        (stdout, stderr)
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        self.expect(0, arguments).0
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"))).unwrap()
    }

    /// Checks that the command is refused with a message that has each of `words`.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, words: &[&str]) {
        let (_, message) = self.expect(2, arguments);
        assert!(
            words.iter().all(|word| message.contains(word)),
            "driftline {arguments}\n{message}"
        );
    }
}

/// The cells of one column of a CSV.
pub fn column(csv: &str, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let position = reader.headers().unwrap().iter().position(|header| header == name).unwrap();
    reader.records().map(|record| record.unwrap()[position].to_owned()).collect()
}

/// A child inherits the signals that its parent ignores, as under `nohup` or in the background.
#[allow(unsafe_code)]
fn heed_signals(command: &mut Command) {
    let reset = || {
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
            // SAFETY: the default action runs no code of ours.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
        Ok(())
    };
    // SAFETY: `signal` is async-signal-safe.
    unsafe { std::os::unix::process::CommandExt::pre_exec(command, reset) };
}
