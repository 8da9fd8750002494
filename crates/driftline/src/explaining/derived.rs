//! What a model has found in its table, in the user's own names.

use featurizer::{Column, Meaning};
use report::words::counted;
use serde::Serialize;
use stream_core::{Derived, Measure};
use stream_io::Origin;

use super::Scorer;
use crate::Model;

/// How a model reads a column, beyond its values as they stand.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Treatment {
    /// Its name in the input.
    pub column: String,
    /// What a column of whole numbers was taken for, unless that is a plain quantity: `code`, or
    /// `code and quantity`.
    pub taken_for: Option<&'static str>,
    /// What is measured of the entities that it names, such as `rows in the last hour`.
    pub activity: Vec<String>,
}

fn duration(seconds: f64) -> String {
    let units = [("day", 86_400.0), ("hour", 3600.0), ("minute", 60.0)];
    let unit = units.into_iter().find(|(_, length)| seconds >= 2.0 * length);
    let (name, length) = unit.unwrap_or(("second", 1.0));
    counted((seconds / length).round() as u64, name)
}

impl Scorer<'_> {
    /// Where a column's own features come from.
    pub fn origin_of(&self, column: Column) -> Option<Origin> {
        match column {
            Column::Number(index) => {
                let date = self.schema.column_of_distance(index).map(Origin::Column);
                date.or_else(|| Some(self.schema.origin(index)))
            }
            Column::Category(group) => self.schema.origin_of_group(group),
        }
    }

    pub fn name_of(&self, column: Column) -> String {
        self.origin_of(column).map_or_else(|| "?".to_owned(), |it| self.schema.column_of(it))
    }

    /// What a level of a measure says.
    pub fn reading(&self, meaning: Meaning) -> String {
        match meaning {
            Meaning::Gap(None) => "its first row".to_owned(),
            Meaning::Gap(Some(seconds)) => format!("{} since its last row", duration(seconds)),
            Meaning::Rows(span, rows) if rows < 0.5 => format!("no rows in the last {span}"),
            Meaning::Rows(span, rows) => {
                format!("about {} in the last {span}", counted(rows.round() as u64, "row"))
            }
            Meaning::Amount(column, deviations) => {
                let side = if deviations < 0.0 { "below" } else { "above" };
                format!(
                    "{} {:.1} deviations {side} its usual",
                    self.name_of(column),
                    deviations.abs()
                )
            }
        }
    }

    /// The column of entities that a measure is of, and what is measured.
    fn measure_name(&self, measure: Measure) -> Option<(String, String)> {
        let (column, meaning) = self.model.activity().meaning(measure, 1)?;
        let what = match meaning {
            Meaning::Gap(_) => "time since its last row".to_owned(),
            Meaning::Rows(span, _) => format!("rows in the last {span}"),
            Meaning::Amount(amount, _) => format!("{} against its usual", self.name_of(amount)),
        };
        Some((self.name_of(column), what))
    }
}

impl Model {
    pub(crate) fn scorer(&self) -> Scorer<'_> {
        Scorer {
            model: &self.prequential,
            schema: &self.schema,
            is_batch: false,
            has_activity: true,
        }
    }

    /// The columns that `auto` has taken for codes, or whose activity it reads.
    pub fn treatments(&self) -> Vec<Treatment> {
        let Some(found) = self.prequential.derivations() else { return Vec::new() };
        let of_code = |code: &stream_core::Code| Treatment {
            column: self.schema.column_of(self.schema.origin(code.feature)),
            taken_for: Some(if code.is_quantity { "code and quantity" } else { "code" }),
            activity: Vec::new(),
        };
        let (mut all, mut measures): (Vec<_>, _) =
            (found.codes.iter().map(of_code).collect(), found.measures.clone());
        measures.sort_unstable();
        for (column, what) in measures.into_iter().filter_map(|it| self.scorer().measure_name(it)) {
            match all.iter_mut().find(|it| it.column == column) {
                Some(known) => known.activity.push(what),
                None => all.push(Treatment { column, taken_for: None, activity: vec![what] }),
            }
        }
        all
    }

    pub(crate) fn derived_name(&self, derived: Derived) -> String {
        match derived {
            Derived::Code(index, value) => format!("{}={value}", self.schema.feature_name(index)),
            Derived::Bucket(index, bucket) => {
                format!("{}:#{bucket}", self.schema.feature_name(index))
            }
            Derived::Measure(measure) => self
                .scorer()
                .measure_name(measure)
                .map_or_else(String::new, |(column, what)| format!("{column}: {what}")),
        }
    }
}

impl Treatment {
    /// Headings and values that describe them to a person.
    pub fn lines(all: &[Self]) -> Vec<(String, String)> {
        let name = |it: &Self| format!("`{}`", it.column.escape_debug());
        let kinds = [("code", "codes"), ("code and quantity", "both codes and quantities")];
        let codes = kinds.into_iter().filter_map(|(kind, heading)| {
            let names: Vec<_> =
                all.iter().filter(|it| it.taken_for == Some(kind)).map(name).collect();
            (!names.is_empty())
                .then(|| (format!("whole numbers taken for {heading}"), names.join(", ")))
        });
        let active = all.iter().filter(|it| !it.activity.is_empty());
        let activity = active.map(|it| {
            (
                format!("activity of each {}", name(it)),
                it.activity.join(", ").escape_debug().to_string(),
            )
        });
        codes.chain(activity).collect()
    }
}
