//! The declarations above `@data`, each of which may run over several lines.

use super::tokens::{Percent, Tokens, ends_word};
use crate::cell::MAX_CELLS;
use crate::error::{InputError, Result, quote, utf8};
use crate::formats::cells::Cells;
use crate::formats::words::line_length;
use crate::kind::Kind;
use crate::source::Lines;

pub(super) struct Header {
    pub(super) attributes: Vec<Attribute>,
    /// What a percent sign within a word has had to be.
    pub(super) percent: Percent,
}

#[derive(Clone)]
pub(super) struct Attribute {
    pub(super) name: String,
    pub(super) kind: Kind,
    /// Whether its values may yet make it text, or the clock.
    pub(super) is_open: bool,
    /// What a sparse row means by leaving it out.
    pub(super) omitted: Vec<u8>,
}

/// What is to come next.
#[derive(Clone)]
enum Awaited {
    Keyword,
    RelationName,
    Name,
    Type(String),
    /// In the braces of a nominal attribute.
    Value(Attribute),
    /// Nothing: this attribute is whole.
    EndOf(Attribute),
    /// The rows, which start so many bytes before the end of the line.
    Rows(usize),
}

/// Consumes the header, counting its lines in `line`.
pub(super) fn read(lines: &mut Lines, line: &mut u64) -> Result<Header> {
    let mut header = Header { attributes: Vec::new(), percent: Percent::Comment };
    let mut awaited = Awaited::Keyword;
    loop {
        let Some(length) = line_length(lines.text()) else {
            if lines.has_ended() {
                return Err(InputError::new("there is no @data line; is the file cut short?"));
            }
            lines.wait().map_err(|error| error.at("line", *line))?;
            continue;
        };
        awaited = (header.take_line(&lines.text()[..length], awaited))
            .map_err(|error| error.fatal().at("line", *line))?;
        if let Awaited::Rows(rest @ 1..) = awaited {
            lines.consume(length - rest);
            return Ok(header);
        }
        lines.consume(length);
        *line += 1;
        if let Awaited::Rows(_) = awaited {
            return Ok(header);
        }
    }
}

impl Header {
    fn take_line(&mut self, line: &[u8], awaited: Awaited) -> Result<Awaited> {
        let starts_with = |word: &[u8]| {
            let start = line.trim_ascii_start().get(..word.len());
            start.is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        let awaited = match awaited {
            _ if !(starts_with(b"@attribute") || starts_with(b"@data")) => awaited,
            // Rows need neither the name of the relation nor the end of a list.
            Awaited::Value(attribute) => self.add(attribute)?,
            Awaited::RelationName | Awaited::Keyword => Awaited::Keyword,
            _ => {
                return Err(Tokens::new(line.trim_ascii(), self.percent)
                    .unexpected("the type of the last attribute"));
            }
        };
        let read = |percent| advance(Tokens::new(line, percent), awaited.clone());
        match read(Percent::Comment) {
            Ok(Awaited::EndOf(attribute)) => self.add(attribute),
            Ok(Awaited::Rows(_)) if self.attributes.is_empty() => {
                Err(InputError::new("no @attribute line comes before @data"))
            }
            // People also write `{10%,50%}`, which Weka refuses.
            _ if let Ok(Awaited::EndOf(attribute)) = read(Percent::Text) => {
                self.percent = Percent::Text;
                self.add(attribute)
            }
            wekas => wekas,
        }
    }

    fn add(&mut self, attribute: Attribute) -> Result<Awaited> {
        if self.attributes.len() == MAX_CELLS {
            return Err(InputError::new(format!("there are more than {MAX_CELLS} attributes")));
        }
        self.attributes.push(attribute);
        Ok(Awaited::Keyword)
    }
}

/// Reads up to the end of a line, or of a declaration: the rest of its line does not count.
fn advance(mut tokens: Tokens<'_>, mut awaited: Awaited) -> Result<Awaited> {
    while tokens.peek_past_commas().is_some() {
        awaited = match awaited {
            Awaited::Keyword => {
                let line = Tokens::new(tokens.rest.trim_ascii(), Percent::Comment);
                match &*word(&mut tokens)?.to_lowercase() {
                    "@relation" => Awaited::RelationName,
                    "@attribute" => Awaited::Name,
                    "@data" => {
                        return Ok(Awaited::Rows(
                            tokens.peek_past_commas().map_or(0, |_| tokens.rest.len()),
                        ));
                    }
                    _ => return Err(line.unexpected("@relation, @attribute or @data")),
                }
            }
            Awaited::RelationName => return Ok(Awaited::Keyword),
            Awaited::Name => Awaited::Type(word(&mut tokens)?),
            Awaited::Type(name) if tokens.take(b'{') => {
                let kind = Kind::Categorical;
                Awaited::Value(Attribute { name, kind, is_open: false, omitted: Vec::new() })
            }
            Awaited::Type(name) => Awaited::EndOf(typed(name, &word(&mut tokens)?)?),
            Awaited::Value(attribute) if tokens.take(b'}') => Awaited::EndOf(attribute),
            Awaited::Value(mut attribute) => {
                let mut value = Cells::default();
                let ends = |byte: u8| byte.is_ascii_whitespace() || b",}".contains(&byte);
                tokens.value(ends, &mut value)?;
                if attribute.omitted.is_empty() {
                    attribute.omitted = value.get(0).to_vec();
                }
                Awaited::Value(attribute)
            }
            whole @ (Awaited::EndOf(_) | Awaited::Rows(_)) => return Ok(whole),
        };
    }
    Ok(awaited)
}

fn word(tokens: &mut Tokens<'_>) -> Result<String> {
    let (mut cells, is_quoted) = (Cells::default(), matches!(tokens.peek(), Some(b'\'' | b'"')));
    tokens.value(ends_word, &mut cells)?;
    let word = utf8(cells.get(0))?;
    Ok(if is_quoted { word } else { word.trim_end_matches(',') }.to_owned())
}

fn typed(name: String, declared: &str) -> Result<Attribute> {
    // A range may follow a numeric type, as in `real[0,1]`.
    let (kind, omitted) = match declared.to_lowercase().split(['[', '(']).next() {
        Some("numeric" | "real" | "integer") => (Kind::Numeric, "0"),
        Some("string") => (Kind::Categorical, ""),
        Some("date") => (Kind::Date, ""),
        _ => {
            return Err(InputError::new(format!(
                "the type {} cannot be read; use numeric, string, date or a list in braces, and \
                 put quotes around a name with spaces",
                quote(declared)
            ))
            .in_column(name));
        }
    };
    Ok(Attribute { name, kind, is_open: kind != Kind::Numeric, omitted: omitted.into() })
}
