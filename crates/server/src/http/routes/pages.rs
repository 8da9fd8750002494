//! The dashboard's routes, which only its own script relies on.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::{Html, IntoResponse};

use super::common::{Named, Shared};
use crate::dashboard;
use crate::refusal::Result;

const POLICY: &str = "default-src 'none'; script-src 'self'; connect-src 'self'; \
    style-src 'unsafe-inline'; img-src data:; form-action 'none'; frame-ancestors 'none'";

pub async fn frame() -> impl IntoResponse {
    ([(header::CONTENT_SECURITY_POLICY, POLICY)], Html(dashboard::frame()))
}

pub async fn script() -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "text/javascript; charset=utf-8")], dashboard::SCRIPT)
}

pub async fn list(State(server): Shared) -> impl IntoResponse {
    Json(dashboard::list(&server.models.statuses().await))
}

pub async fn model(State(server): Shared, Named { name, .. }: Named) -> Result<impl IntoResponse> {
    let model = server.models.get(&name)?;
    // One that cannot be loaded still has a verdict, and snapshots to go back to.
    let status = model.status().await.unwrap_or_else(|_| model.last_status());
    let mut challengers = Vec::from_iter(status.get("comparison").map(|_| Arc::clone(&status)));
    for other in server.models.all().iter().filter(|own| own.shadow_of.as_ref() == Some(&name)) {
        challengers.extend(other.status().await);
    }
    let challengers: Vec<_> = challengers.iter().map(|status| &**status).collect();
    let drawn = model.visit(|keeper| {
        Ok((keeper.report_sections().unwrap_or_default(), keeper.listed_snapshots()?))
    });
    let (report, snapshots) = drawn.await?;
    Ok(Json(dashboard::model_page(&model, &status, report, &challengers, &snapshots)))
}
