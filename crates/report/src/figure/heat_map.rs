//! A shaded grid of numbers.

use super::Axis;
use super::axis::short_number;
use super::canvas::{Anchor, Canvas, widest};
use super::draw::Draw;
use super::palette::Palette;

const ROW_HEIGHT: f64 = 24.0;
/// One hue, light enough throughout to print dark numbers on.
const SHADES: [[f64; 3]; 2] = [[247.0, 251.0, 255.0], [74.0, 152.0, 208.0]];

/// Numbers in a grid, darker where they are larger. One that is not finite leaves its cell blank.
#[derive(Clone, Debug)]
pub struct HeatMap {
    title: String,
    columns: Vec<String>,
    rows: Vec<(String, Vec<f64>)>,
}

impl HeatMap {
    /// A map with the given column names and no rows.
    pub fn new(title: &str, columns: impl IntoIterator<Item: Into<String>>) -> Self {
        let columns = columns.into_iter().map(Into::into).collect();
        Self { title: title.to_owned(), columns, rows: Vec::new() }
    }

    /// Adds a row, with a value for each column.
    #[must_use]
    pub fn row(mut self, name: &str, values: impl IntoIterator<Item = f64>) -> Self {
        self.rows.push((name.to_owned(), values.into_iter().take(self.columns.len()).collect()));
        self
    }
}

impl Draw for HeatMap {
    fn title(&self) -> &str {
        &self.title
    }

    fn height(&self, _width: f64) -> f64 {
        ROW_HEIGHT * (self.rows.len() + 1) as f64
    }

    fn draw(&self, canvas: &mut Canvas, _palette: &mut Palette) {
        let names = widest(self.rows.iter().map(|row| &row.0)).min(0.4 * canvas.width);
        let left = names + 14.0;
        let width = (canvas.width - left - 10.0) / self.columns.len() as f64;
        let centre = |column: usize| left + width * (column as f64 + 0.5);
        for (column, name) in self.columns.iter().enumerate() {
            canvas.label((centre(column), ROW_HEIGHT / 2.0), Anchor::Middle, name, width);
        }
        let scale = Axis::new("").fit(self.rows.iter().flat_map(|row| row.1.iter().copied()), 0.0);
        for (row, (name, values)) in self.rows.iter().enumerate() {
            let y = ROW_HEIGHT * (row as f64 + 1.5);
            canvas.label((left - 8.0, y), Anchor::End, name, names);
            for (column, &value) in values.iter().enumerate() {
                let Some(share) = scale.share(value) else { continue };
                let corner = (centre(column) - width / 2.0, y - ROW_HEIGHT / 2.0);
                canvas.rectangle(corner, (0.98 * width, ROW_HEIGHT - 1.0), &shade(share));
                canvas.label((centre(column), y), Anchor::Middle, &short_number(value, 3), width);
            }
        }
    }
}

fn shade(share: f64) -> String {
    let [light, dark] = SHADES;
    let [r, g, b] = [0, 1, 2].map(|i| (light[i] + share * (dark[i] - light[i])).round() as u8);
    format!("#{r:02x}{g:02x}{b:02x}")
}
