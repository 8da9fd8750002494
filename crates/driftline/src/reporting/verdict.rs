//! Whether all is well, and the one reason that says so.

use report::words::{count, counted};
use serde::Serialize;
use stream_core::Task;

use super::Report;
use super::figures::{against_baseline, compared, rounded, share};
use super::segments::label_rate;
use crate::{Change, ColumnChange};

/// A model loses when its loss is this many times a baseline's. Its latest rows are fewer, and need more.
pub(super) const LOSES: f64 = 1.02;
const LOSES_LATELY: f64 = 1.1;
const WINS: f64 = 0.99;

/// How a model stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// It is not to be relied on as it is.
    Bad,
    /// Something needs a look.
    Watch,
    /// There are too few labels to say.
    Unknown,
    /// It beats its baselines.
    Good,
}

impl Level {
    /// As in JSON.
    pub fn name(self) -> &'static str {
        ["bad", "watch", "unknown", "good"][self as usize]
    }
}

/// The first thing to know of a run or of a served model.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// How grave it is.
    pub level: Level,
    /// A few words.
    pub headline: &'static str,
    /// A sentence or two, with the figures.
    pub reason: String,
}

impl Verdict {
    /// For the front ends, which know of troubles that a report does not.
    pub fn new(level: Level, headline: &'static str, reason: String) -> Self {
        Self { level, headline, reason }
    }
}

fn sentence(clause: impl ToString) -> String {
    let mut text = clause.to_string() + ".";
    text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    text
}

impl Report {
    /// Of equally grave troubles, one with a column comes before the scores, which it may explain.
    pub fn verdict(&self) -> Verdict {
        let leak = || {
            let reason = sentence(self.leaks.first()?.warning().worded(self.wording));
            Some(Verdict::new(Level::Watch, "A column may give the label away", reason))
        };
        let scores = self.on_scores();
        let trouble = self.on_familiarity().or_else(|| self.on_changes()).or_else(leak);
        let Some(trouble) = trouble else { return scores };
        let mut both = [trouble, scores];
        both.sort_by_key(|own| own.level);
        let [mut first, second] = both;
        if self.can_be_judged() {
            first.reason += &format!(" {}", second.reason);
        }
        first
    }

    fn on_familiarity(&self) -> Option<Verdict> {
        let own = self.familiarity.as_ref()?;
        let gravest = own.columns.first().or(own.predictions.as_ref())?;
        let reason = format!("Beside the rows that the model learned from, {gravest}.");
        if gravest.has_gone_missing() {
            return Some(Verdict::new(Level::Bad, "A column has gone missing", reason));
        }
        (!self.can_be_judged())
            .then(|| Verdict::new(Level::Watch, "These rows are unfamiliar", reason))
    }

    /// The gravest change in a column that is neither taken back nor a return, with where it began.
    pub(super) fn gravest_change(&self) -> Option<(&Change, &ColumnChange)> {
        let changes = self.changes.as_deref()?;
        let standing = changes.iter().enumerate().flat_map(|(at, change)| {
            let later = move || changes[at + 1..].iter().flat_map(Change::columns);
            let earlier = move || changes[..at].iter().flat_map(Change::columns);
            let stands = move |own: &&ColumnChange| {
                !later().any(|it| own.is_undone_by(it)) && !earlier().any(|it| it.is_undone_by(own))
            };
            change.columns().filter(stands).map(move |own| (change, own))
        });
        standing.max_by(|a, b| a.1.gravity().total_cmp(&b.1.gravity()))
    }

    fn on_changes(&self) -> Option<Verdict> {
        let (change, own) = self.gravest_change()?;
        let others = change.columns().filter(|other| other.has_gone_missing() && *other != own);
        let clauses: Vec<_> =
            [own].into_iter().chain(others).take(3).map(|it| it.to_string()).collect();
        let reason = sentence(format!("near {}, {}", change.place(), clauses.join("; ")));
        if own.has_gone_missing() {
            return Some(Verdict::new(Level::Bad, "A column has gone missing", reason));
        }
        // What has held for most of the run is how things now are.
        let is_news = 3 * change.row >= self.summary.rows + self.summary.unlabelled_rows;
        (own.gravity() >= ColumnChange::GRAVE && is_news)
            .then(|| Verdict::new(Level::Watch, "The data has changed sharply", reason))
    }

