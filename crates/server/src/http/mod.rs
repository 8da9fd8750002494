//! `driftline serve`: from its flags to a listening server, and to its end.

mod body;
mod connections;
mod guard;
mod metrics;
mod routes;

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use self::body::Buffers;
use self::metrics::Requests;
use crate::model::Keeper;
use crate::registry::Registry;
use crate::store::Store;
use crate::{Error, limits, note, token};

const EXAMPLES: &str = "\
Examples:
  driftline serve --dir state
  curl -X PUT localhost:8750/v1/models/shop -d '{\"wait\": \"2d\", \"default_label\": 0}'
  curl localhost:8750/v1/models/shop/predict -d '{\"id\": \"A1\", \"features\": {\"amount\": 41.5}}'
  curl localhost:8750/v1/models/shop/label -d '{\"id\": \"A1\", \"label\": 1}'";

/// How often idle models are asked whether a wait has ended or a snapshot is due.
const TICK: Duration = Duration::from_millis(500);

/// Score events over HTTP, learn when their labels come, and keep it all on disk
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Serve {
    /// The folder of the models and their events. It is created if need be
    #[arg(long, value_name = "STATE")]
    dir: PathBuf,

    /// The port; 0 takes any that is free
    #[arg(long, default_value_t = 8750)]
    port: u16,

    /// The address to listen on. Any but loopback needs a token
    #[arg(long, default_value = "127.0.0.1")]
    host: String,

    /// A file with the bearer token that every request must have. Default: $DRIFTLINE_TOKEN
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,

    /// How many of each model's latest events stay in the database
    #[arg(long, value_name = "COUNT", default_value = "1000000")]
    keep_events: NonZeroU64,

    /// The most models that can be created
    #[arg(long, value_name = "COUNT", default_value_t = 1000)]
    max_models: usize,
}

/// What every request can reach.
struct Server {
    models: Arc<Registry>,
    token: Option<String>,
    buffers: Buffers,
    file_transfers: Arc<Semaphore>,
    requests: Requests,
}

impl Serve {
    /// Serves until SIGTERM or Ctrl-C, and then finishes what it has begun.
    pub fn run(&self) -> Result<(), Error> {
        let token = token::find(self.token_file.as_deref())?;
        tokio::runtime::Runtime::new().map_err(Error::of)?.block_on(self.serve(token))
    }

    async fn serve(&self, token: Option<String>) -> Result<(), Error> {
        let stop = connections::stop_signal().map_err(Error::of)?;
        let cannot_listen = |cause| {
            let Self { host, port, .. } = self;
            Error(format!("cannot listen on {host}, port {port}: {cause}; change --host or --port"))
        };
        let addresses = tokio::net::lookup_host((&*self.host, self.port)).await;
        let addresses: Vec<_> = addresses.map_err(cannot_listen)?.collect();
        if token.is_none() && !addresses.iter().all(|address| address.ip().is_loopback()) {
            return Err(Error(format!(
                "other machines can reach {}, so it needs a token; name a file with --token-file, \
                 or set DRIFTLINE_TOKEN",
                self.host
            )));
        }
        let store = Store::open(&self.dir, self.keep_events.get())?;
        let listener = TcpListener::bind(&addresses[..]).await.map_err(cannot_listen)?;
        let models = Registry::open(store, self.max_models)?;
        let server = Server {
            models: Arc::clone(&models),
            token,
            buffers: Buffers::default(),
            file_transfers: Arc::new(Semaphore::new(limits::FILE_TRANSFERS)),
            requests: Requests::new(),
        };
        let address = listener.local_addr().map_err(Error::of)?;
        note(format_args!("serving {} at http://{address}", self.dir.display()));
        let chores = tokio::spawn(look_after(Arc::clone(&models)));
        connections::serve(listener, routes::router(Arc::new(server)), stop).await;
        chores.abort();
        models.visit_all(Keeper::close).await;
        Ok(())
    }
}

/// A request need not wait for this: it recovers its own model.
async fn look_after(models: Arc<Registry>) {
    models.visit_all(|keeper| _ = keeper.state()).await;
    loop {
        tokio::time::sleep(TICK).await;
        models.all().iter().for_each(|model| model.nudge());
    }
}
