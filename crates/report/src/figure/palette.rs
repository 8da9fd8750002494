//! Which colour, dash and marker a name has.

/// Okabe and Ito's colour-blind-safe set without its yellow, then four of Tol's muted set.
const COLOURS: [&str; 11] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#882255",
    "#999933", "#332288", "#44aa99",
];
const DASHES: [Option<&str>; 4] = [None, Some("6 3"), Some("2 2.5"), Some("8 3 2 3")];
/// Circle, cross, triangle, square and diamond, as paths from their centres.
const MARKERS: [&str; 5] = [
    "m-2.5 0a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0",
    "m-2.5-2.5l5 5m0-5l-5 5",
    "m0-3l3 5.5h-6z",
    "m-2.5-2.5h5v5h-5z",
    "m0-3l3 3-3 3-3-3z",
];

/// Gives each name a colour, dash and marker of its own, in the order in which it meets them.
#[derive(Clone, Debug, Default)]
pub struct Palette {
    names: Vec<String>,
}

impl Palette {
    /// A palette that has already met `names`. The first four get solid lines.
    pub fn new(names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { names: names.into_iter().map(Into::into).collect() }
    }

    pub(super) fn style(&mut self, name: &str) -> Style {
        let place = self.names.iter().position(|known| known == name).unwrap_or_else(|| {
            self.names.push(name.to_owned());
            self.names.len() - 1
        });
        Style {
            colour: COLOURS[place % COLOURS.len()],
            dash: DASHES[place / 4 % DASHES.len()],
            marker: MARKERS[place % MARKERS.len()],
            width: 1.6,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Style {
    pub colour: &'static str,
    pub dash: Option<&'static str>,
    pub marker: &'static str,
    pub width: f64,
}

impl Style {
    pub const GRID: Self = Self { colour: "#e6e8eb", dash: None, marker: "", width: 1.0 };
    pub const AXIS: Self = Self { colour: "#6e7781", ..Self::GRID };
    pub const GUIDE: Self = Self { dash: Some("3 3"), ..Self::AXIS };
    pub const BOLD: Self = Self { colour: "#1f2328", width: 3.5, ..Self::GRID };
}
