//! Boosted trees over the commonest classes, with one more margin for all the others.

use serde::{Deserialize, Serialize};
use stream_core::Class;

use super::softmax::normalise;
use crate::boosting::{Ensemble, Fit, Loss, MAX_MARGINS, Plan, Window};
use crate::table::{Layout, own_inputs};

/// The first fit is on this many rows, and no two are closer together.
const FIRST_FIT: u64 = 128;
const PLAN: Plan = Plan { most_trees: 80, most_leaves: 24, rate: 0.15 };
/// The oldest row of a fit counts for this share of the newest.
const OLDEST: f32 = 0.2;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Trees {
    ensemble: Ensemble,
    /// The class of each margin. A margin beyond them is for the rest.
    classes: Vec<Class>,
    fit: Option<(Fit, Vec<Class>)>,
    /// The row of the window at which they are next fitted.
    due: u64,
}

impl Trees {
    /// The classes that it tells apart, whose probabilities replace `chances`.
    pub fn predict(&self, values: &[f32], chances: &mut Vec<f32>) -> &[Class] {
        chances.clear();
        chances.resize(self.ensemble.margin_count(), 0.0);
        self.ensemble.add_to(chances, values);
        normalise(chances);
        &self.classes
    }

    pub fn is_reading(&self) -> bool {
        self.fit.as_ref().is_some_and(|(fit, _)| fit.is_reading())
    }

    pub fn advance(&mut self, window: &Window, layout: &Layout, class_count: usize) {
        if let Some((fit, classes)) = &mut self.fit {
            if let Some(ensemble) = fit.advance(window) {
                (self.ensemble, self.classes) = (ensemble, std::mem::take(classes));
                self.fit = None;
            }
        } else if window.end() >= self.due.max(FIRST_FIT) {
            self.due = window.end() + (window.len() as u64 / 2).max(FIRST_FIT);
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
            (self.ensemble, self.classes) = Default::default();
            return;
        }
        for label in &mut labels {
            let margin = classes.iter().position(|&class| class as f32 == label.target);
            label.target = margin.unwrap_or(classes.len()) as f32;
        }
        self.fit = Some((
            Fit::new(
                PLAN,
                Loss::Softmax(margins as u8),
                window,
                own_inputs(layout, 0),
                labels,
                None,
            ),
            classes,
        ));
    }

    pub fn is_sound(&self, class_count: usize) -> bool {
        let fitting = self.fit.iter().flat_map(|(_, classes)| classes);
        self.ensemble.is_sound()
            && self.fit.as_ref().is_none_or(|(fit, _)| fit.is_sound())
            && self.classes.iter().chain(fitting).all(|&class| (class as usize) < class_count)
    }
}
