//! What a figure asks of its panels.

use super::canvas::Canvas;
use super::palette::{Palette, Style};

/// What each kind of panel does for its figure.
pub(super) trait Draw: std::fmt::Debug + Send + Sync {
    fn title(&self) -> &str;

    fn height(&self, width: f64) -> f64;

    fn keys(&self, _palette: &mut Palette) -> Vec<Key> {
        Vec::new()
    }

    fn draw(&self, canvas: &mut Canvas, palette: &mut Palette);
}

/// One entry of a legend.
#[derive(PartialEq)]
pub(super) struct Key {
    pub name: String,
    pub style: Style,
    pub line: bool,
    pub markers: bool,
}
