//! Accepts connections, drops those that stall, and lets the rest finish at the end.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::{Notify, Semaphore};
use tokio_io_timeout::TimeoutStream;

use crate::limits;

/// The open files that connections leave to the database and the snapshots.
const SPARE_FILES: u64 = 128;
/// A request that is still being sent after this long is dropped at the end.
const DRAINING: Duration = Duration::from_secs(5);

pub async fn serve(listener: TcpListener, router: Router, stop: impl Future<Output = ()>) {
    let files = rlimit::increase_nofile_limit(2 * limits::CONNECTIONS).unwrap_or(1024);
    let most = files.saturating_sub(SPARE_FILES).clamp(16, limits::CONNECTIONS);
    let (places, graceful) = (Arc::new(Semaphore::new(most as usize)), GracefulShutdown::new());
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(limits::IDLENESS);
    http.max_buf_size(limits::HEADER_BYTES);
    let accept = async {
        while let Ok(place) = Arc::clone(&places).acquire_owned().await {
            let Ok((socket, _)) = listener.accept().await else {
                tokio::time::sleep(Duration::from_millis(50)).await;
                continue;
            };
            socket.set_nodelay(true).ok();
            let mut socket = TimeoutStream::new(socket);
            socket.set_write_timeout(Some(limits::PATIENCE));
            let (routes, asked) =
                (TowerToHyperService::new(router.clone()), Arc::new(Notify::new()));
            let first_request = Arc::clone(&asked).notified_owned();
            let service = service_fn(move |request| {
                asked.notify_one();
                routes.call(request)
            });
            let connection = http.serve_connection(TokioIo::new(Box::pin(socket)), service);
            let connection = graceful.watch(connection);
            tokio::spawn(async move {
                tokio::select! {
                    _ = connection => {}
                    Err(_) = tokio::time::timeout(limits::PATIENCE, first_request) => {}
                }
                drop(place);
            });
        }
    };
    tokio::select! {
        () = accept => {}
        () = stop => {}
    }
    drop(listener);
    tokio::time::timeout(DRAINING, graceful.shutdown()).await.ok();
}

#[cfg(unix)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    // Once it is caught, a limit on the size of files is an error like a full disk, and not the end.
    drop(signal(SignalKind::from_raw(libc::SIGXFSZ))?);
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
