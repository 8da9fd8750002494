//! Features and starting weights uniform on [0, 1), positive when `w.x >= sum(w)/2`. After each row,
//! each drifting weight takes a step and may reverse its direction.

use rand::RngExt;
use stream_core::{Domain, Param, RowBuf, SpecError};

use crate::generator::{FLIPS, ROWS};
use crate::{ChangePoint, Generator, GeneratorEntry, Random};

const FEATURES: Param =
    Param::new("features", "10", Domain::Count(1, 10_000), "number of features");
const DRIFTING: Param =
    Param::new("drifting", "2", Domain::Count(0, 10_000), "number of weights that move");
const STEP: Param =
    Param::new("step", "0.003", Domain::Closed(0.0, 1e3), "move of a weight per row");
const REVERSAL: Param = Param::new(
    "reversal",
    "0.1",
    Domain::Closed(0.0, 1.0),
    "chance per row that a weight turns round",
);

pub const ENTRY: GeneratorEntry = GeneratorEntry {
    name: "hyperplane",
    summary: "A hyperplane whose weights wander",
    params: &[ROWS, FLIPS, FEATURES, DRIFTING, STEP, REVERSAL],
    build: |settings| {
        let (features, drifting) = (settings.count(&FEATURES), settings.count(&DRIFTING));
        if drifting > features {
            let message =
                format!("`drifting` must be at most `features` ({features}), not {drifting}");
            return Err(SpecError::new(message));
        }
        Ok(Box::new(Hyperplane {
            weights: vec![0.0; features],
            steps: vec![settings.number(&STEP); drifting],
            reversal: settings.number(&REVERSAL),
            rows: settings.number(&ROWS) as u64,
        }))
    },
};

struct Hyperplane {
    weights: Vec<f64>,
    /// The signed step of each drifting weight.
    steps: Vec<f64>,
    reversal: f64,
    rows: u64,
}

impl Generator for Hyperplane {
    fn width(&self) -> usize {
        self.weights.len()
    }

    fn start(&mut self, random: &mut Random) {
        self.weights.fill_with(|| random.random());
    }

    fn draw(&mut self, _position: u64, random: &mut Random, row: &mut RowBuf) -> f64 {
        let mut margin = 0.0;
        for (index, weight) in (0..).zip(&self.weights) {
            let value: f64 = random.random();
            row.push_number(index, value);
            margin += weight * (value - 0.5);
        }
        for (weight, step) in self.weights.iter_mut().zip(&mut self.steps) {
            *weight += *step;
            if random.random::<f64>() < self.reversal {
                *step = -*step;
            }
        }
        f64::from(margin >= 0.0)
    }

    fn change_points(&self) -> Vec<ChangePoint> {
        let moves = self.steps.iter().any(|&step| step != 0.0);
        moves.then(|| ChangePoint::gradual(0, self.rows)).into_iter().collect()
    }
}
