//! `driftline replay`: a table, sent to a server as it once happened.

mod client;
mod events;
mod table;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use driftline::TimingOptions;
use driftline::io::{Input, ReadOptions};
use hyper::{Method, Uri};
use parking_lot::Mutex;
use report::words::{count, counted};
use serde_json::json;

use self::client::Client;
use self::events::Events;
use self::table::Table;
use crate::error::Error;
use crate::process::note;
use crate::registry::check_name;
use crate::settings::Settings;
use crate::token;

const EXAMPLES: &str = "\
Examples:
  driftline replay orders.csv --model shop --time placed --label-time settled --speed 86400
  driftline generate sea | driftline replay - --model demo --delay 500 --rate 2000
  driftline replay clicks.csv --model load --learner auto-fast --clients 8 --batch 500 --json";

/// Send a table to a running server: each row when it happened, and its label when that was known
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Replay {
    /// A file of any format that `run` takes, or - for standard input
    input: PathBuf,

    /// The model's name. If the server has none of that name, it is created to suit the table
    #[arg(long, value_name = "NAME")]
    model: String,

    /// The server
    #[arg(long, default_value = "http://127.0.0.1:8750")]
    url: Uri,

    /// A file with the server's token. Default: $DRIFTLINE_TOKEN
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,

    /// The learner of a new model. Default: auto
    #[arg(long, value_name = "SPEC")]
    learner: Option<String>,

    /// Run the table's clock so many times as fast: 3600 is an hour a second. Default: no pauses
    #[arg(long, value_name = "TIMES", value_parser = positive, conflicts_with = "rate")]
    speed: Option<f64>,

    /// Send so many events a second, whatever the table's clock says
    #[arg(long, value_name = "EVENTS", value_parser = positive)]
    rate: Option<f64>,

    /// The events in each request
    #[arg(long, value_name = "EVENTS", default_value = "1")]
    batch: NonZeroUsize,

    /// The requests under way at once. With more than one, events may overtake each other
    #[arg(long, value_name = "COUNT", default_value = "1")]
    clients: NonZeroUsize,

    /// Print the rate and the latencies as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    read: ReadOptions,

    #[command(flatten)]
    timing: TimingOptions,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&value| value >= 1e-3).ok_or("it must be a number, 0.001 or more")
}

/// The requests still to be sent, and how the others went.
struct Schedule {
    events: Events,
    batch: usize,
    speed: Option<f64>,
    rate: Option<f64>,
    start: Instant,
    first_micros: Option<i64>,
    sent_events: u64,
    latencies: Vec<Duration>,
}

struct Request {
    route: &'static str,
    body: Vec<u8>,
    due: Option<Instant>,
}

impl Schedule {
    fn next(&mut self) -> Result<Option<Request>, Error> {
        let (mut body, mut last) = (Vec::with_capacity(256 * self.batch.min(1000)), None);
        let is_array = self.batch > 1;
        for _ in 0..self.batch {
            let Some(event) = self.events.next()? else { break };
            body.extend(is_array.then_some(if last.is_none() { b'[' } else { b',' }));
            body.extend(event.json);
            self.first_micros = self.first_micros.or(event.micros);
            last = Some((event.kind, event.micros));
            self.sent_events += 1;
        }
        let Some((kind, micros)) = last else { return Ok(None) };
        body.extend(is_array.then_some(b']'));
        let by_clock = self.speed.zip(micros.zip(self.first_micros));
        let by_clock =
            by_clock.map(|(speed, (now, first))| (now - first).max(0) as f64 / 1e6 / speed);
        let seconds = by_clock.or(self.rate.map(|rate| self.sent_events as f64 / rate));
        let due = seconds.map(|seconds| self.start + Duration::from_secs_f64(seconds));
        Ok(Some(Request { route: if is_array { "events" } else { kind.name() }, body, due }))
    }
}

impl Replay {
    /// Sends the whole table, and returns what is to be printed.
    pub fn run(&self) -> Result<String, Error> {
        check_name(&self.model)
            .map_err(|refusal| Error(refusal.error.replace("`name`", "--model")))?;
        if self.timing.labels_every.is_some() {
            return Err(Error::of(
                "a server takes each label when it comes; leave out --labels-every",
            ));
        }
        let client = Client::new(&self.url, &self.model, token::find(self.token_file.as_deref())?)?;
        let table = Table::open(&Input::from_arg(&self.input), &self.read, &self.timing)?;
        let delay = self.timing.delay.unwrap_or_default();
        if !table.has_clock() && (self.speed.is_some() || delay.is_time()) {
            return Err(Error::of(
                "--speed and a --delay in time need a clock; name it with --time",
            ));
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime?.block_on(self.send(client, table))
    }

    async fn send(&self, mut client: Client, table: Table) -> Result<String, Error> {
        let settings = Settings { learner: self.learner.clone(), ..table.settings.clone() };
        let earlier_events = client.ensure_model(&settings).await?;
        if earlier_events > 0 {
            note(format_args!(
                "`{}` goes on from {}",
                self.model,
                counted(earlier_events, "event")
            ));
        }
        let schedule = Arc::new(Mutex::new(Schedule {
            events: Events::new(table, self.timing.delay.unwrap_or_default(), earlier_events),
            batch: self.batch.get(),
            speed: self.speed,
            rate: self.rate,
            start: Instant::now(),
            first_micros: None,
            sent_events: 0,
            latencies: Vec::new(),
        }));
        let mut clients = tokio::task::JoinSet::new();
        for _ in 0..self.clients.get() {
            clients.spawn(send_until_done(client.another(), Arc::clone(&schedule)));
        }
        while let Some(ended) = clients.join_next().await {
            ended.map_err(Error::of)??;
        }
        Ok(self.summary(&mut schedule.lock()))
    }

    fn summary(&self, Schedule { start, sent_events, latencies, .. }: &mut Schedule) -> String {
        let (seconds, requests) = (start.elapsed().as_secs_f64(), latencies.len() as u64);
        latencies.sort_unstable();
        let [median, p99, slowest] = [0.5, 0.99, 1.0].map(|share: f64| {
            let rank = (share * requests as f64).ceil() as usize;
            latencies.get(rank.saturating_sub(1)).map_or(0.0, |time| time.as_secs_f64() * 1e3)
        });
        let rate = *sent_events as f64 / seconds;
        if self.json {
            let figures = json!({
                "events": sent_events, "requests": requests, "seconds": seconds,
                "events_per_second": rate, "median_ms": median, "p99_ms": p99, "slowest_ms": slowest,
            });
            return figures.to_string();
        }
        format!(
            "sent {} in {} and {seconds:.1} s: {} events a second\n\
             latency: median {median:.1} ms, p99 {p99:.1} ms, slowest {slowest:.1} ms\n\
             the results are at {}#{}",
            counted(*sent_events, "event"),
            counted(requests, "request"),
            count(rate as u64),
            self.url,
            self.model
        )
    }
}

async fn send_until_done(mut client: Client, schedule: Arc<Mutex<Schedule>>) -> Result<(), Error> {
    loop {
        let Some(Request { route, body, due }) = schedule.lock().next()? else { return Ok(()) };
        if let Some(due) = due.filter(|&due| due > Instant::now()) {
            tokio::time::sleep_until(due.into()).await;
        }
        // Timed from when it was due, so that a stall counts against every request that it held up.
        let start = due.unwrap_or_else(Instant::now);
        client.demand(Method::POST, route, body.into()).await?;
        schedule.lock().latencies.push(start.elapsed());
    }
}
