//! Beyond the paper: the weights of its rule overshoot when a concept keeps coming back.

use anyhow::Result;
use core_ftrl::{AdaptiveDecay, DecaySchedule, FixedDecay};
use driftline::{Example, Learner, Row};
use report::{Axis, Chart, Figure, Series, Table};
use stream_core::math::{sigmoid, soft_threshold};
use synth::Definition;

use super::Output;

const SEEDS: u64 = 10;
/// The rows behind each point of a curve, and behind the error at the end.
const STRETCH: usize = 250;
const GRADIENT_DECAY: f64 = 0.99;
const CONTROL: &str = "with fading gradients";

struct Case {
    stream: &'static str,
    learner: &'static str,
    schedule: fn() -> Box<dyn DecaySchedule>,
}

const CASES: [Case; 2] = [
    Case {
        stream: "recurring",
        learner: "ftrl-dp:decay=0.99",
        schedule: || Box::new(FixedDecay::new(0.99).expect("it is a decay")),
    },
    Case {
        stream: "flipping",
        learner: "ftrl-adp",
        schedule: || Box::new(AdaptiveDecay::published()),
    },
];

/// Algorithm 2 with every penalty at 1, but that the sum of gradients can fade too. It is here only
/// to isolate the cause.
struct Control {
    gradient_decay: f64,
    schedule: Box<dyn DecaySchedule>,
    /// The sums of gradients and of past weights, with the bias last.
    sums: Vec<(f64, f64)>,
    past_count: f64,
}

impl Control {
    fn new(case: &Case, gradient_decay: f64, width: usize) -> Self {
        let sums = vec![(0.0, 0.0); width + 1];
        Self { gradient_decay, schedule: (case.schedule)(), sums, past_count: 1.0 }
    }

    /// Learns a row without zeros. Returns the probability and the weights that gave it.
    fn learn(&mut self, row: Row<'_>, label: bool) -> (f64, Vec<f64>) {
        let values = || row.features().iter().map(|feature| feature.value()).chain([1.0]);
        let weight = |(v, h): &(f64, f64)| -soft_threshold(v - h, 1.0) / (1.0 + self.past_count);
        let weights: Vec<f64> = self.sums.iter().map(weight).collect();
        let probability = sigmoid(values().zip(&weights).map(|(x, w)| x * w).sum());
        self.schedule.observe(probability, label);
        let decay = self.schedule.decay();
        for (((v, h), x), w) in self.sums.iter_mut().zip(values()).zip(&weights) {
            *v = self.gradient_decay * *v + (probability - f64::from(label)) * x;
            *h = decay * *h + w;
        }
        self.past_count = decay * self.past_count + 1.0;
        (probability, weights)
    }
}

fn learn_published(model: &mut dyn Learner, row: Row<'_>, label: bool) -> (f64, Vec<f64>) {
    let weights = model.weights().unwrap_or_default();
    let probability = model.learn(Example::new(row, label)).prediction;
    (probability, [weights.features, vec![weights.bias]].concat())
}

/// One stretch of a run.
struct Point {
    /// In percent.
    error: f64,
    /// That of the vector of weights, at the stretch's end.
    length: f64,
}

