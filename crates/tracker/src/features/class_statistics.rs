//! Target statistics of classes: which have come lately, overall and in each group of rows.

use featurizer::Groups;
use serde::{Deserialize, Serialize};
use stream_core::Class;
use stream_core::state::bulk;

use super::keys::MAX_GROUPS;
use crate::simd::Portable;

/// The labels over which each class's share is averaged.
pub(crate) const SPANS: [f32; 3] = [4.0, 32.0, 512.0];
/// A group remembers this many classes, over about this many labels.
const KEPT: usize = 6;
const GROUP_SPAN: f32 = 32.0;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Shares {
    /// Its share over each span, as of its latest label.
    shares: [f32; 3],
    latest: u64,
}

/// The commonest recent classes of a group with their shares, the latest first.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct TopClasses([(Class, f32); KEPT]);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ClassStatistics {
    #[serde(with = "bulk")]
    classes: Vec<Shares>,
    #[serde(with = "bulk")]
    groups: Groups<TopClasses>,
    labels: u64,
}

impl TopClasses {
    pub fn all(&self) -> impl Iterator<Item = (Class, f32)> {
        self.0.into_iter().filter(|(_, share)| *share > 0.0)
    }

    pub fn latest(&self) -> Option<Class> {
        self.all().next().map(|(class, _)| class)
    }

    fn total(&self) -> f32 {
        self.all().map(|(_, share)| share).sum()
    }

    fn learn(&mut self, class: Class) {
        let rarest = (0..KEPT).min_by(|&a, &b| self.0[a].1.total_cmp(&self.0[b].1)).unwrap_or(0);
        let known = self.0.iter().position(|entry| entry.0 == class && entry.1 > 0.0);
        let share = known.map_or(0.0, |at| self.0[at].1);
        self.0[..=known.unwrap_or(rarest)].rotate_right(1);
        self.0[0] = (class, share + 1.0 / GROUP_SPAN);
        for (_, share) in &mut self.0 {
            *share = if *share > 1e-6 { *share * (1.0 - 1.0 / GROUP_SPAN) } else { 0.0 };
        }
    }
}

impl ClassStatistics {
    pub fn class_count(&self) -> usize {
        self.classes.len()
    }

    /// The labels since a class's latest.
    pub fn age(&self, class: Class) -> f32 {
        self.labels.saturating_sub(self.classes[class as usize].latest) as f32
    }

    pub fn shares(&self, class: Class) -> [f32; 3] {
        let mut spans = Portable::ONE;
        spans.0[..SPANS.len()].copy_from_slice(&SPANS);
        let fading = (Portable::splat(-self.age(class)) / spans).at_least(-40.0).exp();
        std::array::from_fn(|span| self.classes[class as usize].shares[span] * fading.0[span])
    }

    pub fn top_classes(&self, group: u64) -> TopClasses {
        self.groups.get(group).copied().unwrap_or_default()
    }

    pub fn learn(&mut self, groups: &[u64], class: Class) {
        if self.classes.len() <= class as usize {
            self.classes.resize(class as usize + 1, Shares::default());
        }
        self.labels += 1;
        let faded = self.shares(class);
        let shares = std::array::from_fn(|span| faded[span] + 1.0 / SPANS[span]);
        self.classes[class as usize] = Shares { shares, latest: self.labels };
        groups.iter().for_each(|&group| self.learn_in(group, class));
    }

    /// Counts a label in one group alone.
    pub fn learn_in(&mut self, group: u64, class: Class) {
        if (class as usize) < self.class_count() {
            self.groups.slot(group, MAX_GROUPS, TopClasses::total).learn(class);
        }
    }

    pub fn is_sound(&self) -> bool {
        let is_sound =
            |(class, share): (Class, f32)| (class as usize) < self.class_count() && share <= 2.0;
        self.class_count() <= stream_core::MAX_CLASSES
            && self.labels < 1 << 56
            && self.classes.iter().flat_map(|seen| &seen.shares).all(|it| (0.0..2.0).contains(it))
            && self.groups.values().all(|top_classes| top_classes.all().all(is_sound))
    }
}
