//! `driftline list`.

use anyhow::Result;
use driftline::{Task, catalog};
use serde_json::{Value, json};
use stream_core::{Listing, Param};
use synth::{Definition, generators_of};

use crate::console;

/// Show every learner, detector, generator and built-in stream, with its parameters
#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

struct Item {
    name: &'static str,
    summary: String,
    params: &'static [Param],
}

fn items(listings: impl IntoIterator<Item = impl Into<Listing>>) -> Vec<Item> {
    let item =
        |Listing { name, summary, params }| Item { name, summary: summary.to_owned(), params };
    listings.into_iter().map(Into::into).map(item).collect()
}

fn stream(name: &'static str) -> Result<Item> {
    let definition = Definition::builtin(name)?;
    let mut summary = format!("{} ({})", definition.summary(), definition.spec());
    if !definition.profiles().is_empty() {
        summary += &format!("; profiles {}", definition.profiles().join(", "));
    }
    Ok(Item { name, summary, params: &[] })
}

impl Args {
    pub fn run(&self) -> Result<()> {
        let streams = |task| Definition::builtin_names_of(task).map(stream).collect::<Result<_>>();
        let kinds = [
            ("learners", items(catalog().learners(Task::Binary))),
            ("multiclass_learners", items(catalog().learners(Task::Multiclass))),
            ("regression_learners", items(catalog().learners(Task::Regression))),
            ("detectors", items(catalog().detectors().iter().copied())),
            ("generators", items(generators_of(Task::Binary))),
            ("multiclass_generators", items(generators_of(Task::Multiclass))),
            ("regression_generators", items(generators_of(Task::Regression))),
            ("streams", streams(Task::Binary)?),
            ("multiclass_streams", streams(Task::Multiclass)?),
            ("regression_streams", streams(Task::Regression)?),
        ];
        let kinds = kinds.iter();
        Ok(console::print(if self.json {
            kinds
                .map(|(kind, items)| (*kind, items.iter().map(json_item).collect::<Value>()))
                .collect::<Value>()
                .to_string()
        } else {
            kinds
                .map(|(kind, items)| {
                    format!(
                        "{}\n{}\n",
                        heading(kind),
                        items.iter().map(text_item).collect::<String>()
                    )
                })
                .collect()
        })?)
    }
}

fn heading(kind: &str) -> String {
    let name = kind.to_uppercase().replace('_', " ");
    match kind {
        "learners" => {
            format!("{name}\n  For binary classification, and for multiclass as one-vs-rest.")
        }
        _ => name,
    }
}

fn text_item(item: &Item) -> String {
    let line = |param: &Param| {
        format!(
            "      {:<24}  {} ({})\n",
            format!("{}={}", param.key, param.default),
            param.help,
            param.domain
        )
    };
    format!(
        "  {:<17} {}\n{}",
        item.name,
        item.summary,
        item.params.iter().map(line).collect::<String>()
    )
}

fn json_item(item: &Item) -> Value {
    let param = |param: &Param| json!({ "key": param.key, "default": param.default, "range": param.domain.to_string(), "help": param.help });
    json!({ "name": item.name, "summary": item.summary, "parameters": item.params.iter().map(param).collect::<Value>() })
}
