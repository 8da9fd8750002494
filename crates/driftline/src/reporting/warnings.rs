//! What would make the figures of a report easy to misread.

use eval::{Arrivals, REMEMBERED_IDS, Summary};
use report::words::{count, counted, percent, quantity};
use stream_core::{Message, Task, message};

use super::verdict::LOSES;
use super::{Leak, Report, class_name, decisions, quoted};
use crate::Familiarity;

/// With fewer labels than this share of the rows, most labels have not come yet or never will.
const FEW_LABELS: f64 = 0.5;
const ROWS_OF_A_COMMON_CLASS: u64 = 10;
const ROWS_TO_JUDGE_COVERAGE: u64 = 500;
const COVERAGE_SLACK: f64 = 0.05;

impl Report {
    /// What would make the figures easy to misread.
    pub fn warnings(&self) -> Vec<String> {
        let rarity = self.rarity_advice().filter(|_| self.policy().is_none());
        let leaks = self.leaks.iter().map(Leak::warning);
        let all = leaks.chain(self.loss_to_a_constant()).chain(rarity).chain(self.other_warnings());
        self.warnings_of_rows().into_iter().chain(all.map(|it| it.worded(self.wording))).collect()
    }

    /// Those of them that need no label.
    pub fn warnings_of_rows(&self) -> Vec<String> {
        self.familiarity.iter().flat_map(Familiarity::warnings).collect()
    }

    fn loss_to_a_constant(&self) -> Option<Message> {
        let (own, theirs, name, constant) = match self.summary.task() {
            Task::Regression => {
                (self.summary.error()?, self.health.median_mae?, "MAE", "always the median label")
            }
            _ => (self.summary.log_loss?, self.health.constant_log_loss?, "log loss", "a constant"),
        };
        (self.can_be_judged() && own > LOSES * theirs).then(|| {
            let [own, theirs] = [own, theirs].map(|loss| quantity(Some(loss)));
            format!("the model loses to {constant}: its {name} is {own} against {theirs}").into()
        })
    }

    /// All but those that a page has in its verdict or its first sentences.
    pub(super) fn other_warnings(&self) -> Vec<Message> {
        let mut warnings = score_warnings(&self.summary, self.has_both_classes);
        warnings.extend(self.cost_warning().map(Message::from));
        warnings.extend(
            self.coverage_warning().or_else(|| self.lone_class_warning()).map(Message::from),
        );
        warnings.extend(arrival_warnings(&self.summary, &self.unmatched_ids));
        warnings.extend((!self.lost_labels.is_empty()).then(|| {
            message!(
                "these figures leave out the rows labelled {}, which is read as missing[; \
                 {--missing} sets those words]",
                self.lost_labels.join(" or ")
            )
        }));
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

fn score_warnings(summary: &Summary, has_both_classes: bool) -> Vec<Message> {
    let Summary { rows, positives, .. } = summary;
    if *rows == 0 {
        if summary.arrivals.repeated_rows + summary.arrivals.duplicate_labels > 0 {
            return Vec::new();
        }
        return vec!["no row had a label, so nothing was learned or scored".into()];
    }
    // Of a rare class, a baseline's error rate counts only if it is below that of ignoring it.
    let ignoring = summary.majority.error_rate.filter(|_| decisions::rare_class(summary).is_some());
    let is_ahead =
        |error: Option<f64>| error < summary.error() && (ignoring.is_none() || error < ignoring);
    let ahead = summary.baselines().into_iter().filter(|(_, error)| is_ahead(*error));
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
    let mut warnings: Vec<Message> = ahead.map(loses).map(Message::from).collect();
    if summary.task() == Task::Binary && !has_both_classes && (*positives == 0 || positives == rows)
    {
        let class = if *positives == 0 { "negative" } else { "positive" };
        let labelled_share = *rows as f64 / (rows + summary.unlabelled_rows) as f64;
        warnings.push(if labelled_share < FEW_LABELS {
            message!(
                "every label was {}; if only that class is ever reported, give the other with \
                 {--wait} and {--default-label}",
                class
            )
        } else {
            message!("every label was {}; check [{--label} and ]{--positive}", class)
        });
    }
    warnings
}

/// Each warning whose count is not 0, after that count and its noun.
fn counted_warnings<const N: usize>(
    all: [(u64, &str, Message); N],
) -> impl Iterator<Item = Message> {
    let happened = all.into_iter().filter(|(count, ..)| *count > 0);
    happened.map(|(count, noun, what)| message!("{} {}", counted(count, noun), what))
}

pub(super) fn arrival_warnings(
    Summary { arrivals, .. }: &Summary,
    unmatched_ids: &[String],
) -> impl Iterator<Item = Message> {
    let warnings = counted_warnings([
        (arrivals.out_of_order, "row", "came out of order, and the clock did not go back".into()),
        (
            arrivals.evicted_rows,
            "row",
            message!("stopped waiting for lack of room; raise {--max-waiting}, or set {--wait}"),
        ),
        (arrivals.undated_labels, "label", "had no label time, and went unlearned".into()),
    ]);
    warnings.chain(id_warnings(arrivals, unmatched_ids))
}

/// What was wrong with ids and times. `unmatched_ids` are some of the outcomes that had no row.
pub(crate) fn id_warnings(
    arrivals: &Arrivals,
    unmatched_ids: &[String],
) -> impl Iterator<Item = Message> {
    let examples: Vec<_> = unmatched_ids.iter().map(|id| quoted(id)).collect();
    let went_back = format!(
        "went back further than the {} ids that a model remembers",
        count(REMEMBERED_IDS as u64)
    );
    counted_warnings([
        (
            if examples.is_empty() { 0 } else { arrivals.unmatched_labels },
            "outcome",
            message!(
                "matched no row, such as {}; check that both tables write their ids alike",
                examples.join(", ")
            ),
        ),
        (
            arrivals.stray_times,
            "event",
            "had a time far ahead of the others, which the clock did not follow".into(),
        ),
        (
            arrivals.reused_ids,
            "row",
            message!(
                "had the id of another row, and counted as new; an id should name one row[, and \
                 lines that are the labels of earlier ones need {--join}]"
            ),
        ),
        (
            arrivals.forgotten_rows,
            "row",
            format!("{went_back}, and got new answers without being learned or scored").into(),
        ),
        (
            arrivals.relearned_rows,
            "row",
            format!("or so {went_back}, and with no clock to show it, were learned again").into(),
        ),
    ])
}
