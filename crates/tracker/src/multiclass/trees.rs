//! Boosted trees over the commonest classes, with one more margin for all the others.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stream_core::Class;

use crate::features::Layout;
use crate::gbdt::{Ensemble, Fit, Pending, Plan, Sample, Schedule, Window};
use crate::linear::normalise;
use crate::loss::{MAX_MARGINS, Objective};
use crate::state::components;

const SCHEDULE: Schedule = Schedule { least_wait: 128, fits_per_window: 2, cheap_rows: 0 };
const PLAN: Plan = Plan { most_trees: 80, most_leaves: 24, rate: 0.15 };
/// The oldest row of a fit counts for this share of the newest.
const OLDEST: f32 = 0.2;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Fitted {
    ensemble: Arc<Ensemble>,
    /// The class of each margin. A margin beyond them is for the rest.
    classes: Vec<Class>,

    /// The row of the window at which they are next fitted.
    due: u64,
}

#[derive(Debug, Default)]
pub(crate) struct ClassTrees {
    fitted: Fitted,
    /// With the classes that they are for.
    pending: Option<(Pending, Vec<Class>)>,
}

components!(ClassTrees {} derived { fitted: CLASS_TREES, pending: PENDING_TREES });

impl ClassTrees {
    /// The classes that it tells apart, whose probabilities replace `chances`.
    pub fn predict(&self, values: &[f32], chances: &mut Vec<f32>) -> &[Class] {
        chances.clear();
        chances.resize(self.fitted.ensemble.margin_count(), 0.0);
        self.fitted.ensemble.add_to(chances, values);
        normalise(chances);
        &self.fitted.classes
    }

    pub fn advance(&mut self, window: &mut Window, layout: &Layout, class_count: usize) {
        if window.take_corrections() {
            (self.fitted.due, self.pending) = (0, None);
        }
        if let Some((ready, classes)) = self.pending.take_if(|(it, _)| it.step(window)) {
            (self.fitted.ensemble, self.fitted.classes) = (ready.finish(), classes);
        } else if self.pending.is_none() && SCHEDULE.is_due(self.fitted.due, window) {
            self.fitted.due = SCHEDULE.next(window.len(), window);
            self.begin(window, layout, class_count);
        }
    }

    fn begin(&mut self, window: &Window, layout: &Layout, class_count: usize) {
        let mut labels = window.fading_labels(window.len(), OLDEST);
        let mut counts = vec![0_usize; class_count];
        labels.iter().for_each(|label| {
            counts.get_mut(label.target as usize).into_iter().for_each(|count| *count += 1)
        });
        let mut classes: Vec<Class> =
            (0..class_count as Class).filter(|&class| counts[class as usize] > 0).collect();
        let margins = classes.len().min(MAX_MARGINS);
        classes.sort_by_key(|&class| std::cmp::Reverse(counts[class as usize]));
        classes.truncate(if classes.len() > MAX_MARGINS { MAX_MARGINS - 1 } else { margins });
        let covered: usize = classes.iter().map(|&class| counts[class as usize]).sum();
        if margins < 2 || 2 * covered < window.len() {
            (self.fitted.ensemble, self.fitted.classes) = Default::default();
            return;
        }
        for label in &mut labels {
            let margin = classes.iter().position(|&class| class as f32 == label.target);
            label.target = margin.unwrap_or(classes.len()) as f32;
        }
        let objective = Objective::Softmax(margins as u8);
        let fit =
            Fit::new(PLAN, objective, window, layout.inputs(0), labels, Sample::default(), None);
        self.pending = Some((Pending::begin(fit, window), classes));
    }

    pub fn has_only(&self, class_count: usize) -> bool {
        self.pending.iter().map(|it| &it.1).chain([&self.fitted.classes]).all(|classes| {
            classes.len() <= class_count && classes.iter().all(|&it| (it as usize) < class_count)
        })
    }

    fn after_loading(&mut self) -> bool {
        self.fitted.ensemble.is_sound() && self.pending.iter().all(|(it, _)| it.is_sound())
    }
}
