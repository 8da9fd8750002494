//! The local time that a column's calendar goes by.

use stream_core::Time;

use super::Schema;
use crate::time_number::is_unix;

impl Schema {
    /// Unix time names no offset, but unlike a bare `09:30` it is surely UTC.
    #[inline]
    fn written_offset(&self, at: usize, time: Time) -> Option<i32> {
        let counts_in_utc =
            || self.columns[at].kind.is_clock() && self.date_format.as_deref().is_some_and(is_unix);
        time.offset_seconds().or_else(|| counts_in_utc().then_some(0))
    }

    /// Lets `time` bear on the zone of the column at `at`, and returns it as that zone shows it.
    #[inline]
    pub(crate) fn observe_zone(&mut self, at: usize, time: Time) -> Time {
        let Some(offset) = self.written_offset(at, time).filter(|_| !self.ignores_zones) else {
            return time;
        };
        if self.columns[at].zone.as_ref().is_none_or(|zone| zone.learns_from(time, offset)) {
            self.keep_for_roll_back(at);
            self.columns[at].zone.get_or_insert_default().add(time, offset);
        }
        self.columns[at].zone.as_ref().and_then(|zone| zone.show(time)).unwrap_or(time)
    }
}
