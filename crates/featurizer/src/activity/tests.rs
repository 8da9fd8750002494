use stream_core::math::exp;
use stream_core::{Batch, Cycle, Measure, Record, RowBuf, Season, Time};

use super::{ActivityLog, BatchActivity, Meaning};
use crate::{Column, draw};

const START: i64 = 1_700_000_000;

fn at(seconds: i64) -> Time {
    Time::from_unix_micros((START + seconds) * 1_000_000).unwrap()
}

fn payment(card: u32, amount: f64) -> RowBuf {
    let mut row = RowBuf::from_dense(&[f64::from(card), amount]);
    row.push_season(2, Season::new(0, Cycle::Week, 0).unwrap());
    row
}

/// Each has its second, its card, and an amount of about ten times the card's number.
fn payments(count: u32) -> Vec<(i64, u32, f64)> {
    let one = |step: u32| {
        let card = 1 + draw(1, step) % 40;
        (
            i64::from(step) * 30,
            card,
            f64::from(card) * (9.5 + f64::from(draw(2, step) % 100) / 99.0),
        )
    };
    (0..count).map(one).collect()
}

fn log_of(payments: &[(i64, u32, f64)]) -> ActivityLog {
    let mut log = ActivityLog::default();
    for &(second, card, amount) in payments {
        log.take(payment(card, amount).as_row(), at(second), &[]);
    }
    log
}

fn meanings(log: &ActivityLog, row: &RowBuf, second: i64) -> Vec<Meaning> {
    let activity = log.peek(row.as_row(), Some(at(second)));
    activity[0].known().map(|(measure, level)| log.meaning(measure, level).unwrap().1).collect()
}

#[test]
fn the_measures_are_those_of_the_earlier_rows() {
    let (payments, now) = (payments(2000), 60_000);
    let log = log_of(&payments);
    for card in 1..=40 {
        let ages = || payments.iter().filter(|it| it.1 == card).map(|it| (now - it.0) as f64);
        let found = meanings(&log, &payment(card, 10.0 * f64::from(card)), now);
        let [
            Meaning::Gap(Some(gap)),
            _,
            Meaning::Rows("hour", rows),
            ..,
            Meaning::Amount(column, usual),
            _,
        ] = found[..]
        else {
            panic!("{found:?}")
        };
        assert!((gap / ages().fold(f64::MAX, f64::min) - 1.0).abs() < 0.05);
        assert!(
            (rows - ages().map(|age| exp(-age / 3600.0)).sum::<f64>()).abs() < 0.04 * (1.0 + rows)
        );
        assert!(column == Column::Number(1) && usual.abs() < 1.0, "{usual}");
        let large = meanings(&log, &payment(card, 20.0 * f64::from(card)), now);
        assert!(matches!(large[5], Meaning::Amount(_, deviations) if deviations > 8.0));
    }
    assert_eq!(
        meanings(&log, &payment(41, 5.0), now)[..2],
        [Meaning::Gap(None), Meaning::Rows("minute", 0.0)]
    );
}

#[test]
fn a_batch_has_the_activity_of_a_stream_unless_rows_were_skipped() {
    let (payments, in_use) = (payments(2000), [Measure::new(0, 0)]);
    let (frozen, mut live) = (log_of(&payments[..1000]), log_of(&payments[..1000]));
    let (mut next, mut later) = (BatchActivity::default(), BatchActivity::default());
    for &(second, card, amount) in &payments[1000..] {
        let row = payment(card, amount);
        let served = live.take(row.as_row(), at(second), &in_use);
        let part_at = |second| {
            let mut part = Batch::default();
            part.push(Record::new(row.as_row(), None, 1.0));
            part.time_last_row(Some(at(second)), None);
            part
        };
        let (part, late_part) = (part_at(second), part_at(second + 600));
        let found = next.add_to(&part, &frozen, &in_use)[0].record.row.activity();
        assert_eq!(found[0].levels[..5], served[0].levels[..5]);
        assert_eq!(later.add_to(&late_part, &frozen, &in_use)[0].record.row.activity(), []);
    }
}

#[test]
fn months_without_rows_and_a_stray_date_leave_the_counts_as_they_were() {
    let (mut log, row) = (log_of(&payments(2000)), payment(7, 70.0));
    let next = meanings(&log, &row, 60_000);
    assert_eq!(meanings(&log, &row, 20_000_000), next);
    log.take(payment(8, 80.0).as_row(), at(900_000_000), &[]);
    let (Meaning::Rows("month", after), Meaning::Rows(_, before)) =
        (meanings(&log, &row, 60_000)[4], next[4])
    else {
        panic!()
    };
    assert!(after > 0.7 * before);
}

#[test]
fn endless_new_entities_take_bounded_room_and_leave_the_regular_ones() {
    let mut log = log_of(&payments(1000));
    for step in 0..200_000 {
        let card = if step % 100 == 0 { 7 } else { 100 + step };
        log.take(payment(card, 9.5).as_row(), at(30_000 + i64::from(step)), &[]);
    }
    assert_eq!(log.followed[0].histories.values().count(), 1 << 16);
    let found = meanings(&log, &payment(7, 70.0), 230_000);
    assert!(matches!(found[4], Meaning::Rows("month", rows) if rows > 1800.0), "{found:?}");
}
