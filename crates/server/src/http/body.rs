//! Bodies, within limits on their size, their time and their sum.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::http::StatusCode;
use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::Body as _;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use crate::limits;
use crate::refusal::{Refusal, Result};

/// Most clients send all of a body before they read, and would see a reset in place of a refusal.
const DISCARDING: Duration = Duration::from_secs(1);

/// The bytes that bodies may still take.
pub struct Buffers(Arc<Semaphore>);

impl Default for Buffers {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(limits::BUFFERED_BYTES)))
    }
}

impl Buffers {
    fn claim(&self, bytes: usize) -> Result<OwnedSemaphorePermit> {
        let claim = Arc::clone(&self.0).try_acquire_many_owned(bytes as u32);
        claim.map_err(|_| {
            Refusal::unavailable("the server holds all the requests that it can; retry")
        })
    }

    /// A body is charged as it comes, so that announcing a long one takes no room from others.
    pub async fn read(&self, body: Body, limit: usize) -> Result<Bytes> {
        let mut claimed = self.claim(0)?;
        let charge = |bytes| self.claim(bytes).map(|more| claimed.merge(more));
        let bytes = read(body, limit, limits::PATIENCE, charge).await?;
        Ok(holding(bytes, claimed))
    }

    /// Charges an answer until its client has taken it, if there is room. It is sent either way.
    pub fn hold(&self, answer: Bytes) -> Bytes {
        match self.claim(answer.len()) {
            Ok(claimed) => holding(answer, claimed),
            Err(_) => answer,
        }
    }
}

/// `bytes`, which give back the permit when the last slice of them is dropped.
pub fn holding(bytes: impl AsRef<[u8]> + Send + 'static, permit: OwnedSemaphorePermit) -> Bytes {
    struct Held<B>(B, #[expect(dead_code)] OwnedSemaphorePermit);
    impl<B: AsRef<[u8]>> AsRef<[u8]> for Held<B> {
        fn as_ref(&self) -> &[u8] {
            self.0.as_ref()
        }
    }
    Bytes::from_owner(Held(bytes, permit))
}

pub async fn read(
    mut body: Body,
    limit: usize,
    patience: Duration,
    mut charge: impl FnMut(usize) -> Result<()>,
) -> Result<Vec<u8>> {
    let collect = async {
        let mut bytes = Vec::new();
        loop {
            if bytes.len() as u64 + body.size_hint().lower() > limit as u64 {
                let error = format!("the body may have at most {limit} bytes; send less at once");
                return Err(Refusal::too_large(error));
            }
            let Some(frame) = body.frame().await else { return Ok(bytes) };
            let frame = frame.map_err(|_| Refusal::invalid("the body was cut short"))?;
            let data = frame.into_data().unwrap_or_default();
            charge(data.len())?;
            bytes.extend_from_slice(&data);
        }
    };
    let collected = timeout(patience, collect).await.map_err(|_| {
        let error = format!("the body took more than {} seconds", patience.as_secs());
        Refusal::new(StatusCode::REQUEST_TIMEOUT, error)
    })?;
    if collected.is_err() {
        discard(body).await;
    }
    collected
}

pub async fn discard(mut body: Body) {
    let rest = async { while let Some(Ok(_)) = body.frame().await {} };
    timeout(DISCARDING, rest).await.ok();
}
