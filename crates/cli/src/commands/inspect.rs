//! `driftline inspect`.

use std::path::PathBuf;

use anyhow::Result;
use driftline::eval::Levels;
use driftline::frontend::{drift_line, gauge_lines, policy_line, timing_line};
use driftline::{DecisionOptions, Delay, Importance, Model, Task, Treatment};
use report::{Table, words};
use serde_json::{Value, json};

use crate::console::{self, count};

/// Show what a saved model is, what it has seen and which columns drive it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  driftline inspect shop.model --top 5")]
pub struct Args {
    /// A model saved by `driftline run --save`
    model: PathBuf,

    /// How many of the columns that matter most to show, and of the strongest features
    #[arg(long, value_name = "COUNT", default_value_t = 20)]
    top: usize,

    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(&self) -> Result<()> {
        let model = Model::load(&self.model)?;
        let bytes = self.model.metadata()?.len();
        Ok(console::print(if self.json {
            self.json(&model, bytes).to_string()
        } else {
            self.text(&model, bytes)
        })?)
    }

    fn text(&self, model: &Model, bytes: u64) -> String {
        let prequential = model.prequential();
        let own = [
            ("learner", model.spec().to_string()),
            ("task", model.task().to_string()),
            ("size", words::bytes(bytes)),
            ("rows seen", count(prequential.rows_seen())),
            ("rows learned", count(prequential.rows_learned())),
            ("labels", timing_line(model)),
            ("drift signalled", drift_line(prequential.drifts())),
        ];
        let own = own.into_iter().map(|(name, value)| (name.to_owned(), value));
        let clock = prequential.clock().map(|clock| ("latest time".to_owned(), clock.to_string()));
        let coverage =
            prequential.coverage().map(|share| ("coverage wanted".to_owned(), share.to_string()));
        let levels: Levels = prequential.quantiles().iter().copied().collect();
        let quantiles = (!levels.is_empty()).then(|| ("quantiles".to_owned(), levels.to_string()));
        let policy = prequential.policy().zip(prequential.threshold());
        let policy = policy.map(|(policy, threshold)| {
            ("says yes".to_owned(), policy_line(Some(policy), threshold))
        });
        let gauges = prequential.gauges();
        let columns = model.schema().describe().into_iter();
        let facts = own
            .chain(coverage)
            .chain(quantiles)
            .chain(policy)
            .chain(clock)
            .chain(gauge_lines(&gauges))
            .chain(columns.map(|(name, value)| (name.to_owned(), value.to_string())))
            .chain(Treatment::lines(&model.treatments()));
        let facts: String = facts.map(|(name, value)| format!("{name}: {value}\n")).collect();

        let columns = match &self.importance(model)[..] {
            [] => "This model has kept no recent rows to rank its columns by.\n".to_owned(),
            columns => Importance::table(columns, model.task()).text(),
        };
        let facts = format!("{facts}\n{columns}");
        let Some(features) = model.strongest_features(self.top) else {
            return format!("{facts}\nThis learner has no weights to rank its features by.");
        };
        let mut table = Table::new(["strongest features", "weight"]);
        for (name, weight) in features {
            table.push([name, format!("{weight:+.4}")]);
        }
        format!("{facts}\n{}", table.text())
    }

    fn importance(&self, model: &Model) -> Vec<Importance> {
        model.importance().into_iter().take(self.top).collect()
    }

    fn json(&self, model: &Model, bytes: u64) -> Value {
        let (prequential, schema) = (model.prequential(), model.schema());
        let features = model.strongest_features(self.top).map(|features| {
            features
                .into_iter()
                .map(|(name, weight)| json!({ "name": name, "weight": weight }))
                .collect::<Value>()
        });
        let (delay, delay_seconds) = match prequential.timing().delay {
            Delay::Time(time) => (0, Some(time.as_secs_f64())),
            Delay::Rows(rows) => (rows, None),
        };
        let decision = DecisionOptions::from(prequential.policy());
        json!({
            "learner": model.spec().to_string(),
            "task": model.task(),
            "parameters": model.spec().settings().collect::<Value>(),
            "treatments": model.treatments(),
            "leaks": model.leaks(),
            "bytes": bytes,
            "rows_seen": prequential.rows_seen(),
            "rows_learned": prequential.rows_learned(),
            "delay": delay,
            "delay_seconds": delay_seconds,
            "clock": prequential.clock(),
            "pending_rows": prequential.rows_pending(),
            "drifts": prequential.drifts().count(),
            "drift_rows": prequential.drifts().rows(),
            "drift_times": prequential.drifts().times(),
            "gauges": prequential.gauges().iter().map(|g| (g.name, g.value)).collect::<Value>(),
            "features": schema.feature_count(),
            "positive_class": schema.class_name(true),
            "negative_class": schema.class_name(false),
            "classes": (model.task() == Task::Multiclass).then(|| schema.class_names().collect::<Value>()),
            "threshold": prequential.threshold(),
            "cost_fp": decision.cost_fp,
            "cost_fn": decision.cost_fn,
            "target_alert_rate": decision.alert_rate,
            "target_coverage": prequential.coverage(),
            "quantiles": prequential.quantiles().iter().map(|level| level.share()).collect::<Vec<_>>(),
            "importance": self.importance(model),
            "strongest_features": features,
        })
    }
}
