//! The experts of a number put together. Here labels and margins are in the [`Unit`](super::Unit).

use serde::{Deserialize, Serialize};
use stream_core::{Row, Signal};

use super::bank::{Bank, SLOW};
use crate::alarm::Alarm;
use crate::lanes::Portable;
use crate::lateness::Lateness;
use crate::lesson::KeptLabel;
use crate::mixer::Mixer;
use crate::part::Parts;
use crate::scaler::{Scaled, Scaler};
use crate::table::{self, Base, Evidence, Link, Table, notes};

/// The labels over which the usual weight and the usual errors are averaged.
const MEMORY: u64 = 512;
const LONG_MEMORY: u64 = 4096;
const LEAST_NOISE: f32 = 1e-4;

#[derive(Clone, Copy)]
enum Of {
    Bank,
    Answers,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Experts {
    scaler: Scaler,
    bank: Bank,
    mixer: Mixer<false>,
    slow_mixer: Mixer<false>,
    table: Table,
    /// The recent mean squared errors of the bank and of the answers, and the latter's long mean.
    squared_errors: [f32; 3],
    usual_weight: f32,
    lateness: Lateness,
    alarm: Alarm,
    labels: u64,
}

/// What was served for a row.
#[derive(Clone, Debug, Default)]
pub(super) struct Work {
    /// The labels that had been learned.
    labels: u64,
    answer: f32,
    /// The bank's margins, less their mixture.
    lanes: Portable,
    table: table::Work,
    row: Vec<Scaled>,
}

impl Work {
    pub fn write(&self, notes: &mut Vec<f64>) {
        notes.extend([self.labels as f64, self.answer.into()]);
        notes::pack(&self.lanes.0, notes);
        self.table.served.write(notes);
    }

    pub fn read(&mut self, notes: &[f64]) -> Option<()> {
        let &[labels, answer, first, second] = self.table.served.read(notes)? else { return None };
        (self.labels, self.answer) = (labels as u64, answer as f32);
        self.lanes
            .0
            .iter_mut()
            .zip(notes::unpack(&[first, second]))
            .for_each(|(to, from)| *to = from);
        self.answer.is_finite().then_some(())
    }
}

impl Experts {
    pub fn new(parts: Parts) -> Self {
        Self {
            scaler: Scaler::default(),
            bank: Bank::default(),
            mixer: Mixer::default(),
            slow_mixer: Mixer::default(),
            table: Table::new(Link::Identity, parts),
            squared_errors: [1.0; 3],
            usual_weight: 1.0,
            lateness: Lateness::default(),
            alarm: Alarm::default(),
            labels: 0,
        }
    }

    fn noise(&self, of: Of) -> f32 {
        self.squared_errors[of as usize].sqrt().max(LEAST_NOISE)
    }

    fn base(&self, row: Row<'_>, work: &mut Work) -> Base {
        self.scaler.scale(row, &mut work.row);
        let margins = self.bank.margins(&work.row);
        let mut slow = self.slow_mixer;
        slow.confine_to(SLOW);
        let (live, frozen) = (self.mixer.mix(margins), slow.mix(margins));
        (work.labels, work.lanes) = (self.labels, (margins - live).map(notes::rounded));
        Base { live, frozen, unit: self.noise(Of::Answers) }
    }

    pub fn predict(&self, row: Row<'_>, work: &mut Work) -> f32 {
        let base = self.base(row, work);
        work.answer = self.table.predict(row, base, &mut work.table);
        work.answer
    }

    pub fn predict_in_batch(&self, row: Row<'_>, work: &mut Work) -> f32 {
        let base = self.base(row, work);
        self.table.predict_in_batch(row, base, &mut work.table)
    }

    /// Fills `work` for a row whose notes are lost, so that nothing is judged by it.
    pub fn replace_lost(&self, row: Row<'_>, work: &mut Work) {
        work.answer = self.base(row, work).frozen;
        work.lanes = Portable::ZERO;
        work.table.served.replace_lost(work.answer);
    }

    /// Learns a row of which `work` has what was served.
    pub fn learn(&mut self, row: Row<'_>, label: KeptLabel, work: &mut Work) -> Signal {
        let late = self.labels.saturating_sub(work.labels);
        self.labels += 1;
        self.lateness.record(late);
        self.usual_weight += (label.weight - self.usual_weight) / self.labels.min(MEMORY) as f32;
        let label =
            KeptLabel { weight: (label.weight / self.usual_weight).clamp(1e-6, 1e3), ..label };
        let [of_bank, evidence] =
            [Of::Bank, Of::Answers].map(|of| Evidence::Number { label, noise: self.noise(of) });
        let discounted = label.weight * self.lateness.discount(late);

        let base = work.table.served.base;
        let likelihoods = of_bank.with_weight(discounted).likelihoods(work.lanes + base);
        self.mixer.weigh(likelihoods, true);
        self.slow_mixer.weigh(likelihoods * SLOW + 1e-6, true);
        self.scaler.scale(row, &mut work.row);
        self.bank.learn(&work.row, label, self.labels);
        self.scaler.learn(row);
        self.table.learn(
            row,
            self.noise(Of::Answers),
            evidence,
            evidence.with_weight(discounted),
            &mut work.table,
        );

        let squares = [base, work.answer, work.answer]
            .map(|margin| (label.target - margin) * (label.target - margin));
        let surprise = squares[2] / (squares[2] + self.squared_errors[2] + 1e-12);
        for ((usual, square), memory) in
            self.squared_errors.iter_mut().zip(squares).zip([MEMORY, MEMORY, LONG_MEMORY])
        {
            let share = 1.0 / (1 + self.labels / 4).min(memory) as f32;
            *usual += (square.min(1e3 * *usual) + 1e-10 - *usual) * share.min(0.5);
        }
        if !self.alarm.sounds_at(surprise) {
            return Signal::Stable;
        }
        self.table.take_drift();
        Signal::Drift
    }

    /// The constant's and each scaled feature's, by the lanes that a frozen answer would use.
    pub fn linear_weights(&self) -> (f32, impl Iterator<Item = f32>) {
        let (level, weights) = self.bank.means();
        (self.slow_mixer.mix(level), weights.map(|means| self.slow_mixer.mix(means)))
    }

    pub fn row_served(&mut self) {
        self.table.row_served();
    }

    pub fn is_sound(&self) -> bool {
        self.scaler.is_sound()
            && self.bank.is_sound()
            && self.mixer.is_sound()
            && self.slow_mixer.is_sound()
            && self.table.is_sound()
            && self.lateness.is_sound()
            && self.labels < 1 << 56
            && self.usual_weight >= 0.0
            && self.squared_errors.iter().all(|error| (0.0..f32::MAX).contains(error))
    }
}
