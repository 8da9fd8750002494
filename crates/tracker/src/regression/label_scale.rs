//! The origin and the unit in which the experts see labels, and the labels that they must not see.

use serde::{Deserialize, Serialize};

/// A label this many ranges beyond the recent range is a stray, and is cut back to there.
const CLIP: f64 = 2.0;
/// Beyond this many, it is taken for a mistake and left out.
const WILD: f64 = 1000.0;
/// The range forgets an extreme label over about this many.
const RANGE_MEMORY: f64 = 10_000.0;
/// So many strays that are within a factor of the latest are no mistake, and the range takes them in.
const RECURRENCES: usize = 4;
const ALIKE: f64 = 100.0;
/// The most strays that are remembered, and for how many labels.
const MAX_STRAYS: usize = 16;
const STRAY_MEMORY: u64 = 30_000;
/// After so many labels, a run of wild ones is taken for a change of unit, until the old ones return.
const SETTLED: u64 = 100;
/// Beyond this many units, the sums of squares in a fit would overflow an `f32`.
const MAX_SIZE: f64 = 1e12;
/// Labels that are closer than this share of their size, or of the unit, are blurred in an `f32`.
const FINEST_STEP: f64 = 1e-5;
/// A lull is a run of such labels. It is taken to be for good once it is this long, and so many
/// times as long as any that has ended.
const LEAST_LULL: f64 = 32.0;
const LULL_FACTOR: f64 = 4.0;
const LEAST_DISTANCE: f64 = 1e-200;

