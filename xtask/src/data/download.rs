//! Fetches files, patiently from a server that answers and briefly from one that does not.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ureq::http::Uri;
use ureq::tls::TlsConfig;
use ureq::{Agent, Error, Proxy, Timeout};

use super::Source;

const ATTEMPTS: u32 = 3;

/// An HTTP client that follows redirects and retries what may be a passing fault.
#[derive(Debug)]
pub struct Downloader {
    agent: Agent,
    mirror: Option<String>,
    patience: Duration,
    /// Whether each host that has been tried ever answered.
    answered: BTreeMap<String, bool>,
}

impl Downloader {
    /// Fetches each file from its published address, or else by its name from under `mirror`.
    /// A connection that is silent for `patience` is given up.
    pub fn new(mirror: Option<&str>, patience: Duration) -> Self {
        let is_local = mirror.is_some_and(|url| matches!(&*host(url), "127.0.0.1" | "localhost"));
        // ring lacks post-quantum key exchange, which public files do not need, and builds quickly.
        #[allow(deprecated)]
        let crypto = Arc::new(rustls::crypto::ring::default_provider());
        let config = Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(crypto).build())
            .proxy(if is_local { None } else { Proxy::try_from_env() })
            .timeout_resolve(Some(patience / 4))
            .timeout_connect(Some(patience / 4))
            .timeout_per_read(Some(patience))
            .timeout_per_write(Some(patience));
        let mirror = mirror.map(|url| url.trim_end_matches('/').to_owned());
        Self { agent: config.build().into(), mirror, patience, answered: BTreeMap::new() }
    }

    /// Overwrites `target` with the file. After a failure, what `target` holds is of no use.
    pub(super) fn fetch(&mut self, source: &Source, target: &Path) -> Result<()> {
        let mirrored = self.mirror.as_ref().map(|base| format!("{base}/{}", source.file()));
        let url = mirrored.unwrap_or_else(|| source.url.clone());
        let host = host(&url);
        if self.answered.get(&host) == Some(&false) {
            bail!("{host} did not answer for an earlier file");
        }
        self.answered.entry(host).or_insert(false);
        eprintln!("downloading {url}");
        let mut attempt = 1;
        loop {
            match self.transfer(&url, target) {
                Err(error) if attempt < ATTEMPTS && may_pass(&error) => {
                    eprintln!("  {error}; trying again");
                    thread::sleep(self.patience / 40 * attempt);
                    attempt += 1;
                }
                outcome => return outcome.map_err(|error| anyhow!("{url}: {error}")),
            }
        }
    }

    fn transfer(&mut self, url: &str, target: &Path) -> Result<(), Error> {
        let response = self.agent.get(url).call();
        if matches!(response, Ok(_) | Err(Error::StatusCode(_) | Error::TooManyRedirects)) {
            self.answered.insert(host(url), true);
        }
        let body = response?.into_body();
        let style = ProgressStyle::with_template("  {bar:30} {bytes}/{total_bytes}, {eta} left");
        let bar = body.content_length().map_or_else(ProgressBar::no_length, ProgressBar::new);
        let bar = bar.with_style(style.expect("the template is valid"));
        let mut reader = bar.with_finish(ProgressFinish::AndClear).wrap_read(body.into_reader());
        io::copy(&mut reader, &mut File::create(target)?)?;
        Ok(())
    }
}

fn may_pass(error: &Error) -> bool {
    match error {
        Error::StatusCode(status) => matches!(status, 408 | 429 | 500..),
        Error::Timeout(stage) => !matches!(stage, Timeout::Resolve | Timeout::Connect),
        Error::Io(_) | Error::Protocol(_) | Error::ConnectionFailed => true,
        _ => false,
    }
}

fn host(url: &str) -> String {
    let uri = url.parse::<Uri>().unwrap_or_default();
    uri.host().unwrap_or(url).to_owned()
}
