//! Tables, SVG figures and self-contained HTML pages.
//!
//! Every string given to this crate is plain text, and stays text in every output. The same input
//! always gives the same bytes, and no data, however empty or odd, makes it fail.
//!
//! ```
//! use report::{Axis, Cell, Chart, Figure, Page, Series, Table};
//!
//! let mut table = Table::new(["method", "error %"]);
//! table.push(["slow", "12.5"]);
//! table.push([Cell::from("quick"), Cell::from("9.1").strong()]);
//! assert!(table.markdown().contains("| quick | **9.1** |"));
//!
//! let chart = Chart::new("Error", Axis::new("rows"), Axis::new("error %"))
//!     .line(Series::new("slow", [(0.0, 20.0), (500.0, 12.5)]))
//!     .line(Series::new("quick", [(0.0, 20.0), (500.0, 9.1)]))
//!     .marks("drift", [250.0]);
//! let figure = Figure::from(chart);
//! assert!(figure.svg().starts_with("<svg"));
//!
//! let mut page = Page::new("Two methods");
//! page.paragraph("Lower is better.").table(&table).figure(figure);
//! assert!(page.html().contains("<td>slow</td>"));
//! ```
//!
//! This crate is internal. Programs use the `driftline` crate.

mod figure;
mod page;
mod table;
mod text;
pub mod words;

pub use figure::{Axis, Bars, Chart, Figure, HeatMap, Palette, Panel, RankDiagram, Series};
pub use page::{Page, Section};
pub use table::{Cell, Table};
pub use text::{markdown_text, spreadsheet_text};
