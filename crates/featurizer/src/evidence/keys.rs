//! Which groupings of rows deserve target statistics.
//!
//! Each candidate predicts every row from the labels of its group that had come when the row was
//! served. Candidates are then chosen one by one, for what they add to those before.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use stream_core::Cycle;

use super::sample::Labelled;
use super::targets::{Targets, Vector};

/// The categorical columns that are tried alone, and the best of them that are tried in pairs.
pub(super) const MOST_SINGLES: usize = 64;
const MOST_PAIRED: usize = 6;
const MOST_KEYS: usize = 11;
/// With so few categorical columns, every pair is worth a free place.
const FEW_COLUMNS: usize = 3;
/// A group's mean fades by this with each label, and leans to zero as if so many more said so.
const KEPT: f32 = 0.97;
const DOUBT: f32 = 2.0;
/// A key is earned by so many times the gain of chance, and by this share of the variance.
const LEAST_GAIN: f32 = 16.0;
const LEAST_SHARE: f32 = 0.002;
/// A new key has no history, so one that was earned before counts this much more.
const INCUMBENCY: f32 = 2.0;

/// What a key groups rows by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum KeyPart {
    /// The categorical column of this number.
    Category(u32),
    /// The clock's hour.
    Hour,
    /// The clock's day of the week.
    Weekday,
}

/// A way to group rows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key {
    /// In ascending order.
    pub parts: Vec<KeyPart>,
    /// Whether the labels spoke for it. If not, it is only worth a place that is free.
    pub is_earned: bool,
}

/// For each row, the number of its group, counted from 0 with no gaps.
#[derive(Clone)]
pub(super) struct Grouping {
    pub parts: Vec<KeyPart>,
    pub groups: Vec<u32>,
}

impl Grouping {
    fn numbered(parts: Vec<KeyPart>, names: impl Iterator<Item = u64>) -> Self {
        let mut numbers = HashMap::default();
        let number = |name| {
            let next = numbers.len() as u32;
            *numbers.entry(name).or_insert(next)
        };
        Self { parts, groups: names.map(number).collect() }
    }

    fn with(&self, other: &Self) -> Self {
        let mut parts = [self.parts.as_slice(), &other.parts].concat();
        parts.sort_unstable();
        let names = self.groups.iter().zip(&other.groups);
        Self::numbered(parts, names.map(|(&a, &b)| u64::from(a) << 32 | u64::from(b)))
    }

    fn of_clock(rows: &[Labelled], part: KeyPart, cycle: Cycle, step: u16) -> Option<Self> {
        let name = |row: &Labelled| {
            let own = row.row.as_row().clock_seasons().find(|it| it.cycle() == cycle);
            own.map_or(0, |it| u64::from(it.position() / step))
        };
        let grouping = Self::numbered(vec![part], rows.iter().map(name));
        grouping.groups.contains(&1).then_some(grouping)
    }
}

/// The order in which rows are predicted, each with the count of labels that it may use.
fn schedule(rows: &[Labelled]) -> Vec<(usize, usize)> {
    let known = |(at, row): (usize, &Labelled)| {
        let arrived = rows[..at].partition_point(|other| other.moments[1] < row.moments[0]);
        // Labels that are later than the sample is long would leave nothing to go by.
        (arrived.max(at.saturating_sub(rows.len() / 8)), at)
    };
    let mut order: Vec<_> = rows.iter().enumerate().map(known).collect();
    order.sort_unstable();
    order
}

struct Candidate<const D: usize> {
    parts: Vec<KeyPart>,
    /// What it predicts for each row, less what the chosen keys explain of that.
    said: Vec<Vector<D>>,
}

fn dot<const D: usize>(one: &[Vector<D>], other: &[Vector<D>]) -> f32 {
    one.iter().zip(other).map(|(a, b)| a.dot(*b)).sum()
}

