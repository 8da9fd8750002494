//! What every request can reach.

use std::sync::Arc;

use tokio::sync::Semaphore;

use super::body::Buffers;
use super::metrics::Requests;
use crate::limits;
use crate::registry::Registry;

pub struct Server {
    pub models: Arc<Registry>,
    pub token: Option<String>,
    pub memory_limit: u64,
    pub buffers: Buffers,
    pub file_transfers: Arc<Semaphore>,
    pub requests: Requests,
}

impl Server {
    pub fn new(models: Arc<Registry>, token: Option<String>, memory_limit: u64) -> Arc<Self> {
        let file_transfers = Arc::new(Semaphore::new(limits::FILE_TRANSFERS));
        let (buffers, requests) = (Buffers::default(), Requests::new());
        Arc::new(Self { models, token, memory_limit, buffers, file_transfers, requests })
    }
}
