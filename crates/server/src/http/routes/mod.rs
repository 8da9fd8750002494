//! The routes. Each is described where it is handled, so `/openapi.json` cannot fall behind.

mod common;
mod description;
mod events;
mod files;
mod models;
mod pages;
mod router;
mod shapes;
mod snapshots;

pub use self::router::router;
