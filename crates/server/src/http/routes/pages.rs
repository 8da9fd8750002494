//! The dashboard's routes, which only its own script relies on.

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

pub async fn overview(State(server): Shared) -> Json<String> {
    Json(dashboard::overview(&server.models.statuses().await))
}

pub async fn model(
    State(server): Shared,
    Named { name, number }: Named,
) -> Result<impl IntoResponse> {
    let model = server.models.get(&name)?;
    let slots = model.traffic.lock().slots();
    let drawn =
        model.visit(move |keeper| Ok(dashboard::model(keeper.state()?, &slots, number as f64)));
    drawn.await.map(Json)
}
