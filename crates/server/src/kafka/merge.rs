//! The order in which the messages of several partitions are taken.

use std::collections::VecDeque;

use stream_io::Schema;

use crate::model::Letter;
use crate::wire::{Event, Kind};

/// A message goes by the earliest time of so many from it on, so that one stray time holds nothing up.
pub const LOOKAHEAD: usize = 8;

pub struct Dated {
    pub letter: Letter,
    /// The time that its event names, in microseconds.
    time: Option<i64>,
    is_label: bool,
}

impl Dated {
    /// For a partition that is read alone.
    pub fn as_it_comes(letter: Letter) -> Self {
        Self { letter, time: None, is_label: false }
    }

    /// One that will be refused goes first.
    pub fn new(letter: Letter, times: &mut Schema) -> Self {
        let events = crate::wire::events_of(&letter.payload, None).ok();
        let first = events.as_ref().and_then(|(events, _)| events.first());
        let time_of = |event: &Event<'_>| times.time(event.message().time).ok();
        let time =
            first.and_then(time_of).map_or(Some(i64::MIN), |time| time.map(|it| it.unix_micros()));
        let is_label = first.is_some_and(|event| event.kind == Kind::Label);
        Self { letter, time, is_label }
    }
}

/// Which of the `queues` has the next message, if any has one.
///
/// That is the earliest by the events' own times, or by Kafka's timestamps if one has none. A row
/// goes before a label of the same time, which may be its own.
pub fn earliest<'a>(queues: impl Iterator<Item = &'a VecDeque<Dated>> + Clone) -> Option<usize> {
    let heads = queues.enumerate().filter_map(|(at, queue)| Some((at, queue, queue.front()?)));
    let have_times = heads.clone().all(|(.., head)| head.time.is_some());
    let order = |&(_, queue, head): &(usize, &VecDeque<Dated>, &Dated)| {
        let own = queue
            .iter()
            .take(LOOKAHEAD)
            .filter_map(|it| it.time)
            .filter(|&it| it != i64::MIN)
            .min();
        let time =
            if have_times { own.min(head.time) } else { Some(head.letter.sent.unix_micros()) };
        (time, head.is_label)
    };
    heads.min_by_key(order).map(|(at, ..)| at)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each message is a timestamp and an event, and is known by its partition and offset.
    fn merged(partitions: &[&[(i64, &str)]]) -> Vec<(i32, i64)> {
        let queue = |(messages, partition): (&&[(i64, &str)], i32)| {
            let dated = |(&(sent, json), offset): (&(i64, &str), i64)| {
                let (sent, payload) =
                    (driftline::Time::from_unix_micros(sent).unwrap(), json.to_owned().into());
                Dated::new(
                    Letter { topic: "t".into(), partition, offset, sent, payload },
                    &mut Schema::default(),
                )
            };
            messages.iter().zip(0..).map(dated).collect()
        };
        let mut queues: Vec<VecDeque<_>> = partitions.iter().zip(0..).map(queue).collect();
        let next = || earliest(queues.iter()).and_then(|at| queues[at].pop_front());
        std::iter::from_fn(next).map(|it| (it.letter.partition, it.letter.offset)).collect()
    }

    fn row(time: &str) -> String {
        format!(r#"{{"id": 1, "time": {time}, "features": {{}}}}"#)
    }

    fn label(time: &str) -> String {
        format!(r#"{{"id": 1, "time": {time}, "label": 1}}"#)
    }

    #[test]
    fn events_go_by_their_times_with_rows_first_and_a_stray_time_holds_nothing_up() {
        let labels = [label("10"), label("30")];
        let rows = [row("10"), row("9999"), "nonsense".to_owned(), row("20"), row("40")];
        let [labels, rows] =
            [&labels[..], &rows].map(|it| it.iter().map(|json| (0, &**json)).collect::<Vec<_>>());
        assert_eq!(
            merged(&[&labels, &rows]),
            [(1, 0), (0, 0), (1, 1), (1, 2), (1, 3), (0, 1), (1, 4)]
        );
    }

    #[test]
    fn timestamps_decide_where_an_event_has_no_time() {
        let (row, label) = (&*row("10"), &*label("null"));
        assert_eq!(
            merged(&[&[(2, label), (4, label)], &[(1, row), (3, row)]]),
            [(1, 0), (0, 0), (1, 1), (0, 1)]
        );
    }
}
