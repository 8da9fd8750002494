//! The regression experts put together. Here labels and margins are on the label scale.

use serde::{Deserialize, Serialize};
use stream_core::{Row, Signal};

use super::bank::{Bank, SLOW};
use crate::ensemble::{Alarm, Mixer, Parts, SampleWeights};
use crate::features::{Scaled, Scaler};
use crate::loss::{Objective, RowLoss, WeightedLabel};
use crate::simd::Portable;
use crate::state::components;
use crate::tabular::{Base, TabularExperts, TabularWork};
use crate::trace::RegressionTrace;

/// The labels over which the usual weight and the usual errors are averaged.
const MEMORY: u64 = 512;
const LONG_MEMORY: u64 = 4096;
const LEAST_NOISE: f32 = 1e-4;

#[derive(Clone, Copy)]
enum Of {
    Bank,
    Answers,
}

#[derive(Debug)]
pub(crate) struct RegressionExperts {
    scaler: Scaler,
    bank: Bank,
    mixer: Mixer<false>,
    slow_mixer: Mixer<false>,
    pub tabular: TabularExperts,
    errors: Errors,
    weights: SampleWeights,
    alarm: Alarm,
}

components!(RegressionExperts {
    scaler: SCALER,
    bank: REGRESSION_BANK,
    mixer: BANK_MIXER,
    slow_mixer: SLOW_BANK_MIXER,
    tabular: TABULAR,
    errors: ERRORS,
    weights: SAMPLE_WEIGHTS,
    alarm: ALARM
});

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Errors {
    /// The recent mean squared errors of the bank and of the answers, and the latter's long mean.
    squares: [f32; 3],
}

/// Scratch space for one row.
#[derive(Clone, Debug, Default)]
pub(crate) struct Work {
    pub trace: RegressionTrace,
    tabular: TabularWork,
    row: Vec<Scaled>,
}

impl RegressionExperts {
    pub fn new(parts: Parts) -> Self {
        Self {
            scaler: Scaler::default(),
            bank: Bank::default(),
            mixer: Mixer::default(),
            slow_mixer: Mixer::default(),
            tabular: TabularExperts::new(Objective::Squared, parts),
            errors: Errors { squares: [1.0; 3] },
            weights: SampleWeights::UNIT,
            alarm: Alarm::default(),
        }
    }

    fn noise(&self, of: Of) -> f32 {
        self.errors.squares[of as usize].sqrt().max(LEAST_NOISE)
    }

    /// The margins of the linear filters, and their mixtures.
    fn lanes_and_base(&self, row: Row<'_>, scaled: &mut Vec<Scaled>) -> (Portable, Base) {
        self.scaler.scale(row, scaled);
        let margins = self.bank.margins(scaled);
        let mut slow = self.slow_mixer;
        slow.confine_to(SLOW);
        let (live, batch) = (self.mixer.mix(margins), slow.mix(margins));
        (margins, Base { live, batch, unit: self.noise(Of::Answers) })
    }

    fn base(&self, row: Row<'_>, work: &mut Work) -> Base {
        let (margins, base) = self.lanes_and_base(row, &mut work.row);
        work.trace.labels = self.weights.labels;
        work.trace.lanes = (margins - base.live).map(|lane| work.trace.tabular.unit.rounded(lane));
        base
    }

    pub fn predict(&self, row: Row<'_>, work: &mut Work) -> f32 {
        let base = self.base(row, work);
        work.trace.answer =
            self.tabular.predict(row, base, &mut work.trace.tabular, &mut work.tabular);
        work.trace.answer
    }

    /// For the row that has just been predicted.
    pub fn slow_margin(&self, work: &Work) -> f32 {
        self.tabular.slow_margin(&work.trace.tabular)
    }

    pub fn predict_in_batch(&self, row: Row<'_>, may_fit: bool, work: &mut Work) -> f32 {
        let Work { trace, tabular, row: scaled } = work;
        let base = || self.lanes_and_base(row, scaled).1;
        self.tabular.predict_in_batch(row, base, may_fit, &mut trace.tabular, tabular)
    }

    /// Fills `work` for a row whose trace is lost, so that no expert is scored on it.
    pub fn replace_lost(&self, row: Row<'_>, work: &mut Work) {
        work.trace.answer = self.base(row, work).batch;
        work.trace.lanes = Portable::ZERO;
        work.trace.tabular.replace_lost(work.trace.answer);
    }

    /// Learns a row of which `work` has what was served.
    pub fn learn(&mut self, row: Row<'_>, label: WeightedLabel, work: &mut Work) -> Signal {
        let late = self.weights.labels.saturating_sub(work.trace.labels);
        self.weights.record(label.weight, late, MEMORY);
        let label = WeightedLabel { weight: self.weights.normalised(label.weight), ..label };
        let [of_bank, loss] =
            [Of::Bank, Of::Answers].map(|of| RowLoss::Squared { label, noise: self.noise(of) });
        let discounted = label.weight * self.weights.discount(late);

        let base = work.trace.tabular.base;
        let likelihoods = of_bank.with_weight(discounted).likelihoods(work.trace.lanes + base);
        self.mixer.weigh(likelihoods, true);
        self.slow_mixer.weigh(likelihoods * SLOW + 1e-6, true);
        self.scaler.scale(row, &mut work.row);
        self.bank.learn(&work.row, label, self.weights.labels);
        self.scaler.learn(row);
        let (unit, losses) = (self.noise(Of::Answers), [loss, loss.with_weight(discounted)]);
        if self.tabular.learn(row, unit, losses, &work.trace.tabular, &mut work.tabular) {
            self.tabular.advance_fit();
        }

        let squares = [base, work.trace.answer, work.trace.answer]
            .map(|margin| (label.target - margin) * (label.target - margin));
        let surprise = squares[2] / (squares[2] + self.errors.squares[2] + 1e-12);
        for ((usual, square), memory) in
            self.errors.squares.iter_mut().zip(squares).zip([MEMORY, MEMORY, LONG_MEMORY])
        {
            let share = 1.0 / (1 + self.weights.labels / 4).min(memory) as f32;
            *usual += (square.min(1e3 * *usual) + 1e-10 - *usual) * share.min(0.5);
        }
        if !self.alarm.sounds_at(surprise) {
            return Signal::Stable;
        }
        self.tabular.trees.take_drift();
        Signal::Drift
    }

    /// The constant's and each scaled feature's, by the lanes that a batch prediction would use.
    pub fn linear_weights(&self) -> (f32, impl Iterator<Item = f32>) {
        let (level, weights) = self.bank.means();
        (self.slow_mixer.mix(level), weights.map(|means| self.slow_mixer.mix(means)))
    }

    pub fn row_served(&mut self) {
        if self.tabular.row_served() {
            self.tabular.advance_fit();
        }
    }

    fn after_loading(&mut self) -> bool {
        self.scaler.is_sound()
            && self.bank.is_sound()
            && self.mixer.is_sound()
            && self.slow_mixer.is_sound()
            && self.weights.is_sound()
            && self.errors.squares.iter().all(|error| (0.0..f32::MAX).contains(error))
    }
}
