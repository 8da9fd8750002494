//! How each feature counts towards a distance.

use serde::{Deserialize, Serialize};
use stream_core::{Feature, Row};

/// A feature that at least one row in this many has is given a column of its own.
const DENSE_FROM: usize = 8;
/// One value in this many, at each end, is left out of a feature's range.
const TRIMMED: usize = 100;
/// Keeps sums of squares finite in `f32`.
const MAX_COORDINATE: f64 = 1e15;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scale {
    /// Each number is divided by its column's trimmed range.
    Range,
    /// Numbers are taken as they come.
    None,
}

/// Maps one feature's values to coordinates.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Axis {
    pub feature: u32,
    pub is_dense: bool,
    /// The median, which stands in for a missing value. It is 0 unless the axis is dense.
    centre: f64,
    unit: f64,
}

impl Axis {
    /// An axis for a feature of which only this one value is known.
    pub fn first_seen(feature: Feature, scale: Scale) -> Self {
        let unit = unit(feature, scale, feature.value().abs());
        Self { feature: feature.index(), is_dense: false, centre: 0.0, unit }
    }

    pub fn coordinate(self, value: f64) -> f32 {
        ((value - self.centre) / self.unit).clamp(-MAX_COORDINATE, MAX_COORDINATE) as f32
    }

    pub fn is_sound(self) -> bool {
        self.centre.is_finite() && self.unit > 0.0
    }

    /// From one feature's sorted non-zero values, and the number of rows in which it is zero.
    fn fit(values: &[Feature], zeros: usize, is_dense: bool, scale: Scale) -> Self {
        let negatives = values.partition_point(|feature| feature.value() < 0.0);
        let ranked = |rank: usize| match rank {
            _ if rank < negatives => values[rank].value(),
            _ if rank < negatives + zeros => 0.0,
            _ => values[rank - zeros].value(),
        };
        let count = values.len() + zeros;
        let range_without = |ends| ranked(count - 1 - ends) - ranked(ends);
        let spreads = [range_without(count / TRIMMED), range_without(0), ranked(0).abs()];
        let spread = spreads.into_iter().find(|&spread| spread > 0.0).unwrap_or(1.0);
        let centre = if is_dense { ranked(count / 2) } else { 0.0 };
        Self { feature: values[0].index(), is_dense, centre, unit: unit(values[0], scale, spread) }
    }
}

fn unit(feature: Feature, scale: Scale, spread: f64) -> f64 {
    match (feature.category_of(), scale) {
        // Two categories differ on two axes, which together make a distance of 1.
        (Some(_), _) => std::f64::consts::SQRT_2,
        (None, Scale::Range) => spread,
        (None, Scale::None) => 1.0,
    }
}

/// Fits axes to rows, in buffers that it reuses.
#[derive(Default)]
pub(crate) struct Surveyor {
    values: Vec<Feature>,
    missing: Vec<u32>,
}

impl Surveyor {
    /// One axis for each feature that `rows` have.
    pub fn axes<'a>(
        &mut self,
        rows: impl Iterator<Item = Row<'a>>,
        scale: Scale,
    ) -> impl Iterator<Item = Axis> {
        self.values.clear();
        self.missing.clear();
        let mut count: usize = 0;
        for row in rows {
            self.values.extend(row.tame());
            self.missing.extend(row.missing());
            count += 1;
        }
        self.values.sort_unstable_by(|a, b| {
            a.index().cmp(&b.index()).then(a.value().total_cmp(&b.value()))
        });
        self.missing.sort_unstable();
        let missing = &self.missing;
        self.values.chunk_by(|a, b| a.index() == b.index()).map(move |values| {
            let index = values[0].index();
            let unknown = missing.partition_point(|&other| other <= index)
                - missing.partition_point(|&other| other < index);
            let known = count.saturating_sub(unknown);
            let is_dense = values.len() * DENSE_FROM >= known;
            Axis::fit(values, known.saturating_sub(values.len()), is_dense, scale)
        })
    }
}

#[cfg(test)]
mod tests {
    use stream_core::RowBuf;

    use super::*;

    fn axis_of(values: impl Iterator<Item = f64>) -> Axis {
        let rows: Vec<_> = values.map(|value| RowBuf::from_dense(&[value])).collect();
        Surveyor::default().axes(rows.iter().map(RowBuf::as_row), Scale::Range).next().unwrap()
    }

    #[test]
    fn zeros_count_and_missing_values_do_not() {
        let axis = axis_of([-2.0, 0.0, f64::NAN, 4.0, f64::NAN, 5.0, 6.0].into_iter());
        assert_eq!((axis.centre, axis.unit), (4.0, 8.0));
    }

    #[test]
    fn one_outlier_does_not_set_the_scale() {
        assert_eq!(axis_of((0..100).map(f64::from).chain([1e12])).unit, 98.0);
    }

    #[test]
    fn a_rare_word_counts_no_more_than_a_common_one() {
        let unit = |every| axis_of((0..1000).map(|row| f64::from(row % every == 0))).unit;
        assert_eq!([1000, 20, 2].map(unit), [1.0; 3]);
    }
}