impl<const D: usize> Candidate<D> {
    fn new(grouping: &Grouping, schedule: &[(usize, usize)], targets: &[Vector<D>]) -> Self {
        let (mut means, mut learned) = (vec![(Vector::ZERO, 0.0); targets.len() + 1], 0);
        let mut said = vec![Vector::ZERO; targets.len()];
        for &(known, row) in schedule {
            for at in learned..known {
                let (sum, mass) = &mut means[grouping.groups[at] as usize];
                (*sum, *mass) = (*sum * KEPT + targets[at], *mass * KEPT + 1.0);
            }
            learned = known;
            let (sum, mass) = means[grouping.groups[row] as usize];
            said[row] = sum * (1.0 / (mass + DOUBT));
        }
        Self { parts: grouping.parts.clone(), said }
    }

    /// The squared error that it saves. Like rows must have like labels, and not unlike ones.
    fn gain(&self, targets: &[Vector<D>]) -> f32 {
        dot(&self.said, targets).max(0.0).powi(2) / (dot(&self.said, &self.said) + 1e-3)
    }

    fn discount(&mut self, chosen: &Self) {
        let share = dot(&self.said, &chosen.said) / (dot(&chosen.said, &chosen.said) + 1e-3);
        self.said
            .iter_mut()
            .zip(&chosen.said)
            .for_each(|(own, other)| *own = *own - *other * share);
    }
}

/// The keys that are earned, the best first, and then those that may fill free places.
pub(super) fn choose<const D: usize>(
    rows: &[Labelled],
    singles: Vec<Grouping>,
    targets: &Targets<D>,
    before: &[Key],
) -> Vec<Key> {
    let (schedule, targets) = (schedule(rows), targets.values.as_slice());
    let try_out = |grouping: &Grouping| Candidate::new(grouping, &schedule, targets);
    let ranked = |groupings: Vec<Grouping>| {
        let mut all: Vec<_> = groupings.into_iter().map(|it| (try_out(&it), it)).collect();
        all.sort_by_cached_key(|(it, _)| std::cmp::Reverse(it.gain(targets).to_bits()));
        all.into_iter().unzip::<_, _, Vec<_>, Vec<_>>()
    };
    let (mut candidates, singles) = ranked(singles);
    let best = &singles[..singles.len().min(MOST_PAIRED)];
    let pairs =
        best.iter().enumerate().flat_map(|(at, one)| best[..at].iter().map(|it| it.with(one)));
    let (of_pairs, pairs) = ranked(pairs.collect());
    let hour = Grouping::of_clock(rows, KeyPart::Hour, Cycle::Day, 60);
    let weekday = Grouping::of_clock(rows, KeyPart::Weekday, Cycle::Week, 1);
    let week = hour.as_ref().zip(weekday.as_ref()).map(|(hour, weekday)| hour.with(weekday));
    let season = hour.or(weekday);
    let seasonal: Vec<_> = season
        .iter()
        .flat_map(|it| best.iter().chain(pairs.first()).map(|key| key.with(it)))
        .collect();
    candidates.extend(
        of_pairs.into_iter().chain(season.iter().chain(&week).chain(&seasonal).map(try_out)),
    );

    let mut keys = Vec::new();
    let mut chosen = try_out(&Grouping { parts: Vec::new(), groups: vec![0; rows.len()] });
    while keys.len() < MOST_KEYS {
        candidates.iter_mut().for_each(|it| it.discount(&chosen));
        let was_earned =
            |it: &Candidate<D>| before.iter().any(|key| key.is_earned && key.parts == it.parts);
        let gains = candidates
            .iter()
            .map(|it| it.gain(targets) * if was_earned(it) { INCUMBENCY } else { 1.0 });
        let least = (LEAST_GAIN / D as f32).max(LEAST_SHARE * rows.len() as f32);
        let best =
            gains.enumerate().filter(|&(_, gain)| gain > least).max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((at, _)) = best else { break };
        chosen = candidates.remove(at);
        keys.push(Key { parts: chosen.parts.clone(), is_earned: true });
    }
    // A series may be too rare in the sample to show, and a season too slow.
    let few = pairs.iter().chain(seasonal.last()).filter(|_| singles.len() <= FEW_COLUMNS);
    for Grouping { parts, .. } in season.iter().chain(&week).chain(&singles).chain(few) {
        if keys.iter().all(|key| key.parts != *parts) {
            keys.push(Key { parts: parts.clone(), is_earned: false });
        }
    }
    keys.truncate(MOST_KEYS);
    keys
}
