//! The programs that are measured: built or installed here, at fixed versions.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::workspace::root;

const PYTHON_PEERS: [&str; 3] = ["vowpalwabbit==9.11.9", "river==0.27.0", "lightgbm==4.7.0"];
/// What the peers' scripts need besides.
const PYTHON_HELPERS: [&str; 9] = [
    "confluent-kafka==2.16.2",
    "pyspark==4.3.0",
    "pandas==3.1.2",
    "pyarrow==27.0.0",
    "scikit-learn==1.9.1",
    "fastapi==0.168.5",
    "uvicorn==0.58.0",
    "uvloop==0.24.0",
    "httptools==0.9.0",
];
const STATSFORECAST: &str = "statsforecast==2.1.1";
/// Only its copy of MOA is wanted.
const MOA_WHEEL: &str = "capymoa==0.15.1";
/// The commit of the latest release.
pub const RELEASE: &str = "9cb4c38";

/// The peers, each installed when it is first asked for.
pub struct Peers {
    folder: PathBuf,
}

impl Peers {
    pub fn in_folder(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// An interpreter that has the peers.
    pub fn python(&self) -> Result<PathBuf> {
        self.environment("venv", &[&PYTHON_PEERS[..], &PYTHON_HELPERS].concat())
    }

    /// One that has the peers for series, as statsforecast needs an earlier pandas.
    pub fn python_for_series(&self) -> Result<PathBuf> {
        self.environment("series-venv", &[STATSFORECAST, PYTHON_PEERS[2], "pandas==2.3.3"])
    }

    fn environment(&self, name: &str, packages: &[&str]) -> Result<PathBuf> {
        let venv = self.folder.join(name);
        let (python, stamp) = (venv.join("bin/python"), venv.join("installed.txt"));
        if !fs::read_to_string(&stamp)
            .is_ok_and(|installed| installed.lines().eq(packages.iter().copied()))
        {
            eprintln!("installing the peers into {}", venv.display());
            succeed(Command::new("python3").args(["-m", "venv"]).arg(&venv))?;
            succeed(pip(&python, "install").args(packages))?;
            fs::write(stamp, packages.join("\n"))?;
        }
        Ok(python)
    }

    /// The first, with this checkout's Python package built and installed.
    pub fn python_with_driftline(&self) -> Result<PathBuf> {
        let python = self.python()?;
        succeed(pip(&python, "install").arg(root()))?;
        Ok(python)
    }

    /// The command of the latest release, built from this repository's history.
    pub fn release(&self) -> Result<PathBuf> {
        let folder = self.folder.join(RELEASE);
        let command = folder.join("bin/driftline");
        if !command.exists() {
            let repository = format!("file://{}", root().display());
            let install =
                ["install", "--locked", "--git", &repository, "--rev", RELEASE, "driftline-cli"];
            succeed(Command::new(env!("CARGO")).args(install).arg("--root").arg(folder))?;
        }
        Ok(command)
    }

    /// MOA's jar.
    pub fn moa(&self) -> Result<PathBuf> {
        let (python, moa) = (self.python()?, self.folder.join("moa.jar"));
        if moa.exists() {
            return Ok(moa);
        }
        let scratch = tempfile::tempdir_in(&self.folder)?;
        succeed(
            pip(&python, "download").args(["--no-deps", MOA_WHEEL, "--dest"]).arg(scratch.path()),
        )?;
        let wheel = fs::read_dir(&scratch)?.next().context("pip downloaded nothing")??.path();
        let jar = scratch.path().join("moa.jar");
        io::copy(
            &mut zip::ZipArchive::new(File::open(wheel)?)?.by_name("capymoa/jar/moa.jar")?,
            &mut File::create(&jar)?,
        )?;
        fs::rename(jar, &moa)?;
        Ok(moa)
    }
}

fn pip(python: &Path, action: &str) -> Command {
    let mut pip = Command::new(python);
    pip.args(["-m", "pip", action, "--quiet"]);
    pip
}

pub struct Tools {
    pub driftline: PathBuf,
    pub xtask: PathBuf,
    pub peers: Peers,
}

impl Tools {
    /// Builds the driftline command, unless one is given.
    pub fn new(driftline: Option<&Path>, peers: Peers) -> Result<Self> {
        let xtask = std::env::current_exe()?;
        let driftline = match driftline {
            Some(path) => {
                path.canonicalize().with_context(|| format!("cannot find {}", path.display()))?
            }
            None => {
                let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
                let build = [
                    "build",
                    "--profile",
                    profile,
                    "--bin",
                    "driftline",
                    "--features",
                    "driftline-cli/kafka",
                ];
                succeed(Command::new(env!("CARGO")).args(build).current_dir(root()))?;
                xtask.with_file_name("driftline")
            }
        };
        Ok(Self { driftline, xtask, peers })
    }

    pub fn versions(&self) -> Result<Vec<String>> {
        let first_line = |program: &Path| -> Result<String> {
            let output = Command::new(program).arg("--version").output();
            let output = output.with_context(|| format!("cannot run {}", program.display()))?;
            Ok(String::from_utf8_lossy(&output.stdout)
                .split_whitespace()
                .take(2)
                .collect::<Vec<_>>()
                .join(" "))
        };
        let is_dev = self.driftline.parent().is_some_and(|folder| folder.ends_with("debug"));
        let ours = first_line(&self.driftline)? + if is_dev { " (dev profile)" } else { "" };
        let programs = ["rustc", "python3", "java"].map(|name| first_line(name.as_ref()));
        let packages = PYTHON_PEERS
            .iter()
            .chain([&STATSFORECAST, &MOA_WHEEL])
            .map(|package| Ok(package.replace("==", " ")));
        [Ok(ours)].into_iter().chain(programs).chain(packages).collect()
    }
}

pub fn succeed(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}
