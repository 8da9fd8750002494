//! A challenger's losses beside its champion's, on the same rows with the same labels.

use std::collections::BTreeMap;

use eval::stats::Estimate;
use eval::{Answer, ScoredLabel};
use serde::{Deserialize, Serialize};
use stream_core::math::ln;
use stream_core::{Class, Task};
use stream_io::Schema;

/// An answer names so many classes. Both sides are scored by those alone.
pub const CLASSES_IN_ANSWER: usize = 20;
/// So a label that an answer left out does not outweigh thousands of others.
const LEAST_LIKELIHOOD: f64 = 1e-6;
/// Losses run in streaks, so the interval is taken over the means of long blocks of rows.
const MOST_BLOCKS: usize = 64;
/// Fewer rows than this give no verdict.
const LEAST_ROWS: u64 = 200;

/// What a champion said of a row.
pub enum Served {
    /// The probability of the positive class, or a forecast.
    Number(f64),
    /// The likeliest classes, with their probabilities.
    Classes(BTreeMap<String, f64>),
}

#[derive(Serialize, Deserialize)]
enum Kept {
    Number(f64),
    Classes(Box<[(Class, f32)]>),
}

/// The rows of a block, and the summed losses of the champion and of the challenger.
type Block = (u64, [f64; 2]);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Challenge {
    /// The champion's answers, by the challenger's numbers for the rows that wait.
    served: BTreeMap<u64, Kept>,
    /// The champion's classes, numbered in the order in which they were met here.
    classes: BTreeMap<String, Class>,
    blocks: Vec<Block>,
    /// Each block but the last has 2 to this power of rows.
    doublings: u32,
}

/// The mean losses on some rows. A difference below 0 is in the challenger's favour.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Losses {
    /// The labelled rows that both had answered.
    pub rows: u64,
    /// The champion's.
    pub champion_loss: Option<f64>,
    /// The challenger's.
    pub challenger_loss: Option<f64>,
    /// The second less the first.
    pub difference: Option<f64>,
    /// The ends of its 95% interval.
    pub interval: Option<[f64; 2]>,
}

/// How a challenger stands.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// `log_loss`, or `mae` in regression.
    pub metric: &'static str,
    /// Over all rows.
    #[serde(flatten)]
    pub all: Losses,
    /// Over their later half, in which a new challenger has had time to learn.
    pub later_half: Losses,
    /// `challenger` or `champion`, if the later half's interval lies on one side of 0.
    pub better: Option<&'static str>,
}

impl Challenge {
    pub fn hold(&mut self, row: u64, served: Served) {
        let number = |(name, probability): (String, f64)| {
            let next = self.classes.len() as Class;
            (*self.classes.entry(name).or_insert(next), probability as f32)
        };
        let kept = match served {
            Served::Number(number) => Kept::Number(number),
            Served::Classes(classes) => Kept::Classes(classes.into_iter().map(number).collect()),
        };
        self.served.insert(row, kept);
    }

    /// Forgets the rows whose waits have ended without a label.
    pub fn forget_before(&mut self, row: u64) {
        while let Some(oldest) = self.served.first_entry().filter(|oldest| *oldest.key() < row) {
            oldest.remove();
        }
    }

    pub fn score(&mut self, ScoredLabel { row, answer, label }: ScoredLabel, schema: &Schema) {
        let Some(served) = self.served.remove(&row) else { return };
        let log_loss = |likelihood: f64| -ln(likelihood.max(LEAST_LIKELIHOOD));
        let losses = match (served, answer) {
            (Kept::Number(theirs), Answer::Decision(own)) => [theirs, own.probability]
                .map(|positive| log_loss(if label == 1.0 { positive } else { 1.0 - positive })),
            (Kept::Number(theirs), Answer::Forecast(own)) if own.numbers().is_some() => {
                [theirs, own.prediction].map(|forecast| (forecast - label).abs())
            }
            (Kept::Classes(theirs), Answer::Classes(own)) => {
                let name = schema.class_names().nth(label as usize);
                let class = name.and_then(|name| self.classes.get(name));
                let theirs = theirs.iter().find(|(named, _)| Some(named) == class);
                let likelihood = own.probability(label as Class);
                let likelier = own.probabilities().iter().filter(|&&p| f64::from(p) > likelihood);
                let own = if likelier.count() < CLASSES_IN_ANSWER { likelihood } else { 0.0 };
                [theirs.map_or(0.0, |&(_, p)| p.into()), own].map(log_loss)
            }
            _ => return,
        };
        self.add((1, losses));
    }

    fn add(&mut self, row: Block) {
        match self.blocks.last_mut() {
            Some(last) if last.0 < 1 << self.doublings => *last = total(&[*last, row]),
            _ => self.blocks.push(row),
        }
        if self.blocks.len() > MOST_BLOCKS {
            self.blocks = self.blocks.chunks(2).map(total).collect();
            self.doublings += 1;
        }
    }

    fn losses(&self, blocks: &[Block]) -> Losses {
        let (rows, sums) = total(blocks);
        let [champion_loss, challenger_loss] =
            sums.map(|sum| (rows > 0).then(|| sum / rows as f64));
        let difference = challenger_loss.zip(champion_loss).map(|(own, theirs)| own - theirs);
        let whole = blocks.iter().filter(|(rows, _)| *rows == 1 << self.doublings);
        let means: Vec<_> = whole.map(|(rows, sums)| (sums[1] - sums[0]) / *rows as f64).collect();
        let margin = Estimate::of(&means).and_then(|estimate| estimate.margin);
        let interval = difference.zip(margin).map(|(mean, margin)| [mean - margin, mean + margin]);
        Losses { rows, champion_loss, challenger_loss, difference, interval }
    }

    pub fn standing(&self, task: Task) -> Standing {
        let [all, later_half] =
            [0, self.blocks.len() / 2].map(|first| self.losses(&self.blocks[first..]));
        let better = match later_half.interval.filter(|_| all.rows >= LEAST_ROWS) {
            Some([_, upper]) if upper < 0.0 => Some("challenger"),
            Some([lower, _]) if lower > 0.0 => Some("champion"),
            _ => None,
        };
        let metric = if task == Task::Regression { "mae" } else { "log_loss" };
        Standing { metric, all, later_half, better }
    }
}

fn total(blocks: &[Block]) -> Block {
    let add = |(rows, sums): Block, (more, own): &Block| {
        (rows + more, [sums[0] + own[0], sums[1] + own[1]])
    };
    blocks.iter().fold(Block::default(), add)
}

#[test]
fn equals_whose_luck_runs_in_streaks_get_a_verdict_about_one_time_in_twenty() {
    use rand::{RngExt, SeedableRng};
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let mut verdicts = |advantage: f64| {
        let trial = |_: &u32| {
            let (mut challenge, mut luck) = (Challenge::default(), 0.0);
            for _ in 0..20_000 {
                luck = 0.95 * luck + random.random_range(-0.05..0.05);
                challenge.add((1, [1.0, 1.0 + luck - advantage]));
            }
            challenge.standing(Task::Binary).better.is_some()
        };
        (0..200).filter(trial).count()
    };
    assert!((3..=20).contains(&verdicts(0.0)));
    assert!(verdicts(0.03) >= 190);
}
