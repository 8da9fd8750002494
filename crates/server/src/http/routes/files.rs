//! Model files, to and from the command line.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use driftline::Model;
use tokio::sync::OwnedSemaphorePermit;

use super::common::{Named, Shared, blocking, status_of};
use crate::http::body;
use crate::http::server::Server;
use crate::limits;
use crate::model::Keeper;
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

/// Starts from a model file, or puts it in the place of a model of the same task.
#[utoipa::path(
    put,
    path = "/v1/models/{name}/file",
    request_body(content = String, content_type = "application/octet-stream"),
    responses(
        (status = 201, description = "It is new", body = Object),
        (status = 200, description = "It has replaced the one before", body = Object),
    )
)]
pub async fn upload(
    State(server): Shared,
    Named { name, .. }: Named,
    body: Body,
) -> Result<Response> {
    let turn = turn(&server).await?;
    let bytes = body::read(body, limits::FILE_BYTES, limits::FILE_PATIENCE, |_| Ok(())).await?;
    let (model, is_new, replaced) = blocking(move || {
        let file = Model::from_bytes(&bytes).map_err(Refusal::invalid)?;
        let (learner, task) = (Some(file.spec().to_string()), Some(file.task()));
        let (settings, _) = Settings { learner, task, ..Settings::default() }.start()?;
        let (model, is_new) = server.models.get_or_create(&name, &settings)?;
        let replaced = model.visit(move |keeper| {
            let (_turn, replaced) = (turn, replace(keeper, file, is_new));
            if is_new && replaced.is_err() {
                server.models.delete(keeper).ok();
            }
            replaced
        });
        Ok((model, is_new, replaced))
    })
    .await?;
    replaced.await?;
    status_of(&model, is_new).await
}

fn replace(keeper: &mut Keeper, file: Model, is_new: bool) -> Result<()> {
    let before = keeper.state().ok().filter(|_| !is_new);
    if let Some(conflict) =
        before.as_ref().and_then(|own| conflict(own.live.engine().model(), &file))
    {
        return Err(Refusal::new(StatusCode::CONFLICT, conflict));
    }
    let settings = before.map(|state| state.settings.clone()).unwrap_or_default();
    keeper.replace(settings.adopt(file)?.into())
}

/// Why the answers of `file` would not mean what those of `own` do.
fn conflict(own: &Model, file: &Model) -> Option<String> {
    let (task, other) = (own.task(), file.task());
    if task != other {
        return Some(format!(
            "this model's task is {task}, and the file's is {other}; take another name"
        ));
    }
    let (class, is_positive) = own.schema().class_inverted_by(file.schema())?;
    let [here, there] =
        if is_positive { ["positive", "negative"] } else { ["negative", "positive"] };
    Some(format!(
        "`{class}` is {here} in this model and {there} in the file, so its probabilities would \
         mean something else; train the file with this model's positive class, or take another name"
    ))
}
