//! A sheet's cell as CSV would have it, with all its digits and whatever the reader's locale.

use std::fmt::Write;

use calamine::{CellErrorType, DataRef};
use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};

use crate::Decimal;
use crate::placeholder_date::NOT_YET;

const DAY_MILLISECONDS: f64 = 86_400_000.0;

pub(super) fn text_of<'a>(value: &'a DataRef<'_>) -> Option<&'a str> {
    match value {
        DataRef::SharedString(text) => Some(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            Some(text)
        }
        _ => None,
    }
}

#[derive(Clone, Copy)]
pub(super) struct Spelling {
    /// That of the numbers that are stored as text, so that one mark serves the whole table.
    pub(super) decimal: Decimal,
    pub(super) counts_from_1904: bool,
}

impl Spelling {
    /// Adds a value whose cell has the number format `format`.
    pub(super) fn write(self, value: &DataRef<'_>, format: &str, out: &mut String) {
        match value {
            _ if let Some(text) = text_of(value) => quoted(text, out),
            DataRef::Float(number) => self.number(*number, format, out),
            DataRef::Int(whole) => self.number(*whole as f64, format, out),
            DataRef::Bool(flag) => *out += if *flag { "true" } else { "false" },
            DataRef::DateTime(days) if days.is_duration() || format.starts_with("mm:ss") => {
                self.number((days.as_f64() * DAY_MILLISECONDS).round() / 1000.0, "", out);
            }
            DataRef::DateTime(days) => self.date(days.as_f64(), format, out),
            DataRef::Error(CellErrorType::NA) => {}
            DataRef::Error(error) => quoted(&error.to_string(), out),
            _ => {}
        }
    }

    fn number(self, number: f64, format: &str, out: &mut String) {
        // A format such as `00000` is how a sheet keeps the leading zeros of a code.
        let is_code = number.fract() == 0.0 && format.bytes().all(|byte| byte == b'0');
        let width = if is_code { format.len().min(32) } else { 0 };
        if self.decimal == Decimal::Comma && number.fract() != 0.0 {
            quoted(&number.to_string().replace('.', ","), out);
        } else {
            write!(out, "{number:0width$}").ok();
        }
    }

    fn date(self, days: f64, format: &str, out: &mut String) {
        let Some(moment) = self.moment(days) else {
            return if days > 0.0 { *out += NOT_YET } else { self.number(days, "", out) };
        };
        let (date, time) = (moment.date(), moment.time());
        let written = if (0.0..1.0).contains(&days) {
            write!(out, "{time}")
        } else if moment == DateTime::from(date) && !format.contains(':') {
            write!(out, "{date}")
        } else {
            write!(out, "{date} {time}")
        };
        written.ok();
    }

    /// To the millisecond, as a count of days is no more exact than that.
    fn moment(self, days: f64) -> Option<DateTime> {
        let day_0 = match self.counts_from_1904 {
            true => Date::constant(1904, 1, 1),
            // Excel counts a 29 February 1900, which never was.
            false if (1.0..60.0).contains(&days) => Date::constant(1899, 12, 31),
            false => Date::constant(1899, 12, 30),
        };
        let since = SignedDuration::from_millis((days * DAY_MILLISECONDS).round() as i64);
        DateTime::from(day_0).checked_add(since).ok().filter(|_| days.is_finite())
    }
}

fn quoted(text: &str, out: &mut String) {
    out.push('"');
    for (at, piece) in text.split('"').enumerate() {
        *out += if at > 0 { "\"\"" } else { "" };
        *out += piece;
    }
    out.push('"');
}
