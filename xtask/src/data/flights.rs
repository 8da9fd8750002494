//! Ikonomovska's Airlines, put back in order of time from a copy that is sorted by airport.

use std::collections::HashMap;
use std::io::{Read, Write};

use anyhow::{Context, Result, ensure};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

/// Airline, Flight, AirportFrom, AirportTo, DayOfWeek, Time, Length and Delay.
type Flight = [u32; 8];

/// The weekday's code on the first day of the stream.
const FIRST_WEEKDAY: u32 = 2;
const NPY_PREAMBLE: &[u8] = b"\x93NUMPY\x01\x00";

/// Writes the flights in NumPy's file `npy` as CSV. Without the flight's number, and with the other
/// codes as categories, they have the paper's 613 features.
pub(super) fn reorder(npy: impl Read, out: &mut impl Write) -> Result<()> {
    writeln!(out, "airline,from,to,weekday,departure,length,label")?;
    for [airline, _, from, to, weekday, time, length, delay] in in_time_order(read(npy)?) {
        writeln!(out, "a{airline},p{from},p{to},d{weekday},{time},{length},{delay}")?;
    }
    Ok(())
}

/// The file's checksum has been verified, so only its one layout is understood.
fn read(mut npy: impl Read) -> Result<Vec<Flight>> {
    let mut bytes = Vec::new();
    npy.read_to_end(&mut bytes)?;
    let (header, data) = (bytes.strip_prefix(NPY_PREAMBLE).and_then(<[u8]>::split_first_chunk))
        .and_then(|(length, rest)| rest.split_at_checked(u16::from_le_bytes(*length).into()))
        .context("it is not a NumPy array")?;
    let cells = data.as_chunks().0;
    let rows = cells.len() / 8;
    let expected = format!("{{'descr': '<f4', 'fortran_order': True, 'shape': ({rows}, 8)");
    ensure!(header.starts_with(expected.as_bytes()), "it is not eight columns of floats");
    let cell = |row, column| f32::from_le_bytes(cells[column * rows + row]) as u32;
    Ok((0..rows).map(|row| std::array::from_fn(|column| cell(row, column))).collect())
}

/// Each airport's flights are in order, so its days can be counted by the changes of weekday. An
/// airport with no flight for a week loses that week. The order within a minute is unknown.
fn in_time_order(flights: Vec<Flight>) -> impl Iterator<Item = Flight> {
    let mut days = HashMap::new();
    let date = |flight @ [_, _, from, _, weekday, time, ..]: Flight| {
        let day: &mut u32 = days.entry(from).or_default();
        *day += (weekday + 7 - (FIRST_WEEKDAY + *day) % 7) % 7;
        ((*day, time), flight)
    };
    let mut dated: Vec<_> = flights.into_iter().map(date).collect();
    dated.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
    dated.sort_by_key(|&(minute, _)| minute);
    dated.into_iter().map(|(_, flight)| flight)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flights_are_ordered_by_the_day_that_their_weekdays_imply() {
        // Airport, weekday and time, on days 0, 4, 5 and 7, then on days 0, 1 and 7.
        let flights =
            [[0, 2, 600], [0, 6, 10], [0, 0, 5], [0, 2, 30], [1, 2, 40], [1, 3, 900], [1, 2, 20]]
                .map(|[from, weekday, time]| [3, 99, from, 4, weekday, time, 60, 1]);
        let header = "{'descr': '<f4', 'fortran_order': True, 'shape': (7, 8), }\n";
        let mut npy = [NPY_PREAMBLE, &[header.len() as u8, 0], header.as_bytes()].concat();
        for column in 0..8 {
            npy.extend(flights.iter().flat_map(|flight| (flight[column] as f32).to_le_bytes()));
        }
        let mut csv = Vec::new();
        reorder(&npy[..], &mut csv).unwrap();
        let csv = String::from_utf8(csv).unwrap();
        assert_eq!(csv.lines().nth(1), Some("a3,p1,p4,d2,40,60,1"));
        let times = csv.lines().skip(1).map(|line| line.split(',').nth(4).unwrap());
        assert_eq!(times.collect::<Vec<_>>(), ["40", "600", "900", "10", "5", "20", "30"]);
        assert!(reorder(&npy[..npy.len() - 4], &mut Vec::new()).is_err());
    }
}
