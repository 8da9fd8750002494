//! Which handler has which path, and the routes that are about the whole server.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use bytes::Bytes;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::common::{JSON, Shared};
use super::{description, events, files, models, pages, snapshots};
use crate::http::guard;
use crate::http::server::Server;
use crate::process::resident_bytes;
use crate::refusal::{Refusal, Result};

pub fn router(server: Arc<Server>) -> Router {
    let (router, paths) = OpenApiRouter::new()
        .routes(routes!(models::list))
        .routes(routes!(models::create, models::update, models::show, models::delete))
        .routes(routes!(models::promote))
        .routes(routes!(events::predict))
        .routes(routes!(events::label))
        .routes(routes!(events::learn))
        .routes(routes!(events::mixed))
        .routes(routes!(events::explain))
        .routes(routes!(models::importance))
        .routes(routes!(files::download, files::upload))
        .routes(routes!(snapshots::list, snapshots::take))
        .routes(routes!(snapshots::delete))
        .routes(routes!(snapshots::restore))
        .routes(routes!(snapshots::rebuild))
        .routes(routes!(health))
        .routes(routes!(metrics))
        .split_for_parts();
    let description = Bytes::from(description::complete(paths, server.token.is_some()));
    let refuse = |status, why| async move { Refusal::new(status, why) };
    router
        .route("/openapi.json", get(|| async { (JSON, description) }))
        .route("/", get(pages::frame))
        .route("/dashboard.js", get(pages::script))
        .route("/dashboard/models", get(pages::list))
        .route("/dashboard/models/{name}", get(pages::model))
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

/// Says that the server is up.
#[utoipa::path(get, path = "/healthz", responses((status = 200, description = "It is up", body = Object)))]
async fn health() -> impl IntoResponse {
    (JSON, r#"{"status":"ok"}"#)
}

/// Requests, latencies and each model's metrics, for Prometheus.
#[utoipa::path(get, path = "/metrics", responses((status = 200, description = "Its text format", body = String)))]
async fn metrics(State(server): Shared) -> Result<impl IntoResponse> {
    let sizes = [
        ("wal_bytes", "The size of driftline.db-wal", Some(server.models.wal_bytes())),
        ("memory_bytes", "The resident memory of the server", resident_bytes()),
        ("memory_limit_bytes", "The memory that it may use", Some(server.memory_limit)),
        (
            "waiting_budget_bytes",
            "The memory that the waiting rows of all models may take",
            Some(server.models.budget.bytes as u64),
        ),
    ];
    let text = server.requests.text_with(&server.models.statuses().await, &sizes);
    Ok(([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text.map_err(Refusal::unavailable)?))
}
