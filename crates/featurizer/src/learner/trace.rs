//! What is added to the learner's own trace: the row's activity, when it was served, and how.

use stream_core::{Activity, Binary, Multiclass, Regression, TaskKind, likeliest};

/// The last word of a trace is this, less the count of entities. No learner's own trace ends so.
const MARK: f64 = -7_654_321_000.0;
/// Each entity takes two words, as whole numbers: its own number, and half of its levels in each.
const HALF: usize = Activity::MEASURES / 2;

/// A task whose prediction can be told in one number.
pub trait Summarised: TaskKind {
    /// The probability or the forecast. Of many classes, the likeliest plus its probability.
    fn summary(prediction: &Self::Prediction) -> f64;
}

impl Summarised for Binary {
    fn summary(prediction: &f64) -> f64 {
        *prediction
    }
}

impl Summarised for Regression {
    fn summary(prediction: &f64) -> f64 {
        *prediction
    }
}

impl Summarised for Multiclass {
    fn summary(prediction: &Vec<f64>) -> f64 {
        likeliest(prediction).map_or(0.0, |it| f64::from(it) + prediction[it as usize].min(0.999))
    }
}

pub(super) fn encode(activity: &[Activity], served: f64, moment: u64, words: &mut Vec<f64>) {
    for Activity { entity, levels } in activity {
        let word =
            |half: &[u8]| half.iter().fold(u64::from(*entity), |all, &it| all << 8 | u64::from(it));
        words.extend(levels.chunks(HALF).map(|half| word(half) as f64));
    }
    words.extend([served, moment as f64, MARK - activity.len() as f64]);
}

pub(super) struct Trace<'a> {
    /// The learner's own.
    pub inner: &'a [f64],
    activity: &'a [[f64; 2]],
    /// The prediction and its moment, unless the trace is lost.
    pub served: Option<(f64, u64)>,
}

impl<'a> Trace<'a> {
    pub fn decode(words: &'a [f64]) -> Self {
        let own = || {
            let (rest, &[served, moment, last]) = words.split_last_chunk()?;
            let entities = (0..=Activity::ENTITIES).find(|&count| last == MARK - count as f64)?;
            let (inner, activity) = rest.split_at(rest.len().checked_sub(2 * entities)?);
            let served = served.is_finite().then_some((served, moment as u64));
            Some(Self { inner, activity: activity.as_chunks().0, served })
        };
        own().unwrap_or(Self { inner: words, activity: &[], served: None })
    }

    pub fn activity(&self) -> Vec<Activity> {
        let of_words = |words: &[f64; 2]| {
            let halves = words.map(|word| (word as u64 as u32).to_be_bytes());
            let entity = (words[0] as u64 >> 32) as u8 % Activity::ENTITIES as u8;
            Activity { entity, levels: std::array::from_fn(|at| halves[at / HALF][at % HALF]) }
        };
        self.activity.iter().map(of_words).collect()
    }
}
