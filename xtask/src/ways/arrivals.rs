//! When each way lets the labels of a table arrive.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const SLICES: usize = 20;
const SECOND: i64 = 1_000_000;
/// The start of the year 2100.
const NEVER: i64 = 4_102_444_800 * SECOND;
const LOST_SHARE: f64 = 0.7;

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    AsRecorded,
    InBatches,
    Outage,
    Lossy,
    Scheduled,
}

impl Way {
    pub const ALL: [Self; 5] =
        [Self::AsRecorded, Self::InBatches, Self::Outage, Self::Lossy, Self::Scheduled];

    pub fn name(self) -> &'static str {
        ["as recorded", "in batches", "outage", "lossy", "scheduled"][self as usize]
    }
}

/// The times of a table's rows and of their labels, in Unix microseconds.
pub struct Clock {
    pub rows: Vec<i64>,
    pub labels: Vec<i64>,
}

impl Clock {
    /// The first row of each slice, and the end. No instant is split.
    pub fn edges(&self) -> Vec<usize> {
        let count = self.rows.len();
        let start = |slice| self.rows.partition_point(|&t| t < self.rows[slice * count / SLICES]);
        let mut edges: Vec<_> = (0..SLICES).map(start).chain([count]).collect();
        edges.dedup();
        edges
    }

    pub fn label_times(&self, way: Way) -> Vec<i64> {
        let (count, edges) = (self.rows.len(), self.edges());
        let outage = self.rows[count * 6 / 10]..=self.rows[count * 7 / 10];
        let stops = || edges.iter().filter_map(|&edge| self.rows.get(edge).copied());
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let arrival = |(&row, &label): (&i64, &i64)| match way {
            Way::InBatches => stops().find(|&t| t >= label.max(row + SECOND)).unwrap_or(NEVER),
            Way::Outage if outage.contains(&label) => *outage.end(),
            Way::Lossy if rng.random_bool(LOST_SHARE) => NEVER,
            _ => label,
        };
        self.rows.iter().zip(&self.labels).map(arrival).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_holds_back_the_labels_that_it_should() {
        let rows: Vec<i64> = (0..1000).map(|row| row * SECOND).collect();
        let clock = Clock { labels: rows.iter().map(|t| t + 3 * SECOND).collect(), rows };
        assert_eq!(clock.label_times(Way::Scheduled), clock.labels);
        let batches = clock.label_times(Way::InBatches);
        assert_eq!([batches[47], batches[48], batches[990]], [50 * SECOND, 100 * SECOND, NEVER]);
        let outage = clock.label_times(Way::Outage);
        assert_eq!([596, 597, 698].map(|row| outage[row] / SECOND), [599, 700, 701]);
        let lost = clock.label_times(Way::Lossy).iter().filter(|&&t| t == NEVER).count();
        assert!((650..750).contains(&lost), "{lost}");
    }
}
