//! Turning what the experts say into a shortlist, and the reranker's features of each class on it.

use stream_core::Class;

use super::neighbours::{FAR, Nearness, Neighbours};
use crate::features::{ClassStatistics, TopClasses};
use crate::simd::Portable;
use crate::trace::Shortlist;

/// What the weight of a feature starts at, and whether the feature goes stale within a few rows.
#[derive(Clone, Copy)]
pub(crate) struct RankFeature {
    pub prior: f32,
    pub goes_stale: bool,
}

const fn stable(prior: f32) -> RankFeature {
    RankFeature { prior, goes_stale: false }
}

const fn fleeting(prior: f32) -> RankFeature {
    RankFeature { prior, goes_stale: true }
}

/// The features in the order in which they are added. Then comes the steady linear model's log
/// probability if there is one, and two for each group of the row: the class's share there, and whether
/// it is the latest.
const FEATURES: [RankFeature; 16] = [
    stable(0.0),   // The lane is that of the unlisted classes.
    stable(0.5),   // The linear model's log probability,
    stable(0.0),   // and its probability.
    stable(0.3),   // The trees' log probability.
    fleeting(0.0), // Log closeness among the latest rows,
    fleeting(0.0), // the recent rows,
    stable(0.5),   // and all rows.
    stable(0.2),   // The neighbours' log vote.
    stable(0.0),   // Being about the closest among all rows,
    fleeting(0.0), // and among the latest.
    fleeting(0.0), // Its log share of the labels over a short span,
    fleeting(0.0), // a middling one,
    stable(0.0),   // and a long one.
    fleeting(0.0), // How lately it came.
    fleeting(0.0), // For the last label: its log closeness among the latest rows,
    fleeting(0.0), // and how long its run is.
];
const LATEST_CLOSENESS: usize = 4;
const NEIGHBOUR_FEATURES: usize = 6;
/// Distances below this are all much the same.
const NEAR: f32 = 4.0;

/// Groups add their features in pairs, so the steady model's makes the count odd.
pub(crate) fn has_steady(shortlist: &Shortlist) -> bool {
    shortlist.features.len() % 2 == 1
}

pub(crate) fn feature(number: usize, shortlist: &Shortlist) -> RankFeature {
    let goes_stale = number > FEATURES.len() || !has_steady(shortlist);
    FEATURES.get(number).copied().unwrap_or(RankFeature { prior: 0.0, goes_stale })
}

/// What the experts say of one row.
#[derive(Clone, Debug, Default)]
pub(crate) struct ExpertScores {
    /// The linear model's probability of each class.
    pub linear: Vec<f32>,
    /// The same of the steady one, if there is one.
    pub steady: Vec<f32>,
    pub tree_classes: Vec<Class>,
    pub tree_chances: Vec<f32>,
    pub nearness: Nearness,
    /// Of all rows, of those after the last label's class, and of each other group of the row.
    pub top_classes: Vec<TopClasses>,
    support: Vec<f32>,
}

impl ExpertScores {
    pub fn draw_up(
        &mut self,
        statistics: &ClassStatistics,
        neighbours: &Neighbours,
        shortlist: &mut Shortlist,
    ) {
        self.gather_support();
        shortlist.choose(&self.support);
        shortlist.add(shortlist.lanes(2.0, |_| 0.0));
        self.add_models(shortlist);
        self.add_neighbours(neighbours, shortlist);
        self.add_statistics(statistics, shortlist);
    }

    fn gather_support(&mut self) {
        self.support.clone_from(&self.linear);
        let mut add = |class: Class, amount: f32| self.support[class as usize] += amount;
        (0..).zip(&self.steady).for_each(|(class, &chance)| add(class, chance));
        for (&class, &chance) in self.tree_classes.iter().zip(&self.tree_chances) {
            add(class, chance);
        }
        for (&(_, class), rank) in self.nearness.voters.iter().zip(2..) {
            add(class, 1.0 / rank as f32);
        }
        for top_classes in &self.top_classes {
            top_classes.all().for_each(|(class, share)| add(class, 0.3 * share));
            top_classes.latest().into_iter().for_each(|class| add(class, 0.1));
        }
    }

