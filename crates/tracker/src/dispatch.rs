//! The model as a learner, on the best instructions that the processor has.

use std::cell::RefCell;

use stream_core::{
    Censored, Example, Gauge, Learner, Outcome, Persist, Row, Signal, StateError, StateReader,
    StateWriter, Weights,
};

use crate::answer::Answer;
use crate::lesson::Lesson;
use crate::model::{Model, Served, Work};
use crate::part::Part;

/// A [`Model`] with either kind of lanes.
pub(crate) trait AnyModel: Learner {
    fn has_learned_weights(&self) -> bool;
    fn labels(&self) -> u64;
}

pub(crate) fn on_this_processor(without: Option<Part>) -> Box<dyn AnyModel> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        return Box::new(Model::<true>::new(without));
    }
    Box::new(Model::<false>::new(without))
}

/// Makes a learner of a model, with its two hot functions compiled under the given attributes.
macro_rules! learner {
    ($vector:literal $(, #[$attribute:meta])?) => {
        #[allow(unsafe_code, unused_unsafe)]
        const _: () = {
            thread_local!(static WORK: RefCell<Work<$vector>> = RefCell::default());

            $(#[$attribute])?
            fn predict(
                model: &Model<$vector>,
                row: Row<'_>,
                is_frozen: bool,
                notes: Option<&mut Vec<f64>>,
                work: &mut Work<$vector>,
            ) -> f32 {
                let probability = model.predict(row, is_frozen, work);
                if let Some(notes) = notes {
                    work.answer.write(notes);
                    model.keep_work(row, probability, work);
                }
                probability
            }

            $(#[$attribute])?
            fn learn(
                model: &mut Model<$vector>,
                row: Row<'_>,
                lesson: Lesson,
                notes: Option<&[f64]>,
                work: &mut Work<$vector>,
            ) -> (f32, Signal) {
                let issued;
                let served = match notes {
                    Some(notes) => {
                        issued = Answer::read(notes);
                        issued.as_ref().map_or(Served::Unknown, Served::Earlier)
                    }
                    None => Served::JustNow,
                };
                model.learn(row, lesson, served, work)
            }

            impl Model<$vector> {
                fn answer(&self, row: Row<'_>, is_frozen: bool, notes: Option<&mut Vec<f64>>) -> f64 {
                    let probability = WORK.with_borrow_mut(|work| {
                        // SAFETY: a model that needs AVX2 is built only where it has been found.
                        unsafe { predict(self, row, is_frozen, notes, work) }
                    });
                    f64::from(probability.min(1.0))
                }

                fn take(&mut self, row: Row<'_>, lesson: Lesson, notes: Option<&[f64]>) -> Outcome {
                    let (probability, signal) = WORK.with_borrow_mut(|work| {
                        // SAFETY: as above.
                        unsafe { learn(self, row, lesson, notes, work) }
                    });
                    Outcome::new(f64::from(probability.min(1.0)), signal)
                }
            }

            impl AnyModel for Model<$vector> {
                fn has_learned_weights(&self) -> bool {
                    Model::has_learned_weights(self)
                }

                fn labels(&self) -> u64 {
                    self.rows
                }
            }

            impl Learner for Model<$vector> {
                fn predict(&self, row: Row<'_>) -> f64 {
                    self.answer(row, false, None)
                }

                fn predict_in_batch(&self, row: Row<'_>) -> f64 {
                    self.answer(row, true, None)
                }

                fn predict_traced(&self, row: Row<'_>, notes: &mut Vec<f64>) -> f64 {
                    self.answer(row, false, Some(notes))
                }

                fn learn(&mut self, example: Example<'_>) -> Outcome {
                    self.take(example.row(), Lesson::of_label(example, 0.0), None)
                }

                fn learn_censored(&mut self, row: Row<'_>, notes: &[f64], silence: Censored) {
                    self.take(row, Lesson::of_silence(silence), Some(notes));
                }

                fn learn_late(
                    &mut self,
                    example: Example<'_>,
                    notes: &[f64],
                    taught: f64,
                ) -> Signal {
                    self.take(example.row(), Lesson::of_label(example, taught), Some(notes)).signal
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
        out.section(stream_core::Section::new("lateness", 1), |out| out.write(&self.lateness));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        let mut saved: Self = input.read()?;
        saved.lateness = input
            .section(stream_core::Section::new("lateness", 1), StateReader::read)?
            .unwrap_or_default();
        StateError::unless(saved.is_sound(), "an expert of `auto` is malformed")?;
        saved.without = self.without;
        *self = saved;
        Ok(())
    }
}
