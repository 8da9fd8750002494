//! Leaving out the points of a line that add size to a file and nothing to the picture.

use super::canvas::Point;

const MAX_POINTS: usize = 1000;
/// How far, in pixels, a point that is left out may lie from the line.
const TOLERANCE: f64 = 0.3;

pub(super) fn thin(points: &[Point]) -> Vec<Point> {
    corners(&extremes(points))
}

/// Keeps both ends, and the highest and lowest point of each short stretch.
fn extremes(points: &[Point]) -> Vec<Point> {
    if points.len() <= MAX_POINTS {
        return points.to_vec();
    }
    let mut kept = vec![points[0]];
    for stretch in points.chunks(points.len().div_ceil(MAX_POINTS / 2)) {
        let by_height = |a: &usize, b: &usize| stretch[*a].1.total_cmp(&stretch[*b].1);
        let places = 0..stretch.len();
        let mut extremes = [places.clone().min_by(by_height), places.max_by(by_height)];
        extremes.sort();
        kept.extend(extremes.into_iter().flatten().map(|place| stretch[place]));
    }
    kept.extend(points.last());
    kept.dedup();
    kept
}

/// Keeps both ends, and each point past which a straight line would stray from those before it.
fn corners(points: &[Point]) -> Vec<Point> {
    let mut kept = vec![];
    let mut start = 0;
    for (at, &point) in points.iter().enumerate() {
        let can_pass = points.get(at + 1).is_some_and(|&next| {
            points[start..=at].iter().all(|&passed| is_near(passed, points[start], next))
        });
        if at == 0 || !can_pass {
            kept.push(point);
            start = at;
        }
    }
    kept
}

fn is_near(point: Point, from: Point, to: Point) -> bool {
    let [(x, y), (dx, dy)] = [point, to].map(|(x, y)| (x - from.0, y - from.1));
    let along = ((x * dx + y * dy) / (dx * dx + dy * dy).max(1e-12)).clamp(0.0, 1.0);
    (x - along * dx).powi(2) + (y - along * dy).powi(2) <= TOLERANCE * TOLERANCE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_spike_is_kept_and_the_flat_stretches_are_not() {
        let spiked = |x| (f64::from(x) / 100.0, if x == 54_321 { 9.0 } else { 0.0 });
        let kept = thin(&(0..100_000).map(spiked).collect::<Vec<_>>());
        assert_eq!(kept.len(), 5, "{kept:?}");
        assert_eq!([kept[0], kept[2], kept[4]], [0, 54_321, 99_999].map(spiked));
    }
}
