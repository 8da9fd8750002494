//! The metrics of one task, as the loop's observer.

use stream_core::{Gauge, Row, Time};

use super::progress::Progress;
use super::review::Sums;
use crate::runtime::Observer;
use crate::runtime::predictors::{LabelOf, Predictor};
use crate::{Arrivals, CurvePoint, Health, Summary};

pub(crate) trait TaskMetrics<P: Predictor> {
    fn progress(&mut self) -> &mut Progress;

    fn serve(&mut self, _answer: &P::Answer) {}

    fn can_score(_answer: &P::Answer) -> bool {
        true
    }

    fn score(&mut self, answer: &P::Answer, label: LabelOf<P>, rows_ago: u64);

    fn sums(answer: &P::Answer, label: LabelOf<P>) -> Sums;

    /// Replaces a label that has been scored, with so many `labels_since` if it is a recent one.
    fn rescore(&mut self, answer: &P::Answer, labels: [LabelOf<P>; 2], labels_since: Option<usize>);

    /// Must come before the events of a predictor whose settings may have changed.
    fn follow(&mut self, _predictor: &P) {}

    fn close_row(&mut self, _predictor: &P) {}

    /// Must follow the last event before any summary.
    fn settle(&mut self) {}

    /// The totals so far, for a learner with these readings.
    fn point(&self, gauges: &[Gauge]) -> CurvePoint;

    fn summary(&self, predictor: &P) -> Summary;

    fn health(&self) -> Health;
}

/// Several can be kept at once, such as a whole run's and that of a part.
impl<P: Predictor, M: TaskMetrics<P>, const N: usize> Observer<P> for [&mut M; N] {
    #[inline]
    fn serve(&mut self, row: Row<'_>, answer: &P::Answer, time: Option<Time>) {
        for metrics in self {
            let progress = metrics.progress();
            (progress.rows, progress.clock) = (progress.rows + 1, time);
            if let Some(review) = &mut progress.review {
                review.serve(row, progress.rows, time);
            }
            metrics.serve(answer);
        }
    }

    #[inline(always)]
    fn score(&mut self, row: Row<'_>, answer: &P::Answer, label: LabelOf<P>, rows_ago: u64) {
        for metrics in self {
            metrics.progress().count_label(rows_ago, M::can_score(answer));
            if M::can_score(answer) {
                metrics.score(answer, label, rows_ago);
                if let Some(review) = &mut metrics.progress().review {
                    review.score(row, rows_ago, M::sums(answer, label));
                }
            }
            if metrics.progress().journal.is_some() {
                metrics.progress().write_journal(answer.clone().into(), label.into(), rows_ago);
            }
        }
    }

    fn correct(&mut self, answer: &P::Answer, wrong: LabelOf<P>, right: LabelOf<P>, rows_ago: u64) {
        for metrics in self {
            if !metrics.progress().has_counted(rows_ago) {
                [&mut **metrics].score(Row::default(), answer, right, rows_ago);
            } else if M::can_score(answer) {
                let labels_since = metrics.progress().labels_since(rows_ago);
                metrics.rescore(answer, [wrong, right], labels_since);
                if let Some(review) = &mut metrics.progress().review {
                    review.rescore(rows_ago, [wrong, right].map(|label| M::sums(answer, label)));
                }
            }
        }
    }

    fn drift(&mut self, time: Option<Time>) {
        for progress in self.iter_mut().map(|metrics| metrics.progress()) {
            progress.drifts.push(progress.rows, time);
        }
    }

    #[inline]
    fn close_row(&mut self, predictor: &P) {
        for metrics in self {
            if metrics.progress().is_point_due() {
                let point = metrics.point(&predictor.learner().gauges());
                metrics.progress().add_point(point);
            }
            metrics.close_row(predictor);
        }
    }

    fn count(&mut self, change: impl Fn(&mut Arrivals)) {
        self.iter_mut().for_each(|metrics| change(&mut metrics.progress().arrivals));
    }
}
