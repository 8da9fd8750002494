//! The learner, on the best instructions that the processor has.

use std::cell::RefCell;

use stream_core::{
    Example, Gauge, Learner, Outcome, Persist, Row, Signal, StateError, StateReader, StateWriter,
    Weights,
};

use crate::answer::Answer;
use crate::model::{Model, Work};

/// The default learner. The [crate's page](crate) says how it works.
///
/// Its [`weights`](Learner::weights) are those of the linear experts on the scaled features, so
/// their sizes can be compared. Its gauges are `memory_rows`, the memory length in favour, and
/// `tree_gain`, the share of the linear experts' recent log loss that the trees save.
pub struct Auto(Box<dyn Learner>);

/// A part of [`Auto`] that can be left out, to measure what it earns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// The filters with a full covariance.
    Covariance,
    /// Restarting those filters from the best of them.
    Restarts,
    /// The learner with adaptive gradient steps.
    Gradient,
    /// The boosted trees.
    Trees,
    /// The distances to recent rows of each class.
    Neighbours,
    /// The filters that combine the other experts' margins.
    Stack,
    /// The last known label as a feature.
    LastLabel,
}

impl Default for Auto {
    fn default() -> Self {
        Self::on_this_processor(None)
    }
}

impl Auto {
    /// A learner that lacks one part.
    pub fn without(part: Part) -> Self {
        Self::on_this_processor(Some(part))
    }

    fn on_this_processor(without: Option<Part>) -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            return Self(Box::new(Model::<true>::new(without)));
        }
        Self(Box::new(Model::<false>::new(without)))
    }
}

/// Makes a learner of a model, with its two hot functions compiled under the given attributes.
macro_rules! learner {
    ($vector:literal $(, #[$attribute:meta])?) => {
        #[allow(unsafe_code, unused_unsafe)]
        const _: () = {
            thread_local!(static WORK: RefCell<Work<$vector>> = RefCell::default());

            $(#[$attribute])?
            fn predict(model: &Model<$vector>, row: Row<'_>, work: &mut Work<$vector>) -> f32 {
                model.predict(row, work)
            }

            $(#[$attribute])?
            fn learn(
                model: &mut Model<$vector>,
                example: Example<'_>,
                issued: Option<&Answer<$vector>>,
                work: &mut Work<$vector>,
            ) -> (f32, Signal) {
                model.learn(example, issued, work)
            }

            impl Model<$vector> {
                fn answer(&self, row: Row<'_>, notes: Option<&mut Vec<f64>>) -> f64 {
                    WORK.with_borrow_mut(|work| {
                        // SAFETY: a model that needs AVX2 is built only where it has been found.
                        let probability = unsafe { predict(self, row, work) };
                        notes.into_iter().for_each(|notes| work.answer.write(notes));
                        f64::from(probability.min(1.0))
                    })
                }

                fn take(&mut self, example: Example<'_>, issued: Option<&Answer<$vector>>) -> Outcome {
                    let (probability, signal) = WORK.with_borrow_mut(|work| {
                        // SAFETY: as above.
                        unsafe { learn(self, example, issued, work) }
                    });
                    Outcome::new(f64::from(probability.min(1.0)), signal)
                }
            }

            impl Learner for Model<$vector> {
                fn predict(&self, row: Row<'_>) -> f64 {
                    self.answer(row, None)
                }

                fn learn(&mut self, example: Example<'_>) -> Outcome {
                    self.take(example, None)
                }

                fn predict_noting(&self, row: Row<'_>, notes: &mut Vec<f64>) -> f64 {
                    self.answer(row, Some(notes))
                }

                fn learn_late(&mut self, example: Example<'_>, notes: &[f64]) -> Signal {
                    self.take(example, Answer::read(notes).as_ref()).signal
                }

                fn weights(&self) -> Option<Weights> {
                    Some(self.linear_weights())
                }

                fn gauges(&self) -> Vec<Gauge> {
                    self.readings()
                }
            }
        };
    };
}

learner!(false);
#[cfg(target_arch = "x86_64")]
learner!(true, #[target_feature(enable = "avx2")]);

impl<const V: bool> Persist for Model<V> {
    fn save(&self, out: &mut StateWriter) {
        out.write(self);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        let mut saved: Self = input.read()?;
        StateError::unless(saved.is_sound(), "an expert of `auto` is malformed")?;
        saved.without = self.without;
        *self = saved;
        Ok(())
    }
}

impl Learner for Auto {
    fn predict(&self, row: Row<'_>) -> f64 {
        self.0.predict(row)
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        self.0.learn(example)
    }

    fn predict_noting(&self, row: Row<'_>, notes: &mut Vec<f64>) -> f64 {
        self.0.predict_noting(row, notes)
    }

    fn learn_late(&mut self, example: Example<'_>, notes: &[f64]) -> Signal {
        self.0.learn_late(example, notes)
    }

    fn weights(&self) -> Option<Weights> {
        self.0.weights()
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.0.gauges()
    }
}

impl Persist for Auto {
    fn save(&self, out: &mut StateWriter) {
        self.0.save(out);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.0.restore(input)
    }
}
