//! Taking up what the labels say of keys and columns, in the rows that have been kept too.

use featurizer::{Advice, NewCode};

use super::keys::Keys;
use super::layout::Layout;
use crate::gbdt::Window;

/// A new key starts with the labels of so many rows.
const WARMING_ROWS: usize = 16_384;

/// The layout's columns start at the place `first` in the window. Says whether any has changed.
pub(crate) fn heed(
    advice: &Advice,
    layout: &mut Layout,
    keys: &mut Keys,
    window: &mut Window,
    first: usize,
) -> bool {
    let mut changed = layout.heed(advice, |column| keys.reads(column));
    changed.iter().for_each(|column| window.replace(first + column, Vec::new()));
    for code in &advice.new_codes {
        if let Some([number, category]) = layout.admit_code(code.feature, code.column) {
            let values = window.column(first + number, window.end(), window.all_rows());
            window.replace(
                first + category,
                values.into_iter().map(|it| category_of(code, it)).collect(),
            );
            changed.push(category);
        }
    }
    keys.heed(&advice.keys, layout);
    !changed.is_empty()
}

/// As the layout would have it, or no category if the window's precision does not tell which.
fn category_of(code: &NewCode, value: f32) -> f32 {
    let all = &code.categories;
    let alike = all[all.partition_point(|it| (it.0 as f32) < value)..].iter();
    let mut alike = alike.take_while(|it| it.0 as f32 == value);
    alike.next().filter(|_| alike.next().is_none()).map_or(0.0, |it| it.1 as f32 + 1.0)
}

/// Shows `learn` the latest rows of the window, with their groups under each key that is not
/// among those `before`.
pub(crate) fn warm_new_keys(
    before: &Keys,
    keys: &Keys,
    (layout, window, first): (&Layout, &Window, usize),
    mut learn: impl FnMut(usize, u64, crate::loss::WeightedLabel),
) {
    let rows = window.all_rows().min(WARMING_ROWS);
    let mut values = vec![0.0; layout.sources().len()];
    for key in (0..keys.len()).filter(|&key| before.columns(key) != keys.columns(key)) {
        let columns = keys.columns(key).iter().map(|&at| usize::from(at));
        let columns: Vec<_> =
            columns.map(|at| (at, window.column(first + at, window.end(), rows))).collect();
        for (row, label) in window.labels(window.end(), rows).enumerate() {
            columns.iter().for_each(|(at, column)| values[*at] = column[row]);
            learn(key, keys.group(key, layout, &values), label);
        }
    }
}
