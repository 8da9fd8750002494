//! What a learner behind `scale` gets to see.

use stream_core::{
    Example, Learner, Outcome, Persist, Row, RowBuf, StateError, StateReader, StateWriter,
};
use tracker::Scale;

/// Answers with the value of feature 0, or with the number of missing values if there are any.
struct Echo;

impl Learner for Echo {
    fn predict(&self, row: Row<'_>) -> f64 {
        let first = row.features().iter().find(|feature| feature.index() == 0);
        first.map_or(row.missing().len() as f64, |feature| feature.value())
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        Outcome::stable(self.predict(example.row()))
    }
}

impl Persist for Echo {
    fn save(&self, _: &mut StateWriter) {}

    fn restore(&mut self, _: &mut StateReader<'_>) -> Result<(), StateError> {
        Ok(())
    }
}

/// Learns each cycle of values for 600 rows, then checks what each given value becomes.
fn check(cycles: &[&[f64]], expected: &[(f64, f64)]) {
    let mut model = Scale::new(Box::new(Echo));
    for cycle in cycles {
        let rows = if cycle.len() == 1 { 1 } else { 600 };
        for &value in cycle.iter().cycle().take(rows) {
            model.learn(Example::new(RowBuf::from_dense(&[value]).as_row(), true));
        }
    }
    for &(value, scaled) in expected {
        let found = model.predict(RowBuf::from_dense(&[value]).as_row());
        assert!((found - scaled).abs() < 0.2, "{value} became {found}, not {scaled}");
    }
}

#[test]
fn a_usual_feature_is_standardised_and_clipped() {
    check(&[&[1.7e9 - 2.0, 1.7e9 + 2.0]], &[(1.7e9 + 4.0, 2.0), (1.7e9, 0.0), (1e308, 6.0)]);
}

#[test]
fn absent_is_zero_and_missing_stays_missing() {
    check(&[&[2.0, 4.0, f64::NAN]], &[(0.0, -3.0), (f64::NAN, 1.0)]);
}

#[test]
fn a_rare_feature_stays_sparse() {
    check(&[&[50.0, 0.0, 0.0, 0.0]], &[(0.0, 0.0), (100.0, 2.0)]);
}

#[test]
fn an_indicator_is_left_alone() {
    check(&[&[1.0, 1.0, 0.0]], &[(0.0, 0.0), (1.0, 1.0)]);
}

#[test]
fn one_wild_value_is_got_over_wherever_it_comes() {
    let (usual, expected) = (&[9.0, 11.0][..], [(9.0, -1.0), (11.0, 1.0)]);
    for wild in [5e19, -1e308, 1e4] {
        check(&[&[wild], usual], &expected);
        check(&[usual, &[wild], usual], &expected);
    }
}

#[test]
fn a_change_of_units_is_followed() {
    for factor in [1e-3, 1e3] {
        let changed = [9.0 * factor, 11.0 * factor];
        check(&[&[9.0, 11.0], &changed], &[(changed[0], -1.0), (changed[1], 1.0)]);
    }
}
