//! Changes in plain words.

use std::fmt;

use drift_detect::ChangeKind;
use report::words::{count, counted};

use super::{Change, ColumnChange};

const CLAUSES_SHOWN: usize = 3;
const MOST_CHARACTERS: usize = 60;

fn quoted(text: &str) -> String {
    format!("`{}`", text.escape_debug().take(MOST_CHARACTERS).collect::<String>())
}

fn share(value: f64) -> String {
    let is_near_end = |gap: f64| gap > 0.0 && gap < 0.095;
    format!("{:.*}%", usize::from(is_near_end(value) || is_near_end(1.0 - value)), 100.0 * value)
}

/// Two figures, with the digits that tell them apart.
fn pair(figures: [f64; 2]) -> [String; 2] {
    let gap = (figures[1] - figures[0]).abs();
    let decimals = (1.0 - gap.log10().floor()).clamp(0.0, 7.0) as usize;
    figures.map(|figure| match format!("{figure:.decimals$}") {
        _ if !(1e-6..1e12).contains(&gap) => format!("{figure:.3e}"),
        _ if decimals == 0 && figure >= 0.0 => count(figure.round() as u64),
        text if text.parse() == Ok(0.0) => "0".to_owned(),
        text => text,
    })
}

impl fmt::Display for ColumnChange {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let column = match &self.category {
            Some(category) => format!("{} in {}", quoted(category), quoted(&self.column)),
            None => quoted(&self.column),
        };
        let (subject, [before, after]) = match self.kind {
            ChangeKind::Missing => ("the share missing in", [self.before, self.after].map(share)),
            ChangeKind::Share => ("the share of", [self.before, self.after].map(share)),
            ChangeKind::Mean => ("the mean of", pair([self.before, self.after])),
            ChangeKind::Spread => ("the spread of", pair([self.before, self.after])),
            ChangeKind::Reversed => return write!(out, "the effect of {column} reversed"),
            ChangeKind::Stronger => return write!(out, "the effect of {column} grew"),
            ChangeKind::Weaker => return write!(out, "the effect of {column} shrank"),
            ChangeKind::Reshaped => return write!(out, "the effect of {column} changed shape"),
            _ => return write!(out, "the mix of values in {column} changed"),
        };
        let way = if self.after > self.before { "rose" } else { "fell" };
        write!(out, "{subject} {column} {way} from {before} to {after}")?;
        self.until_row.map_or(Ok(()), |row| write!(out, ", in steps until row {}", count(row)))
    }
}

impl Change {
    /// Where it happened, such as `row 1,500 (2025-03-01 09:30:00)`.
    pub(crate) fn place(&self) -> String {
        let row = match self.row {
            0 => "the start".to_owned(),
            row => format!("row {}", count(row)),
        };
        self.time.map_or_else(|| row.clone(), |time| format!("{row} ({})", time.to_the_second()))
    }
}

impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut clauses: Vec<_> =
            self.columns().take(CLAUSES_SHOWN).map(ToString::to_string).collect();
        let more = self.columns().count() - clauses.len();
        clauses
            .extend((more > 0).then(|| format!("{} changed", counted(more as u64, "more column"))));
        write!(out, "near {}, {}", self.place(), clauses.join("; "))
    }
}
