//! The states to which a model can go back.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;

use super::common::{Named, Shared, blocking, status_of, status_with};
use super::shapes::Status;
use crate::limits;
use crate::model::{self, Keeper, Omission};
use crate::refusal::Result;
use crate::store::{Reason, Snapshot};

/// Lists the snapshots that are kept.
#[utoipa::path(
    get,
    path = "/v1/models/{name}/snapshots",
    operation_id = "list_snapshots",
    responses((status = 200, description = "The newest first", body = Vec<Snapshot>))
)]
pub async fn list(State(server): Shared, Named { name, .. }: Named) -> Result<Json<Vec<Snapshot>>> {
    let listed = |keeper: &mut Keeper| keeper.settle().and_then(|()| keeper.listed_snapshots());
    server.models.get(&name)?.visit(listed).await.map(Json)
}

/// Takes a snapshot now, which is kept until it is deleted.
#[utoipa::path(
    post,
    path = "/v1/models/{name}/snapshots",
    operation_id = "take_snapshot",
    responses((status = 201, description = "It is on disk", body = Snapshot))
)]
pub async fn take(
    State(server): Shared,
    Named { name, .. }: Named,
) -> Result<(StatusCode, Json<Snapshot>)> {
    let taken = server.models.get(&name)?.visit(|keeper| keeper.take_snapshot(Reason::Requested));
    Ok((StatusCode::CREATED, Json(taken.await?)))
}

/// Deletes a requested snapshot. One that the server would have kept anyway becomes `routine`.
#[utoipa::path(
    delete,
    path = "/v1/models/{name}/snapshots/{event}",
    operation_id = "delete_snapshot",
    params(("event" = u64, Path, description = "The snapshot's `event`")),
    responses((status = 204, description = "It is no longer kept on request"))
)]
pub async fn delete(State(server): Shared, Named { name, number }: Named) -> Result<StatusCode> {
    server.models.get(&name)?.visit(move |keeper| keeper.release_snapshot(number)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Learns the log again without some of its labels or rows. The model answers meanwhile.
#[utoipa::path(
    post,
    path = "/v1/models/{name}/rebuild",
    operation_id = "rebuild_model",
    request_body = Omission,
    responses((status = 200, description = "The model as it is now, and how many events were `left_out`", body = Status))
)]
pub async fn rebuild(
    State(server): Shared,
    Named { name, .. }: Named,
    body: Body,
) -> Result<Response> {
    let omission = Omission::parse(&server.buffers.read(body, limits::SETTINGS_BYTES).await?)?;
    let model = server.models.get(&name)?;
    let own = Arc::clone(&model);
    let left_out = blocking(move || model::rebuild(&own, omission)).await?;
    status_with(&model, false, ("left_out", left_out)).await
}

/// Goes back to a snapshot, with its metrics and its waiting rows.
#[utoipa::path(
    post,
    path = "/v1/models/{name}/snapshots/{event}/restore",
    operation_id = "restore_snapshot",
    params(("event" = u64, Path, description = "The snapshot's `event`")),
    responses((status = 200, description = "The model as it is now", body = Status))
)]
pub async fn restore(State(server): Shared, Named { name, number }: Named) -> Result<Response> {
    let model = server.models.get(&name)?;
    model.visit(move |keeper| keeper.restore(number)).await?;
    status_of(&model, false).await
}