    /// The probability of each class that is listed, and of all the others.
    fn listed(chances: &[f32], shortlist: &Shortlist) -> Portable {
        let listed: f32 = shortlist.classes.iter().map(|&class| chances[class as usize]).sum();
        shortlist.lanes((1.0 - listed).max(0.0), |class| chances[class as usize])
    }

    fn add_models(&self, shortlist: &mut Shortlist) {
        let linear = Self::listed(&self.linear, shortlist);
        shortlist.add((linear + 1e-4).ln());
        shortlist.add(linear * 2.0);
        let of_others = self.tree_chances.get(self.tree_classes.len()).copied().unwrap_or(0.0);
        let of_another = of_others / (self.linear.len() - self.tree_classes.len()).max(1) as f32;
        let of_class = |class| {
            let margin = self.tree_classes.iter().position(|&known| known == class);
            margin.and_then(|at| self.tree_chances.get(at).copied()).unwrap_or(of_another)
        };
        let listed: f32 = shortlist.classes.iter().map(|&class| of_class(class)).sum();
        let trees = (shortlist.lanes((1.0 - listed).max(0.0), of_class) + 3e-3).ln();
        shortlist.add(if self.tree_classes.is_empty() { Portable::ZERO } else { trees });
    }

    fn add_neighbours(&self, neighbours: &Neighbours, shortlist: &mut Shortlist) {
        let voters = &self.nearness.voters;
        let Some(&(least, _)) = voters.first() else {
            return (0..NEIGHBOUR_FEATURES).for_each(|_| shortlist.add(Portable::ZERO));
        };
        let mut distances = [Portable::splat(FAR.into()); 3];
        for (lane, &class) in shortlist.classes.iter().enumerate() {
            for (lanes, distance) in
                distances.iter_mut().zip(neighbours.nearest(class, &self.nearness))
            {
                lanes.0[lane] = distance.into();
            }
        }
        // How much further each class is than the nearest row of any, on a bounded scale.
        let [latest, recent, all] =
            distances.map(|it| Portable::splat(f32::from(least) + NEAR) / (it + NEAR));
        [latest, recent, all]
            .into_iter()
            .for_each(|closeness| shortlist.add((closeness + 0.2).ln() * 4.0));
        let mut votes = Portable::ZERO;
        for (&(_, class), rank) in voters.iter().zip(3..) {
            if let Some(lane) = shortlist.lane_of(class) {
                votes.0[lane] += 0.5 / rank as f32;
            }
        }
        shortlist.add((votes + 0.03).ln());
        let sharp = |closeness: Portable| {
            let square = closeness * closeness;
            let fourth = square * square;
            fourth * fourth * 2.0
        };
        shortlist.add(sharp(all));
        shortlist.add(sharp(latest));
    }

    fn add_statistics(&self, statistics: &ClassStatistics, shortlist: &mut Shortlist) {
        let mut shares = [Portable::ZERO; 3];
        for (lane, &class) in shortlist.classes.iter().enumerate() {
            for (lanes, share) in shares.iter_mut().zip(statistics.shares(class)) {
                lanes.0[lane] = share;
            }
        }
        for (shares, floor) in shares.into_iter().zip([0.05, 0.01, 0.002]) {
            shortlist.add((shares + floor).ln());
        }
        let ages = shortlist.lanes(1000.0, |class| statistics.age(class));
        shortlist.add((ages + 1.0).at_most(1000.0).ln() * -0.5);
        let last = shortlist.lanes(0.0, |class| f32::from(statistics.age(class) == 0.0));
        shortlist.add(last * shortlist.features[LATEST_CLOSENESS]);
        // A class that has come several times running may be about to end.
        shortlist.add(last * shares[0] * 2.0);
        if !self.steady.is_empty() {
            shortlist.add((Self::listed(&self.steady, shortlist) + 1e-4).ln());
        }
        for top_classes in &self.top_classes {
            let mut shares = Portable::splat(0.02);
            for (class, share) in top_classes.all() {
                shortlist.lane_of(class).into_iter().for_each(|lane| shares.0[lane] += share);
            }
            shortlist.add(shares.ln());
            let latest = top_classes.latest();
            shortlist.add(shortlist.lanes(0.0, |class| 2.0 * f32::from(latest == Some(class))));
        }
    }
}
