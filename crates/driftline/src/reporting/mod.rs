//! What there is to say of a run: as text, JSON or a page.

mod changes;
mod class_figures;
mod decisions;
mod forecast_figures;
mod importance;
mod json;
mod opening;
mod page;
mod rank_by;
mod ranking;
mod tables;
mod text;

use eval::{AnyScorecard, OperatingPoint, Summary, Timing};
use report::words::{counted, percent, quantity};
use stream_core::{Class, Gauge, Task, Time};

pub use self::decisions::policy_line;
pub use self::rank_by::RankBy;
pub use self::ranking::{Comparison, Ranking};
pub use self::text::{drift_line, gauge_lines, timing_line};
use crate::{AnyModel, Change, Importance, Wording};

/// With fewer labels than this share of the rows, most labels have not come yet or never will.
const FEW_LABELS: f64 = 0.5;
const ROWS_OF_A_COMMON_CLASS: u64 = 10;
const ROWS_TO_JUDGE_COVERAGE: u64 = 500;
const COVERAGE_SLACK: f64 = 0.05;

/// The name of a class, or its number if it has none, as in rows that a program has encoded.
fn class_name(names: &[String], class: Class) -> String {
    names.get(class as usize).cloned().unwrap_or_else(|| class.to_string())
}

fn quoted(name: &str) -> String {
    format!("`{}`", name.escape_debug().take(80).collect::<String>())
}

/// How the predictions that were served have turned out, and how the model stands. It serialises
/// to the object of `driftline run --json`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The learner, with every parameter.
    pub learner: String,
    /// The metrics.
    pub summary: Summary,
    /// The rows that could not be read, and were passed over.
    pub skipped_rows: u64,
    /// The rows whose labels have not yet been learned.
    pub pending_rows: u64,
    /// The latest time of any event.
    pub clock: Option<Time>,
    /// The learner's readings.
    pub gauges: Vec<Gauge>,
    /// The names of many classes, by their numbers.
    pub class_names: Vec<String>,
    /// The share of labels that a regression's intervals were to hold.
    pub target_coverage: Option<f64>,
    /// What changed in the rows, the oldest first, if the engine watched for that.
    pub changes: Option<Vec<Change>>,
    /// The columns by how much they matter, if the engine's options asked for that.
    pub importance: Option<Vec<Importance>>,
    /// For a yes or no, what a spread of thresholds would have made of the run, falling. They trace
    /// the precision-recall curve.
    pub operating_points: Vec<OperatingPoint>,
    /// The label's column and the class that is a yes, each in backticks, if they are known.
    label: Option<String>,
    positive_class: Option<String>,
    /// Whether the model learned nothing from the rows.
    is_frozen: bool,
    input: Option<String>,
    timing: Timing<f64>,
    /// How labels come, unless that is at once.
    timing_line: Option<String>,
    /// Whether labels were taken as they really came, so that no option says when they do.
    is_live: bool,
    /// How its page names options.
    wording: Wording,
}

impl Report {
    pub(crate) fn new(
        model: &AnyModel,
        scorecard: &AnyScorecard,
        input: Option<String>,
        skipped_rows: u64,
    ) -> Self {
        Self {
            learner: model.recipe.to_string(),
            summary: model.prequential.summary(scorecard),
            operating_points: scorecard.operating_points(),
            label: model.schema.label_column().map(quoted),
            positive_class: model.schema.class_name(true).map(quoted),
            is_frozen: false,
            is_live: false,
            wording: Wording::Flags,
            skipped_rows,
            pending_rows: model.prequential.rows_pending() as u64,
            clock: model.prequential.clock(),
            gauges: model.prequential.gauges(),
            changes: None,
            importance: None,
            input,
            timing: model.prequential.timing(),
            timing_line: (!text::is_prompt(model)).then(|| timing_line(model)),
            class_names: model.schema.class_names().map(str::to_owned).collect(),
            target_coverage: model.prequential.coverage(),
        }
    }

    /// The same, with a page that names options this way.
    #[doc(hidden)]
    pub fn worded(self, wording: Wording) -> Self {
        Self { wording, ..self }
    }

    pub(crate) fn live(self) -> Self {
        Self { is_live: true, ..self.worded(Wording::Keywords) }
    }

