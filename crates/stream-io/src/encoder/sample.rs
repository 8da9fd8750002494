//! The first rows of a table in memory, from which its columns are judged as a file's are.

use super::Encoder;
use crate::error::{InputError, Result};
use crate::kind::Kind;
use crate::survey::{Heading, Survey};
use crate::{Schema, Value, number};

/// The first values of one column.
pub struct Sample {
    name: String,
    /// Nothing if the table declares the column to be categories.
    survey: Option<Survey>,
}

impl Sample {
    /// How many rows of a file decide its columns.
    pub const ROWS: usize = 1023;

    /// An empty sample.
    pub fn new(name: &str, is_categorical: bool) -> Self {
        Self { name: name.to_owned(), survey: (!is_categorical).then(Survey::default) }
    }

    /// Adds the next value.
    pub fn add(&mut self, value: Value<'_>) {
        self.survey.iter_mut().for_each(|survey| survey.add(value.into()));
    }
}

impl Encoder {
    /// Adds to `schema` the columns that it lacks. `has_times` says that times are given beside them.
    pub fn adopt(&self, samples: Vec<Sample>, has_times: bool, schema: &mut Schema) -> Result<()> {
        let is_first = schema.feature_count() == 0
            && schema.feature_columns().all(|name| number::index(name.as_bytes()).is_some());
        let mut added = Vec::new();
        for Sample { name, survey } in samples {
            let heading = match survey {
                Some(survey) => survey.into_heading(name),
                None => Heading::declared(name, Kind::Categorical),
            };
            let Heading { name, kind, .. } = &heading;
            let is_bare_number = number::index(name.as_bytes()).is_some()
                && matches!(kind, Kind::Numeric | Kind::Undecided);
            match self.declared.iter().find(|(declared, _)| declared == name) {
                _ if schema.knows(name) || is_bare_number => {}
                Some(&(_, kind)) => schema.declare(name, kind)?,
                None => {
                    schema.add_surveyed(&heading);
                    schema.warnings.extend(heading.warning());
                }
            }
            if let Some(at) = schema.columns.position(name.as_bytes()) {
                schema.take_date_order(at, &heading);
                added.extend(heading.survey.map(|survey| (at, survey)));
            }
        }
        if is_first {
            let surveys = added.iter().filter(|_| !has_times).map(|(at, survey)| (*at, survey));
            let warning = schema.find_clock(surveys);
            schema.warn_of_dates(warning, has_times);
            if let Some(fault) = schema.fault_in_crosses(&schema.crosses).filter(|_| !has_times) {
                return Err(InputError::new(fault));
            }
        }
        Ok(())
    }
}
