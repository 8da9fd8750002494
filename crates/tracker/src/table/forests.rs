//! The two ensembles of trees, and when each is fitted again.

use serde::{Deserialize, Serialize};

use super::columns::{self, OFFSET};
use super::evidence::Link;
use super::keys::Keys;
use super::layout::Layout;
use super::succession::Succession;
use crate::boosting::{Fit, Plan, Window};
use crate::lesson::KeptLabel;
use crate::part::{Part, Parts};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Role {
    /// Reads the row, and no history that goes stale.
    Lasting,
    /// Reads everything, and corrects the filter.
    Recent,
}

const MAX_ROWS: usize = 100_000;
/// The first fit is on this many rows, and no two are closer together.
const FIRST_FIT: u64 = 64;
/// Up to this many rows, the lasting trees are fitted twice as often.
const CHEAP_ROWS: u64 = 24_000;
/// After a drift, this many rows of the new rule are gathered for the next fits.
const ROWS_AFTER_DRIFT: u64 = 256;
/// The oldest row of a fit counts for this share of the newest.
const OLDEST: f32 = 0.5;

impl Role {
    fn plan(self) -> Plan {
        match self {
            Self::Lasting => Plan { most_trees: 100, most_leaves: 32, rate: 0.15 },
            Self::Recent => Plan { most_trees: 56, most_leaves: 24, rate: 0.08 },
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Forests {
    window: Window,
    ensembles: [Succession; 2],
    /// The row of the window at which each is next fitted.
    due: [u64; 2],
    /// The row at which the rule last seemed to change.
    drifted_at: u64,
    fit: Option<(Role, Fit)>,
}

impl Forests {
    pub fn rows(&self) -> u64 {
        self.window.end()
    }

    pub fn is_fitting(&self) -> bool {
        self.fit.is_some()
    }

    pub fn margin(&self, role: Role, values: &[f32]) -> Option<f32> {
        self.ensembles[role as usize].margin(values, self.rows())
    }

    pub fn keep(&mut self, values: &[f32], label: KeptLabel) {
        let is_reading = self.fit.as_ref().is_some_and(|(_, fit)| fit.is_reading());
        self.window.keep(values, label, MAX_ROWS, is_reading);
    }

    pub fn take_drift(&mut self) {
        self.drifted_at = self.rows();
        self.due = self.due.map(|due| due.min(self.rows() + ROWS_AFTER_DRIFT));
    }

    /// A fit that waited would lose its rows as the window moved on.
    pub fn abandon_fit(&mut self) {
        if let Some((role, _)) = self.fit.take() {
            self.due[role as usize] = self.rows();
        }
    }

    /// Takes one step of the fit that is under way, or begins one that is due.
    pub fn advance(&mut self, link: Link, parts: Parts, layout: &Layout, keys: &Keys) {
        if let Some((role, fit)) = &mut self.fit {
            if let Some(ensemble) = fit.advance(&self.window) {
                let until_next = self.due[*role as usize].saturating_sub(self.window.end());
                let rows = if *role == Role::Lasting { until_next / 3 } else { 0 };
                self.ensembles[*role as usize].hand_over(ensemble, self.window.end(), rows);
                self.fit = None;
            }
            return;
        }
        let is_recent = self.due[1] < self.due[0] && parts.has(Part::RecentTrees);
        let role = if is_recent { Role::Recent } else { Role::Lasting };
        if self.rows() >= self.due[role as usize].max(FIRST_FIT) {
            self.begin(role, link, layout, keys);
        }
    }

    fn begin(&mut self, role: Role, link: Link, layout: &Layout, keys: &Keys) {
        let window = &self.window;
        // The lasting trees keep the old rule, which may return. The recent ones mostly drop it.
        let since_drift = window.end().saturating_sub(self.drifted_at).max(ROWS_AFTER_DRIFT);
        let rows = match role {
            Role::Lasting => window.len(),
            Role::Recent => window.len().min(2 * since_drift as usize),
        };
        let offsets = (role == Role::Recent).then(|| window.column(OFFSET, window.end(), rows));
        let inputs = columns::inputs(role, rows, layout, keys);
        let labels = window.fading_labels(rows, OLDEST);
        self.fit =
            Some((role, Fit::new(role.plan(), link.loss(), window, inputs, labels, offsets)));
        // Fits grow apart as each adds less and costs more, to one for each window.
        let is_cheap = role == Role::Lasting && window.end() < CHEAP_ROWS;
        let wait =
            (window.end() / 3).clamp(rows as u64 / 2, rows as u64) / (1 + u64::from(is_cheap));
        self.due[role as usize] = window.end() + wait.max(FIRST_FIT);
    }

    pub fn is_sound(&self) -> bool {
        self.window.is_sound()
            && (self.window.len() > 0 || self.rows() == 0)
            && self.ensembles.iter().all(Succession::is_sound)
            && self.fit.as_ref().is_none_or(|(_, fit)| fit.is_sound())
    }
}
