//! A column's times tend to share their date with the one before, which spares parsing it again.

use std::ops::Range;

use stream_core::Time;

/// Where `09:30:00` stands in `2024-03-01 09:30:00+01:00`.
const TIME_OF_DAY: Range<usize> = 11..19;

/// The latest ISO 8601 time that was parsed in full.
#[derive(Default)]
pub(super) struct SameDay {
    date: [u8; TIME_OF_DAY.start],
    /// Any fraction of a second and any offset.
    ending: Vec<u8>,
    midnight: Option<Time>,
}

#[inline(always)]
fn micros_since_midnight(text: &[u8]) -> Option<i64> {
    let &[h, hh, b':', m, mm, b':', s, ss] = text.get(TIME_OF_DAY)? else { return None };
    let below = |limit: i64, digits: [u8; 2]| {
        let [tens, ones] = [digits[0].wrapping_sub(b'0'), digits[1].wrapping_sub(b'0')];
        Some(10 * i64::from(tens) + i64::from(ones)).filter(|&value| ones < 10 && value < limit)
    };
    Some(1_000_000 * (3600 * below(24, [h, hh])? + 60 * below(60, [m, mm])? + below(60, [s, ss])?))
}

impl SameDay {
    /// The time that `text` stands for, if it differs from the latest only in the time of day.
    #[inline(always)]
    pub(super) fn recall(&self, text: &[u8]) -> Option<Time> {
        let (micros, midnight) = (micros_since_midnight(text)?, self.midnight?);
        let is_same = text.first_chunk() == Some(&self.date)
            && text[TIME_OF_DAY.end..].iter().eq(&self.ending);
        midnight.moved_to(midnight.unix_micros() + micros).filter(|_| is_same)
    }

    /// Remembers that `text` is ISO 8601 for `time`.
    pub(super) fn keep(&mut self, text: &[u8], time: Time) {
        let micros = micros_since_midnight(text).filter(|_| text[4] == b'-' && text[7] == b'-');
        if let Some((micros, &date)) = micros.zip(text.first_chunk()) {
            (self.date, self.midnight) = (date, time.moved_to(time.unix_micros() - micros));
            text[TIME_OF_DAY.end..].clone_into(&mut self.ending);
        }
    }
}
