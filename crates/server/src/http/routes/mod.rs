//! The routes. Each is described where it is handled, so `/openapi.json` cannot fall behind.

mod description;
mod events;
mod files;
mod models;
mod pages;
mod snapshots;

use std::sync::Arc;

use axum::Router;
use axum::extract::{FromRequestParts, RawPathParams, State};
use axum::http::request::Parts;
use axum::http::{HeaderName, StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use bytes::Bytes;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Server, guard};
use crate::refusal::{Refusal, Result};
use crate::registry::check_name;

type Shared = State<Arc<Server>>;

const JSON: [(HeaderName, &str); 1] = [(header::CONTENT_TYPE, "application/json")];

pub fn router(server: Arc<Server>) -> Router {
    let (router, paths) = OpenApiRouter::new()
        .routes(routes!(models::list))
        .routes(routes!(models::create, models::update, models::show, models::delete))
        .routes(routes!(events::predict))
        .routes(routes!(events::label))
        .routes(routes!(events::learn))
        .routes(routes!(events::mixed))
        .routes(routes!(events::explain))
        .routes(routes!(models::importance))
        .routes(routes!(files::download, files::upload))
        .routes(routes!(snapshots::list, snapshots::take))
        .routes(routes!(snapshots::restore))
        .routes(routes!(health))
        .routes(routes!(metrics))
        .split_for_parts();
    let description = Bytes::from(description::complete(paths, server.token.is_some()));
    let refuse = |status, why| async move { Refusal::new(status, why) };
    router
        .route("/openapi.json", get(|| async { (JSON, description) }))
        .route("/", get(pages::frame))
        .route("/dashboard.js", get(pages::script))
        .route("/dashboard/models", get(pages::overview))
        .route("/dashboard/models/{name}/{width}", get(pages::model))
        .fallback(move || {
            refuse(StatusCode::NOT_FOUND, "there is no such route; /openapi.json lists them")
        })
        .method_not_allowed_fallback(move || {
            refuse(
                StatusCode::METHOD_NOT_ALLOWED,
                "this route takes the methods in the Allow header",
            )
        })
        .layer(axum::middleware::from_fn_with_state(Arc::clone(&server), guard::admit))
        .with_state(server)
}

/// A model's name, and the number that follows it in some paths.
struct Named {
    name: String,
    number: u64,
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

/// Says that the server is up.
#[utoipa::path(get, path = "/healthz", responses((status = 200, description = "It is up", body = Object)))]
async fn health() -> impl IntoResponse {
    (JSON, r#"{"status":"ok"}"#)
}

/// Requests, latencies and each model's metrics, for Prometheus.
#[utoipa::path(get, path = "/metrics", responses((status = 200, description = "Its text format", body = String)))]
async fn metrics(State(server): Shared) -> Result<impl IntoResponse> {
    let text = server.requests.text_with(&server.models.statuses().await);
    Ok(([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text.map_err(Refusal::unavailable)?))
}
