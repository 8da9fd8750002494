//! Turning what the experts say into a shortlist and its clues.

use stream_core::Class;

use super::neighbours::{FAR, Nearness};
use super::recency::{Favourites, Recency};
use super::shortlist::{Clue, Shortlist};
use crate::lanes::Portable;

/// The clues in the order in which they are added. After them come two for each group of the row:
/// the class's share there, and whether it is the latest.
const CLUES: [Clue; 16] = [
    Clue::lasting(0.0),  // The lane is that of the unlisted classes.
    Clue::lasting(0.5),  // The linear model's log probability,
    Clue::lasting(0.0),  // and its probability.
    Clue::lasting(0.3),  // The trees' log probability.
    Clue::fleeting(0.0), // Log closeness among the latest rows,
    Clue::fleeting(0.0), // the recent rows,
    Clue::lasting(0.5),  // and all rows.
    Clue::lasting(0.2),  // The neighbours' log vote.
    Clue::lasting(0.0),  // Being about the closest among all rows,
    Clue::fleeting(0.0), // and among the latest.
    Clue::fleeting(0.0), // Its log share of the labels over a short span,
    Clue::fleeting(0.0), // a middling one,
    Clue::lasting(0.0),  // and a long one.
    Clue::fleeting(0.0), // How lately it came.
    Clue::fleeting(0.0), // For the last label: its log closeness among the latest rows,
    Clue::fleeting(0.0), // and how long its run is.
];
const LATEST_CLOSENESS: usize = 4;
const NEIGHBOUR_CLUES: usize = 6;
/// Distances below this are all much the same.
const NEAR: f32 = 4.0;

pub(super) fn clue(number: usize) -> Clue {
    CLUES.get(number).copied().unwrap_or(Clue::fleeting(0.0))
}

/// What the experts say of one row.
#[derive(Clone, Debug, Default)]
pub(super) struct Opinions {
    /// The linear model's probability of each class.
    pub linear: Vec<f32>,
    pub tree_classes: Vec<Class>,
    pub tree_chances: Vec<f32>,
    pub nearness: Nearness,
    /// Of all rows, of those after the last label's class, and of each other group of the row.
    pub favourites: Vec<Favourites>,
    support: Vec<f32>,
}

impl Opinions {
    pub fn draw_up(&mut self, recency: &Recency, shortlist: &mut Shortlist) {
        self.gather_support();
        shortlist.choose(&self.support);
        shortlist.add(shortlist.lanes(2.0, |_| 0.0));
        self.add_models(shortlist);
        self.add_neighbours(shortlist);
        self.add_history(recency, shortlist);
    }

    fn gather_support(&mut self) {
        self.support.clone_from(&self.linear);
        let mut add = |class: Class, amount: f32| self.support[class as usize] += amount;
        self.tree_classes
            .iter()
            .zip(&self.tree_chances)
            .for_each(|(&class, &chance)| add(class, chance));
        self.nearness
            .voters
            .iter()
            .zip(2..)
            .for_each(|(&(_, class), rank)| add(class, 1.0 / rank as f32));
        for favourites in &self.favourites {
            favourites.all().for_each(|(class, share)| add(class, 0.3 * share));
            favourites.latest().into_iter().for_each(|class| add(class, 0.1));
        }
    }

    /// The linear model's probability of the classes that are not listed.
    fn unlisted(&self, shortlist: &Shortlist) -> f32 {
        let listed: f32 = shortlist.classes.iter().map(|&class| self.linear[class as usize]).sum();
        (1.0 - listed).max(0.0)
    }

    fn add_models(&self, shortlist: &mut Shortlist) {
        let linear = shortlist.lanes(self.unlisted(shortlist), |class| self.linear[class as usize]);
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

    fn add_neighbours(&self, shortlist: &mut Shortlist) {
        let Nearness { distances, voters } = &self.nearness;
        let Some(&(least, _)) = voters.first() else {
            return (0..NEIGHBOUR_CLUES).for_each(|_| shortlist.add(Portable::ZERO));
        };
        // How much further each class is than the nearest row of any, on a bounded scale.
        let closeness = |distances: &Vec<u32>| {
            let lanes = shortlist.lanes(FAR as f32, |class| distances[class as usize] as f32);
            Portable::splat(least as f32 + NEAR) / (lanes + NEAR)
        };
        let [latest, recent, all] = distances.each_ref().map(closeness);
        [latest, recent, all]
            .into_iter()
            .for_each(|closeness| shortlist.add((closeness + 0.2).ln() * 4.0));
        let mut votes = Portable::ZERO;
        for (&(_, class), rank) in voters.iter().zip(3..) {
            shortlist
                .lane_of(class)
                .into_iter()
                .for_each(|lane| votes.0[lane] += 0.5 / rank as f32);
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

    fn add_history(&self, recency: &Recency, shortlist: &mut Shortlist) {
        let mut shares = [Portable::ZERO; 3];
        for (lane, &class) in shortlist.classes.iter().enumerate() {
            shares
                .iter_mut()
                .zip(recency.shares(class))
                .for_each(|(lanes, share)| lanes.0[lane] = share);
        }
        for (shares, floor) in shares.into_iter().zip([0.05, 0.01, 0.002]) {
            shortlist.add((shares + floor).ln());
        }
        let ages = shortlist.lanes(1000.0, |class| recency.age(class));
        shortlist.add((ages + 1.0).at_most(1000.0).ln() * -0.5);
        let last = shortlist.lanes(0.0, |class| f32::from(recency.age(class) == 0.0));
        shortlist.add(last * shortlist.clues[LATEST_CLOSENESS]);
        // A class that has come several times running may be about to end.
        shortlist.add(last * shares[0] * 2.0);
        for favourites in &self.favourites {
            let mut shares = Portable::splat(0.02);
            for (class, share) in favourites.all() {
                shortlist.lane_of(class).into_iter().for_each(|lane| shares.0[lane] += share);
            }
            shortlist.add(shares.ln());
            shortlist.add(
                shortlist.lanes(0.0, |class| 2.0 * f32::from(favourites.latest() == Some(class))),
            );
        }
    }
}
