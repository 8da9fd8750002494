//! Activity in batch scoring, which changes nothing in the model.

use stream_core::{Activity, Batch, Event, Measure, Row, Time};

use super::clock::Clock;
use super::history::History;
use super::log::{ActivityLog, UsedColumns, has_clock};
use crate::Groups;

/// What the rows of one batch add to a model's [`ActivityLog`].
///
/// Its rows have activity only if the first follows the model's latest. After rows that the model
/// has not seen, every entity would look idle, and so would be misjudged.
#[derive(Debug, Default)]
pub struct BatchActivity {
    /// Once there has been a row: the clock, if the batch goes on from the stream.
    clock: Option<Option<Clock>>,
    histories: [Groups<History>; Activity::ENTITIES],
    /// That of the rows of the latest part.
    rows: Vec<Activity>,
}

impl BatchActivity {
    /// The events of the batch's next part, with their activity as far as it has the measures `in_use`.
    pub fn add_to<'a>(
        &'a mut self,
        part: &'a Batch,
        log: &ActivityLog,
        in_use: &[Measure],
    ) -> Vec<Event<'a>> {
        let mut events: Vec<_> = part.events().collect();
        if in_use.is_empty() {
            return events;
        }
        self.rows.clear();
        let span = |event: &Event<'_>| {
            let start = self.rows.len();
            if let Some(time) =
                event.time.filter(|_| !event.is_label() && has_clock(event.record.row))
            {
                self.take(log, event.record.row, time, in_use);
            }
            start..self.rows.len()
        };
        let spans: Vec<_> = events.iter().map(span).collect();
        for (event, span) in events.iter_mut().zip(spans) {
            event.record.row = event.record.row.with_activity(&self.rows[span]);
        }
        events
    }

    fn take(&mut self, log: &ActivityLog, row: Row<'_>, time: Time, in_use: &[Measure]) {
        let clock = self.clock.get_or_insert_with(|| Some(log.clock).filter(|it| it.is_next(time)));
        let Some(now) = clock.as_mut().map(|clock| clock.tick(time)) else { return };
        let (amounts, used) = (log.amounts_in(row), UsedColumns::of(in_use));
        for ((own, histories), entity) in log.followed.iter().zip(&mut self.histories).zip(0..) {
            let Some((name, most)) = own.entity_in(row).zip(used.room(entity)) else {
                continue;
            };
            let known = histories.get(name).or_else(|| own.histories.get(name));
            let mut history = known.copied().unwrap_or_default();
            self.rows.push(Activity {
                entity,
                levels: history.take(now, &amounts, &mut { own.pooled }),
            });
            *histories.slot(name, most, |it| it.standing(now)) = history;
        }
    }
}
