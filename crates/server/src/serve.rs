//! `driftline serve`: from its flags to a listening server, and to its end.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;

use crate::error::Error;
use crate::feeds::Feeds;
use crate::http::{Server, connections, router};
use crate::limits::{MB, WAITING_SHARE};
use crate::model::{Budget, Keeper};
use crate::process::{memory_limit, note};
use crate::registry::Registry;
use crate::{recovery, token};

const EXAMPLES: &str = "\
Examples:
  driftline serve --dir state
  curl -X PUT localhost:8750/v1/models/shop -d '{\"wait\": \"2d\", \"default_label\": 0}'
  curl localhost:8750/v1/models/shop/predict -d '{\"id\": \"A1\", \"features\": {\"amount\": 41.5}}'
  curl localhost:8750/v1/models/shop/label -d '{\"id\": \"A1\", \"label\": 1}'";

/// How often idle models are asked whether a wait has ended, a snapshot is due or a champion has news.
const TICK: Duration = Duration::from_millis(500);

/// Score events over HTTP, learn when their labels come, and keep it all on disk
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Serve {
    /// The folder of the models and their events. It is created if need be
    #[arg(long, value_name = "STATE")]
    dir: PathBuf,

    /// Go on from the newest snapshots if the database is lost, damaged or older than they are.
    /// The database is kept in STATE/set-aside
    #[arg(long)]
    recover: bool,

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

    /// The megabytes that the waiting rows of all models may take. Default: a sixteenth of the memory
    /// that the server may use
    #[arg(long, value_name = "MB")]
    max_waiting_mb: Option<NonZeroU64>,

    /// A file of librdkafka properties, such as bootstrap.servers=HOST:9092. Models can then read
    /// events from the `topics` in their settings
    #[arg(long, value_name = "FILE")]
    kafka: Option<PathBuf>,
}

impl Serve {
    /// Serves until SIGTERM or Ctrl-C, and then finishes what it has begun.
    pub fn run(&self) -> Result<(), Error> {
        let token = token::find(self.token_file.as_deref())?;
        tokio::runtime::Runtime::new()?.block_on(self.serve(token))
    }

    async fn serve(&self, token: Option<String>) -> Result<(), Error> {
        let feeds = Feeds::new(self.kafka.as_deref())?;
        let stop = connections::stop_signal()?;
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
        let (store, notes) = recovery::open(&self.dir, self.keep_events.get(), self.recover)
            .map_err(|why| {
                Error(format!("cannot keep the state in {}: {why}", self.dir.display()))
            })?;
        let listener = TcpListener::bind(&addresses[..]).await.map_err(cannot_listen)?;
        let memory = memory_limit();
        let waiting = self.max_waiting_mb.map(|given| given.get().saturating_mul(MB as u64));
        let budget = Budget::new(waiting.unwrap_or(memory / WAITING_SHARE) as usize);
        let models = Registry::open(store, budget, self.max_models)?;
        note(format_args!("serving {} at http://{}", self.dir.display(), listener.local_addr()?));
        notes.into_iter().for_each(note);
        let chores = tokio::spawn(look_after(Arc::clone(&models), feeds));
        let server = Server::new(Arc::clone(&models), token, memory);
        connections::serve(listener, router(server), stop).await;
        chores.abort();
        models.visit_all(Keeper::close).await;
        Ok(())
    }
}

/// A request need not wait for this: it loads its own model.
async fn look_after(models: Arc<Registry>, mut feeds: Feeds) {
    models.visit_all(|keeper| _ = keeper.state()).await;
    loop {
        feeds.follow(&models.all());
        tokio::time::sleep(TICK).await;
        models.all().iter().for_each(|model| model.nudge());
    }
}
