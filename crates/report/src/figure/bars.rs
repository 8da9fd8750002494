//! Horizontal bars.

use super::Axis;
use super::axis::short_number;
use super::canvas::{Anchor, Canvas, widest};
use super::draw::Draw;
use super::palette::{Palette, Style};

const ROW_HEIGHT: f64 = 22.0;

/// One horizontal bar from zero for each name, in the name's colour, with its value beside it.
#[derive(Clone, Debug)]
pub struct Bars {
    title: String,
    bars: Vec<(String, f64)>,
}

impl Bars {
    /// Bars from top to bottom. The title should give the unit.
    pub fn new(title: &str, bars: impl IntoIterator<Item = (impl Into<String>, f64)>) -> Self {
        let bars = bars.into_iter().map(|(name, value)| (name.into(), value)).collect();
        Self { title: title.to_owned(), bars }
    }
}

impl Draw for Bars {
    fn title(&self) -> &str {
        &self.title
    }

    fn height(&self, _width: f64) -> f64 {
        ROW_HEIGHT * self.bars.len() as f64 + 4.0
    }

    fn draw(&self, canvas: &mut Canvas, palette: &mut Palette) {
        const VALUE_ROOM: f64 = 70.0;
        let names = widest(self.bars.iter().map(|bar| &bar.0)).min(0.45 * canvas.width);
        let (left, width) = (names + 14.0, canvas.width - names - 20.0 - VALUE_ROOM);
        let scale = Axis::new("").including(0.0).fit(self.bars.iter().map(|bar| bar.1), 0.0);
        let locate = |value| scale.share(value).map(|share| left + share * width);
        let zero = locate(0.0).unwrap_or(left);
        for (row, (name, value)) in self.bars.iter().enumerate() {
            let y = ROW_HEIGHT * (row as f64 + 0.5);
            canvas.label((left - 8.0, y), Anchor::End, name, names);
            let Some(end) = locate(*value) else { continue };
            let colour = palette.style(name).colour;
            canvas.rectangle((zero.min(end), y - 7.0), ((end - zero).abs(), 14.0), colour);
            let text = short_number(*value, 3);
            canvas.label((zero.max(end) + 5.0, y), Anchor::Start, &text, VALUE_ROOM);
        }
        canvas.line(&[(zero, 0.0), (zero, ROW_HEIGHT * self.bars.len() as f64)], Style::AXIS);
    }
}
