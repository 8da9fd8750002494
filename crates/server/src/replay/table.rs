//! A table's cells, as they were before its reader made features of them.

use std::collections::HashMap;

use driftline::io::{Input, ReadOptions, Reader, Schema, Value};
use driftline::{Batch, Event, Row, Task, TimingOptions};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::json;
use stream_io::Deriving;

use crate::error::Error;
use crate::process::note;
use crate::settings::Settings;

pub struct Table {
    /// Those of a model that reads its rows as `run` would.
    pub settings: Settings,
    reader: Reader,
    has_clock: bool,
    /// Each name, and what it is in a row that has no feature from it.
    columns: Vec<(String, Absent)>,
    places: HashMap<String, usize>,
    /// For each feature, the place of its column and its category. The clock's have none.
    origins: Vec<Option<(usize, Option<String>)>>,
    classes: Vec<serde_json::Value>,
}

#[derive(Clone, Copy, PartialEq)]
enum Absent {
    Zero,
    Missing,
    /// Left out, as in a sparse row.
    Unsaid,
}

impl Table {
    pub fn open(input: &Input, read: &ReadOptions, timing: &TimingOptions) -> Result<Self, Error> {
        let mut read = read.clone();
        (read.infers_task, read.default_label) = (true, timing.default_label.clone());
        let (cross, hash_bits) = (std::mem::take(&mut read.cross), read.hash_bits.take());
        let mut dates = Vec::new();
        // A pipe cannot be read twice, so its text and its clock must be named.
        if input.is_stored() {
            let schema = Reader::open(input, &read, None).map_err(Error::of)?.schema();
            (read.text, read.time) =
                (schema.options().text, schema.time_column().map(str::to_owned));
            // A server trusts later dates, which is safe only if the file says when labels come.
            if read.join || read.label_time.is_some() {
                dates.extend(schema.inferred_date_columns().map(str::to_owned));
            }
        }
        // Words and dates are read as categories, which keeps them whole.
        let (text, calendar) = (std::mem::take(&mut read.text), std::mem::take(&mut read.calendar));
        let calendar: Vec<_> =
            calendar.into_iter().filter(|name| read.time.as_ref() != Some(name)).collect();
        read.categorical.extend(text.iter().chain(&calendar).chain(&dates).cloned());
        read.deriving = Deriving::Nothing;
        let reader = Reader::open(input, &read, None).map_err(Error::of)?;
        let schema = reader.schema();
        let mut categorical = schema.options().categorical;
        categorical.retain(|name| [&text, &calendar, &dates].iter().all(|all| !all.contains(name)));
        let settings = Settings {
            task: Some(reader.task()),
            positive: read.positive,
            wait: timing.wait,
            default_label: timing.default_label.clone(),
            max_waiting: timing.max_waiting,
            date_format: read.date_format.filter(|_| !calendar.is_empty() || !dates.is_empty()),
            categorical,
            text,
            calendar,
            cross,
            hash_bits,
            ..Settings::default()
        };
        let is_category = |name| schema.categorical_columns().any(|column| column == name);
        let absent = |name| if is_category(name) { Absent::Missing } else { Absent::Zero };
        let columns: Vec<_> =
            schema.feature_columns().map(|name| (name.to_owned(), absent(name))).collect();
        let places = columns.iter().map(|(name, _)| name.clone()).zip(0..).collect();
        let (has_clock, origins, classes) =
            (schema.time_column().is_some(), Vec::new(), Vec::new());
        Ok(Self { settings, reader, has_clock, columns, places, origins, classes })
    }

    pub fn has_clock(&self) -> bool {
        self.has_clock
    }

    pub fn fill(&mut self, batch: &mut Batch) -> Result<bool, Error> {
        let has_rows = self.reader.fill(batch).map_err(Error::of)?;
        self.reader.take_warnings().iter().for_each(|text| note(format_args!("warning: {text}")));
        let reader = &self.reader;
        let (known, classes) = (self.origins.len(), self.classes.len());
        let (origins, classes): (Vec<_>, Vec<_>) = reader.with_schema(|schema| {
            let origins = (known..schema.feature_count()).map(|index| origin(schema, index as u32));
            (
                origins.collect(),
                (classes..schema.class_names().len()).map(|n| class(schema, n as u32)).collect(),
            )
        });
        self.classes.extend(classes);
        for origin in origins {
            let origin = origin.map(|(name, category)| (self.place_of(name), category));
            // A column that was empty at first has turned out to be categories.
            if let Some((place, Some(_))) =
                origin.as_ref().filter(|o| self.columns[o.0].1 == Absent::Zero)
            {
                self.columns[*place].1 = Absent::Missing;
            }
            self.origins.push(origin);
        }
        Ok(has_rows)
    }

    fn place_of(&mut self, name: String) -> usize {
        *self.places.entry(name).or_insert_with_key(|name| {
            self.columns.push((name.clone(), Absent::Unsaid));
            self.columns.len() - 1
        })
    }

    pub fn features<'a>(&'a self, row: Row<'a>) -> Features<'a> {
        Features { table: self, row }
    }

    pub fn label(&self, event: &Event<'_>) -> Option<serde_json::Value> {
        match self.settings.task? {
            Task::Binary => event.record.label.map(|label| json!(label == 1.0)),
            Task::Multiclass => self.classes.get(event.record.label? as usize).cloned(),
            _ => event.record.label.map(|number| json!(number)),
        }
    }
}

fn origin(schema: &Schema, index: u32) -> Option<(String, Option<String>)> {
    let (name, category) = schema.feature_origin(index);
    let of_clock =
        schema.time_column().and_then(|clock| name.strip_prefix(clock)?.strip_prefix(':'));
    (of_clock.is_none() || schema.knows(&name)).then_some((name, category))
}

fn class(schema: &Schema, class: u32) -> serde_json::Value {
    match schema.class_value(class) {
        Some(Value::Number(number)) => json!(number),
        _ => json!(schema.class_names().nth(class as usize)),
    }
}

/// A row as an object.
pub struct Features<'a> {
    table: &'a Table,
    row: Row<'a>,
}

impl Serialize for Features<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Table { columns, origins, .. } = self.table;
        let present = self.row.features().iter().map(|feature| (feature.index(), feature.value()));
        let all = present.chain(self.row.missing().iter().map(|&index| (index, f64::NAN)));
        let cells = all.filter_map(|(index, value)| {
            let (place, category) = origins[index as usize].as_ref()?;
            Some((*place, category.as_deref(), value))
        });
        let usual = (0..).zip(columns).map_while(|(place, (_, absent))| match absent {
            Absent::Zero => Some((place, None, 0.0)),
            Absent::Missing => Some((place, None, f64::NAN)),
            Absent::Unsaid => None,
        });
        let mut cells: Vec<_> = cells.chain(usual).collect();
        cells.sort_by_key(|&(place, ..)| place);
        cells.dedup_by_key(|&mut (place, ..)| place);
        let mut object = out.serialize_map(None)?;
        for (place, category, value) in cells {
            match category {
                Some(category) => object.serialize_entry(&columns[place].0, category)?,
                None => object.serialize_entry(&columns[place].0, &value)?,
            }
        }
        object.end()
    }
}