    /// Over the whole run: the model's loss, the least of its baselines', and that one's name.
    pub(super) fn losses(&self) -> Option<([f64; 2], &'static str)> {
        let summary = &self.summary;
        if summary.task() == Task::Binary {
            return Some(([summary.log_loss?, self.health.constant_log_loss?], "a constant"));
        }
        let baselines = summary.baselines().into_iter().chain([("median", self.health.median_mae)]);
        let known = baselines.filter_map(|(name, loss)| Some((name, loss?)));
        let (name, least) = known.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let name = match name {
            "no-change" => "repeating the last label",
            "majority" => "the commonest label",
            "mean" => "the mean label",
            _ => "the median label",
        };
        Some(([summary.error()?, least], name))
    }

    /// The same two for the latest rows whose labels have come.
    pub(super) fn latest_losses(&self) -> Option<[f64; 2]> {
        Some(self.latest?.sums.losses(self.summary.task(), label_rate(&self.summary)))
    }

    /// Such as `rows 8,001 to 9,000`.
    pub(super) fn latest_place(&self) -> Option<String> {
        self.latest.map(|own| format!("rows {} to {}", count(own.first_row), count(own.last_row())))
    }

    /// A baseline that beats the model by a measure that [`losses`](Self::losses) leaves out.
    fn other_defeat(&self) -> Option<String> {
        let summary = &self.summary;
        let (own, theirs, clause): (_, _, fn([String; 2]) -> String) = match summary.task() {
            Task::Multiclass => (summary.log_loss?, self.health.constant_log_loss?, |[a, b]| {
                format!("its log loss is {a}, against {b} for a constant")
            }),
            Task::Binary if !self.goes_by_yeses() => {
                (summary.error()?, summary.no_change.error_rate?, |[a, b]| {
                    format!("its error is {a}, against {b} for repeating the last label")
                })
            }
            _ => return None,
        };
        let spell = if summary.task() == Task::Binary { share } else { rounded };
        (own > LOSES * theirs).then(|| clause([own, theirs].map(spell)))
    }

    fn on_scores(&self) -> Verdict {
        let (task, rows) = (self.summary.task(), self.summary.rows);
        let Some(([own, theirs], baseline)) = self.losses().filter(|_| self.can_be_judged()) else {
            return self.without_scores();
        };
        let (name, _, spell) = super::figures::loss_of(task);
        let (labelled, [a, b]) = (counted(rows, "labelled row"), [own, theirs].map(spell));
        let whole = format!("Over {labelled}, its {name} is {a}, against {b} for {baseline}");
        let lately = self.latest_losses().zip(self.latest_place()).map(|(losses, place)| {
            (
                losses[0] / losses[1],
                format!("On the latest, {place}, {}.", against_baseline(task, losses)),
            )
        });
        let defeat = (own > LOSES * theirs).then(|| whole.clone());
        let defeat = defeat.or_else(|| Some(format!("Over {labelled}, {}", self.other_defeat()?)));
        let (level, headline, reason) = match (defeat, lately) {
            (Some(defeat), Some((ratio, lately))) if ratio < WINS && own > LOSES * theirs => (
                Level::Watch,
                "Behind a baseline over the whole run",
                format!("{defeat}. {lately}"),
            ),
            (Some(defeat), _) => (Level::Bad, "Worse than having no model", defeat + "."),
            (_, Some((ratio, lately))) if ratio > LOSES_LATELY => {
                (Level::Bad, "It has fallen behind its baseline", format!("{lately} {whole}."))
            }
            _ if own > WINS * theirs => {
                (Level::Watch, "No better than having no model", whole + ".")
            }
            _ => {
                let mut reason = format!("{whole}: {}.", compared(own, theirs));
                let weakest = self.segments.iter().flatten().next();
                reason.extend(weakest.map(|own| format!(" But {own}.")));
                (Level::Good, "It beats its baselines", reason)
            }
        };
        Verdict::new(level, headline, reason)
    }

    fn without_scores(&self) -> Verdict {
        let (headline, mut reason) = match self.summary.rows {
            0 => ("No label yet", "Nothing can be scored until labels come.".to_owned()),
            rows => (
                "Too few labels to judge",
                format!(
                    "With {}, or so few of one class, the scores are mostly chance.",
                    counted(rows, "label")
                ),
            ),
        };
        if self.familiarity.is_some() {
            reason += " The rows and the predictions look like those that the model learned from.";
        }
        Verdict::new(Level::Unknown, headline, reason)
    }
}
