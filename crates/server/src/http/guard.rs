//! Who may ask: whoever has the token, or without one, programs on this machine and no web page.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Version, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use super::body;
use super::server::Server;
use crate::refusal::{Refusal, Result};

/// These say nothing of any model.
const OPEN_ROUTES: [&str; 4] = ["/", "/dashboard.js", "/healthz", "/openapi.json"];
/// What proxies add to a request.
const FORWARDING: [&str; 6] =
    ["forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip"];

/// Lets a request through or refuses it, and counts it.
pub async fn admit(State(server): State<Arc<Server>>, request: Request, next: Next) -> Response {
    let (start, route) = (Instant::now(), request.extensions().get::<MatchedPath>().cloned());
    let route = route.as_ref().map_or("unknown", MatchedPath::as_str);
    let admitted = match &server.token {
        _ if OPEN_ROUTES.contains(&route) => Ok(()),
        Some(token) => check_token(request.headers(), token),
        None => check_directness(&request).and_then(|()| check_origin(request.headers())),
    };
    let mut response = match admitted.and_then(|()| check_encoding(request.headers())) {
        Ok(()) => next.run(request).await,
        Err(refusal) => {
            body::discard(request.into_body()).await;
            refusal.into_response()
        }
    };
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    server.requests.record(route, response.status(), start.elapsed());
    response
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

fn check_token(headers: &HeaderMap, token: &str) -> Result<()> {
    let (scheme, given) =
        text(headers, "authorization").and_then(|value| value.split_once(' ')).unwrap_or_default();
    if scheme.eq_ignore_ascii_case("bearer")
        && given.trim().as_bytes().ct_eq(token.as_bytes()).into()
    {
        return Ok(());
    }
    let error = "the token is missing or wrong; send it as `Authorization: Bearer TOKEN`";
    Err(Refusal::new(StatusCode::UNAUTHORIZED, error))
}

/// A proxy connects from this machine, on behalf of anyone. An nginx that adds no header still
/// shows by its HTTP/1.0.
fn check_directness(request: &Request) -> Result<()> {
    let is_marked = FORWARDING.iter().any(|&name| request.headers().contains_key(name));
    if is_marked || request.version() < Version::HTTP_11 {
        let error = "a request with a proxy's headers, or in HTTP/1.0, may come from anywhere; \
                     give the server a token";
        return Err(Refusal::new(StatusCode::FORBIDDEN, error));
    }
    Ok(())
}

fn check_encoding(headers: &HeaderMap) -> Result<()> {
    if text(headers, "content-encoding").is_none_or(|name| name.eq_ignore_ascii_case("identity")) {
        return Ok(());
    }
    let error = "the body is compressed; send it as it is, without Content-Encoding";
    Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, error))
}

/// A page of another site shows in `Origin`, and one whose name was pointed here in `Host`.
fn check_origin(headers: &HeaderMap) -> Result<()> {
    let host = text(headers, "host");
    let is_own = |origin: &str| origin.strip_prefix("http://").is_some_and(|at| Some(at) == host);
    let error = if !host.is_none_or(is_loopback) {
        "without a token, the Host must be localhost or a loopback address; give the server a token"
    } else if !text(headers, "origin").is_none_or(is_own)
        || matches!(text(headers, "sec-fetch-site"), Some("cross-site" | "same-site"))
    {
        "a page of another origin may not use this server; call it from your own backend"
    } else {
        return Ok(());
    };
    Err(Refusal::new(StatusCode::FORBIDDEN, error))
}

fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost")
            || name.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
    })
}
