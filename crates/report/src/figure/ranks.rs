//! Demšar's critical-difference diagram.

use super::canvas::{Anchor, Canvas, LINE_HEIGHT, widest};
use super::draw::Draw;
use super::palette::{Palette, Style};

const AXIS_HEIGHT: f64 = 44.0;
const GROUP_HEIGHT: f64 = 7.0;

/// Names on an axis of mean rank. A thick bar joins those that the test cannot tell apart.
#[derive(Clone, Debug)]
pub struct RankDiagram {
    title: String,
    /// Best first.
    ranks: Vec<(String, f64)>,
    critical_difference: f64,
}

impl RankDiagram {
    /// A diagram of mean ranks, where 1 is best. Ranks that are not finite are left out.
    pub fn new(
        title: &str,
        mean_ranks: impl IntoIterator<Item = (impl Into<String>, f64)>,
        critical_difference: f64,
    ) -> Self {
        let finite = mean_ranks.into_iter().filter(|(_, rank)| rank.is_finite());
        let mut ranks: Vec<_> = finite.map(|(name, rank)| (name.into(), rank)).collect();
        ranks.sort_by(|a, b| a.1.total_cmp(&b.1));
        Self { title: title.to_owned(), ranks, critical_difference }
    }

    /// The first and last rank of each longest run that spans less than the critical difference.
    fn groups(&self) -> Vec<(f64, f64)> {
        let (mut groups, mut covered) = (Vec::new(), 0);
        for (first, &(_, low)) in self.ranks.iter().enumerate() {
            let end = self.ranks.partition_point(|(_, rank)| rank - low < self.critical_difference);
            if end > covered.max(first + 1) {
                groups.push((low, self.ranks[end - 1].1));
                covered = end;
            }
        }
        groups
    }

    fn first_label_height(&self) -> f64 {
        AXIS_HEIGHT + 20.0 + GROUP_HEIGHT * self.groups().len() as f64
    }
}

impl Draw for RankDiagram {
    fn title(&self) -> &str {
        &self.title
    }

    fn height(&self, _width: f64) -> f64 {
        self.first_label_height() + LINE_HEIGHT * self.ranks.len().div_ceil(2) as f64
    }

    fn draw(&self, canvas: &mut Canvas, palette: &mut Palette) {
        let labels: Vec<_> =
            self.ranks.iter().map(|(name, rank)| format!("{name} {rank:.2}")).collect();
        let room = widest(&labels).min(0.33 * canvas.width);
        let (left, right) = (room + 20.0, canvas.width - room - 20.0);
        let worst = self.ranks.len().max(2);
        let unit = (right - left) / (worst - 1) as f64;
        let locate = |rank: f64| left + (rank - 1.0) * unit;

        let mut axis = vec![[(left, AXIS_HEIGHT), (right, AXIS_HEIGHT)]];
        for rank in (1..=worst).step_by((20.0 / unit).ceil().max(1.0) as usize) {
            let x = locate(rank as f64);
            axis.push([(x, AXIS_HEIGHT - 5.0), (x, AXIS_HEIGHT)]);
            canvas.label((x, AXIS_HEIGHT - 13.0), Anchor::Middle, &rank.to_string(), room);
        }
        if self.critical_difference.is_finite() {
            let end = locate(1.0 + self.critical_difference);
            axis.push([(left, 12.0), (end, 12.0)]);
            axis.extend([left, end].map(|x| [(x, 8.0), (x, 16.0)]));
            let text = format!("CD {:.2}", self.critical_difference);
            canvas.label((left - 8.0, 12.0), Anchor::End, &text, left);
        }
        canvas.lines(axis, Style::AXIS);

        let top = self.first_label_height();
        for (place, ((name, rank), label)) in self.ranks.iter().zip(&labels).enumerate() {
            let (row, edge, gap, anchor) = if place < self.ranks.len().div_ceil(2) {
                (place, left - 10.0, -4.0, Anchor::End)
            } else {
                (self.ranks.len() - 1 - place, right + 10.0, 4.0, Anchor::Start)
            };
            let (x, y) = (locate(*rank), top + LINE_HEIGHT * row as f64);
            canvas.line(&[(x, AXIS_HEIGHT), (x, y), (edge, y)], palette.style(name));
            canvas.label((edge + gap, y), anchor, label, room);
        }
        for (row, (low, high)) in self.groups().into_iter().enumerate() {
            let y = AXIS_HEIGHT + 10.0 + GROUP_HEIGHT * row as f64;
            canvas.line(&[(locate(low) - 3.0, y), (locate(high) + 3.0, y)], Style::BOLD);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_longest_groups_get_a_bar() {
        let ranks = [("d", 3.0), ("a", 1.0), ("b", 1.5), ("c", 2.1), ("e", 4.9)];
        assert_eq!(RankDiagram::new("", ranks, 1.2).groups(), [(1.0, 2.1), (2.1, 3.0)]);
        assert_eq!(RankDiagram::new("", ranks, 0.1).groups(), []);
    }
}
