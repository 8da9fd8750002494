//! Activity in batch scoring, which changes nothing in the model.

use stream_core::{Activity, Measure, Row, Time};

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
    row: Vec<Activity>,
}

impl BatchActivity {
    /// The activity of the batch's next row, as far as it has the measures `in_use`.
    pub fn take(
        &mut self,
        log: &ActivityLog,
        row: Row<'_>,
        time: Option<Time>,
        in_use: &[Measure],
    ) -> &[Activity] {
        self.row.clear();
        let Some(time) = time.filter(|_| has_clock(row)) else { return &[] };
        let clock = self.clock.get_or_insert_with(|| Some(log.clock).filter(|it| it.is_next(time)));
        let Some(now) = clock.as_mut().map(|clock| clock.tick(time)) else { return &[] };
        let (amounts, used) = (log.amounts_in(row), UsedColumns::of(in_use));
        for ((own, histories), entity) in log.followed.iter().zip(&mut self.histories).zip(0..) {
            let Some((name, most)) = own.entity_in(row).zip(used.room(entity)) else {
                continue;
            };
            let known = histories.get(name).or_else(|| own.histories.get(name));
            let mut history = known.copied().unwrap_or_default();
            self.row.push(Activity {
                entity,
                levels: history.take(now, &amounts, &mut { own.pooled }),
            });
            *histories.slot(name, most, |it| it.standing(now)) = history;
        }
        &self.row
    }
}
