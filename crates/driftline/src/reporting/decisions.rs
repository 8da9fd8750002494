//! The yeses and noes: how they were decided, what they cost, and what other thresholds would do.

use eval::{CurvePoint, Decisions, OperatingPoint, Outcomes, Policy, Summary};
use report::words::{count, counted, decimal, percent, quantity};
use report::{Axis, Chart, Page, Series, Table};
use stream_core::{Message, message};

use super::Report;
use super::figures::to_digits;

/// With a smaller share of one class, never naming it has an error rate that looks good.
const RARE: f64 = 0.1;
/// The table has the thresholds that come nearest to saying yes to these shares of the rows.
const ALERT_RATES: [f64; 10] = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 0.8];
/// A rounder threshold is preferred to a nearer one, within this factor of the share.
const NEAR: f64 = 1.15;
/// The precision of fewer yeses is mostly chance.
const LEAST_YESES: u64 = 10;

/// A window of a chart over time is to have this many of the rarer class.
const LEAST_IN_WINDOW: u64 = 50;
const MOST_WINDOWS: u64 = 60;

/// The share of the labels that were a yes, if the task is binary and both classes came.
pub(super) fn base_rate(summary: &Summary) -> Option<f64> {
    let Summary { rows, positives, .. } = *summary;
    (0 < positives && positives < rows).then(|| positives as f64 / rows as f64)
}

/// The class that is so rare that the error rate misleads, if one is.
pub(super) fn rare_class(summary: &Summary) -> Option<bool> {
    base_rate(summary).filter(|share| share.min(1.0 - share) < RARE).map(|share| share < RARE)
}

/// Says so, up to the remedy.
pub(super) fn rarity(summary: &Summary) -> Option<String> {
    let (share, is_positive) = (base_rate(summary)?, rare_class(summary)?);
    let (class, answer) = if is_positive { ("positive", "no") } else { ("negative", "yes") };
    let share = percent(Some(share.min(1.0 - share)));
    Some(format!(
        "only {share} of the labels are {class}, so the error rate misleads: always saying \
         {answer} errs just {share}"
    ))
}

/// A number that the user gave or may type, without the noise of arithmetic.
pub(super) fn plain(number: f64) -> String {
    to_digits(number, 15)
}

/// A total, which has no decimals if the costs have none.
pub(super) fn amount(cost: f64) -> String {
    if cost.fract() == 0.0 && cost < 1e12 { count(cost as u64) } else { quantity(Some(cost)) }
}

/// When a model says yes, in words that follow "it says yes".
pub fn policy_line(policy: Option<Policy>, threshold: f64) -> String {
    let is_given = matches!(policy, Some(Policy::Threshold(_)));
    let threshold = if is_given { plain(threshold) } else { to_digits(threshold, 3) };
    match (policy.and_then(Policy::costs), policy.and_then(Policy::alert_rate)) {
        (Some(costs), _) => {
            let [false_positive, false_negative] = costs.map(plain);
            format!(
                "above a probability of {threshold}, as a false positive costs {false_positive} \
                 and a false negative {false_negative}"
            )
        }
        (_, Some(share)) => format!(
            "to {}% of the rows, lately those above a probability of about {threshold}",
            plain(100.0 * share)
        ),
        _ => format!("above a probability of {threshold}"),
    }
}

/// The answer that is cheaper to give always, with its cost, if there are costs.
pub(super) fn cheaper_constant(decisions: &Decisions) -> Option<(&'static str, f64)> {
    let costs = decisions.policy?.costs()?;
    let [yes, no] = [true, false].map(|answer| decisions.outcomes.always(answer).cost(costs));
    Some(if yes < no { ("yes", yes) } else { ("no", no) })
}

impl Report {
    pub(super) fn policy(&self) -> Option<Policy> {
        self.summary.decisions?.policy
    }

    /// Whether the yeses matter, and the error rate does not.
    pub(super) fn goes_by_yeses(&self) -> bool {
        self.policy().is_some() || rare_class(&self.summary) == Some(true)
    }

    /// Names the rows that were decided by another rule, if any were.
    pub(super) fn earlier_policies(&self) -> Option<String> {
        let rows = Some(self.rows_of_earlier_policies).filter(|&rows| rows > 0)?;
        Some(format!("the first {}, as decided under earlier settings", counted(rows, "row")))
    }

