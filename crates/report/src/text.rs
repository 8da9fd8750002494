//! Keeps text as text in each output format.

use std::borrow::Cow;

/// The text for a CSV cell, with an apostrophe in front if a spreadsheet would run it as a formula.
/// Plain numbers are left alone. Quoting is the CSV writer's job.
///
/// ```
/// assert_eq!(report::spreadsheet_text("=1+1"), "'=1+1");
/// assert_eq!(report::spreadsheet_text("-5"), "-5");
/// ```
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && !text.parse().is_ok_and(f64::is_finite) {
        Cow::Owned(format!("'{text}"))
    } else {
        Cow::Borrowed(text)
    }
}

/// The text on one line, escaped for use within a line of Markdown.
pub fn markdown_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in one_line(text).chars() {
        if r"\`*_[]<>|&~$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

pub(crate) fn latex_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in one_line(text).chars() {
        match character {
            '\\' => escaped.push_str(r"\textbackslash{}"),
            '~' => escaped.push_str(r"\textasciitilde{}"),
            '^' => escaped.push_str(r"\textasciicircum{}"),
            '<' => escaped.push_str(r"\textless{}"),
            '>' => escaped.push_str(r"\textgreater{}"),
            '|' => escaped.push_str(r"\textbar{}"),
            '±' => escaped.push_str(r"$\pm$"),
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', character]),
            // At the start of a row these would be read as arguments of the `\\` before it.
            '[' | '*' => escaped.extend(['{', character, '}']),
            _ => escaped.push(character),
        }
    }
    escaped
}

pub(crate) fn html_text(text: &str) -> String {
    html_escape::encode_text(&one_line(text)).into_owned()
}

/// The same for a sentence, in which what stands between backticks is code.
pub(crate) fn html_prose(text: &str) -> String {
    let (text, mut html) = (html_text(text), String::new());
    let mut rest = &*text;
    while let Some((before, after)) = rest.split_once('`')
        && let Some((code, after)) = after.split_once('`')
    {
        html.extend([before, "<code>", code, "</code>"]);
        rest = after;
    }
    html + rest
}

/// Blanks out whatever would break a row, drive a terminal or be illegal in XML.
pub(crate) fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}
