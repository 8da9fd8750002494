//! What a command has to show and to write under `reports/`.
//!
//! Two commands share `README.md`. Each fills in its own sections of the template, and carries the
//! others over from the file as it stands.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::workspace;

const TEMPLATE: &str = include_str!("readme_template.md");

/// The results of a command, not yet written.
#[derive(Debug, Default)]
pub struct Output {
    /// The text for the terminal.
    pub terminal: String,
    files: BTreeMap<String, String>,
    sections: BTreeMap<&'static str, String>,
}

impl Output {
    pub(super) fn file(&mut self, name: &str, text: String) {
        self.files.insert(name.to_owned(), text);
    }

    pub(super) fn section(&mut self, name: &'static str, markdown: String) {
        self.sections.insert(name, markdown);
    }

    /// Adds a paragraph or table to the terminal's text.
    pub(super) fn say(&mut self, text: &str) {
        self.terminal.extend([text.trim_end(), "\n\n"]);
    }

    /// What each file under `folder` is to hold, by its relative path.
    pub fn files(&self, folder: &Path) -> BTreeMap<String, String> {
        let before = fs::read_to_string(folder.join("README.md")).unwrap_or_default();
        let mut files = self.files.clone();
        files.insert("README.md".to_owned(), self.readme(&before));
        files
    }

    /// Writes the files under `folder`.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let files = self.files(folder);
        files.iter().try_for_each(|(name, text)| workspace::write(&folder.join(name), text))
    }

    fn readme(&self, before: &str) -> String {
        let fill = |line: &str| {
            let Some(name) = line.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
                return format!("{line}\n");
            };
            let (open, close) = (format!("<!-- {name} -->"), format!("<!-- /{name} -->"));
            let kept = || Some(before.split_once(&open)?.1.split_once(&close)?.0);
            let body = self.sections.get(name).map(String::as_str).or_else(kept);
            format!("{open}\n\n{}\n\n{close}\n", body.unwrap_or("Not run yet.").trim())
        };
        TEMPLATE.lines().map(fill).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_keep_each_others_sections_in_either_order() {
        let [mut first, mut second] = [Output::default(), Output::default()];
        first.section("table2", "synthetic figures\n".to_owned());
        second.section("table3", "real figures".to_owned());
        let both = second.readme(&first.readme(""));
        assert!(both.contains("synthetic figures") && both.contains("real figures"));
        assert_eq!(first.readme(&second.readme("")), both);
        assert_eq!(first.readme(&both), both);
    }
}
