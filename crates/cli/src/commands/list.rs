//! `driftline list`.

use anyhow::Result;
use driftline::frontend::{Item, listing};
use serde_json::{Value, json};
use stream_core::Param;
use synth::Definition;

use crate::console;

/// Show every learner, detector, generator and built-in stream, with its parameters
#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(&self) -> Result<()> {
        let kinds = listing(summarise).into_iter();
        Ok(console::print(if self.json {
            let kinds =
                kinds.map(|(kind, items)| (kind, Value::from_iter(items.iter().map(json_item))));
            Value::from_iter(kinds).to_string()
        } else {
            kinds.map(|(kind, items)| text_section(kind, &items)).collect()
        })?)
    }
}

fn summarise(stream: &Definition) -> String {
    let mut summary = format!("{} ({})", stream.summary(), stream.spec());
    if !stream.profiles().is_empty() {
        summary += &format!("; profiles {}", stream.profiles().join(", "));
    }
    summary
}

fn text_section(kind: &str, items: &[Item]) -> String {
    let mut text = kind.to_uppercase().replace('_', " ") + "\n";
    if kind == "learners" {
        text += "  For binary classification, and for multiclass as one-vs-rest.\n";
    }
    for Item { name, summary, params } in items {
        text += &format!("  {name:<17} {summary}\n");
        for Param { key, default, domain, help } in *params {
            text += &format!("      {:<24}  {help} ({domain})\n", format!("{key}={default}"));
        }
    }
    text + "\n"
}

fn json_item(item: &Item) -> Value {
    let param = |param: &Param| json!({ "key": param.key, "default": param.default, "range": param.domain.to_string(), "help": param.help });
    json!({ "name": item.name, "summary": item.summary, "parameters": item.params.iter().map(param).collect::<Value>() })
}
