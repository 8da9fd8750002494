//! The online experts on the best instructions that the processor has.

use std::cell::RefCell;

use stream_core::{Gauge, Outcome, Row, Signal, Weights};

use super::experts::{OnlineExperts, Served, Work};
use crate::ensemble::Parts;
use crate::loss::Observation;
use crate::state::Component;
use crate::trace::BinaryTrace;

/// [`OnlineExperts`] with either kind of lanes.
pub(crate) trait Online: Component + Send + Sync {
    fn predict(&self, row: Row<'_>, is_batch: bool, trace: Option<&mut Vec<f64>>) -> f64;
    fn learn(&mut self, row: Row<'_>, seen: Observation, served: Served<&BinaryTrace>) -> Outcome;
    fn labels(&self) -> u64;
    fn weights(&self) -> Weights;
    fn gauges(&self) -> Vec<Gauge>;
}

pub(crate) fn on_this_processor(parts: Parts) -> Box<dyn Online> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        return Box::new(OnlineExperts::<true>::new(parts));
    }
    Box::new(OnlineExperts::<false>::new(parts))
}

/// Implements [`Online`], with the two hot functions compiled under the given attributes.
macro_rules! online {
    ($vector:literal $(, #[$attribute:meta])?) => {
        #[allow(unsafe_code, unused_unsafe)]
        const _: () = {
            thread_local!(static WORK: RefCell<Work<$vector>> = RefCell::default());

            $(#[$attribute])?
            fn predict(
                experts: &OnlineExperts<$vector>,
                row: Row<'_>,
                is_batch: bool,
                trace: Option<&mut Vec<f64>>,
                work: &mut Work<$vector>,
            ) -> f32 {
                let probability = experts.predict(row, is_batch, work);
                if let Some(trace) = trace {
                    work.trace.encode(trace);
                    experts.keep_work(row, probability, work);
                }
                probability
            }

            $(#[$attribute])?
            fn learn(
                experts: &mut OnlineExperts<$vector>,
                row: Row<'_>,
                seen: Observation,
                served: Served<&BinaryTrace>,
                work: &mut Work<$vector>,
            ) -> (f32, Signal) {
                let served = match served {
                    Served::Earlier(trace) => Served::Earlier(&trace.online()),
                    Served::JustNow => Served::JustNow,
                    Served::Unknown => Served::Unknown,
                };
                experts.learn(row, seen, served, work)
            }

            impl Online for OnlineExperts<$vector> {
                fn predict(&self, row: Row, is_batch: bool, trace: Option<&mut Vec<f64>>) -> f64 {
                    let probability = WORK.with_borrow_mut(|work| {
                        // SAFETY: experts that need AVX2 are built only where it has been found.
                        unsafe { predict(self, row, is_batch, trace, work) }
                    });
                    f64::from(probability.min(1.0))
                }

                fn learn(
                    &mut self,
                    row: Row<'_>,
                    seen: Observation,
                    served: Served<&BinaryTrace>,
                ) -> Outcome {
                    let (probability, signal) = WORK.with_borrow_mut(|work| {
                        // SAFETY: as above.
                        unsafe { learn(self, row, seen, served, work) }
                    });
                    Outcome::new(f64::from(probability.min(1.0)), signal)
                }

                fn labels(&self) -> u64 {
                    self.weights.labels
                }

                fn weights(&self) -> Weights {
                    self.linear_weights()
                }

                fn gauges(&self) -> Vec<Gauge> {
                    self.readings()
                }
            }
        };
    };
}

online!(false);
#[cfg(target_arch = "x86_64")]
online!(true, #[target_feature(enable = "avx2")]);
