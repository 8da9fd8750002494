//! What several routes take or answer with.

use std::sync::Arc;

use axum::Json;
use axum::extract::{FromRequestParts, RawPathParams, State};
use axum::http::request::Parts;
use axum::http::{HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::Value;

use crate::http::server::Server;
use crate::model::Model;
use crate::refusal::{Refusal, Result};
use crate::registry::check_name;

pub type Shared = State<Arc<Server>>;

pub const JSON: [(HeaderName, &str); 1] = [(header::CONTENT_TYPE, "application/json")];

/// A model's name, and the number that follows it in some paths.
pub struct Named {
    pub name: String,
    pub number: u64,
}

impl<S: Sync + Send> FromRequestParts<S> for Named {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let segments = RawPathParams::from_request_parts(parts, state).await;
        let segments = segments.map_err(|_| Refusal::invalid("the path must be UTF-8"))?;
        let mut segments = segments.iter();
        let name = segments.next().map_or("", |(_, name)| name);
        check_name(name)?;
        let number = segments.next().map_or(Ok(0), |(field, digits)| {
            digits.parse().map_err(|_| Refusal::invalid("give a whole number").in_field(field))
        })?;
        Ok(Self { name: name.to_owned(), number })
    }
}

pub async fn status_of(model: &Arc<Model>, is_new: bool) -> Result<Response> {
    Ok((code(is_new), Json(&*model.status().await?)).into_response())
}

/// The status, with a count of what the request did.
pub async fn status_with(
    model: &Arc<Model>,
    is_new: bool,
    (key, count): (&str, u64),
) -> Result<Response> {
    let mut status = Value::clone(&*model.status().await?);
    status[key] = count.into();
    Ok((code(is_new), Json(status)).into_response())
}

fn code(is_new: bool) -> StatusCode {
    if is_new { StatusCode::CREATED } else { StatusCode::OK }
}

/// Runs `work` to its end, even if the client goes away.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Refusal::unavailable)?
}
