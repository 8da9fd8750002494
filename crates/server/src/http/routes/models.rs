//! Creating, showing, promoting and deleting models.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use serde_json::Value;

use super::common::{Named, Shared, blocking, status_of, status_with};
use super::shapes::{Importance, Status};
use crate::limits;
use crate::model::{self, Model, change_settings};
use crate::refusal::{Refusal, Result};
use crate::registry::{Registry, check_name};
use crate::settings::Settings;

/// Lists the models, each with its settings and metrics.
#[utoipa::path(
    get,
    path = "/v1/models",
    operation_id = "list_models",
    responses((status = 200, description = "By name", body = Vec<Status>))
)]
pub async fn list(State(server): Shared) -> Response {
    let statuses = server.models.statuses().await;
    Json(statuses.iter().map(|(_, status)| &**status).collect::<Vec<&Value>>()).into_response()
}

/// Creates a model. Its first or its present settings again are fine, and others are a 409.
#[utoipa::path(
    put,
    path = "/v1/models/{name}",
    operation_id = "create_model",
    request_body = Settings,
    responses(
        (status = 201, description = "It is new", body = Status),
        (status = 200, description = "It was there, with these settings", body = Status),
    )
)]
pub async fn create(
    State(server): Shared,
    Named { name, .. }: Named,
    body: Body,
) -> Result<Response> {
    let body = server.buffers.read(body, limits::SETTINGS_BYTES).await?;
    let (model, is_new) = blocking(move || get_or_create(&server.models, &name, body)).await?;
    status_of(&model, is_new).await
}

fn get_or_create(models: &Arc<Registry>, name: &str, body: Bytes) -> Result<(Arc<Model>, bool)> {
    let given = Settings::parse(&body)?;
    let shadow = given.shadow_of.as_deref().map(|champion| {
        let found = check_name(champion).and_then(|()| models.get(champion));
        let found = found.map_err(|refusal| refusal.in_field("shadow_of"))?;
        found.wait_for(move |keeper| keeper.new_shadow(&body))
    });
    let (first, whole, shadow) = match shadow.transpose()? {
        Some(shadow) => (given, shadow.settings.clone(), Some(shadow)),
        None => given.start().map(|(whole, _)| (whole.clone(), whole, None))?,
    };
    let ((model, is_new), models) = (models.get_or_create(name, &first)?, Arc::clone(models));
    let difference = model.wait_for(move |keeper| {
        if let Some(shadow) = shadow.filter(|_| keeper.shadow_of == first.shadow_of) {
            keeper.begin_as_shadow(shadow).inspect_err(|_| _ = models.delete(keeper))?;
        }
        keeper.difference_from(&first, &whole)
    })?;
    difference.map_or(Ok((model, is_new)), |difference| {
        Err(Refusal::conflict(format!(
            "this model exists, and {difference}; change it with PATCH, or take another name"
        )))
    })
}

/// Exchanges a challenger with its champion, whose rows go on waiting. A second time undoes it.
#[utoipa::path(
    post,
    path = "/v1/models/{name}/promote",
    operation_id = "promote_model",
    responses((status = 200, description = "The champion as it is now", body = Status))
)]
pub async fn promote(State(server): Shared, Named { name, .. }: Named) -> Result<Response> {
    let shadow = server.models.get(&name)?;
    let Some(champion) = &shadow.shadow_of else {
        let remedy = server.models.challengers_of(&name).map_or_else(
            || format!("create one with {{\"shadow_of\": \"{name}\"}}"),
            |challengers| format!("promote {challengers}"),
        );
        return Err(Refusal::conflict(format!("this model is not a challenger; {remedy}")));
    };
    let champion = server.models.get(champion)?;
    let own = Arc::clone(&champion);
    let lost = blocking(move || model::promote(&shadow, &own)).await?;
    status_with(&champion, false, ("lost_waiting_rows", lost as u64)).await
}

/// Changes the settings that are given, and keeps what was learned, or else learns the log again.
#[utoipa::path(
    patch,
    path = "/v1/models/{name}",
    operation_id = "update_model",
    request_body = Settings,
    responses((status = 200, description = "The model as it is now", body = Status))
)]
pub async fn update(
    State(server): Shared,
    Named { name, .. }: Named,
    body: Body,
) -> Result<Response> {
    let body = server.buffers.read(body, limits::SETTINGS_BYTES).await?;
    let model = server.models.get(&name)?;
    let own = Arc::clone(&model);
    blocking(move || change_settings(&own, body)).await?;
    status_of(&model, false).await
}

/// Feature importance: the features by the size of their effects on recent predictions.
#[utoipa::path(
    get,
    path = "/v1/models/{name}/importance",
    responses((status = 200, description = "The most important first", body = Vec<Importance>))
)]
pub async fn importance(
    State(server): Shared,
    Named { name, .. }: Named,
) -> Result<impl IntoResponse> {
    let (model, size) = (server.models.get(&name)?, (0, driftline::Importance::VALUES));
    model.explain(size, |state| Ok(state.live.engine().model().importance())).await.map(Json)
}

/// A model's `settings` and `events`, with the metrics of `driftline run --json`.
#[utoipa::path(
    get,
    path = "/v1/models/{name}",
    operation_id = "show_model",
    responses((status = 200, description = "As of its latest event", body = Status))
)]
pub async fn show(State(server): Shared, Named { name, .. }: Named) -> Result<Response> {
    status_of(&server.models.get(&name)?, false).await
}

/// Deletes a model with its events and its snapshots.
#[utoipa::path(
    delete,
    path = "/v1/models/{name}",
    operation_id = "delete_model",
    responses((status = 204, description = "It is gone"))
)]
pub async fn delete(State(server): Shared, Named { name, .. }: Named) -> Result<StatusCode> {
    server.models.get(&name)?.visit(move |keeper| server.models.delete(keeper)).await?;
    Ok(StatusCode::NO_CONTENT)
}
