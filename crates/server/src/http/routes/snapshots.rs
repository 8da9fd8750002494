//! The states to which a model can go back.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;

use super::common::{Named, Shared, status_of};
use crate::model::Keeper;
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
    let mut all = server.models.get(&name)?.visit(Keeper::kept_snapshots).await?;
    all.dedup_by_key(|snapshot| snapshot.event);
    Ok(Json(all))
}

/// Takes a snapshot now.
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

/// Goes back to a snapshot, with its metrics and its waiting rows.
#[utoipa::path(
    post,
    path = "/v1/models/{name}/snapshots/{event}/restore",
    operation_id = "restore_snapshot",
    params(("event" = u64, Path, description = "The snapshot's `event`")),
    responses((status = 200, description = "The model as it is now", body = Object))
)]
pub async fn restore(State(server): Shared, Named { name, number }: Named) -> Result<Response> {
    let model = server.models.get(&name)?;
    model.visit(move |keeper| keeper.restore(number)).await?;
    status_of(&model, false).await
}
