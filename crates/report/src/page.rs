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
}

impl Page {
    /// A page with `title` as its first heading.
    pub fn new(title: &str) -> Self {
        Self { title: html_text(title), body: String::new(), palette: Palette::default() }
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
        let svg = figure.into().svg_with(&mut self.palette);
        self.add("<figure>", &svg, "</figure>")
    }

    /// The whole document.
    pub fn html(&self) -> String {
        let Self { title, body, .. } = self;
        let style = include_str!("page.css");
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
