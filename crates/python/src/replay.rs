//! The order in which the rows of a table in memory are taken.

use std::ops::Range;

use driftline::Time;
use driftline::io::Schema;
use stream_io::id_order;

use crate::scalar::Scalar;
use crate::table::{Column, Table};

/// The rows of a table in time order, with their ids.
pub struct Replay {
    /// As a file would have them.
    pub ids: Option<Vec<String>>,
    /// The rows' positions, unless they stand in order.
    pub order: Option<Vec<usize>>,
}

impl Replay {
    /// As in a file, the rows of one instant go by id where labels have times or the table is out
    /// of order. Without `ids`, those in the model's own column count.
    pub fn new(
        table: &Table<'_>,
        (times, has_label_times): (Option<&[Option<Time>]>, bool),
        ids: Option<&Column<'_>>,
        schema: &Schema,
    ) -> Self {
        let rows = 0..table.rows();
        let ids = ids.or_else(|| table.column(schema.id_column()?));
        let ids: Option<Vec<_>> =
            ids.map(|ids| rows.clone().map(|at| ids.with(at, Scalar::id)).collect());
        let Some(times) = times else { return Self { ids, order: None } };
        let time = |at: usize| times[at].map(Time::unix_micros);
        let ties = ids.as_ref().filter(|_| has_label_times || !rows.clone().is_sorted_by_key(time));
        let key = |at: usize| (time(at), ties.map(|ids| id_order(ids[at].as_bytes())));
        let order = (!rows.clone().is_sorted_by_key(key)).then(|| {
            let mut order: Vec<usize> = rows.collect();
            order.sort_by_key(|&at| key(at));
            order
        });
        Self { ids, order }
    }

    /// The positions of the rows that have these turns.
    #[inline]
    pub fn positions(&self, turns: Range<usize>) -> impl Iterator<Item = usize> {
        turns.map(|turn| self.order.as_ref().map_or(turn, |order| order[turn]))
    }

    /// Puts what the rows were given in their turns, so many values each, in the table's order.
    pub fn unsort<T: Clone>(&self, values: &mut [T]) {
        let Some(order) = self.order.as_ref().filter(|_| !values.is_empty()) else { return };
        let (by_turn, width) = (values.to_vec(), values.len() / order.len());
        for (own, position) in by_turn.chunks(width).zip(order) {
            values[position * width..][..width].clone_from_slice(own);
        }
    }
}
