//! A slow linear model: ridge regression on the standardised numbers, and an effect for each category.

use featurizer::draw;
use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexMap;

use crate::gbdt::{Input, Kind, Sample};
use crate::linear::{FullFilter, Prior};
use crate::loss::{Objective, RowLoss};
use crate::simd::Portable;

/// The numeric columns that the linear model takes, and the rows that it learns from.
const MOST_LINEAR_INPUTS: usize = 48;
const MOST_LINEAR_ROWS: usize = 50_000;
/// Its inputs are cut back to so many standard deviations.
const CLIP: f32 = 4.0;
/// The ridge on a category is this many times the best for it alone, as trees go on to fit it too.
const CAUTION: f64 = 8.0;

#[derive(Clone, Debug)]
pub(super) struct Additive {
    intercept: f32,
    /// Each one's place, mean and inverse standard deviation.
    columns: Vec<(usize, f32, f32)>,
    filter: FullFilter,
    /// For each categorical column, its place, and what each of its categories adds.
    effects: Vec<(usize, HashMap<u32, f32>)>,
    /// The size of a usual label, which the filter's margins are relative to.
    unit: f32,
}

fn mean_and_deviation(values: impl Iterator<Item = f32>) -> (f32, f32) {
    let values: Vec<f64> = values.filter(|value| !value.is_nan()).map(f64::from).collect();
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
    (mean as f32, (squares / values.len() as f64).sqrt() as f32)
}

impl Additive {
    /// The model, and its margin for each row.
    pub fn fit(objective: Objective, inputs: &[Input], rows: &Sample) -> (Self, Vec<f32>) {
        let numbers = inputs.iter().filter(|input| !matches!(input.kind, Kind::Category));
        let columns = numbers.filter_map(|input| {
            let (mean, deviation) = mean_and_deviation(rows.column(input.place.into()));
            (1.0 / deviation).is_normal().then_some((input.place.into(), mean, 1.0 / deviation))
        });
        let is_quantity = objective == Objective::Squared;
        let spread = mean_and_deviation(rows.labels.iter().map(|label| label.target)).1;
        let mut model = Self {
            intercept: objective.intercepts(&rows.labels)[0],
            columns: columns.take(MOST_LINEAR_INPUTS).collect(),
            filter: FullFilter::default(),
            effects: Vec::new(),
            unit: if is_quantity { spread.max(1e-20) } else { 1.0 },
        };
        // Shuffled, as the filter linearises the logistic loss where it stands.
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.sort_by_cached_key(|&row| draw(1, row as u32));
        let (mut values, mut terms) = (Vec::new(), Vec::new());
        for &row in order.iter().take(MOST_LINEAR_ROWS) {
            rows.row(row, &mut values);
            terms.clear();
            terms.extend(model.inputs(&values));
            let margin = Portable::splat(model.intercept + model.filter.margin(&terms));
            let loss = RowLoss::of(objective, rows.labels[row], model.unit);
            let (gradient, hessian) = loss.gradient_and_hessian(margin);
            let prior = |_| Prior { mean: 0.0, variance: 0.1, drift: 0.0 };
            model.filter.learn(&terms, (gradient.0[0], hessian.0[0]), true, prior);
        }
        let margin_of = |row| {
            rows.row(row, &mut values);
            model.margin(&values)
        };
        let mut margins: Vec<f32> = (0..rows.len()).map(margin_of).collect();
        for input in inputs.iter().filter(|input| matches!(input.kind, Kind::Category)) {
            model.add_effects(objective, rows, input.place.into(), &mut margins);
        }
        (model, margins)
    }

    /// Fits what each category of a column adds to `margins`, which then have it. Effects are shrunk
    /// by empirical Bayes: the more, the less they differ beyond chance.
    fn add_effects(
        &mut self,
        objective: Objective,
        rows: &Sample,
        place: usize,
        margins: &mut [f32],
    ) {
        let (mut sums, mut squares) = (IndexMap::<u32, [f64; 2], FixedState>::default(), 0.0);
        for ((code, &label), &margin) in rows.column(place).zip(&rows.labels).zip(&*margins) {
            let loss = RowLoss::of(objective, label, self.unit);
            let (gradient, hessian) = loss.gradient_and_hessian(Portable::splat(margin));
            let [gradient, hessian] = [gradient, hessian].map(|it| f64::from(it.0[0]));
            let sum = sums.entry(code.to_bits()).or_default();
            (*sum, squares) =
                ([sum[0] + gradient, sum[1] + hessian], squares + gradient * gradient);
        }
        let total: f64 = sums.values().map(|[_, hessian]| hessian).sum();
        let noise = squares / total;
        let excess: f64 = sums.values().map(|[g, h]| g * g / h - noise).sum();
        let (ridge, limit) = (CAUTION * squares / excess.max(1e-300), objective.max_step() / 2.0);
        let effect = |[g, h]: [f64; 2]| ((g / (h + ridge)) as f32).clamp(-limit, limit);
        let effects = sums.into_iter().map(|(code, sum)| (code, effect(sum)));
        let effects: HashMap<u32, f32> = effects.filter(|(_, it)| it.is_normal()).collect();
        for (code, margin) in rows.column(place).zip(margins) {
            *margin += effects.get(&code.to_bits()).unwrap_or(&0.0);
        }
        self.effects.push((place, effects));
    }

    fn inputs(&self, values: &[f32]) -> impl Iterator<Item = f32> {
        let standardised = self.columns.iter().map(|&(place, mean, factor)| {
            let value = (values.get(place).copied().unwrap_or(0.0) - mean) * factor;
            if value.is_nan() { 0.0 } else { value.clamp(-CLIP, CLIP) }
        });
        [1.0].into_iter().chain(standardised).map(|input| input * self.unit)
    }

    pub fn margin(&self, values: &[f32]) -> f32 {
        let terms =
            self.inputs(values).zip(0..).filter_map(|(x, at)| Some(x * self.filter.weight(at)?));
        let effects =
            self.effects.iter().filter_map(|(place, of)| of.get(&values.get(*place)?.to_bits()));
        self.intercept + terms.sum::<f32>() + effects.sum::<f32>()
    }
}
