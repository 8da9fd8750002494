//! One connection to a model. Every event has an id, so a request that fails is simply sent again.

use std::time::{Duration, Instant};

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::client::conn::http1::{self, SendRequest};
use hyper::{Method, Request, StatusCode, Uri, header};
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio::net::TcpStream;

use crate::error::Error;
use crate::settings::Settings;

const PATIENCE: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(100);

type Failure = Box<dyn std::error::Error + Send + Sync>;

pub struct Client {
    address: String,
    path: String,
    authorization: Option<String>,
    connection: Option<SendRequest<Full<Bytes>>>,
}

impl Client {
    pub fn new(url: &Uri, model: &str, token: Option<String>) -> Result<Self, Error> {
        let host = url.host().filter(|_| url.scheme_str().is_none_or(|scheme| scheme == "http"));
        let host = host.ok_or_else(|| Error::of("--url must be like http://127.0.0.1:8750"))?;
        Ok(Self {
            address: format!("{host}:{}", url.port_u16().unwrap_or(80)),
            path: format!("{}/v1/models/{model}", url.path().trim_end_matches('/')),
            authorization: token.map(|token| format!("Bearer {token}")),
            connection: None,
        })
    }

    pub fn another(&self) -> Self {
        let (address, path) = (self.address.clone(), self.path.clone());
        Self { address, path, authorization: self.authorization.clone(), connection: None }
    }

    /// Creates the model unless it is there. Returns how many events it has had.
    pub async fn ensure_model(&mut self, settings: &Settings) -> Result<u64, Error> {
        let (status, body) = self.exchange(&Method::GET, "", Bytes::new()).await.map_err(|cause| {
            let address = &self.address;
            Error(format!("no server answers at {address} ({cause}); start `driftline serve`, or give --url"))
        })?;
        if status == StatusCode::NOT_FOUND {
            return self.demand(Method::PUT, "", settings.to_json().into()).await.map(|()| 0);
        }
        let model: Value = serde_json::from_slice(&body).unwrap_or_default();
        let events = model["events"].as_u64().ok_or_else(|| refusal(status, &body))?;
        let found: Settings =
            serde_json::from_value(model["settings"].clone()).map_err(Error::of)?;
        // The rest may well differ, as for a model that was trained elsewhere.
        let learner = match settings.learner {
            Some(_) => settings.clone().start().map_err(|refusal| Error(refusal.error))?.0.learner,
            None => found.learner.clone(),
        };
        let (task, wait) = (settings.task, settings.wait.or(found.wait));
        let own = Settings { learner, task, wait, ..found.clone() };
        match found.difference(&own) {
            Some(what) => {
                Err(Error(format!("the model exists, and {what}; name another with --model")))
            }
            None => Ok(events),
        }
    }

    /// Sends a request until it is taken or refused.
    pub async fn demand(&mut self, method: Method, route: &str, body: Bytes) -> Result<(), Error> {
        let mut first_failure = None;
        loop {
            let failure = match self.exchange(&method, route, body.clone()).await {
                Ok((status, _)) if status.is_success() => return Ok(()),
                Ok((status, body)) if status.is_server_error() => refusal(status, &body),
                Ok((status, body)) => return Err(refusal(status, &body)),
                Err(cause) => Error(format!("the server at {} is gone: {cause}", self.address)),
            };
            match first_failure {
                // A connection that was idle for long has been closed, which needs no pause.
                None => first_failure = Some(Instant::now()),
                Some(since) if since.elapsed() > PATIENCE => return Err(failure),
                Some(_) => tokio::time::sleep(PAUSE).await,
            }
        }
    }

    async fn exchange(
        &mut self,
        method: &Method,
        route: &str,
        body: Bytes,
    ) -> Result<(StatusCode, Bytes), Failure> {
        let path = [self.path.as_str(), if route.is_empty() { "" } else { "/" }, route].concat();
        let mut request = (Request::builder().method(method).uri(path))
            .header(header::HOST, &self.address)
            .header(header::CONTENT_TYPE, "application/json");
        if let Some(authorization) = &self.authorization {
            request = request.header(header::AUTHORIZATION, authorization);
        }
        let exchange = async {
            let mut connection = match self.connection.take() {
                Some(connection) => connection,
                None => connect(&self.address).await?,
            };
            connection.ready().await?;
            let response = connection.send_request(request.body(Full::new(body))?).await?;
            let answer = (response.status(), response.collect().await?.to_bytes());
            self.connection = Some(connection);
            Ok(answer)
        };
        tokio::time::timeout(PATIENCE, exchange).await?
    }
}

async fn connect(address: &str) -> Result<SendRequest<Full<Bytes>>, Failure> {
    let socket = TcpStream::connect(address).await?;
    socket.set_nodelay(true)?;
    let (sender, connection) = http1::handshake(TokioIo::new(socket)).await?;
    tokio::spawn(connection);
    Ok(sender)
}

fn refusal(status: StatusCode, body: &[u8]) -> Error {
    let said: Value = serde_json::from_slice(body).unwrap_or_default();
    let why = said["error"].as_str().unwrap_or("is it a driftline server?");
    Error(format!("the server answered {status}: {}", why.replace(char::is_control, " ")))
}
