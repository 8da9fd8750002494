//! The few sentences of a page's summary, for a reader who knows the data and not the manual.

use eval::{Outcomes, Summary};
use report::words::{count, counted};
use stream_core::{Message, Task, message};

use super::Report;
use super::decisions::{amount, base_rate, cheaper_constant, plain, rare_class};
use super::figures::{against_baseline, compared, rounded, share, to_digits};
use super::verdict::LOSES;

/// One loss is told from another when it is this many times as large.
const NOTABLY_MORE: f64 = 1.1;
/// A ranking is told from guessing when its AUC is above this.
const USEFUL_AUC: f64 = 0.55;

impl Report {
    /// How good the model is, against what, what changed and what to do: each heading with its
    /// sentences. One with nothing to say is left out.
    pub fn opening(&self) -> Vec<(&'static str, String)> {
        let parts = [
            ("How good", self.how_good()),
            ("Against what", self.against_what()),
            ("What changed", self.what_changed()),
            ("What to do", Some(self.what_to_do().worded(self.wording))),
        ];
        parts.into_iter().filter_map(|(heading, text)| Some((heading, text?))).collect()
    }

    fn how_good(&self) -> Option<String> {
        let (summary, error) = (&self.summary, self.summary.error()?);
        let label = self.label.as_deref().unwrap_or("the label");
        let subject = match &self.positive_class {
            Some(class) => format!("whether {label} is {class}"),
            None if summary.task() == Task::Binary => format!("whether {label} is positive"),
            None => label.to_owned(),
        };
        let rows = counted(summary.rows.saturating_sub(summary.blind_rows()), "row");
        let mut text =
            format!("The model predicted {subject} for {rows}, each before seeing its label.");
        if let Some(numbers) = &summary.regression {
            text += &format!(" It was off by {} on average.", rounded(error));
            text += &format!(
                " Each forecast came with a range, {} wide on average, that was meant to hold the \
                 outcome {} of the time and did so {} of the time.",
                rounded(numbers.width?),
                self.interval_name(),
                share(numbers.coverage?)
            );
        } else if self.goes_by_yeses() {
            text += &format!(
                " Of those, {} were positive.",
                share(summary.positives as f64 / summary.rows as f64)
            );
        } else {
            text += &format!(" It was wrong {} of the time.", share(error));
        }
        text.extend(self.how_yeses_went());
        Some(text)
    }

    fn how_yeses_went(&self) -> Option<String> {
        let decisions = self.summary.decisions?;
        let rule = match decisions.policy.and_then(|policy| policy.alert_rate()) {
            _ if self.earlier_policies().is_some() => {
                "Under the settings that each row met".to_owned()
            }
            Some(wanted) => format!("Asked to say yes to {}% of the rows", plain(100.0 * wanted)),
            None => {
                let why = if self.costs().is_some() { ", as your costs imply" } else { "" };
                format!(
                    "Saying yes above a probability of {}{why}",
                    to_digits(self.summary.threshold, 3)
                )
            }
        };
        let mut text = match decisions.outcomes.precision().zip(decisions.outcomes.recall()) {
            Some((precision, recall)) => format!(
                " {rule}, it flagged {} of the rows, was right about {} of those, and caught {} of \
                 the positives.",
                share(decisions.alert_rate()?),
                share(precision),
                share(recall)
            ),
            None if decisions.alerts == 0 => format!(" {rule}, it flagged no row at all."),
            None => String::new(),
        };
        text.extend(decisions.cost().map(|cost| format!(" Its mistakes cost {}.", amount(cost))));
        Some(text)
    }

