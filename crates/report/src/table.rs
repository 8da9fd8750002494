//! One table, written five ways.

use unicode_width::UnicodeWidthStr;

use crate::text::{html_prose, html_text, latex_text, markdown_text, one_line, spreadsheet_text};

/// The text of one cell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cell {
    text: String,
    strong: bool,
    is_prose: bool,
}

impl Cell {
    /// A sentence, in which a page sets what stands between backticks as code.
    pub fn prose(text: &str) -> Self {
        Self { is_prose: true, ..text.into() }
    }

    /// Sets the cell in bold, in the formats that have it.
    #[must_use]
    pub fn strong(self) -> Self {
        self.strong_if(true)
    }

    /// Sets the cell in bold if `strong`.
    #[must_use]
    pub fn strong_if(self, strong: bool) -> Self {
        Self { strong, ..self }
    }

    fn render(&self, escape: fn(&str) -> String, [open, close]: [&str; 2]) -> String {
        let text = escape(&self.text);
        if self.strong && !text.is_empty() { format!("{open}{text}{close}") } else { text }
    }

    fn starts_with_number(&self) -> bool {
        self.text.trim_start_matches(['+', '-', '<', '>', ' ']).starts_with(char::is_numeric)
    }
}

impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self { text: text.as_ref().to_owned(), strong: false, is_prose: false }
    }
}

/// A header and rows of text. Columns that are mostly numbers are aligned to the right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// The header comes first. All rows have the same length.
    rows: Vec<Vec<Cell>>,
}

impl Table {
    /// A table with the given column names and no rows.
    pub fn new(header: impl IntoIterator<Item: Into<Cell>>) -> Self {
        Self { rows: vec![header.into_iter().map(Into::into).collect()] }
    }

    /// Adds a row. Short rows are filled with empty cells.
    pub fn push(&mut self, row: impl IntoIterator<Item: Into<Cell>>) {
        let mut row: Vec<Cell> = row.into_iter().map(Into::into).collect();
        let width = row.len().max(self.rows[0].len());
        if width > self.rows[0].len() {
            self.rows.iter_mut().for_each(|earlier| earlier.resize(width, Cell::default()));
        }
        row.resize(width, Cell::default());
        self.rows.push(row);
    }

    /// A GitHub-flavoured Markdown table.
    pub fn markdown(&self) -> String {
        let mut lines = self.lines(|_, cell| cell.render(markdown_text, ["**", "**"]), " | ");
        lines.insert(1, self.by_alignment("---", "---:").join(" | "));
        lines.iter().map(|line| format!("| {line} |\n")).collect()
    }

    /// A LaTeX `tabular`, which needs no package.
    pub fn latex(&self) -> String {
        let lines = self.lines(|_, cell| cell.render(latex_text, [r"\textbf{", "}"]), " & ");
        let mut lines: Vec<_> = lines.iter().map(|line| format!("{line} \\\\\n")).collect();
        lines.insert(1, "\\hline\n".to_owned());
        let (columns, body) = (self.by_alignment("l", "r").concat(), lines.concat());
        format!("\\begin{{tabular}}{{{columns}}}\n\\hline\n{body}\\hline\n\\end{{tabular}}\n")
    }

    /// An HTML `table` element.
    pub fn html(&self) -> String {
        let classes = self.by_alignment("", " class=\"number\"");
        let line = |tag: &str, row: &[Cell]| {
            let cells = row.iter().zip(&classes).map(|(cell, class)| {
                let escape = if cell.is_prose { html_prose } else { html_text };
                let text = cell.render(escape, ["<strong>", "</strong>"]);
                format!("<{tag}{class}>{text}</{tag}>")
            });
            format!("<tr>{}</tr>\n", cells.collect::<String>())
        };
        let head = line("th", &self.rows[0]);
        let body: String = self.rows[1..].iter().map(|row| line("td", row)).collect();
        format!("<table>\n<thead>{head}</thead>\n<tbody>\n{body}</tbody>\n</table>\n")
    }

    /// Aligned columns for a terminal.
    pub fn text(&self) -> String {
        let widest =
            |column: usize| self.rows.iter().map(|row| one_line(&row[column].text).width()).max();
        let widths: Vec<_> = (0..self.rows[0].len()).filter_map(widest).collect();
        let to_the_right = self.by_alignment(false, true);
        let pad = |column: usize, cell: &Cell| {
            let text = one_line(&cell.text);
            let padding = " ".repeat(widths[column] - text.width());
            if to_the_right[column] { padding + &text } else { text + &padding }
        };
        let mut lines = self.lines(pad, "  ");
        let rules: Vec<_> = widths.iter().map(|&width| "-".repeat(width)).collect();
        lines.insert(1, rules.join("  "));
        lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
    }

    /// CSV, with each cell passed through [`spreadsheet_text`].
    pub fn csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in &self.rows {
            let cells = row.iter().map(|cell| spreadsheet_text(&cell.text).into_owned());
            writer.write_record(cells).expect("all rows have the same length");
        }
        let bytes = writer.into_inner().expect("writing to memory cannot fail");
        String::from_utf8(bytes).expect("the cells are text")
    }

    fn lines(&self, render: impl Fn(usize, &Cell) -> String, separator: &str) -> Vec<String> {
        let line = |row: &Vec<Cell>| {
            let cells = row.iter().enumerate().map(|(column, cell)| render(column, cell));
            cells.collect::<Vec<_>>().join(separator)
        };
        self.rows.iter().map(line).collect()
    }

    fn by_alignment<T: Copy>(&self, left: T, right: T) -> Vec<T> {
        let choose = |column: usize| {
            let cells = self.rows[1..].iter().map(|row| &row[column]);
            let numbers = cells.clone().filter(|cell| cell.starts_with_number()).count();
            let filled = cells.filter(|cell| !cell.text.is_empty()).count();
            if 2 * numbers > filled { right } else { left }
        };
        (0..self.rows[0].len()).map(choose).collect()
    }
}
