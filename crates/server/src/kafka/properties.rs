//! The file of librdkafka's properties, and what driftline sets beside them.

use std::path::Path;

use rdkafka::ClientConfig;
use rdkafka::error::KafkaError;

use crate::error::Error;

/// The file may change these.
const DEFAULTS: [(&str, &str); 7] = [
    ("client.id", "driftline"),
    // Each partition has a queue of its own, which is refilled as soon as there is room.
    ("queued.max.messages.kbytes", "4096"),
    ("fetch.queue.backoff.ms", "10"),
    // Other requests wait behind a fetch.
    ("fetch.wait.max.ms", "100"),
    ("message.timeout.ms", "30000"),
    // Keys then go to the partitions that Java's producers give them.
    ("partitioner", "murmur2_random"),
    ("reconnect.backoff.max.ms", "2000"),
];

/// The guarantees rest on these.
const FIXED: [(&str, &str); 7] = [
    ("enable.auto.commit", "false"),
    ("enable.auto.offset.store", "false"),
    ("enable.partition.eof", "true"),
    ("auto.offset.reset", "error"),
    ("statistics.interval.ms", "1000"),
    ("acks", "all"),
    ("delivery.report.only.error", "false"),
];

#[derive(Clone)]
pub struct Properties(ClientConfig);

/// An error's own words would show the value, which may be a password.
pub fn words_of(error: &KafkaError) -> String {
    match error {
        KafkaError::ClientConfig(_, why, ..) => why.clone(),
        _ => error.rdkafka_error_code().map_or_else(|| error.to_string(), |code| code.to_string()),
    }
}

impl Properties {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let fault = |why: String| Error(format!("--kafka {}: {why}", path.display()));
        let bytes = std::fs::read(path).map_err(|cause| fault(cause.to_string()))?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed {
            return Err(fault("it is not UTF-8 text".into()));
        }
        let mut config = ClientConfig::new();
        config.extend(DEFAULTS.map(|(key, value)| (key.to_owned(), value.to_owned())));
        for (line, number) in text.lines().map(str::trim).zip(1..) {
            if !(line.is_empty() || line.starts_with(['#', '!'])) {
                let (key, value) = line
                    .split_once('=')
                    .ok_or_else(|| fault(format!("line {number} is not NAME=VALUE")))?;
                config.set(key.trim(), value.trim());
            }
        }
        // librdkafka has two names for these.
        config.remove("request.required.acks").remove("auto.commit.enable");
        config.extend(FIXED.map(|(key, value)| (key.to_owned(), value.to_owned())));
        if config
            .get("bootstrap.servers")
            .or(config.get("metadata.broker.list"))
            .is_none_or(str::is_empty)
        {
            return Err(fault("it names no broker; add a line bootstrap.servers=HOST:9092".into()));
        }
        config.create_native_config().map_err(|error| fault(words_of(&error)))?;
        Ok(Self(config))
    }

    /// Each model has a group of its own, as each has its own offsets.
    pub fn of_model(&self, name: &str) -> ClientConfig {
        let mut config = self.0.clone();
        config.set("group.id", format!("{}-{name}", self.0.get("group.id").unwrap_or("driftline")));
        config
    }
}
