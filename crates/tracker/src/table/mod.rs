//! The experts that treat a stream as a table: label history and boosted trees.
//!
//! They build on the margin of the cheap experts, the *base*, for a yes or no and for a number.
//!
//! ```text
//! lasting  = trees(row)
//! filtered = base + w · (lasting, history of labels, history of the lasting trees' residuals)
//! recent   = filtered + trees(row, history, the margins above)
//! answer   = lanes over all of these
//! ```

mod blend;
mod columns;
mod evidence;
mod filter;
mod forests;
mod groups;
mod history;
mod keys;
mod layout;
pub(crate) mod notes;
mod pace;
mod served;
mod succession;

use serde::{Deserialize, Serialize};
use stream_core::Row;

use self::blend::Blend;
use self::columns::FIRST_OWN;
pub(crate) use self::columns::own_inputs;
pub(crate) use self::evidence::{Evidence, Link};
pub(crate) use self::filter::{Filter, Prior};
use self::forests::{Forests, Role};
pub(crate) use self::groups::Groups;
use self::history::{History, PER_KEY, SLOW_RESIDUAL};
pub(crate) use self::keys::Keys;
pub(crate) use self::layout::{Layout, Source};
pub(crate) use self::pace::Pace;
pub(crate) use self::served::Served;
use crate::lanes::{Lanes, Portable};
use crate::mixer::Mixer;
use crate::part::{Part, Parts};

/// What the filter assumes of its weights.
const LASTING_WEIGHT: Prior = Prior { mean: 0.5, variance: 0.1, drift: 1e-5 };
const HISTORY_WEIGHT_OF_NUMBER: Prior = Prior { mean: 0.0, variance: 0.02, drift: 5e-8 };
const HISTORY_WEIGHT_OF_LOG_ODDS: Prior = Prior { mean: 0.0, variance: 0.003, drift: 1e-8 };
/// How far a frozen answer may go from the base towards the lasting trees.
const FROZEN_SHARES: Portable = Lanes([0.0, 0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 1.0]);

/// What the cheap experts say of a row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Base {
    pub live: f32,
    /// Without anything that goes stale.
    pub frozen: f32,
    /// The usual size of an error in a margin.
    pub unit: f32,
}

/// Everything worked out for one row that learning it needs again.
#[derive(Clone, Debug, Default)]
pub(crate) struct Work {
    pub served: Served,
    values: Vec<f32>,
    groups: Vec<u64>,
    inputs: Vec<f32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Table {
    link: Link,
    parts: Parts,
    /// Whether rows are only kept, and no trees are fitted to them.
    is_resting: bool,
    layout: Layout,
    keys: Keys,
    history: History,
    forests: Forests,
    filter: Filter,
    blend: Blend,
    frozen: Mixer<false>,
    pace: Pace,
}

impl Table {
    pub fn new(link: Link, parts: Parts) -> Self {
        Self {
            link,
            parts,
            is_resting: false,
            layout: Layout::default(),
            keys: Keys::default(),
            history: History::default(),
            forests: Forests::default(),
            filter: Filter::default(),
            blend: Blend::new(link),
            frozen: Mixer::default(),
            pace: Pace::default(),
        }
    }

    fn lay_out(&self, row: Row<'_>, work: &mut Work) {
        work.values.clear();
        work.values.resize(FIRST_OWN, 0.0);
        self.layout.lay_out(row, &mut work.values);
        work.groups.clear();
        work.groups.extend(self.keys.groups(&self.layout, &work.values[FIRST_OWN..]));
    }

    /// Looks up a row's history, which is all that learning it needs.
    pub fn recall(&self, row: Row<'_>, base: Base, work: &mut Work) {
        self.lay_out(row, work);
        let Work { served, groups, .. } = work;
        served.begin(base.live, base.frozen, |out| match self.parts.has(Part::History) {
            true => self.history.recall(groups, self.link, base.live, out),
            false => out.extend([0.0; PER_KEY]),
        });
    }

    fn ask_lasting_trees(&self, work: &mut Work) {
        columns::set_standings(&work.served, &mut work.values);
        if let Some(margin) = self.forests.margin(Role::Lasting, &work.values) {
            work.served.set_lasting(margin - work.served.base);
        }
    }

