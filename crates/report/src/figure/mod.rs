//! A grid of panels under one title and one legend.
//!
//! The panels are built from SVG elements rather than drawn through a raster-minded plotting
//! backend, so that a dashed line is one path, positions are finer than a pixel, and no font is read.

mod axis;
mod bars;
mod calendar;
mod canvas;
mod chart;
mod draw;
mod heat_map;
mod palette;
mod ranks;
mod thin;

pub use axis::Axis;
pub use bars::Bars;
pub use chart::{Chart, Series};
pub use heat_map::HeatMap;
pub use palette::Palette;
pub use ranks::RankDiagram;

use canvas::{Anchor, Canvas, LINE_HEIGHT, text_width};
use draw::Draw;

const MARGIN: f64 = 10.0;
const PANEL_TITLE_HEIGHT: f64 = 24.0;

/// A [`Chart`], [`Bars`], [`HeatMap`] or [`RankDiagram`].
#[derive(Debug)]
pub struct Panel(Box<dyn Draw>);

macro_rules! panels {
    ($($kind:ty),*) => {$(
        impl From<$kind> for Panel {
            fn from(panel: $kind) -> Self {
                Self(Box::new(panel))
            }
        }

        impl From<$kind> for Figure {
            fn from(panel: $kind) -> Self {
                Self::grid("", 1, [panel])
            }
        }
    )*};
}
panels!(Chart, Bars, HeatMap, RankDiagram);

/// Panels in a grid, with one legend. `Figure::from(panel)` is a figure of one.
#[derive(Debug)]
pub struct Figure {
    title: String,
    columns: usize,
    panels: Vec<Panel>,
}

impl Figure {
    /// Lays `panels` out from left to right, `columns` to a row. The title may be empty.
    pub fn grid(title: &str, columns: usize, panels: impl IntoIterator<Item: Into<Panel>>) -> Self {
        let panels: Vec<Panel> = panels.into_iter().map(Into::into).collect();
        Self { title: title.to_owned(), columns: columns.clamp(1, panels.len().max(1)), panels }
    }

    /// The SVG document, with names coloured in their order of appearance.
    pub fn svg(&self) -> String {
        self.svg_with(&mut Palette::default())
    }

    /// The SVG document. Figures that share a palette give a name the same colour and dash.
    pub fn svg_with(&self, palette: &mut Palette) -> String {
        self.svg_within(f64::INFINITY, palette)
    }

    pub(crate) fn svg_within(&self, width: f64, palette: &mut Palette) -> String {
        let columns = self.columns as f64;
        let panel_width = ((width - 2.0 * MARGIN).min(900.0) / columns).clamp(280.0, 820.0);
        let mut canvas = Canvas::new(panel_width * columns + 2.0 * MARGIN, 0.0);
        let mut top = MARGIN;
        if !self.title.is_empty() {
            canvas.heading((MARGIN, top + 10.0), &self.title, 15.0);
            top += 28.0;
        }
        top = self.draw_legend(&mut canvas, top, palette);
        for row in self.panels.chunks(self.columns) {
            let height = row.iter().map(|panel| panel.0.height(panel_width)).fold(0.0, f64::max);
            for (column, Panel(panel)) in row.iter().enumerate() {
                let left = MARGIN + column as f64 * panel_width;
                let mut title = Canvas::new(panel_width, PANEL_TITLE_HEIGHT);
                title.heading((4.0, 12.0), panel.title(), 13.0);
                canvas.place((left, top), title);
                let mut body = Canvas::new(panel_width, height);
                panel.draw(&mut body, palette);
                canvas.place((left, top + PANEL_TITLE_HEIGHT), body);
            }
            top += PANEL_TITLE_HEIGHT + height + MARGIN;
        }
        canvas.height = top;
        let first_title = self.panels.first().map_or("", |panel| panel.0.title());
        canvas.document(if self.title.is_empty() { first_title } else { &self.title })
    }

    /// Returns the first free height below the legend.
    fn draw_legend(&self, canvas: &mut Canvas, top: f64, palette: &mut Palette) -> f64 {
        const SAMPLE: f64 = 26.0;
        let mut keys = Vec::new();
        for key in self.panels.iter().flat_map(|panel| panel.0.keys(palette)) {
            if !key.name.is_empty() && !keys.contains(&key) {
                keys.push(key);
            }
        }
        let (mut x, mut y) = (MARGIN, top + LINE_HEIGHT / 2.0);
        for key in &keys {
            let width = SAMPLE + 22.0 + text_width(&key.name);
            if x > MARGIN && x + width > canvas.width {
                (x, y) = (MARGIN, y + LINE_HEIGHT);
            }
            if key.line {
                canvas.line(&[(x, y), (x + SAMPLE, y)], key.style);
            }
            if key.markers {
                canvas.markers(&[(x + SAMPLE / 2.0, y)], key.style);
            }
            let room = canvas.width - x - SAMPLE - MARGIN;
            canvas.label((x + SAMPLE + 6.0, y), Anchor::Start, &key.name, room);
            x += width;
        }
        if keys.is_empty() { top } else { y + LINE_HEIGHT }
    }
}
