//! The long-term and the recent trees, and the window that both are fitted on.

use serde::{Deserialize, Serialize};

use super::batch::Batch;
use super::columns::{self, FIRST_OWN, OFFSET, Role, STATISTICS};
use super::waiting_rows::WaitingRows;
use crate::delay::Arbiter;
use crate::ensemble::{Part, Parts};
use crate::features::{Keys, Layout};
use crate::gbdt::{Crossfade, Fit, Pending, Plan, Sample, Schedule, Window};
use crate::loss::{Objective, WeightedLabel};
use crate::state::components;

const MAX_ROWS: usize = 100_000;

/// After a drift, this many rows of the new rule are gathered for the next fits.
const ROWS_AFTER_DRIFT: u64 = 256;
/// The oldest row of a fit counts for this share of the newest.
const OLDEST: f32 = 0.5;
const LONG_TERM_PLAN: Plan = Plan { most_trees: 100, most_leaves: 32, rate: 0.15 };
const RECENT_PLAN: Plan = Plan { most_trees: 56, most_leaves: 24, rate: 0.08 };
const RECENT_SCHEDULE: Schedule = Schedule { least_wait: 64, fits_per_window: 1, cheap_rows: 0 };
const LONG_TERM_SCHEDULE: Schedule = Schedule { cheap_rows: 24_000, ..RECENT_SCHEDULE };

/// Each array has the long-term trees, then the recent ones.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Fitted {
    ensembles: [Crossfade; 2],
    /// The row of the window at which each is next fitted.
    due: [u64; 2],
    /// The row at which the rule last seemed to change.
    drifted_at: u64,
}

#[derive(Debug, Default)]
pub(crate) struct TabularTrees {
    pub window: Window,
    fitted: Fitted,
    /// One fit at a time. After a drift, the second then has more rows of the new rule.
    pending: Option<(Role, Pending)>,
    waiting: WaitingRows,
    batch: Batch,
}

components!(TabularTrees { window: WINDOW } derived { fitted: TABULAR_TREES, pending: PENDING_TREES, waiting: WAITING_ROWS, batch: BATCH });

impl TabularTrees {
    pub fn is_fitting(&self) -> bool {
        self.pending.is_some()
    }

    pub fn is_fitted(&self) -> bool {
        self.fitted.ensembles[Role::LongTerm as usize].is_fitted()
    }

    pub fn margin(&self, role: Role, values: &[f32]) -> Option<f32> {
        self.fitted.ensembles[role as usize].margin(values, self.window.end())
    }

    pub fn keep(&mut self, values: &[f32], label: WeightedLabel, layout: &Layout) {
        self.window.keep(values, label, MAX_ROWS, STATISTICS);
        self.follow(label.target, layout);
    }

    fn follow(&mut self, target: f32, layout: &Layout) {
        let inputs = || {
            (
                columns::batch_inputs(layout),
                layout.activity().map(|at| (FIRST_OWN + at) as u8).collect(),
            )
        };
        self.batch.follow(&self.window, target, layout.has_clock(), inputs);
    }

    /// To be called when a column of the window has been replaced.
    pub fn take_new_column(&mut self) {
        self.batch.forget_model();
        self.hasten_fits();
    }

    fn hasten_fits(&mut self) {
        self.fitted.due = self.fitted.due.map(|due| due.min(self.window.end() + ROWS_AFTER_DRIFT));
    }

    /// As [`Window::correct`].
    pub fn correct(&mut self, place: u64, is_wrong: impl Fn(f32) -> bool, right: f32) {
        if self.window.correct(place, is_wrong, right) {
            self.batch.forget_model();
        }
    }

    /// Gives the batch model its rows, where the file did not.
    pub fn resume(&mut self, layout: &Layout) {
        if self.batch.is_new() {
            self.follow(0.0, layout);
        }
    }

    /// The margin of the batch model and its share, if it has any.
    pub fn batch_margin(&self, objective: Objective, values: &mut [f32]) -> Option<(f32, f32)> {
        self.batch.margin(objective, &self.window, &self.waiting.sample, values)
    }

    /// Draws the waiting rows anew if that is due. `draw` takes the least age and the most rows.
    pub fn review_waiting(&mut self, arbiter: &Arbiter, draw: impl FnOnce(u64, usize) -> Sample) {
        let had_rows = self.waiting.sample.len() > 0;
        if let Some((least_age, most)) = self.waiting.begin(&self.window, arbiter) {
            self.waiting.sample = draw(least_age, most);
            if had_rows || self.waiting.sample.len() > 0 {
                self.batch.forget_model();
            }
        }
    }

    /// Has the trees fitted again as soon as there are some rows of the new rule.
    pub fn take_drift(&mut self) {
        self.fitted.drifted_at = self.window.end();
        self.hasten_fits();
    }

    /// Has a fit that is under way begun again at the next step, from the rows that there are then.
    pub fn abandon_fit(&mut self) {
        if let Some((role, _)) = self.pending.take() {
            self.fitted.due[role as usize] = self.window.end();
        }
    }

    /// Takes the trees whose wait is over, or begins a fit that is due.
    pub fn advance(&mut self, objective: Objective, parts: Parts, layout: &Layout, keys: &Keys) {
        let Self {
            window, fitted: Fitted { ensembles, due, drifted_at }, pending, waiting, ..
        } = self;
        let now = window.end();
        if window.take_corrections() {
            (*due, *pending) = ([0, now], None);
        }
        if pending.is_some() {
            if let Some((role, ready)) = pending.take_if(|(_, it)| it.step(window)) {
                let until_next = due[role as usize].saturating_sub(now);
                let rows =
                    if role == Role::LongTerm && !ready.is_urgent { until_next / 3 } else { 0 };
                ensembles[role as usize].hand_over(ready.finish(), now, rows);
            }
            return;
        }
        // The long-term trees keep the old rule, which may return. The recent ones mostly drop it.
        let (role, plan, schedule, rows) = if due[1] < due[0] && parts.has(Part::RecentTrees) {
            let since_drift = now.saturating_sub(*drifted_at).max(ROWS_AFTER_DRIFT) as usize;
            (Role::Recent, RECENT_PLAN, RECENT_SCHEDULE, window.len().min(2 * since_drift))
        } else {
            (Role::LongTerm, LONG_TERM_PLAN, LONG_TERM_SCHEDULE, window.len())
        };
        if schedule.is_due(due[role as usize], window) {
            let offsets = (role == Role::Recent).then(|| window.column(OFFSET, now, rows));
            let inputs = columns::inputs(role, rows, layout, keys);
            let labels = window.fading_labels(rows, OLDEST);
            let waiting =
                if role == Role::LongTerm { waiting.sample.clone() } else { Sample::default() };
            let fit = Fit::new(plan, objective, window, inputs, labels, waiting, offsets);
            *pending = Some((role, Pending::begin(fit, window)));
            due[role as usize] = schedule.next(rows, window);
        }
    }

    fn after_loading(&mut self) -> bool {
        self.window.is_sound()
            && (self.window.len() > 0 || self.window.end() == 0)
            && self.fitted.ensembles.iter().all(Crossfade::is_sound)
            && self.pending.iter().all(|(_, pending)| pending.is_sound())
            && self.waiting.sample.is_sound()
            && self.batch.is_sound(&self.window)
    }
}