    fn against_what(&self) -> Option<String> {
        let (summary, error) = (&self.summary, self.summary.error()?);
        if let Some(decisions) = summary.decisions.filter(|_| self.goes_by_yeses()) {
            let Some(costs) = self.costs() else {
                return self.against_guessing(decisions.outcomes);
            };
            let [yes, no] =
                [true, false].map(|answer| decisions.outcomes.always(answer).cost(costs));
            return Some(format!(
                "Always saying yes would have cost {}, and always saying no {}. Against the \
                 cheaper of the two, the model's cost is {}.",
                amount(yes),
                amount(no),
                compared(decisions.cost()?, yes.min(no))
            ));
        }
        let [(_, last), (_, usual)] = summary.baselines();
        let (last, usual) = (last?, usual?);
        let baselines = match summary.task() {
            Task::Regression => format!(
                "repeating the last known label was off by {}, and giving the average so far by {}",
                rounded(last),
                rounded(usual)
            ),
            _ => format!(
                "repeating the last known label was wrong {} of the time, and giving the commonest \
                 one {}",
                share(last),
                share(usual)
            ),
        };
        Some(format!(
            "Two rules need no model: {baselines}. Against the better of the two, the model's error \
             is {}.",
            compared(error, last.min(usual))
        ))
    }

    /// For a rare class, the model is judged at a threshold that suits it.
    fn against_guessing(&self, served: Outcomes) -> Option<String> {
        let base_rate = base_rate(&self.summary)?;
        let mut text =
            format!("Rows flagged at random would be positive {} of the time", share(base_rate));
        let best = self.best_point().filter(|_| self.policy().is_none());
        let outcomes = best.map_or(served, |point| point.outcomes);
        if let Some((precision, recall)) = outcomes.precision().zip(outcomes.recall()) {
            let times = rounded(precision / base_rate);
            text += &match best {
                Some(point) => format!(
                    ". Those above a probability of {} were positive {} of the time, which is \
                     {times} times as often, and included {} of the positives",
                    plain(point.threshold),
                    share(precision),
                    share(recall)
                ),
                None => format!(", and the model's were positive {times} times as often"),
            };
        }
        if rare_class(&self.summary) == Some(true) {
            text += &format!(
                ". Do not go by the error rate: always saying no catches nothing, and is wrong \
                 only {} of the time",
                share(base_rate)
            );
        }
        Some(text + ".")
    }

    fn what_changed(&self) -> Option<String> {
        let drifts = &self.summary.drifts;
        let latest = drifts.rows().pop().map(|row| match drifts.times().pop().flatten() {
            Some(time) => format!("{} (row {})", time.to_the_second(), count(row)),
            None => format!("row {}", count(row)),
        });
        let signals = match (drifts.count(), latest) {
            _ if self.is_batch => "The model learned nothing from these rows.".to_owned(),
            (_, None) => "The model noticed no drift (a sudden change in what predicts the label)."
                .to_owned(),
            (times, Some(latest)) => format!(
                "The model suspected a drift (a sudden change in what predicts the label) {} at \
                 {latest}. It adapts by itself, and needs no retraining.",
                if times == 1 {
                    "once,".to_owned()
                } else {
                    format!("{} times, most recently", count(times))
                }
            ),
        };
        let sentences = [self.worst_change(), Some(signals), self.lately()];
        self.summary.error().map(|_| sentences.into_iter().flatten().collect())
    }

    fn worst_change(&self) -> Option<String> {
        let all = self.changes.as_ref()?.len() as u64;
        let found =
            format!("{} {}", counted(all, "lasting change"), if all == 1 { "was" } else { "were" });
        Some(match self.gravest_change() {
            None if all > 0 => format!("{found} found, which took each other back. "),
            None => "No column changed for good, in its values or in its effect. ".to_owned(),
            Some((change, own)) => {
                let which = if all == 1 { ":" } else { ". The largest that still holds:" };
                format!("{found} found{which} near {}, {own}. ", change.place())
            }
        })
    }

    /// The latest rows, with a baseline to show whether they were just harder.
    fn lately(&self) -> Option<String> {
        let losses = against_baseline(self.summary.task(), self.latest_losses()?);
        Some(format!(" On {}, the latest whose labels have come, {losses}.", self.latest_place()?))
    }

    fn what_to_do(&self) -> Message {
        match self.obstacle() {
            Some(obstacle) => obstacle,
            None if self.timing_line.is_some() || self.is_batch || self.is_live => self.next_step(),
            None => message!(
                "{} These figures assume that each label is known before the next row. If yours \
                 come later, say when with {--delay} or {--label-time}, or the figures will \
                 flatter the model.",
                self.next_step()
            ),
        }
    }