    pub(super) fn costs(&self) -> Option<[f64; 2]> {
        self.policy()?.costs()
    }

    /// What to go by, if one class is rare. Until a policy is chosen, it is a warning.
    pub(super) fn rarity_advice(&self) -> Option<Message> {
        let summary = &self.summary;
        let instead = match (rare_class(summary)?, self.policy()) {
            (_, Some(Policy::Costs { .. })) => "the cost".into(),
            (false, _) => {
                message!("the AUC, or make the rare class the positive one with {--positive}")
            }
            (true, Some(_)) => "precision and recall".into(),
            (true, None) => message!(
                "the precision-recall AUC, which is {} where guessing gets {}, and set the \
                 decision threshold with {--cost-fp} and {--cost-fn}, {--alert-rate} or \
                 {--threshold}",
                decimal(summary.pr_auc),
                decimal(base_rate(summary))
            ),
        };
        Some(message!("{}. Go by {}", rarity(summary)?, instead))
    }

    pub(super) fn cost_warning(&self) -> Option<String> {
        let decisions = self.summary.decisions?;
        let (own, (answer, theirs)) = (decisions.cost()?, cheaper_constant(&decisions)?);
        (own > theirs).then(|| {
            let [own, theirs] = [own, theirs].map(amount);
            format!("the model loses to always saying {answer}: it costs {own} against {theirs}")
        })
    }

    /// The answers that a policy served, beside the two that never change.
    pub(super) fn decision_table(&self) -> Option<Table> {
        let decisions = self.summary.decisions.filter(|own| own.policy.is_some())?;
        let served = decisions.outcomes;
        let mut table = Table::new(["", "model", "always yes", "always no"]);
        let shares = [decisions.alert_rate(), Some(1.0), Some(0.0)].map(percent);
        table.push(["share of yeses".to_owned()].into_iter().chain(shares));
        let mut row = |name: &str, cell: &dyn Fn(Outcomes) -> String| {
            let cells = [served, served.always(true), served.always(false)].map(cell);
            table.push([name.to_owned()].into_iter().chain(cells));
        };
        row("false positives", &|own| count(own.false_positives));
        row("false negatives", &|own| count(own.false_negatives));
        row("precision", &|own| percent(own.precision()));
        row("recall", &|own| percent(own.recall()));
        if let Some(costs) = self.costs() {
            row("cost", &|own| amount(own.cost(costs)));
        }
        Some(table)
    }

    fn telling_points(&self) -> impl Iterator<Item = &OperatingPoint> {
        let has_both_classes = base_rate(&self.summary).is_some();
        let points = self.operating_points.iter();
        points.filter(move |point| has_both_classes && point.outcomes.yeses() >= LEAST_YESES)
    }

    /// In hindsight: the cheapest, or without costs the one of the highest F1.
    pub(super) fn best_point(&self) -> Option<&OperatingPoint> {
        let loss = |point: &&OperatingPoint| match self.costs() {
            Some(costs) => point.outcomes.cost(costs),
            None => -point.outcomes.f1().unwrap_or(0.0),
        };
        self.telling_points().min_by(|one, other| loss(one).total_cmp(&loss(other)))
    }

    /// A few thresholds to choose from, falling.
    pub(super) fn thresholds(&self) -> Vec<OperatingPoint> {
        let gap = |point: &OperatingPoint, share: f64| {
            let ratio = point.outcomes.alert_rate().unwrap_or(0.0) / share;
            ratio.max(ratio.recip())
        };
        let best = self.best_point();
        let nearest = |share: f64| {
            let merit = |point: &&OperatingPoint| {
                let gap = gap(point, share);
                let length = if Some(*point) == best { 0 } else { plain(point.threshold).len() };
                (if gap < NEAR { length } else { usize::MAX }, gap.to_bits())
            };
            self.telling_points().min_by_key(merit)
        };
        let mut points: Vec<_> =
            ALERT_RATES.into_iter().filter_map(nearest).chain(best).copied().collect();
        points.sort_by(|one, other| other.threshold.total_cmp(&one.threshold));
        points.dedup();
        points
    }

