//! The order in which the rows of a table in memory are learned.

use driftline::Time;
use pyo3::prelude::*;
use stream_io::id_order;

use crate::beside::one_for_each_row;
use crate::scalar::Scalar;
use crate::table::Column;

/// Each row's id, as a file would have it.
pub fn ids(column: &Column<'_>, rows: usize) -> PyResult<Vec<String>> {
    one_for_each_row("id", column.len(), rows)?;
    Ok((0..rows).map(|at| column.with(at, Scalar::id)).collect())
}

/// The rows' positions in time order, unless they stand so. As in a file, those of one instant go by
/// id where labels have times or the table is out of order.
pub fn order(
    times: &[Option<Time>],
    ids: Option<&[String]>,
    has_label_times: bool,
) -> Option<Vec<usize>> {
    let time = |at: usize| times[at].map(Time::unix_micros);
    let ids = ids.filter(|_| has_label_times || !(0..times.len()).is_sorted_by_key(time));
    let key = |&at: &usize| (time(at), ids.map(|ids| id_order(ids[at].as_bytes())));
    if (0..times.len()).is_sorted_by_key(|at| key(&at)) {
        return None;
    }
    let mut order: Vec<usize> = (0..times.len()).collect();
    order.sort_by_key(key);
    Some(order)
}