    /// Without what only a model that is learning has.
    pub(crate) fn frozen(self) -> Self {
        let clock = self.summary.curve.points().last().and_then(|point| point.time);
        Self {
            is_frozen: true,
            clock,
            pending_rows: 0,
            gauges: Vec::new(),
            changes: None,
            timing_line: None,
            ..self
        }
    }

    /// What would make the figures easy to misread.
    pub fn warnings(&self) -> Vec<String> {
        let rarity = self.rarity_advice().filter(|_| self.policy().is_none());
        rarity.into_iter().chain(self.other_warnings()).collect()
    }

    /// All but that a class is rare, which a page opens with.
    fn other_warnings(&self) -> Vec<String> {
        let mut warnings = score_warnings(&self.summary);
        warnings.extend(self.cost_warning().or_else(|| self.blind_rows_warning()));
        warnings.extend(self.coverage_warning().or_else(|| self.lone_class_warning()));
        warnings.extend(arrival_warnings(&self.summary));
        warnings
    }

    /// Among classes that have many rows each, one with a single row may be a slip.
    fn lone_class_warning(&self) -> Option<String> {
        let classes = &self.summary.multiclass.as_ref()?.classes;
        let lone: Vec<_> = classes.iter().filter(|scores| scores.rows == 1).collect();
        let common = classes.iter().filter(|scores| scores.rows >= ROWS_OF_A_COMMON_CLASS).count();
        let name = quoted(&class_name(&self.class_names, lone.first()?.class));
        (common + lone.len() == classes.len() && common > lone.len()).then(|| match lone.len() {
            1 => format!("the class {name} has only one row; correct it if it is a slip"),
            all => format!(
                "{all} classes have only one row, such as {name}; correct any that is a slip"
            ),
        })
    }

    fn coverage_warning(&self) -> Option<String> {
        let (found, target) = (self.summary.regression.as_ref()?.coverage?, self.target_coverage?);
        (self.summary.rows >= ROWS_TO_JUDGE_COVERAGE && found < target - COVERAGE_SLACK).then(
            || {
                let [found, target] = [found, target].map(|share| percent(Some(share)));
                format!("the intervals held {found} of the labels, where {target} was wanted")
            },
        )
    }
}

fn score_warnings(summary: &Summary) -> Vec<String> {
    let Summary { rows, positives, .. } = summary;
    if *rows == 0 {
        return vec!["no row had a label, so nothing was learned or scored".to_owned()];
    }
    // Of a rare class, a rival's error rate means something only if it is below that of ignoring it.
    let ignoring = summary.majority.error_rate.filter(|_| decisions::rare_class(summary).is_some());
    let is_ahead =
        |error: Option<f64>| error < summary.error() && (ignoring.is_none() || error < ignoring);
    let ahead = summary.rivals().into_iter().filter(|(_, error)| is_ahead(*error));
    let loses = |(name, theirs): (&str, Option<f64>)| {
        let way = match name {
            "no-change" => "repeating the last label",
            "majority" => "always the commonest label",
            _ => "always the mean of the labels",
        };
        let spell = if summary.task() == Task::Regression { quantity } else { percent };
        let (own, theirs) = (spell(summary.error()), spell(theirs));
        format!("the model loses to {name} ({way}): it errs {own} against {theirs}")
    };
    let mut warnings: Vec<String> = ahead.map(loses).collect();
    if summary.task() == Task::Binary && (*positives == 0 || positives == rows) {
        let class = if *positives == 0 { "negative" } else { "positive" };
        let labelled_share = *rows as f64 / (rows + summary.unlabelled_rows) as f64;
        warnings.push(if labelled_share < FEW_LABELS {
            format!(
                "every label was {class}; if only that class is ever reported, give the other with \
                 --wait and --default-label"
            )
        } else {
            format!("every label was {class}; check --label and --positive")
        });
    }
    warnings
}

fn arrival_warnings(Summary { arrivals, .. }: &Summary) -> impl Iterator<Item = String> {
    let warnings = [
        (
            arrivals.out_of_order,
            "row",
            "came out of order; the clock stood still, so sort by time if you can",
        ),
        (
            arrivals.evicted_rows,
            "row",
            "stopped waiting for lack of room; raise --max-waiting, or set --wait",
        ),
        (arrivals.undated_labels, "label", "had no label time, and went unlearned"),
    ];
    let happened = warnings.into_iter().filter(|(count, ..)| *count > 0);
    happened.map(|(count, noun, what)| format!("{} {what}", counted(count, noun)))
}