    /// The margin for the very next row.
    pub fn predict(&self, row: Row<'_>, base: Base, work: &mut Work) -> f32 {
        self.recall(row, base, work);
        self.ask_lasting_trees(work);
        self.gather_inputs(base.unit, work);
        let Work { served, values, inputs, .. } = work;
        served.set_filtered(self.filter.margin(inputs));
        columns::set_recent(served, values);
        served.set_recent(
            served.filtered() + self.forests.margin(Role::Recent, values).unwrap_or(0.0),
        );
        served.set_lanes(self.blend.lanes(served, self.scaling(served), base.unit));
        base.live + self.blend.mix(served.lanes())
    }

    /// The margin for any row to come.
    pub fn predict_in_batch(&self, row: Row<'_>, base: Base, work: &mut Work) -> f32 {
        self.recall(row, Base { live: base.frozen, ..base }, work);
        self.ask_lasting_trees(work);
        base.frozen + self.frozen.mix(frozen_lanes(&work.served))
    }

    /// Log-odds may be too bold or too timid as a whole. A number has no origin to be scaled from.
    fn scaling(&self, served: &Served) -> f32 {
        if self.link == Link::Logit { served.base } else { 0.0 }
    }

    fn gather_inputs(&self, unit: f32, Work { served, inputs, .. }: &mut Work) {
        inputs.clear();
        inputs.extend([served.lasting(), unit, served.frozen_base()]);
        inputs.extend(served.history().as_flattened());
    }

    /// Learns a row whose `work.served` is what was served. `verdict` is the evidence as it counts
    /// for choosing between experts.
    pub fn learn(
        &mut self,
        row: Row<'_>,
        unit: f32,
        evidence: Evidence,
        verdict: Evidence,
        work: &mut Work,
    ) {
        let label = evidence.label();
        if work.served.is_full {
            self.gather_inputs(unit, work);
            let Work { served, inputs, .. } = &*work;
            let margin = Portable::splat(served.base + self.filter.margin(inputs));
            let (slope, curvature) = evidence.slope_and_curvature(margin);
            let prior = |input| match (input, self.link) {
                (0, _) => LASTING_WEIGHT,
                (_, Link::Identity) => HISTORY_WEIGHT_OF_NUMBER,
                (_, Link::Logit) => HISTORY_WEIGHT_OF_LOG_ODDS,
            };
            self.filter.learn(inputs, (slope.0[0], curvature.0[0]), label.is_some(), prior);
            self.blend.learn(served, self.scaling(served), unit, evidence, verdict);
            self.frozen
                .weigh(verdict.likelihoods(frozen_lanes(served) + served.base), label.is_some());
        }
        let Some(label) = label else { return };
        if self.layout.admit(row) {
            self.keys.extend(&self.layout);
        }
        self.lay_out(row, work);
        let Work { served, values, groups, .. } = work;
        self.history.learn(
            &mut self.keys,
            groups,
            label.target,
            label.weight,
            evidence.residual(served.base + served.lasting()),
        );
        if self.parts.has(Part::BoostedTrees) && !self.is_of_words_alone() {
            columns::set_standings(served, values);
            columns::set_recent(served, values);
            self.forests.keep(values, label);
            if self.pace.after_label() && !self.is_resting {
                self.forests.advance(self.link, self.parts, &self.layout, &self.keys);
            }
        }
    }

    /// The margin that the lanes which were served would now be mixed to, if any were.
    pub fn answer_from(&self, served: &Served) -> Option<f32> {
        served.is_full.then(|| served.base + self.blend.mix(served.lanes()))
    }

    /// Has the trees fitted again as soon as there are some rows of the new rule.
    pub fn take_drift(&mut self) {
        self.forests.take_drift();
    }

    pub fn is_of_words_alone(&self) -> bool {
        self.layout.is_of_words_alone()
    }

    pub fn is_fitting(&self) -> bool {
        self.forests.is_fitting()
    }

    pub fn set_resting(&mut self, is_resting: bool) {
        self.is_resting = is_resting;
        if is_resting {
            self.forests.abandon_fit();
        }
    }

    pub fn row_served(&mut self) {
        if self.pace.after_row() && !self.is_resting {
            self.forests.advance(self.link, self.parts, &self.layout, &self.keys);
        }
    }

    pub fn is_sound(&self) -> bool {
        self.layout.is_sound()
            && self.keys.is_sound(&self.layout)
            && self.history.is_sound()
            && self.forests.is_sound()
            && self.filter.is_sound()
            && self.blend.is_sound()
            && self.frozen.is_sound()
    }
}

/// From the frozen base to the lasting trees, which have caught up with the level of recent labels.
fn frozen_lanes(served: &Served) -> Portable {
    let trees = served.lasting() + served.history()[0][SLOW_RESIDUAL];
    FROZEN_SHARES * (trees - served.frozen_base()) + served.frozen_base()
}
