//! Lines, bands and points on two axes.

use super::Axis;
use super::axis::Scale;
use super::canvas::{Anchor, Canvas, Point, text_width, widest};
use super::draw::{Draw, Key};
use super::palette::{Palette, Style};
use super::thin::thin;
use crate::Table;

/// More markers than this in one series add size to a file and nothing to the picture.
const MAX_MARKERS: usize = 1000;
const MAX_READINGS: usize = 64;

/// Named points. One that is not finite leaves a gap.
#[derive(Clone, Debug)]
pub struct Series {
    name: String,
    points: Vec<Point>,
    band: Vec<(f64, f64)>,
}

impl Series {
    /// A series of `(x, y)`. With an empty name it stays out of the legend.
    pub fn new(name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { name: name.to_owned(), points: points.into_iter().collect(), band: Vec::new() }
    }

    fn known(&self) -> impl Iterator<Item = &Point> {
        self.points.iter().filter(|(x, y)| (x + y).is_finite())
    }

    /// Shades from `low` to `high`, given as one `(low, high)` for each point.
    #[must_use]
    pub fn band(self, band: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { band: band.into_iter().collect(), ..self }
    }
}

#[derive(Clone, Debug)]
struct Layer {
    series: Series,
    line: bool,
    markers: bool,
}

/// A line chart, scatter plot or calibration plot.
#[derive(Clone, Debug)]
pub struct Chart {
    title: String,
    x: Axis,
    y: Axis,
    layers: Vec<Layer>,
    marks: Vec<f64>,
    marks_name: String,
    diagonal: bool,
    has_readouts: bool,
}

impl Chart {
    /// An empty chart.
    pub fn new(title: &str, x: Axis, y: Axis) -> Self {
        let (layers, marks, marks_name) = Default::default();
        let title = title.to_owned();
        Self { title, x, y, layers, marks, marks_name, diagonal: false, has_readouts: false }
    }

    /// An empty chart of observed frequency against predicted probability, with the ideal diagonal.
    pub fn calibration(title: &str) -> Self {
        let axis = |label| Axis::new(label).range(0.0, 1.0);
        let chart = Self::new(title, axis("predicted probability"), axis("observed frequency"));
        Self { diagonal: true, ..chart }
    }

    /// Adds a line. A very long one is thinned in a way that keeps its peaks and troughs.
    #[must_use]
    pub fn line(self, series: Series) -> Self {
        self.with(Layer { series, line: true, markers: false })
    }

    /// Adds a line with a marker at each point.
    #[must_use]
    pub fn marked_line(self, series: Series) -> Self {
        self.with(Layer { series, line: true, markers: true })
    }

    /// Adds separate points. Of more than 1,000, an evenly spaced sample is drawn.
    #[must_use]
    pub fn scatter(self, series: Series) -> Self {
        self.with(Layer { series, line: false, markers: true })
    }

    /// Sets vertical marks at `positions`, which the legend calls `name`.
    #[must_use]
    pub fn marks(self, name: &str, positions: impl IntoIterator<Item = f64>) -> Self {
        Self { marks: positions.into_iter().collect(), marks_name: name.to_owned(), ..self }
    }

    pub(crate) fn with_readouts(self) -> Self {
        Self { has_readouts: true, ..self }
    }

    /// An even sample of the places along it that have points, each with every series' value there.
    fn readings(&self) -> Vec<(f64, Vec<Option<f64>>)> {
        let points = self.layers.iter().flat_map(|layer| layer.series.known());
        let mut places: Vec<_> = points.map(|point| point.0).collect();
        places.sort_by(|a, b| b.total_cmp(a));
        places.dedup();
        let reading = |&x: &f64| {
            let value = |layer: &Layer| layer.series.known().find(|it| it.0 == x).map(|it| it.1);
            (x, self.layers.iter().map(value).collect())
        };
        let sample = places.iter().step_by(places.len().div_ceil(MAX_READINGS).max(1));
        sample.rev().map(reading).collect()
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let names = self.layers.iter().map(|layer| &*layer.series.name);
        names.map(|name| if name.is_empty() { &self.y.label } else { name })
    }

    pub(crate) fn values(&self) -> Table {
        let mut table = Table::new([&*self.x.label].into_iter().chain(self.names()));
        for (x, values) in self.readings() {
            let cells = values.iter().map(|it| it.map(|y| self.y.spell(y)).unwrap_or_default());
            table.push([self.x.spell(x)].into_iter().chain(cells));
        }
        table
    }

    fn draw_readouts(&self, plot: &mut Canvas, scale: &Scale) {
        let readings = self.readings();
        let places: Vec<_> =
            readings.iter().map(|it| scale.share(it.0).unwrap_or(0.0) * plot.width).collect();
        for (at, (x, values)) in readings.iter().enumerate() {
            let values = self
                .names()
                .zip(values)
                .filter_map(|(name, value)| Some(format!("{name}: {}", self.y.spell((*value)?))));
            let lines: Vec<_> = [self.x.spell(*x)].into_iter().chain(values).collect();
            let left = at.checked_sub(1).map_or(0.0, |before| places[before].midpoint(places[at]));
            let right = places.get(at + 1).map_or(plot.width, |next| next.midpoint(places[at]));
            plot.spot([left, places[at], right], &lines);
        }
    }

    fn with(mut self, layer: Layer) -> Self {
        self.layers.push(layer);
        self
    }

