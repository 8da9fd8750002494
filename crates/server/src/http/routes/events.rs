//! Rows and labels.

use std::time::Instant;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::response::IntoResponse;
use serde::Serialize;
use utoipa::ToSchema;

use super::common::{JSON, Named, Shared};
use super::shapes::Explanations;
use crate::limits;
use crate::refusal::Result;
use crate::wire::{self, Fields, Kind, Reply};

/// Of JSON, for a word of a text or a short name with its value.
const BYTES_OF_A_VALUE: usize = 16;

/// One event, or an array of which all are taken or none.
#[derive(serde::Deserialize, ToSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes the body")]
enum Events<'a> {
    #[serde(borrow)]
    One(Fields<'a>),
    Many(Vec<Fields<'a>>),
}

/// One answer, or an array of them.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes the body")]
enum Answers<'a> {
    One(Reply<'a>),
    Many(Vec<Reply<'a>>),
}

macro_rules! route {
    ($(#[doc = $doc:tt])+ $name:ident, $path:tt, $wanted:expr) => {
        $(#[doc = $doc])+
        #[utoipa::path(
            post,
            path = $path,
            request_body = Events,
            responses((status = 200, description = "The events are on disk", body = Answers))
        )]
        pub async fn $name(server: Shared, named: Named, body: Body) -> Result<impl IntoResponse> {
            take(server, named, $wanted, body).await
        }
    };
}

route! {
    /// Predicts from `features`, and holds the row for its label if it has an `id`.
    predict, "/v1/models/{name}/predict", Some(Kind::Predict)
}
route! {
    /// Scores and learns the `label` of the row that was predicted under `id`.
    label, "/v1/models/{name}/label", Some(Kind::Label)
}
route! {
    /// Test-then-train: predicts from `features`, then scores and learns their `label`.
    learn, "/v1/models/{name}/learn", Some(Kind::Learn)
}
route! {
    /// Takes rows, labels and labelled rows in any order.
    mixed, "/v1/models/{name}/events", None
}

/// The answer that `features` would get, with each feature's attribution. Nothing is kept.
#[utoipa::path(
    post,
    path = "/v1/models/{name}/explain",
    request_body = Events,
    responses((status = 200, description = "One for each row", body = Explanations))
)]
pub async fn explain(State(server): Shared, named: Named, body: Body) -> Result<impl IntoResponse> {
    let body = server.buffers.read(body, limits::BODY_BYTES).await?;
    let model = server.models.get(&named.name)?;
    let rows = wire::events_of(&body, Some(Kind::Predict))?.0.len();
    let size = (rows, body.len() / BYTES_OF_A_VALUE);
    model.explain(size, move |state| state.explain(&body)).await.map(Json)
}

async fn take(
    State(server): Shared,
    Named { name, .. }: Named,
    wanted: Option<Kind>,
    body: Body,
) -> Result<impl IntoResponse> {
    let body = server.buffers.read(body, limits::BODY_BYTES).await;
    let (start, model) = (Instant::now(), server.models.get(&name)?);
    let answer = async { model.take(wanted, body?).await }.await;
    let refusal = answer.as_ref().err().map(|refusal| &*refusal.error);
    model.traffic.lock().record(start.elapsed(), refusal);
    Ok((JSON, server.buffers.hold(answer?)))
}
