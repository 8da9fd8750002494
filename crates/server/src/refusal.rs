//! A request that is not carried out.

use std::fmt::Display;

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

pub type Result<T, E = Refusal> = std::result::Result<T, E>;

/// Why a request was refused. It has changed nothing.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Refusal {
    #[serde(skip)]
    status: StatusCode,
    /// The cause and the remedy.
    pub error: String,
    /// The field at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<String>,
    /// The position of the event at fault in its array, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    item: Option<usize>,
}

impl Refusal {
    pub fn new(status: StatusCode, error: impl Display) -> Self {
        let error = error.to_string();
        // A parser's message may quote the whole of a long value.
        let error = error[..error.floor_char_boundary(1000)].to_owned();
        Self { status, error, field: None, item: None }
    }

    pub fn invalid(error: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, error)
    }

    pub fn conflict(error: impl Display) -> Self {
        Self::new(StatusCode::CONFLICT, error)
    }

    pub fn too_large(error: impl Display) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, error)
    }

    /// The same request may well succeed later.
    pub fn unavailable(error: impl Display) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, error)
    }

    pub fn cannot_write(cause: impl Display) -> Self {
        Self::unavailable(format!(
            "the server cannot write to its disk ({cause}); make room, and retry"
        ))
    }

    pub fn no_model(name: &str) -> Self {
        let error = format!("there is no model `{name}`; create it with PUT /v1/models/{name}");
        Self::new(StatusCode::NOT_FOUND, error)
    }

    pub fn is_temporary(&self) -> bool {
        self.status == StatusCode::SERVICE_UNAVAILABLE
    }

    pub fn in_field(self, field: &str) -> Self {
        Self { error: format!("`{field}`: {}", self.error), field: Some(field.to_owned()), ..self }
    }

    pub fn in_item(self, item: Option<usize>) -> Self {
        let Some(position) = item else { return self };
        Self { error: format!("item {position}: {}", self.error), item, ..self }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let advice = match self.status {
            StatusCode::SERVICE_UNAVAILABLE => Some((header::RETRY_AFTER, "1")),
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
            _ => None,
        };
        let mut response = (self.status, Json(self)).into_response();
        let advice = advice.map(|(name, value)| (name, HeaderValue::from_static(value)));
        response.headers_mut().extend(advice);
        response
    }
}
