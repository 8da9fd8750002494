//! HTTP: connections, who may ask, and the routes.

mod body;
pub mod connections;
mod guard;
mod metrics;
mod routes;
mod server;

pub use self::routes::router;
pub use self::server::Server;