    /// Why the scores cannot be gone by, or the model is of no use.
    fn obstacle(&self) -> Option<Message> {
        let summary @ Summary { rows, positives, .. } = &self.summary;
        let fewest = (summary.task() == Task::Binary).then(|| *positives.min(&(rows - positives)));
        let is_beaten = match self.goes_by_yeses() || rare_class(summary).is_some() {
            true => summary.auc < Some(USEFUL_AUC),
            false => summary.baselines().iter().any(|(_, error)| *error <= summary.error()),
        };
        let is_beaten = is_beaten || self.losses().is_some_and(|([own, it], _)| own > LOSES * it);
        Some(if *rows == 0 {
            message!(
                "No row has had a label, so nothing has been learned or scored. Send the labels[, \
                 or name their column with {--label}]."
            )
        } else if fewest == Some(0) {
            "Every label was the same, so there is nothing to tell apart yet. Check the labels \
             before you go by any figure here."
                .into()
        } else if !self.can_be_judged() {
            "Give it more rows. With so few labels, or so few of one class, these figures are \
             mostly chance."
                .into()
        } else if is_beaten && self.is_batch {
            "Do not rely on this model for such rows. Let it learn from some with `driftline run \
             --load`."
                .into()
        } else if is_beaten {
            "Do not rely on this model yet, as it does no better than having none. Add columns \
             that bear on the label, or see whether another learner does better with `driftline \
             compare`."
                .into()
        } else {
            return None;
        })
    }

    fn next_step(&self) -> Message {
        let has_fallen_behind =
            self.latest_losses().is_some_and(|[own, baseline]| own > NOTABLY_MORE * baseline);
        match (self.summary.task(), self.policy()) {
            (_, Some(_)) if self.costs().is_some() => self.cost_advice().unwrap_or_default(),
            (_, Some(_)) => {
                "If that is too many false alarms or too many misses, the table of thresholds \
                 below shows what you would get for more yeses or fewer.".into()
            }
            _ if self.goes_by_yeses() => {
                message!(
                    "Choose when to say yes, as 0.5 seldom suits rare positives. Give what a false \
                     alarm and a miss cost you with {--cost-fp} and {--cost-fn}, or the share of \
                     rows that you can follow up with {--alert-rate}, or set {--threshold} from \
                     the table below.")
            }
            _ if has_fallen_behind => {
                "Look at the latest rows, on which the model has fallen behind a rule that needs \
                 none. A column may have changed its meaning or gone missing.".into()
            }
            (Task::Binary, _) => {
                message!(
                    "If a miss and a false alarm do not cost you the same, give their costs with \
                     {--cost-fn} and {--cost-fp}, or set {--threshold} from the table below.")
            }
            (Task::Multiclass, _) => {
                "See below which classes it mixes up. A column that tells those apart would help most.".into()
            }
            (Task::Regression, _) => {
                message!(
                    "Plan with each forecast's range, and not its single number. For a range that \
                     holds more outcomes or a narrower one, set {--coverage}.")
            }
        }
    }

    fn cost_advice(&self) -> Option<Message> {
        let decisions = self.summary.decisions?;
        let (cost, (answer, constant)) = (decisions.cost()?, cheaper_constant(&decisions)?);
        let best = self.best_point().zip(self.costs());
        let best = best.map(|(point, costs)| (point.threshold, point.outcomes.cost(costs)));
        Some(match best.filter(|&(_, least)| cost > NOTABLY_MORE * least && least < constant) {
            Some((threshold, least)) => message!(
                "Try {--threshold {}} in place of the costs: in hindsight it would have cost {}, \
                 as this learner's probabilities run too high or too low.",
                plain(threshold),
                amount(least)
            ),
            None if cost >= constant => {
                message!("At these costs the model saves nothing yet: always say {}.", answer)
            }
            None => {
                "Keep these costs: even in hindsight, no threshold would have been much cheaper."
                    .into()
            }
        })
    }
}
