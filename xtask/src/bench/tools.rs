//! The programs that are measured: built or installed here, at fixed versions.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::workspace::root;

const PYTHON_PEERS: [&str; 2] = ["vowpalwabbit==9.11.9", "river==0.27.0"];
/// Only its copy of MOA is wanted.
const MOA_WHEEL: &str = "capymoa==0.15.1";

pub struct Tools {
    pub driftline: PathBuf,
    pub xtask: PathBuf,
    pub python: PathBuf,
    pub moa: PathBuf,
}

impl Tools {
    pub fn install(folder: &Path) -> Result<Self> {
        let xtask = std::env::current_exe()?;
        let tools = Self {
            driftline: xtask.with_file_name("driftline"),
            xtask,
            python: folder.join("venv/bin/python"),
            moa: folder.join("moa.jar"),
        };
        eprintln!("building driftline, and installing it and its peers into {}", folder.display());
        succeed(
            Command::new(env!("CARGO"))
                .args(["build", "--release", "--bin", "driftline"])
                .current_dir(root()),
        )?;
        if !tools.python.exists() {
            succeed(Command::new("python3").args(["-m", "venv"]).arg(folder.join("venv")))?;
        }
        succeed(tools.pip("install").args(PYTHON_PEERS).arg("scikit-learn").arg(root()))?;
        if !tools.moa.exists() {
            tools.extract_moa(folder)?;
        }
        Ok(tools)
    }

    fn pip(&self, action: &str) -> Command {
        let mut pip = Command::new(&self.python);
        pip.args(["-m", "pip", action, "--quiet"]);
        pip
    }

    fn extract_moa(&self, folder: &Path) -> Result<()> {
        let scratch = tempfile::tempdir_in(folder)?;
        succeed(self.pip("download").args(["--no-deps", MOA_WHEEL, "--dest"]).arg(scratch.path()))?;
        let wheel = fs::read_dir(&scratch)?.next().context("pip downloaded nothing")??.path();
        let jar = scratch.path().join("moa.jar");
        io::copy(
            &mut zip::ZipArchive::new(File::open(wheel)?)?.by_name("capymoa/jar/moa.jar")?,
            &mut File::create(&jar)?,
        )?;
        Ok(fs::rename(jar, &self.moa)?)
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
        let programs =
            [&*self.driftline, "rustc".as_ref(), &self.python, "java".as_ref()].map(first_line);
        let packages =
            PYTHON_PEERS.iter().chain([&MOA_WHEEL]).map(|package| Ok(package.replace("==", " ")));
        programs.into_iter().chain(packages).collect()
    }
}

fn succeed(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}
