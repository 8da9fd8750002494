//! The few shapes that panels are made of.

use svg::Node;
use svg::node::element::{Group, Path, Rectangle, SVG, Text, Title};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::palette::Style;
use crate::text::one_line;

pub(super) type Point = (f64, f64);

pub(super) const LINE_HEIGHT: f64 = 19.0;
const FONT_SIZE: f64 = 12.0;
/// A generous mean width of a character, as a share of the font size.
const CHARACTER_WIDTH: f64 = 0.56;

#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

/// A rectangle to draw in, with y running down. Nothing shows outside it.
pub(super) struct Canvas {
    pub width: f64,
    pub height: f64,
    shapes: Group,
}

impl Canvas {
    pub fn new(width: f64, height: f64) -> Self {
        Self { width, height, shapes: Group::new() }
    }

    pub fn line(&mut self, points: &[Point], style: Style) {
        self.lines([points], style);
    }

    pub fn lines(&mut self, lines: impl IntoIterator<Item: AsRef<[Point]>>, style: Style) {
        let mut path = stroke(lines.into_iter().map(|line| trace(line.as_ref())).collect(), style);
        if let Some(dash) = style.dash {
            path.assign("stroke-dasharray", dash);
        }
        self.shapes.append(path);
    }

    pub fn markers(&mut self, points: &[Point], style: Style) {
        let data = points.iter().map(|&point| trace(&[point]) + style.marker).collect();
        self.shapes.append(stroke(data, Style { width: 1.2, ..style }));
    }

    pub fn shade(&mut self, outline: &[Point], colour: &str) {
        let path = Path::new().set("d", trace(outline));
        self.shapes.append(path.set("fill", colour).set("opacity", 0.16));
    }

    pub fn rectangle(&mut self, corner: Point, (width, height): Point, colour: &str) {
        let shape = at(corner, Rectangle::new()).set("fill", colour);
        self.shapes.append(shape.set("width", tenths(width)).set("height", tenths(height)));
    }

    /// Text centred on the height of `point`, cut short if it is wider than `room`.
    pub fn label(&mut self, point: Point, anchor: Anchor, text: &str, room: f64) {
        let label = text_at(point, text, room, FONT_SIZE);
        self.shapes.append(match anchor {
            Anchor::Start => label,
            Anchor::Middle => label.set("text-anchor", "middle"),
            Anchor::End => label.set("text-anchor", "end"),
        });
    }

    /// Text that reads upwards, centred on `(x, y)`.
    pub fn upright_label(&mut self, (x, y): Point, text: &str) {
        let label = text_at((-y, x), text, self.height, FONT_SIZE).set("text-anchor", "middle");
        self.shapes.append(label.set("transform", "rotate(-90)"));
    }

    pub fn heading(&mut self, point: Point, text: &str, size: f64) {
        let heading = text_at(point, text, self.width - point.0, size);
        self.shapes.append(heading.set("font-size", size).set("font-weight", "bold"));
    }

    /// A nested `svg` element clips without an id, which could clash between figures on a page.
    pub fn place(&mut self, corner: Point, inner: Canvas) {
        self.shapes.append(at(corner, inner.into_svg()));
    }

    /// A stretch from `left` to `right` that shows some `lines` about `x` while the pointer is in it.
    pub fn spot(&mut self, [left, x, right]: [f64; 3], lines: &[String]) {
        let (mut readout, width) = (Self::new(self.width, self.height), widest(lines) + 12.0);
        let start = if x > self.width / 2.0 { x - 6.0 - width } else { x + 6.0 };
        let start = start.min(self.width - width).max(0.0);
        readout.line(&[(x, 0.0), (x, self.height)], Style::AXIS);
        readout.rectangle((start, 0.0), (width, 16.0 * lines.len() as f64 + 6.0), "#eef1f4");
        for (at, line) in lines.iter().enumerate() {
            readout.label((start + 6.0, 11.0 + 16.0 * at as f64), Anchor::Start, line, self.width);
        }
        let mut spot = Self::new(self.width, self.height);
        spot.rectangle((left, 0.0), (right - left, self.height), "transparent");
        self.shapes.append(
            spot.shapes
                .add(readout.shapes.set("class", "readout").set("visibility", "hidden"))
                .set("class", "spot"),
        );
    }

    pub fn document(mut self, title: &str) -> String {
        let (width, height) = (tenths(self.width), tenths(self.height));
        let paper = Rectangle::new().set("width", width).set("height", height).set("fill", "#fff");
        self.shapes = Group::new().add(Title::new(one_line(title))).add(paper).add(self.shapes);
        let document = self
            .into_svg()
            .set("viewBox", (0, 0, width, height))
            .set("role", "img")
            .set("aria-label", one_line(title))
            .set("font-family", "Helvetica, Arial, sans-serif")
            .set("font-size", FONT_SIZE)
            .set("fill", Style::BOLD.colour)
            .set("stroke-linejoin", "round");
        format!("{document}\n")
    }

    fn into_svg(self) -> SVG {
        let frame = SVG::new().set("width", tenths(self.width)).set("height", tenths(self.height));
        frame.add(self.shapes)
    }
}

pub(super) fn text_width(text: &str) -> f64 {
    one_line(text).width() as f64 * CHARACTER_WIDTH * FONT_SIZE
}

pub(super) fn widest(texts: impl IntoIterator<Item: AsRef<str>>) -> f64 {
    texts.into_iter().map(|text| text_width(text.as_ref())).fold(0.0, f64::max)
}

fn text_at((x, y): Point, text: &str, room: f64, size: f64) -> Text {
    let mut text = one_line(text);
    let columns = (room / (CHARACTER_WIDTH * size)).round() as usize;
    if text.width() > columns {
        let mut used = 0;
        text.retain(|character| {
            used += character.width().unwrap_or(0);
            used < columns
        });
        text.push('…');
    }
    at((x, y + 0.35 * size), Text::new(text))
}

fn at<T: Node>((x, y): Point, mut node: T) -> T {
    node.assign("x", tenths(x));
    node.assign("y", tenths(y));
    node
}

fn stroke(data: String, style: Style) -> Path {
    let path = Path::new().set("d", data).set("fill", "none");
    path.set("stroke", style.colour).set("stroke-width", style.width)
}

fn trace(points: &[Point]) -> String {
    let step = |(place, &(x, y)): (usize, &Point)| {
        format!("{}{},{}", if place == 0 { 'M' } else { ' ' }, tenths(x), tenths(y))
    };
    points.iter().enumerate().map(step).collect()
}

/// Adding zero turns -0 into 0.
fn tenths(pixels: f64) -> f64 {
    (pixels.clamp(-1e6, 1e6) * 10.0).round() / 10.0 + 0.0
}
