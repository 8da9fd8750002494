//! What there is to say of a run: as text, JSON or a page.

mod changes;
mod class_figures;
mod decisions;
mod figures;
mod forecast_figures;
mod glance;
mod importance;
mod json;
mod leaks;
mod lines;
mod opening;
mod page;
mod rank_by;
mod ranking;
mod segments;
mod tables;
mod text;
mod verdict;
mod warnings;

use eval::{Cohort, Cohorts, Health, OperatingPoint, Scorecard, Summary, Sums, Timing};
use stream_core::{Class, Gauge, NamedOption, Task, Time, Wording};

pub use self::decisions::policy_line;
pub use self::leaks::Leak;
use self::lines::quoted;
pub use self::lines::{drift_line, gauge_lines, timing_line};
pub use self::rank_by::RankBy;
pub use self::ranking::{Comparison, Ranking};
pub use self::segments::Segment;
pub use self::verdict::{Level, Verdict};
pub(crate) use self::warnings::id_warnings;
use crate::{Change, Familiarity, Importance, Model, Treatment};

/// With fewer labels, or fewer of a rare class, the scores are mostly chance.
const ROWS_TO_JUDGE: u64 = 200;
const RARE_ROWS_TO_JUDGE: u64 = 20;

/// The name of a class, or its number if it has none, as in rows that a program has encoded.
fn class_name(names: &[String], class: Class) -> String {
    names.get(class as usize).cloned().unwrap_or_else(|| class.to_string())
}

/// The latest mature rows that fill the window and have enough of the rarer class, unless they are
/// most of the run.
fn latest(cohorts: &Cohorts, summary: &Summary) -> Option<Cohort> {
    let is_enough = |sums: &Sums| {
        let rarer = sums.labels.min(sums.rows - sums.labels);
        sums.rows >= summary.recent_rows as f64
            && (summary.task() != Task::Binary || rarer >= RARE_ROWS_TO_JUDGE as f64)
    };
    cohorts.latest(is_enough).filter(|own| 2.0 * own.sums.rows <= summary.rows as f64)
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
    /// The latest window beside a constant.
    health: Health,
    /// The rows that could not be read, and were passed over.
    pub skipped_rows: u64,
    /// The rows whose labels have not yet been learned.
    pub pending_rows: u64,
    /// The latest time of any event.
    pub clock: Option<Time>,
    /// The learner's readings.
    pub gauges: Vec<Gauge>,
    /// The names of a multiclass task's classes, by their numbers.
    pub class_names: Vec<String>,
    /// The share of labels that a regression's intervals were to hold.
    pub target_coverage: Option<f64>,
    /// The columns that may give the label away.
    pub leaks: Vec<Leak>,
    /// The columns that were taken for codes, or whose activity is read.
    pub treatments: Vec<Treatment>,
    /// What changed in the rows, the oldest first, if the engine watched for that.
    pub changes: Option<Vec<Change>>,
    /// The segments in which the model does badly, the worst first, if the engine watched for changes.
    pub segments: Option<Vec<Segment>>,
    /// Whether the rows look like those that the model had learned from. It is there in batch
    /// scoring, and in a trained model that watches for changes until it has 200 labels.
    pub familiarity: Option<Familiarity>,
    /// The scores by the rows' own places, and the latest rows whose labels have come.
    cohorts: Option<Cohorts>,
    latest: Option<Cohort>,
    /// The rows that were decided before the present policy.
    rows_of_earlier_policies: u64,
    /// The columns by how much they matter, if the engine's options asked for that.
    pub importance: Option<Vec<Importance>>,
    /// For binary classification, what a spread of thresholds would have made of the run, falling.
    /// They trace the precision-recall curve.
    pub operating_points: Vec<OperatingPoint>,
    /// The label's column and the positive class, each in backticks, if they are known.
    label: Option<String>,
    positive_class: Option<String>,
    /// Whether the model has had labels of both classes, in this run or before it.
    has_both_classes: bool,
    /// The labels that were read as missing, in backticks.
    lost_labels: Vec<String>,
    /// Some of the ids among outcomes that matched no row.
    pub(crate) unmatched_ids: Vec<String>,
    /// Whether the model learned nothing from the rows.
    is_batch: bool,
    input: Option<String>,
    timing: Timing,
    /// How labels come, unless that is at once.
    timing_line: Option<String>,
    /// Whether labels were taken as they really came, so that no option says when they do.
    is_live: bool,
    /// How its text names options.
    wording: Wording,
}

impl Report {
    pub(crate) fn new(
        model: &Model,
        scorecard: &Scorecard,
        input: Option<String>,
        skipped_rows: u64,
    ) -> Self {
        let (summary, review) = (model.prequential.summary(scorecard), scorecard.review());
        Self {
            segments: review.map(|review| Segment::all(review, &model.schema, &summary)),
            familiarity: None,
            latest: review.and_then(|review| latest(review.cohorts(), &summary)),
            cohorts: review.map(|review| review.cohorts().clone()),
            rows_of_earlier_policies: scorecard.rows_of_earlier_policies(),
            learner: model.recipe.to_string(),
            summary,
            health: scorecard.health(),
            operating_points: scorecard.operating_points(),
            label: model.schema.label_column().map(quoted),
            positive_class: model.schema.class_name(true).map(quoted),
            has_both_classes: [false, true].iter().all(|&it| model.schema.class_name(it).is_some()),
            lost_labels: model.schema.lost_labels().collect(),
            unmatched_ids: Vec::new(),
            is_batch: false,
            is_live: false,
            wording: NamedOption::as_flag,
            skipped_rows,
            pending_rows: model.prequential.rows_pending() as u64,
            clock: model.prequential.clock(),
            gauges: model.prequential.gauges(),
            leaks: model.leaks(),
            treatments: model.treatments(),
            changes: None,
            importance: None,
            input,
            timing: model.prequential.timing(),
            timing_line: (!lines::is_prompt(model)).then(|| timing_line(model)),
            class_names: model.schema.class_names().map(str::to_owned).collect(),
            target_coverage: model.prequential.coverage(),
        }
    }

    /// The same, with warnings and advice that name options this way.
    pub fn worded(self, wording: Wording) -> Self {
        Self { wording, ..self }
    }

    /// Whether there are enough labels, and of both classes, to go by the scores.
    pub(crate) fn can_be_judged(&self) -> bool {
        let Summary { rows, positives, .. } = self.summary;
        let has_rarer = positives.min(rows - positives) >= RARE_ROWS_TO_JUDGE;
        rows >= ROWS_TO_JUDGE && (self.summary.task() != Task::Binary || has_rarer)
    }

    pub(crate) fn live(self) -> Self {
        Self { is_live: true, ..self }
    }

    /// Without what only a model that is learning has.
    pub(crate) fn of_batch_scoring(self) -> Self {
        let clock = self.summary.curve.points().last().and_then(|point| point.time);
        Self {
            is_batch: true,
            clock,
            pending_rows: 0,
            gauges: Vec::new(),
            changes: None,
            timing_line: None,
            ..self
        }
    }
}
