//! Model files, to and from the command line.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use driftline::Model;
use tokio::sync::OwnedSemaphorePermit;

use super::common::{Named, Shared, blocking, status_with};
use super::shapes::Status;
use crate::http::body;
use crate::http::server::Server;
use crate::limits;
use crate::model::put_file;
use crate::refusal::{Refusal, Result};
use crate::settings::Settings;

async fn turn(server: &Server) -> Result<OwnedSemaphorePermit> {
    let turn = Arc::clone(&server.file_transfers).acquire_owned();
    let turn = tokio::time::timeout(limits::PATIENCE, turn).await.ok().and_then(|turn| turn.ok());
    turn.ok_or_else(|| Refusal::unavailable("other model files are being sent; retry"))
}

/// The model's file, with its waiting rows.
#[utoipa::path(
    get,
    path = "/v1/models/{name}/file",
    responses((status = 200, description = "As `driftline run --save` writes it", content_type = "application/octet-stream"))
)]
pub async fn download(State(server): Shared, Named { name, .. }: Named) -> Result<Response> {
    let (model, turn) = (server.models.get(&name)?, turn(&server).await?);
    let file =
        model.visit(|keeper| Ok(body::holding(keeper.state()?.live.engine().model_file(), turn)));
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}.model\"")),
    ];
    Ok((headers, file.await?).into_response())
}

/// Starts from a model file, or puts it in the place of a model, whose rows go on waiting.
#[utoipa::path(
    put,
    path = "/v1/models/{name}/file",
    request_body(content = String, content_type = "application/octet-stream"),
    responses(
        (status = 201, description = "It is new", body = Status),
        (status = 200, description = "It has replaced the one before", body = Status),
    )
)]
pub async fn upload(
    State(server): Shared,
    Named { name, .. }: Named,
    body: Body,
) -> Result<Response> {
    let turn = turn(&server).await?;
    let most = limits::LEAST_FILE_BYTES.max((server.memory_limit / limits::FILE_SHARE) as usize);
    let bytes = body::read(body, most, limits::FILE_PATIENCE, |_| Ok(())).await?;
    let (model, is_new, lost) = blocking(move || {
        let (_turn, file) = (turn, Model::from_bytes(&bytes).map_err(Refusal::invalid)?);
        drop(bytes);
        let (learner, task) = (Some(file.spec().to_string()), Some(file.task()));
        let (settings, _) = Settings { learner, task, ..Settings::default() }.start()?;
        let (model, is_new) = server.models.get_or_create(&name, &settings)?;
        let lost = put_file(&model, file, is_new);
        if is_new && lost.is_err() {
            model.wait_for(move |keeper| server.models.delete(keeper)).ok();
        }
        Ok((model, is_new, lost?))
    })
    .await?;
    status_with(&model, is_new, ("lost_waiting_rows", lost as u64)).await
}