fn trace(
    definition: &Definition,
    seed: u64,
    mut learn: impl FnMut(Row<'_>, bool) -> (f64, Vec<f64>),
) -> Vec<Point> {
    let steps = definition.stream(seed).map(|(row, label)| {
        let (probability, weights) = learn(row.as_row(), label);
        ((probability > 0.5) != label, weights.iter().map(|w| w * w).sum::<f64>().sqrt())
    });
    let point = |steps: &[(bool, f64)]| Point {
        error: 100.0 * steps.iter().filter(|step| step.0).count() as f64 / steps.len() as f64,
        length: steps[steps.len() - 1].1,
    };
    steps.collect::<Vec<_>>().chunks(STRETCH).map(point).collect()
}

/// Each seed's trace, as published and with fading gradients.
fn traces(case: &Case, definition: &Definition) -> Result<[Vec<Vec<Point>>; 2]> {
    let recipe = driftline::catalog().learner(case.learner)?;
    let published = |seed| {
        let mut model = recipe.build();
        trace(definition, seed, |row, label| learn_published(&mut *model, row, label))
    };
    let fading = |seed| {
        let mut model = Control::new(case, GRADIENT_DECAY, definition.stream(seed).width());
        trace(definition, seed, |row, label| model.learn(row, label))
    };
    Ok([(0..SEEDS).map(published).collect(), (0..SEEDS).map(fading).collect()])
}

/// Fills the README's section, and draws the figure.
pub fn report(output: &mut Output) -> Result<()> {
    let last = format!("in the last {STRETCH} rows");
    let mut table = Table::new([
        "stream",
        "learner",
        "rule",
        "error",
        &last,
        "longest weights in each segment",
    ]);
    let mut panels = Vec::new();
    for case in &CASES {
        let definition = Definition::builtin(case.stream)?;
        let changes = definition.stream(0).change_points();
        let chart = |y: &str| {
            let title = format!("{} on {}", case.learner, case.stream);
            Chart::new(&title, Axis::new("rows").including(0.0), Axis::new(y).including(0.0))
                .marks("the concept switches", changes.iter().map(|change| change.position as f64))
        };
        let (mut errors, mut lengths) = (chart("error, %"), chart("length of the weights"));
        for (rule, runs) in ["as published", CONTROL].into_iter().zip(traces(case, &definition)?) {
            let curve = |read: fn(&Point) -> f64| {
                let rows = (1..).map(|stretch| (stretch * STRETCH) as f64);
                Series::new(rule, rows.zip(runs[0].iter().map(read)))
            };
            errors = errors.line(curve(|point| point.error));
            lengths = lengths.line(curve(|point| point.length));
            let names = [case.stream, case.learner, rule].map(String::from);
            table.push(names.into_iter().chain(summary(&runs, changes.len() + 1)));
        }
        panels.extend([errors, lengths]);
    }
    let title =
        format!("The weights overshoot as concepts come back: the first seed, by {STRETCH} rows");
    output.file("figures/swings.svg", Figure::grid(&title, 2, panels).svg());
    let method = format!(
        "Means over {SEEDS} seeds. The control is the same rule with the sum of gradients multiplied by {GRADIENT_DECAY} at each row."
    );
    output.section("swings", format!("{}\n{method}", table.markdown()));
    Ok(())
}

/// The error overall, the error at the end with its range, and the longest weights by segment.
fn summary(runs: &[Vec<Point>], segments: usize) -> [String; 3] {
    let over_seeds = |read: &dyn Fn(&[Point]) -> f64| {
        runs.iter().map(|run| read(run)).sum::<f64>() / runs.len() as f64
    };
    let error = over_seeds(&|run| run.iter().map(|p| p.error).sum::<f64>() / run.len() as f64);
    let last = |run: &[Point]| run[run.len() - 1].error;
    let [low, high] = [f64::min, f64::max]
        .map(|pick| runs.iter().map(|run| last(run)).reduce(pick).unwrap_or(f64::NAN));
    let longest = (0..segments).map(|segment| {
        let longest = over_seeds(&|run| {
            let stretches = run.chunks(run.len() / segments).nth(segment).unwrap_or_default();
            stretches.iter().map(|point| point.length).fold(0.0, f64::max)
        });
        format!("{longest:.0}")
    });
    [
        format!("{error:.1}"),
        format!("{:.1} ({low:.0} to {high:.0})", over_seeds(&last)),
        longest.collect::<Vec<_>>().join(", "),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_control_differs_from_the_learners_only_by_its_fading() {
        for case in &CASES {
            let stream =
                Definition::builtin(&format!("{}:rows=3000", case.stream)).unwrap().stream(0);
            let mut control = Control::new(case, 1.0, stream.width());
            let mut model = driftline::learner(case.learner).unwrap();
            for (row, label) in stream {
                let expected = learn_published(&mut *model, row.as_row(), label).0;
                assert!((control.learn(row.as_row(), label).0 - expected).abs() < 1e-6);
            }
        }
    }
}