/// A least label that has stood for this many is a floor. Zero is one until a label is below it.
const FLOOR_PROOF: u32 = 500;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct LabelScale {
    origin: f64,
    size: f64,
    /// These are in the unit.
    range: [f64; 2],
    last: f64,
    /// The changes of label in the present lull.
    misfits: f64,
    /// The least label that was not wild, and how many labels have come since it was set.
    floor: (f64, u32),
    #[serde(default)]
    labels: u64,
    /// Each with the count of labels when it came.
    #[serde(default)]
    strays: Vec<(f64, u64)>,
    #[serde(default)]
    lull: Lull,
    /// The labels that were like its own while it was shelved, up to the number that calls it back.
    #[serde(default)]
    recalls: usize,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Lull {
    /// The label that it began with, and the furthest that any has been from that.
    first: f64,
    spread: f64,
    latest: f64,
    longest_ended: f64,
}

/// Why labels might do better on another scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Misfit {
    /// They differ by no more than `spread`, which this scale cannot resolve.
    Blurred { spread: f64 },
    /// Wild labels have recurred, and gone this far in the unit.
    Outgrown { reach: f64 },
    /// They are those of the shelved scale again, so the unit had not changed after all.
    Returned,
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    values.get(values.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
}

impl LabelScale {
    fn new(origin: f64, size: f64, floor: (f64, u32)) -> Self {
        Self { origin, size, range: [-5.0, 5.0], floor, ..Self::default() }
    }

    /// The median of some labels, and their median distance from it. Nothing if all are equal.
    pub fn of(labels: &[f64]) -> Option<Self> {
        let origin = median(labels.to_vec());
        let distances = labels.iter().map(|label| (label - origin).abs());
        let size = median(distances.filter(|&distance| distance > LEAST_DISTANCE).collect());
        (size > 0.0).then(|| Self::new(origin, size, (origin, 0)))
    }

    fn can_hold(&self, label: f64, reach: f64) -> bool {
        self.in_units(label).abs().max(reach.abs()) <= MAX_SIZE
    }

    /// Takes in labels like this one, or else gives a new scale for them.
    pub fn widen_or_replace(&mut self, label: f64, misfit: Misfit) -> Option<Self> {
        let reach = match misfit {
            Misfit::Blurred { spread } => return Some(Self::new(label, spread, self.floor)),
            Misfit::Outgrown { reach } => reach,
            Misfit::Returned => return None,
        };
        let run = self.strays.last_chunk::<RECURRENCES>().filter(|run| {
            self.labels.saturating_sub(run[0].1) < RECURRENCES as u64
                && self.labels > SETTLED
                && self.recalls < RECURRENCES
        });
        if run.is_none() && self.can_hold(label, reach) {
            self.widen(reach);
            return None;
        }
        let labels = run.map(|run| run.map(|(value, _)| self.origin + self.size * value));
        let (origin, size) = match labels.and_then(|labels| Self::of(&labels)) {
            Some(own) => (own.origin, own.size),
            None => (self.origin, (label - self.origin).abs()),
        };
        Some(Self::new(origin, size, self.floor))
    }

    fn widen(&mut self, reach: f64) {
        self.range = [self.range[0].min(reach), self.range[1].max(reach)];
    }

    /// Whether labels that do not fit `other` are like those that this scale has had.
    pub fn suits(&self, label: f64, misfit: Misfit, other: &Self) -> bool {
        let step = match misfit {
            Misfit::Blurred { spread } => spread,
            Misfit::Outgrown { reach }
                if other.recalls == RECURRENCES && other.can_hold(label, reach) =>
            {
                return false;
            }
            Misfit::Outgrown { .. } => (label - other.origin).abs(),
            Misfit::Returned => return true,
        };
        let value = self.in_units(label);
        self.within(CLIP, value) == value && !self.blurs(label, step)
    }

    /// Shows a shelved scale a label. It is called back once, and only while it has learned more.
    pub fn recall(&mut self, label: f64, other: &Self) -> Option<Misfit> {
        let value = self.in_units(label);
        let counts = self.recalls < RECURRENCES
            && self.is_wild(other.origin + other.size)
            && self.labels > other.labels.max(SETTLED)
            && self.within(CLIP, value) == value;
        self.recalls += usize::from(counts);
        (counts && self.recalls == RECURRENCES).then_some(Misfit::Returned)
    }

    /// Comes back into use. If it was left in a lull, that lasted for as long as `other` served.
    pub fn take_over_from(&mut self, other: &Self) {
        if self.size > other.size {
            self.misfits += other.labels as f64;
        }
        self.strays.clear();
        self.floor = if other.floor.0 < self.floor.0 { other.floor } else { self.floor };
    }

    pub fn size(&self) -> f64 {
        self.size
    }

    /// Of the recent range, in the unit.
    pub fn width(&self) -> f64 {
        (self.range[1] - self.range[0]).max(1.0)
    }

    pub fn to_label(&self, margin: f32) -> f64 {
        self.origin + self.size * f64::from(margin)
    }

    pub fn to_target(&self, label: f64) -> f32 {
        self.in_units(label).clamp(-MAX_SIZE, MAX_SIZE) as f32
    }

    fn in_units(&self, label: f64) -> f64 {
        ((label - self.origin) / self.size).clamp(-1e300, 1e300)
    }

    /// The nearest value that is no more than so many ranges beyond the range.
    fn within(&self, ranges: f64, value: f64) -> f64 {
        let reach = ranges * self.width();
        value.clamp(self.range[0] - reach, self.range[1] + reach)
    }

    pub fn is_wild(&self, label: f64) -> bool {
        let value = self.in_units(label);
        self.within(WILD, value) != value || value.abs() > MAX_SIZE
    }

    fn blurs(&self, label: f64, step: f64) -> bool {
        step < FINEST_STEP * (label - self.origin).abs().max(self.size)
    }

    /// Takes note of a label before it is admitted.
    pub fn observe(&mut self, label: f64) -> Option<Misfit> {
        self.labels += 1;
        let (value, was_wild) = (self.in_units(label), self.is_wild(label));
        if (was_wild || self.within(CLIP, value) != value)
            && let Some(reach) = self.note_stray(value)
        {
            if was_wild {
                return Some(Misfit::Outgrown { reach });
            }
            self.widen(reach.clamp(-MAX_SIZE, MAX_SIZE));
        }
        if was_wild { None } else { self.follow_lull(label) }
    }

    /// How far out the strays like this one have gone more than once, if there are enough.
    fn note_stray(&mut self, value: f64) -> Option<f64> {
        self.strays.retain(|&(_, then)| self.labels.saturating_sub(then) < STRAY_MEMORY);
        self.strays.drain(..self.strays.len().saturating_sub(MAX_STRAYS - 1));
        self.strays.push((value, self.labels));
        let middle = self.range[0].midpoint(self.range[1]);
        let ratio = |other: &f64| (other - middle) / (value - middle);
        let strays = self.strays.iter().map(|&(other, _)| other);
        let mut alike: Vec<f64> =
            strays.filter(|other| (1.0 / ALIKE..ALIKE).contains(&ratio(other))).collect();
        alike.sort_unstable_by(|a, b| ratio(b).total_cmp(&ratio(a)));
        (alike.len() >= RECURRENCES).then(|| alike[1])
    }

    fn follow_lull(&mut self, label: f64) -> Option<Misfit> {
        let Lull { first, spread, latest, longest_ended } = self.lull;
        let distance = (label - first).abs();
        if !self.blurs(label, distance) {
            let longest_ended = longest_ended.max(std::mem::take(&mut self.misfits));
            self.lull = Lull { first: label, spread: 0.0, latest: label, longest_ended };
            return None;
        }
        // Neither a label that is repeated nor its own rounding is lost on any scale.
        let is_change =
            label != latest && distance > (label.abs() * 8.0 * f64::EPSILON).max(LEAST_DISTANCE);
        self.misfits += f64::from(is_change);
        (self.lull.spread, self.lull.latest) = (spread.max(distance), label);
        (is_change && self.misfits > LEAST_LULL.max(LULL_FACTOR * longest_ended))
            .then_some(Misfit::Blurred { spread: self.lull.spread })
    }

    /// A label as the experts are to learn it, unless it is wild.
    pub fn admit(&mut self, label: f64) -> Option<f32> {
        if self.is_wild(label) {
            return None;
        }
        self.last = self.in_units(label);
        let (floor, age) = self.floor;
        self.floor = if label < floor { (label, 0) } else { (floor, age.saturating_add(1)) };
        let (value, [low, high]) = (self.within(CLIP, self.last), self.range);
        let towards = |end: f64| end + (value - end) / RANGE_MEMORY;
        self.range = [towards(low).min(value), towards(high).max(value)];
        Some(value as f32)
    }

    /// The label that a margin stands for, kept within reach of those that have been seen.
    pub fn forecast(&self, margin: f32) -> f64 {
        let margin = if margin.is_nan() { self.last } else { self.within(CLIP, margin.into()) };
        self.raise(self.origin + self.size * margin)
    }

    /// A forecast, raised to the floor if there is one.
    pub fn raise(&self, forecast: f64) -> f64 {
        match self.floor {
            (least, FLOOR_PROOF..) => forecast.max(least),
            (0.0.., _) => forecast.max(0.0),
            _ => forecast,
        }
    }

    pub fn is_sound(&self) -> bool {
        let ([low, high], Lull { first, spread, longest_ended, .. }) = (self.range, self.lull);
        [self.origin, self.size, self.floor.0, first, spread].iter().all(|it| it.abs() < 1e103)
            && self.size > 0.0
            && [low, high, self.last, self.misfits, longest_ended].iter().all(|it| it.abs() < 1e18)
            && low <= high
            && self.labels < 1 << 56
            && self.strays.iter().all(|(value, _)| value.is_finite())
    }
}