    pub(super) fn threshold_table(&self) -> Option<Table> {
        let (best, costs) = (self.best_point()?, self.costs());
        let (last, mark) = if costs.is_some() { ("cost", "cheapest") } else { ("F1", "best F1") };
        let mut table =
            Table::new(["threshold", "share of yeses", "precision", "recall", last, ""]);
        for point @ OperatingPoint { threshold, outcomes, .. } in self.thresholds() {
            let shares = [outcomes.alert_rate(), outcomes.precision(), outcomes.recall()];
            let score = costs.map_or(decimal(outcomes.f1()), |costs| amount(outcomes.cost(costs)));
            let mark = if point == *best { mark } else { "" };
            let cells = shares.map(percent).into_iter().chain([score, mark.to_owned()]);
            table.push([plain(threshold)].into_iter().chain(cells));
        }
        Some(table)
    }

    pub(super) fn add_decisions(&self, page: &mut Page) {
        let Some(table) = self.decision_table() else { return };
        let rule = policy_line(self.policy(), self.summary.threshold);
        let earlier = self.earlier_policies().map(|rows| format!(" The table includes {rows}."));
        let earlier = earlier.unwrap_or_default();
        page
            .paragraph(&format!(
                "The model says yes {rule}.{earlier} A false positive is a wrong yes, and a false negative \
                 is a positive that was missed."
            ))
            .table(&table);
    }

    /// For rare positives, or under a policy, this shows what the error over time cannot.
    pub(super) fn add_yeses_over_time(&self, page: &mut Page) {
        let Summary { rows, positives, curve, .. } = &self.summary;
        let windows = (*positives.min(&(rows - positives)) / LEAST_IN_WINDOW).min(MOST_WINDOWS);
        if !self.goes_by_yeses() || windows < 2 {
            return;
        }
        let strides = curve.windows();
        let length = strides.len().div_ceil(windows as usize);
        // Windows are counted back from the end, so that the latest is a whole one.
        let series = |name: &str, share: fn([f64; 3], f64) -> f64| {
            let point = |window: &[CurvePoint]| {
                let total =
                    |of: &dyn Fn(&CurvePoint) -> u64| window.iter().map(of).sum::<u64>() as f64;
                let counts =
                    [0, 1, 2].map(|kind| total(&|own| own.outcomes.unwrap_or_default()[kind]));
                let end = &window[length - 1];
                (self.position(end.row, end.time), 100.0 * share(counts, total(&|own| own.scored)))
            };
            Series::new(name, strides.rchunks_exact(length).rev().map(point))
        };
        let title = format!("In windows of {}", counted(length as u64 * curve.stride(), "row"));
        let chart = (self.chart_over_run(&title, Axis::new("%").including(0.0)))
            .line(series("precision", |[hits, false_alarms, _], _| hits / (hits + false_alarms)))
            .line(series("recall", |[hits, _, misses], _| hits / (hits + misses)))
            .line(series("share of yeses", |[hits, false_alarms, _], rows| {
                (hits + false_alarms) / rows
            }));
        page.subheading("Yeses over time").chart(chart);
    }

    pub(super) fn add_thresholds(&self, page: &mut Page) {
        let Some((table, decisions)) = self.threshold_table().zip(self.summary.decisions) else {
            return;
        };
        let place = |own: Outcomes| Some((100.0 * own.recall()?, 100.0 * own.precision()?));
        let all = decisions.outcomes.always(true);
        let curve = self.telling_points().map(|point| point.outcomes).chain([all]);
        let guessing = place(all).into_iter().flat_map(|(_, y)| [(0.0, y), (100.0, y)]);
        let x = Axis::new("recall: positives caught, %").range(0.0, 100.0);
        let chart =
            Chart::new("Precision against recall", x, Axis::new("precision, %").including(0.0))
                .line(Series::new("model", curve.filter_map(place)))
                .line(Series::new("guessing", guessing))
                .scatter(Series::new("as served", place(decisions.outcomes)));
        page.subheading("Choosing a threshold")
            .paragraph(
                "The model gives each row a probability, and says yes above a threshold. A lower \
                 one catches more of the positives (recall), and fewer of its yeses are right \
                 (precision). The table shows what each would have done over this whole run.",
            )
            .chart(chart)
            .table(&table);
    }
}
