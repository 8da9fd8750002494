//! One HTML file that needs nothing else.

use crate::text::{html_prose, html_text};
use crate::{Chart, Figure, Palette, Table};

/// The width of a figure on a phone.
const NARROW: f64 = 330.0;

/// An HTML page, built from top to bottom. It has no script and asks the network for nothing.
///
/// A name keeps the same colour in all the figures of a page. In sentences, what stands between
/// backticks is set as code.
#[derive(Clone, Debug)]
pub struct Page {
    title: String,
    sections: Vec<Section>,
    palette: Palette,
}

/// A part of a page. The first has no heading.
#[derive(Clone, Debug, Default)]
pub struct Section {
    /// As text.
    pub heading: String,
    /// Without the heading.
    pub html: String,
}

impl Page {
    /// The style sheet of every page.
    pub const STYLE: &str = include_str!("page.css");

    /// A page with `title` as its first heading.
    pub fn new(title: &str) -> Self {
        let sections = vec![Section::default()];
        Self { title: html_text(title), sections, palette: Palette::default() }
    }

    /// What has been added, for a document of the caller's.
    pub fn into_sections(mut self) -> Vec<Section> {
        self.sections.retain(|section| !section.html.is_empty());
        self.sections
    }

    /// Starts a section, which is left out if it stays empty.
    pub fn heading(&mut self, text: &str) -> &mut Self {
        self.sections.push(Section { heading: text.to_owned(), html: String::new() });
        self
    }

    /// Starts a part of a section.
    pub fn subheading(&mut self, text: &str) -> &mut Self {
        self.add("<h3>", &html_text(text), "</h3>")
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: &str) -> &mut Self {
        self.add("<p>", &html_prose(text), "</p>")
    }

    /// Adds a paragraph that opens with a few words in bold.
    pub fn point(&mut self, lead: &str, text: &str) -> &mut Self {
        self.add(&format!("<p><strong>{}</strong> ", html_text(lead)), &html_prose(text), "</p>")
    }

    /// Adds a paragraph that stands out.
    pub fn warning(&mut self, text: &str) -> &mut Self {
        self.add("<p class=\"warning\" role=\"note\">", &html_prose(text), "</p>")
    }

    /// Adds a judgement with its reason, at the `level` good, watch, bad or unknown.
    pub fn verdict(&mut self, level: &'static str, headline: &str, reason: &str) -> &mut Self {
        let open =
            format!("<p class=\"verdict {level}\"><strong>{}</strong> ", html_prose(headline));
        self.add(&open, &html_prose(reason), "</p>")
    }

    /// Adds a row of large figures, each between its caption and what it is to be compared with.
    pub fn tiles(&mut self, tiles: impl IntoIterator<Item = [String; 3]>) -> &mut Self {
        let tile = |texts: [String; 3]| {
            let [caption, figure, beside] = texts.map(|text| html_text(&text));
            format!("<div>{caption} <strong>{figure}</strong> {beside}</div>")
        };
        self.add(
            "<div class=\"tiles\">",
            &tiles.into_iter().map(tile).collect::<String>(),
            "</div>",
        )
    }

    /// Adds a table.
    pub fn table(&mut self, table: &Table) -> &mut Self {
        self.add("<div class=\"scroll\" tabindex=\"0\">", &table.html(), "</div>")
    }

    /// Adds a [`Figure`], or a single panel. On a narrow screen it scrolls sideways.
    pub fn figure(&mut self, figure: impl Into<Figure>) -> &mut Self {
        let svg = figure.into().svg_with(&mut self.palette);
        self.add("<figure class=\"scroll\" tabindex=\"0\">", &svg, "</figure>")
    }

    /// Adds one that is drawn again for a narrow screen.
    pub fn fitted_figure(&mut self, figure: impl Into<Figure>) -> &mut Self {
        let figure = figure.into();
        for (class, width) in [("wide", f64::INFINITY), ("narrow", NARROW)] {
            let svg = figure.svg_within(width, &mut self.palette);
            self.add(&format!("<figure class=\"{class}\">"), &svg, "</figure>");
        }
        self
    }

    /// Adds a chart that shows its values under the pointer, and in a table that unfolds.
    pub fn chart(&mut self, chart: Chart) -> &mut Self {
        let values = chart.values();
        self.fitted_figure(chart.with_readouts());
        self.add("<details><summary>The values of this chart</summary>", "", "").table(&values);
        self.add("", "", "</details>")
    }

    /// The whole document.
    pub fn html(&self) -> String {
        let (title, style) = (&self.title, Self::STYLE);
        let (mut links, mut body) = (String::new(), String::new());
        for (at, Section { heading, html }) in self.sections.iter().enumerate() {
            let heading = html_text(heading);
            if heading.is_empty() {
                body += html;
            } else if !html.is_empty() {
                links += &format!("<a href=\"#part-{at}\">{heading}</a>");
                body +=
                    &format!("<section id=\"part-{at}\">\n<h2>{heading}</h2>\n{html}</section>\n");
            }
        }
        // The empty icon keeps browsers from asking for /favicon.ico.
        format!(
            r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<main>
<h1>{title}</h1>
<nav aria-label="Sections">{links}</nav>
{body}</main>
</body>
</html>
"#
        )
    }

    fn add(&mut self, open: &str, html: &str, close: &str) -> &mut Self {
        let section = self.sections.last_mut().expect("there is always the first");
        section.html.extend([open, html, close, "\n"]);
        self
    }
}
