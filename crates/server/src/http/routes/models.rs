//! Creating, showing and deleting models.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::Value;

use super::common::{Named, Shared, blocking, status_of};
use crate::limits;
use crate::model::Keeper;
use crate::refusal::{Refusal, Result};
use crate::settings::Settings;

/// Lists the models, each with its settings and metrics.
#[utoipa::path(
    get,
    path = "/v1/models",
    operation_id = "list_models",
    responses((status = 200, description = "By name", body = Vec<Object>))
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
        (status = 201, description = "It is new", body = Object),
        (status = 200, description = "It was there, with these settings", body = Object),
    )
)]
pub async fn create(
    State(server): Shared,
    Named { name, .. }: Named,
    body: Body,
) -> Result<Response> {
    let body = server.buffers.read(body, limits::SETTINGS_BYTES).await?;
    let (settings, (model, is_new)) = blocking(move || {
        let (settings, _) = Settings::parse(&body)?.start()?;
        server.models.get_or_create(&name, &settings).map(|found| (settings, found))
    })
    .await?;
    let compared = model.visit(move |keeper| keeper.difference_from(&settings));
    if let Some(difference) = compared.await? {
        let error = format!(
            "this model exists, and {difference}; change it with PATCH, or take another name"
        );
        return Err(Refusal::new(StatusCode::CONFLICT, error));
    }
    status_of(&model, is_new).await
}

/// Changes the settings that are given, and keeps what the model has learned and measured.
#[utoipa::path(
    patch,
    path = "/v1/models/{name}",
    operation_id = "update_model",
    request_body = Settings,
    responses((status = 200, description = "The model as it is now", body = Object))
)]
pub async fn update(
    State(server): Shared,
    Named { name, .. }: Named,
    body: Body,
) -> Result<Response> {
    let body = server.buffers.read(body, limits::SETTINGS_BYTES).await?;
    let model = server.models.get(&name)?;
    let changed = model.visit(move |keeper| {
        let changed = keeper.state()?.changed_by(&body)?;
        keeper.replace(changed)
    });
    changed.await?;
    status_of(&model, false).await
}

/// Feature importance: the features by the size of their effects on recent predictions.
#[utoipa::path(
    get,
    path = "/v1/models/{name}/importance",
    responses((status = 200, description = "The most important first", body = Vec<Object>))
)]
pub async fn importance(
    State(server): Shared,
    Named { name, .. }: Named,
) -> Result<impl IntoResponse> {
    let rank = |keeper: &mut Keeper| Ok(keeper.state()?.live.engine().model().importance());
    server.models.get(&name)?.visit(rank).await.map(Json)
}

/// A model's `settings` and `events`, with the metrics of `driftline run --json`.
#[utoipa::path(
    get,
    path = "/v1/models/{name}",
    operation_id = "show_model",
    responses((status = 200, description = "As of its latest event", body = Object))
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