    fn scales(&self) -> (Scale, Scale) {
        let series = || self.layers.iter().map(|layer| &layer.series);
        let points = || series().flat_map(|series| &series.points);
        let bands = series().flat_map(|series| &series.band).flat_map(|&(low, high)| [low, high]);
        let has_markers = self.layers.iter().any(|layer| layer.markers);
        let marks = self.marks.iter().copied().filter(|_| self.has_readouts);
        (
            self.x.fit(
                points().map(|point| point.0).chain(marks),
                if has_markers { 0.04 } else { 0.0 },
            ),
            self.y.fit(points().map(|point| point.1).chain(bands), 0.05),
        )
    }

    fn draw_data(&self, plot: &mut Canvas, (x, y): (&Scale, &Scale), palette: &mut Palette) {
        let (width, height) = (plot.width, plot.height);
        let locate =
            |point: Point| Some((x.share(point.0)? * width, (1.0 - y.share(point.1)?) * height));
        let marks = self.marks.iter().filter_map(|&mark| x.share(mark));
        let mut marks: Vec<_> = marks.map(|share| (share * width).round()).collect();
        marks.sort_by(f64::total_cmp);
        marks.dedup();
        plot.lines(marks.iter().map(|&x| [(x, 0.0), (x, height)]), Style::GUIDE);
        if self.diagonal {
            plot.line(&[(0.0, height), (width, 0.0)], Style::GUIDE);
        }
        for Layer { series, .. } in self.layers.iter().filter(|layer| !layer.series.band.is_empty())
        {
            let edges = series.points.iter().zip(&series.band);
            let edges =
                edges.filter_map(|(&(x, _), &(low, high))| locate((x, low)).zip(locate((x, high))));
            let (low, mut high): (Vec<_>, Vec<_>) = edges.unzip();
            high.reverse();
            plot.shade(&[thin(&low), thin(&high)].concat(), palette.style(&series.name).colour);
        }
        for Layer { series, line, markers } in &self.layers {
            let style = palette.style(&series.name);
            let located: Vec<_> = series.points.iter().map(|&point| locate(point)).collect();
            let stretches = located.split(Option::is_none).filter(|stretch| !stretch.is_empty());
            let stretches: Vec<Vec<Point>> =
                stretches.map(|stretch| stretch.iter().flatten().copied().collect()).collect();
            if *line {
                plot.lines(stretches.iter().map(|stretch| thin(stretch)), style);
            }
            // A line cannot show a point that has no neighbour.
            let marked = stretches.iter().filter(|stretch| *markers || stretch.len() == 1);
            let marked: Vec<Point> = marked.flatten().copied().collect();
            if !marked.is_empty() {
                let sample = marked.iter().copied().step_by(marked.len().div_ceil(MAX_MARKERS));
                plot.markers(&sample.collect::<Vec<_>>(), style);
            }
        }
    }
}

impl Draw for Chart {
    fn title(&self) -> &str {
        &self.title
    }

    fn height(&self, width: f64) -> f64 {
        let is_scatter = !self.layers.is_empty() && self.layers.iter().all(|layer| !layer.line);
        if self.diagonal || is_scatter { (0.9 * width).min(380.0) } else { 170.0 + 0.15 * width }
    }

    fn keys(&self, palette: &mut Palette) -> Vec<Key> {
        let key = |Layer { series, line, markers }: &Layer| {
            let (name, style) = (series.name.clone(), palette.style(&series.name));
            Key { name, style, line: *line, markers: *markers }
        };
        let mut keys: Vec<_> = self.layers.iter().map(key).collect();
        if !self.marks.is_empty() {
            let name = self.marks_name.clone();
            keys.push(Key { name, style: Style::GUIDE, line: true, markers: false });
        }
        keys
    }

    fn draw(&self, canvas: &mut Canvas, palette: &mut Palette) {
        let (x, y) = self.scales();
        let (top, bottom, right) = (7.0, canvas.height - 40.0, canvas.width - 18.0);
        let y_ticks = y.ticks((bottom - top) / 36.0);
        let left = 28.0 + widest(y_ticks.iter().map(|tick| &tick.1)).max(text_width("000"));
        let (width, height) = (right - left, bottom - top);
        let mut grid = Vec::new();
        for (share, label) in &y_ticks {
            let y = bottom - share * height;
            grid.push([(left, y), (right, y)]);
            canvas.label((left - 6.0, y), Anchor::End, label, left);
        }
        let mut frame = vec![[(left, top), (left, bottom)], [(left, bottom), (right, bottom)]];
        for (share, label) in &x.ticks(width / 60.0) {
            let x = left + share * width;
            frame.push([(x, bottom), (x, bottom + 4.0)]);
            canvas.label((x, bottom + 13.0), Anchor::Middle, label, width);
        }
        canvas.lines(grid, Style::GRID);
        canvas.lines(frame, Style::AXIS);
        canvas.label((left + width / 2.0, bottom + 30.0), Anchor::Middle, &self.x.label, width);
        canvas.upright_label((10.0, top + height / 2.0), &self.y.label);
        let mut plot = Canvas::new(width, height);
        self.draw_data(&mut plot, (&x, &y), palette);
        if self.has_readouts {
            self.draw_readouts(&mut plot, &x);
        }
        canvas.place((left, top), plot);
    }
}
