//! One HTML file that needs nothing else.

use crate::text::html_text;
use crate::{Figure, Palette, Table};

/// An HTML page, built from top to bottom. It has no script and asks the network for nothing.
///
/// A name keeps the same colour in all the figures of a page.
#[derive(Clone, Debug)]
pub struct Page {
    title: String,
    body: String,
    palette: Palette,
    figure_width: f64,
}

impl Page {
    /// The style sheet of every page.
    pub const STYLE: &str = include_str!("page.css");

    /// A page with `title` as its first heading.
    pub fn new(title: &str) -> Self {
        Self {
            title: html_text(title),
            body: String::new(),
            palette: Palette::default(),
            figure_width: f64::INFINITY,
        }
    }

    /// Draws figures to fit so many pixels, so that a narrow screen need not shrink their text.
    pub fn with_figure_width(self, figure_width: f64) -> Self {
        Self { figure_width, ..self }
    }

    /// What has been added, for a document of the caller's.
    pub fn into_body(self) -> String {
        self.body
    }

    /// Starts a section.
    pub fn heading(&mut self, text: &str) -> &mut Self {
        self.add("<h2>", &html_text(text), "</h2>")
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: &str) -> &mut Self {
        self.add("<p>", &html_text(text), "</p>")
    }

    /// Adds a paragraph that opens with a few words in bold.
    pub fn point(&mut self, lead: &str, text: &str) -> &mut Self {
        self.add(&format!("<p><strong>{}</strong> ", html_text(lead)), &html_text(text), "</p>")
    }

    /// Adds a paragraph that stands out.
    pub fn warning(&mut self, text: &str) -> &mut Self {
        self.add("<p class=\"warning\" role=\"note\">", &html_text(text), "</p>")
    }

    /// Adds a table.
    pub fn table(&mut self, table: &Table) -> &mut Self {
        self.add("<div class=\"scroll\">", &table.html(), "</div>")
    }

    /// Adds a [`Figure`], or a single panel.
    pub fn figure(&mut self, figure: impl Into<Figure>) -> &mut Self {
        let svg = figure.into().svg_within(self.figure_width, &mut self.palette);
        self.add("<figure>", &svg, "</figure>")
    }

    /// The whole document.
    pub fn html(&self) -> String {
        let Self { title, body, .. } = self;
        let style = Self::STYLE;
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
{body}</main>
</body>
</html>
"#
        )
    }

    fn add(&mut self, open: &str, html: &str, close: &str) -> &mut Self {
        self.body.extend([open, html, close, "\n"]);
        self
    }
}
